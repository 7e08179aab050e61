package warp

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/vec"
	"github.com/anamorph/anamorph/internal/weighted"
)

// A Tape runs a chain over one data set as a differentiable function of its free
// coordinates u. Any likelihood of the latent values can train the chain through
// it. A Tape serves one goroutine at a time, and uses all cores itself.
//
// Elementwise affine links, such as [ZScore], have no coordinates here: they keep
// standardizing whatever reaches them. That takes the location and scale out of
// the problem, and keeps a following spline's knots over the data. Links before
// a projection or a table of scores stay as they are, since that link is only
// valid for the input that it was fitted to.
type Tape struct {
	// Start, Lower and Upper are as in [Coordinates].
	Start, Lower, Upper []float64

	weights    []float64
	measured   []float64 // the weights of the log-determinants
	priorScale float64   // Σw over the effective sample size
	held       []Warping // the leading links, which never change
	heldZ      [][]float64
	heldLogDet float64
	steps      []*step
	u          []float64 // where the steps stand, or nil if at no point of the box
	logTerms   float64   // at u
}

// A step is one link of a tape, with what it saw last.
type step struct {
	link        Warping
	coordinates *Coordinates // nil for a link that follows its input
	follower    *follower
	uAt, uEnd   int
	x, z        [][]float64
	dx          [][]float64 // nil if nothing needs it
}

// NewTape returns the tape of an initialized warping, on data without gaps. A flow
// and the links before it stay as they are: [Train] stops them on held-out rows,
// and any more training would overfit.
func NewTape(w Warping, x [][]float64, weights []float64) (*Tape, error) {
	if err := checkData(x, weights); err != nil {
		return nil, err
	}
	if w.Shape().In == 0 {
		return nil, ErrNotInitialized
	}
	if err := checkWidth(w.Shape().In, len(x)); err != nil {
		return nil, err
	}
	s, err := newSample(x, weights)
	if err != nil {
		return nil, err
	}
	if s.rows != nil {
		return nil, errors.New("a tape takes no gaps and no weights of zero")
	}
	links := Links(w)
	return s.tape(throughFlows(links), links)
}

func newTape(links []Warping, x [][]float64, weights []float64) (*Tape, error) {
	return sample{x: x, weights: weights}.tape(0, links)
}

// tape returns a tape that holds at least the given number of leading links.
func (s sample) tape(held int, links []Warping) (*Tape, error) {
	x, weights := s.x, s.weights
	t := &Tape{weights: weights, measured: s.measuredWeights(), priorScale: float64(len(weights)) / weighted.EffectiveSize(weights), heldZ: x}
	t.held = links[:held+firstTrainable(links[held:])]
	for k, link := range links {
		st := &step{link: link, x: x, z: cols.New(link.Shape().outWidth(len(x)), len(weights))}
		logDet, err := st.forward(context.Background(), t.measured)
		if err != nil {
			return nil, blame(err, links, k)
		}
		t.logTerms += logDet
		if k < len(t.held) {
			t.heldZ, t.heldLogDet = st.z, t.logTerms
		} else {
			t.add(st)
		}
		x = st.z
	}
	if !slices.ContainsFunc(t.steps, (*step).isOffStart) {
		t.u = slices.Clone(t.Start) // this pass serves as the first Forward
	}
	return t, nil
}

// isOffStart reports whether Forward at the start would give other than the link
// does now, because its domain moves it or it has a prior.
func (st *step) isOffStart() bool {
	c := st.coordinates
	return c != nil && (!slices.Equal(c.values(c.Start), paramValues(c.params)) ||
		slices.ContainsFunc(c.params, func(p Param) bool { return p.Prior != nil }))
}

// firstTrainable returns the number of leading links that training leaves alone.
func firstTrainable(links []Warping) int {
	first := 0
	for k, link := range links {
		if shape := link.Shape(); shape.Out < shape.In || shape.Rigid && !shape.Affine {
			first = k + 1
		}
	}
	for first < len(links) && !slices.ContainsFunc(links[first].Params(), movesByItself) {
		first++
	}
	return first
}

// movesByItself reports whether a parameter is free, and not a standardizing one,
// which has no cause to move while its input stands still.
func movesByItself(p Param) bool { return !p.Frozen && !standardizes(construct(p.Kind, nil)) }

func hasFreeParams(w Warping) bool {
	return slices.ContainsFunc(w.Params(), func(p Param) bool { return !p.Frozen })
}

func (t *Tape) add(st *step) {
	if len(t.steps) > 0 || standardizes(st.link) {
		st.dx = cols.New(len(st.x), len(t.weights))
	}
	t.steps = append(t.steps, st)
	if standardizes(st.link) {
		st.follower = newFollower(st.link, st.x, t.weights)
		return
	}
	// A z-score within a per-column link stands still. If free, it would magnify
	// one tied value without end for the curve after it.
	c := newCoordinates(st.link, movesByItself)
	st.coordinates, st.uAt, st.uEnd = c, len(t.Start), len(t.Start)+len(c.Start)
	t.Start, t.Lower, t.Upper = append(t.Start, c.Start...), append(t.Lower, c.Lower...), append(t.Upper, c.Upper...)
}

// OmitDensity leaves some rows' log-determinants out of what the trained links add
// to the sum. Such a row holds a limit, and has a probability instead.
func (t *Tape) OmitDensity(rows []int) {
	t.measured, t.u = slices.Clone(t.measured), nil
	for _, i := range rows {
		t.measured[i] = 0
	}
}

// Forward moves the chain to u. It returns the latent columns, which stay valid
// until the next call, and the weighted sum of the log-determinants plus the
// parameters' log prior. That sum is -Inf if the chain cannot take the data at u.
func (t *Tape) Forward(ctx context.Context, u []float64) (z [][]float64, logTerms float64, err error) {
	z = t.heldZ
	if len(t.steps) > 0 {
		z = t.steps[len(t.steps)-1].z
	}
	if t.u != nil && slices.Equal(u, t.u) {
		return z, t.logTerms, ctx.Err()
	}
	t.u, logTerms = nil, t.heldLogDet
	for _, st := range t.steps {
		if st.follower != nil {
			st.link = st.follower.at(st.x, t.weights)
		} else {
			st.link = st.coordinates.At(u[st.uAt:st.uEnd])
			penalty, _ := st.coordinates.penalty(u[st.uAt:st.uEnd])
			logTerms -= t.priorScale * penalty
		}
		logDet, err := st.forward(ctx, t.measured)
		if err != nil {
			return z, math.Inf(-1), ctx.Err()
		}
		logTerms += logDet
	}
	t.u, t.logTerms = append([]float64{}, u...), logTerms
	return z, logTerms, nil
}

// Pullback writes the gradient in u of f(z) + logTerms at the last Forward,
// given dz = ∂f/∂z.
func (t *Tape) Pullback(ctx context.Context, grad []float64, dz [][]float64) error {
	if t.u == nil && len(t.Start) > 0 {
		return errors.New("a tape's Pullback must follow a Forward that succeeded")
	}
	for _, st := range slices.Backward(t.steps) {
		dParams, err := st.pullback(ctx, dz, t.measured)
		if err != nil {
			return err
		}
		if st.follower != nil {
			st.follower.pullback(st.dx, dParams, st.x, t.weights)
		} else {
			u := t.u[st.uAt:st.uEnd]
			_, dPenalty := st.coordinates.penalty(u)
			floats.AddScaled(dParams, -t.priorScale, dPenalty)
			st.coordinates.Pullback(grad[st.uAt:st.uEnd], u, dParams)
		}
		dz = st.dx
	}
	return nil
}

// Warping returns the chain as of the last Forward.
func (t *Tape) Warping() Warping {
	links := slices.Clone(t.held)
	for _, st := range t.steps {
		links = append(links, st.link)
	}
	return Chain(links...)
}

// forward writes z, and returns the weighted sum of the log-determinants.
func (st *step) forward(ctx context.Context, weights []float64) (float64, error) {
	tiles := tilingFor(st.link.Shape(), len(weights))
	sums := make([]float64, tiles.tasks(len(weights)))
	err := tiles.run(len(weights), func(task, lo, hi int, s *Scratch) error {
		p := pass{w: st.link, dst: s.View(st.z, lo, hi), src: s.View(st.x, lo, hi), logDet: s.Zeros(hi - lo)}
		if err := p.complete(s); err != nil {
			return err
		}
		sums[task] += vec.Dot(p.logDet, weights[lo:hi])
		return ctx.Err()
	})
	return floats.Sum(sums), err
}

// pullback writes dx, and returns the gradient in the link's parameters.
func (st *step) pullback(ctx context.Context, dz [][]float64, weights []float64) ([]float64, error) {
	tiles := tilingFor(st.link.Shape(), len(weights))
	// A costly link has many small tasks, so they share a bounded number of sums.
	tiles.taskRows *= 1 + tiles.tasks(len(weights))/256
	sums := cols.New(tiles.tasks(len(weights)), len(paramValues(st.link.Params())))
	err := tiles.run(len(weights), func(task, lo, hi int, s *Scratch) error {
		tile := Tile{X: s.View(st.x, lo, hi), Z: s.View(st.z, lo, hi)}
		grad := Tile{Z: s.View(dz, lo, hi), LogDet: weights[lo:hi]}
		if st.dx == nil {
			grad.X = s.Columns(len(st.x), hi-lo)
		} else {
			grad.X = s.View(st.dx, lo, hi)
		}
		if err := st.link.Pullback(tile, grad, sums[task], s); err != nil {
			return err
		}
		return ctx.Err()
	})
	for _, sum := range sums[1:] {
		floats.Add(sums[0], sum)
	}
	return sums[0], err
}
