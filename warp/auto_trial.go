package warp

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/normal"
)

const (
	trialFolds = 5
	// trialRows is enough to tell candidates apart by a hundredth of a nat per row.
	trialRows = 5000
)

// A trial cross-validates chains on one column. Its rows are sorted, so that their
// order in the table is irrelevant, and then dealt to the folds by a fixed shuffle.
// Dealing them in turn would give every fold the same accidents of sampling, and
// reward the chains that fit those.
//
// A density can be made as high as one likes at a value that repeats, such as zero
// or a detection limit. So a tied value is scored by the mean density over its
// cell, which reaches halfway to its neighbours. A limit is scored by its probability.
type trial struct {
	sample
	fold []int
	// lower and upper bound each row's cell. They are NaN for an untied value and
	// for the open side of the least and the greatest.
	lower, upper []float64
	width        []float64 // 0 for an untied value
}

func newTrial(s sample) trial {
	order := make([]int32, len(s.weights))
	for i := range order {
		order[i] = int32(i)
	}
	slices.SortFunc(order, func(a, b int32) int {
		if x := s.x[0]; x[a] != x[b] {
			return cmp.Compare(x[a], x[b])
		}
		return cmp.Or(cmp.Compare(s.side(int(a)), s.side(int(b))), cmp.Compare(s.weights[a], s.weights[b]))
	})
	rows := make([]int32, min(len(order), trialRows))
	for i := range rows {
		rows[i] = order[(2*i+1)*len(order)/(2*len(rows))]
	}
	t := trial{sample: s.subset(rows), fold: rand.New(rand.NewPCG(1, 1)).Perm(len(rows))}
	for i := range t.fold {
		t.fold[i] %= trialFolds
	}
	x := t.x[0]
	for first, end := 0, 0; first < len(x); first = end {
		for end < len(x) && x[end] == x[first] && t.side(end) == t.side(first) {
			end++
		}
		lower, upper, width := math.NaN(), math.NaN(), 0.0
		switch side := t.side(first); {
		case side < 0:
			upper, width = x[first], 1
		case side > 0:
			lower, width = x[first], 1
		case end-first > 1 || x[first] == 0:
			if first > 0 {
				lower, width = (x[first-1]+x[first])/2, (x[first]-x[first-1])/2
			}
			if end < len(x) {
				upper, width = (x[first]+x[end])/2, width+(x[end]-x[first])/2
			}
		}
		for range end - first {
			t.lower, t.upper, t.width = append(t.lower, lower), append(t.upper, upper), append(t.width, width)
		}
	}
	return t
}

func (s sample) side(i int) int8 {
	if s.sides == nil {
		return 0
	}
	return s.sides[i]
}

// heldOut returns each row's log density under the chain fitted without its fold,
// or nil if the chain fails on some fold.
func (t trial) heldOut(ctx context.Context, c contender) []float64 {
	scores := make([]float64, len(t.weights))
	for fold := range min(trialFolds, len(scores)) {
		var kept, held []int32
		for i, own := range t.fold {
			if own == fold {
				held = append(held, int32(i))
			} else {
				kept = append(kept, int32(i))
			}
		}
		w, err := (&trainer{search: roughSearch}).train(ctx, c.chain, c.view(t.subset(kept)))
		if err != nil {
			return nil
		}
		density, err := t.logDensity(w, held)
		if err != nil {
			return nil
		}
		scatter(scores, density, held)
	}
	if firstNonFinite(scores) >= 0 {
		return nil
	}
	return scores
}

func (t trial) logDensity(w Warping, rows []int32) ([]float64, error) {
	density, err := LogDensity(w, [][]float64{cols.Pick(t.x[0], rows)})
	if err != nil {
		return nil, err
	}
	edges, _, err := Forward(w, [][]float64{slices.Concat(cols.Pick(t.lower, rows), cols.Pick(t.upper, rows))})
	if err != nil {
		return nil, err
	}
	for i, width := range cols.Pick(t.width, rows) {
		lo, hi := edges[0][i], edges[0][len(density)+i]
		if math.IsNaN(lo) {
			lo = math.Inf(-1)
		}
		if math.IsNaN(hi) {
			hi = math.Inf(1)
		}
		// A cell whose edges cannot be told apart keeps its density.
		if width > 0 && lo < hi {
			density[i] = normal.LogMass(lo, hi) - math.Log(width)
		}
	}
	return density, nil
}
