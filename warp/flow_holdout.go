package warp

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/anamorph/anamorph/internal/ode"
	"github.com/anamorph/anamorph/internal/optim"
	"github.com/anamorph/anamorph/internal/vec"
)

const (
	// Training a flow stops after flowPatience iterations in which the held-out log
	// density has not gained flowGain per row.
	flowPatience = 50
	flowGain     = 0.002
	// trainingTolerance is all that a search needs of the solver, since gradients
	// are exact at any tolerance. It allows a longer first step.
	trainingTolerance, trainingStep = 1e-4, 0.25
	// A search takes at most searchRows, or searchRowsPerParam if that is more.
	searchRows, searchRowsPerParam = 20_000, 10
	// pacingRows are enough to choose the solver's first step.
	pacingRows = 300
)

func isFlow(link Warping) bool {
	_, ok := link.(*flow)
	return ok
}

// throughFlows counts the links up to and including the last flow.
func throughFlows(links []Warping) int {
	count := len(links)
	for count > 0 && !isFlow(links[count-1]) {
		count--
	}
	return count
}

// maximizeFlow is maximize for a closed chain that has a flow.
//
// A closing z-score right after the flow is left out of the search, and fitted
// afterwards. Otherwise the flow is free to shrink the data and let the z-score
// blow them up again, and with them any later row that the field does not reach.
func maximizeFlow(ctx context.Context, links []Warping, s sample) (Warping, optim.Result, error) {
	open := len(links)
	if isFlow(links[open-2]) && standardizes(links[open-1]) {
		open--
	}
	rough := slices.Clone(links[:open])
	for k, link := range rough {
		if f, ok := link.(*flow); ok {
			rough[k] = f.with(ode.Control{Tolerance: max(f.control.Tolerance, trainingTolerance), FirstStep: trainingStep})
		}
	}
	w, result, err := maximizeHeldOut(ctx, rough, s)
	if err != nil {
		return nil, result, err
	}
	trained := append(Links(w), links[open:]...)
	w, err = inTurn(ctx, trained, s.x, func(k int, x [][]float64) (Warping, error) {
		if k >= open {
			return trained[k].Initialize(ctx, x, s.weights)
		}
		if f, ok := links[k].(*flow); ok {
			some, _ := sample{x: x, weights: s.weights}.holdOut(pacingRows)
			return trained[k].(*flow).with(f.control).paced(some.x)
		}
		return trained[k], nil
	})
	return w, result, err
}

// maximizeHeldOut trains links that have more freedom than the data can pin down.
// It searches on four fifths of enough rows, and keeps the iterate that is best on the
// other fifth. A few more iterations on all rows then let those have their say.
func maximizeHeldOut(ctx context.Context, links []Warping, s sample) (Warping, optim.Result, error) {
	kept, held := s.holdOut(max(searchRows, searchRowsPerParam*len(paramValues(Chain(links...).Params()))))
	tape, err := newTape(links, kept.x, kept.weights)
	if err != nil {
		return nil, optim.Result{}, err
	}
	r := referee{held: held, best: Chain(links...), bestScore: math.Inf(-1), mark: math.Inf(-1)}
	r.enough(r.best)
	result, err := tape.minimize(ctx, optim.Settings{Memory: flowPatience, Enough: func(u []float64) bool {
		_, _, err := tape.Forward(ctx, u)
		return err == nil && r.enough(tape.Warping())
	}})
	if r.stalled() {
		result.Reason = "the density of the held-out rows has stopped improving"
	}
	if err != nil || r.bestAt == 0 {
		return r.best, result, err
	}
	if tape, err = newTape(Links(r.best), s.x, s.weights); err != nil {
		return nil, result, err
	}
	last, err := tape.minimize(ctx, optim.Settings{MaxIterations: 1 + r.bestAt/5})
	result.Iterations += last.Iterations
	return tape.Warping(), result, err
}

// holdOut takes the rows up to a limit, and sets aside a fifth of them. The choice is
// always the same for a number of rows.
func (s sample) holdOut(limit int) (kept, held sample) {
	rows := make([]int32, min(len(s.weights), limit))
	for i, row := range rand.New(rand.NewPCG(1, 1)).Perm(len(s.weights))[:len(rows)] {
		rows[i] = int32(row)
	}
	return s.subset(rows[len(rows)/5:]), s.subset(rows[:len(rows)/5])
}

// A referee scores each iterate of a search on held-out rows.
type referee struct {
	held                 sample
	best                 Warping
	bestScore, mark      float64 // mark is the score after the last gain that counted
	seen, bestAt, markAt int
}

func (r *referee) enough(w Warping) bool {
	score := math.Inf(-1)
	if density, err := LogDensity(w, r.held.x); err == nil {
		score = vec.Dot(density, r.held.weights) / float64(len(density))
	}
	if score > r.bestScore {
		r.best, r.bestScore, r.bestAt = w, score, r.seen
	}
	if score > r.mark+flowGain {
		r.mark, r.markAt = score, r.seen
	}
	r.seen++
	return r.stalled()
}

func (r *referee) stalled() bool { return r.seen-r.markAt > flowPatience }
