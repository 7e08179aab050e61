// Package field holds the velocity fields of the two flows, and carries points
// along them.
//
// Both have the form v(x, t) = Σₖ φₖ(t) Mₖ u(x): a few spatial features u, mixed
// by matrices Mₖ that a whitened kernel basis φ interpolates in time. They differ
// in the features: see [Anchored] and [Tensor].
//
// Points come in panels: columns of n values, one after another. The column
// after the coordinates, where there is one, is the log-determinant, whose
// velocity is the divergence.
package field

import (
	"math"

	"github.com/anamorph/anamorph/internal/ode"
	"github.com/anamorph/anamorph/internal/vec"
)

// Box is the half-width of the cube that a field covers.
const Box = 5

// A Field is a velocity field at fixed parameters. Goroutines may share it.
type Field struct {
	dim   int
	space features
	time  *basis
	// mixes holds the Mₖ, one for each time knot. Each has a row for every
	// coordinate, and a last one from which the features find the divergence.
	mixes []float64
}

// features is the spatial part of a field. Its methods take the mix of the moment.
type features interface {
	// velocity sets v, and the divergence if v has a column for it.
	velocity(w *workspace, v, x, mix []float64, n int)
	// pullback sets dx from dv, which has the divergence's column, and adds to
	// dMix, w.dRange and w.dOwn.
	pullback(w *workspace, dx, dMix, dv, x, mix []float64, n int)
	// own counts the coefficients, beside the mixes, whose gradient is in w.dOwn.
	own() int
	// pullWeights turns w.dMixes and w.dOwn into the gradient of the weights,
	// which it adds to dWeights, and adds what is due to w.dRange.
	pullWeights(w *workspace, dWeights []float64)
}

// Every field's parameters begin with these two. Its weights follow.
const (
	spaceRange = iota
	timeRange
	firstWeight
)

// newBases returns a field's bases in space and in time.
func newBases(anchors []float64, dim, knots int, params []float64) (space, time *basis, err error) {
	if space, err = newBasis(anchors, dim, params[spaceRange]); err != nil {
		return nil, nil, err
	}
	time, err = newBasis(regular(knots, 0, 1), 1, params[timeRange])
	return space, time, err
}

// Forward sets z to where the points x, given as columns, are at time 1, and adds
// their log-determinants to logDet unless it is nil. A failure is an *ode.Error.
func (f *Field) Forward(z, x [][]float64, logDet []float64, control ode.Control, m *Memory) error {
	w := m.workspace.begin(f, false)
	// The log-determinant has a say in the steps, so it travels even when it is not
	// wanted: z must not depend on that.
	n := len(x[0])
	y := w.load(x, f.dim+1)
	if err := w.solver.Solve(w, y, n, control); err != nil {
		return err
	}
	store(z, y, x)
	for i := range logDet {
		logDet[i] += y[f.dim*n+i]
	}
	return nil
}

// Backward sets x to where the points z were at time 0.
func (f *Field) Backward(x, z [][]float64, control ode.Control, m *Memory) error {
	w := m.workspace.begin(f, true)
	y := w.load(z, f.dim)
	if err := w.solver.Solve(w, y, len(z[0]), control); err != nil {
		return err
	}
	store(x, y, z)
	return nil
}

// Pullback takes the gradients dz and dLogDet of Forward's results at x, sets dx,
// and adds to dParams.
func (f *Field) Pullback(dx, dz, x [][]float64, dLogDet, dParams []float64, control ode.Control, m *Memory) error {
	w := m.workspace.begin(f, false)
	n := len(x[0])
	y, dy := w.load(x, f.dim+1), w.zeros((f.dim+1)*n)
	for c, d := range dz {
		copy(column(dy, c, n), d)
	}
	copy(column(dy, f.dim, n), dLogDet)
	w.dMixes, w.dOwn, w.dRange, w.dTimeRange = w.zeros(len(f.mixes)), w.zeros(f.space.own()), 0, 0
	if err := w.solver.Pullback(w, y, dy, n, control); err != nil {
		return err
	}
	for c, d := range dx {
		copy(d, column(dy, c, n))
	}
	f.space.pullWeights(w, dParams[firstWeight:])
	dParams[spaceRange] += w.dRange
	dParams[timeRange] += w.dTimeRange
	return nil
}

// remote is so far from the box that every kernel is exactly zero there, yet safe
// to square. Coordinates beyond it wait there during a solve.
const remote = 1e6

// load returns x as a panel of the given number of columns, zero beyond x's own.
func (w *workspace) load(x [][]float64, cols int) []float64 {
	n := len(x[0])
	y := w.zeros(cols * n)
	for c, values := range x {
		for i, v := range values {
			if math.Abs(v) > remote {
				v = math.Copysign(remote, v)
			}
			y[c*n+i] = v
		}
	}
	return y
}

// store copies out the panel y that started at from.
func store(dst [][]float64, y []float64, from [][]float64) {
	for c, values := range from {
		for i, v := range values {
			if math.Abs(v) <= remote {
				v = y[c*len(values)+i]
			}
			dst[c][i] = v
		}
	}
}

// mixAt returns Σₖ phi[k]·Mₖ.
func (f *Field) mixAt(w *workspace, phi []float64) []float64 {
	mix := w.take(len(f.mixes) / len(phi))
	vec.Combine(mix, vec.Row(phi), f.mixes, len(mix))
	return mix
}

// column returns column c of a panel of n rows.
func column(panel []float64, c, n int) []float64 { return panel[c*n:][:n] }
