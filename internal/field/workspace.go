package field

import (
	"github.com/anamorph/anamorph/internal/ode"
	"github.com/anamorph/anamorph/internal/vec"
)

// Memory serves one goroutine's solves, and grows to fit them. The zero value is ready.
type Memory struct{ workspace workspace }

// Steps counts the steps that all points tried in the last solve.
func (m *Memory) Steps() int { return m.workspace.solver.Steps() }

// A workspace is one goroutine's view of a field during a solve: the ode.Field,
// with its memory and the gradient that it collects.
type workspace struct {
	field    *Field
	reversed bool
	solver   ode.Solver

	memory []float64
	used   int
	links  []link // a tensor field's partial products

	dMixes, dOwn       []float64
	dRange, dTimeRange float64
}

func (w *workspace) begin(f *Field, reversed bool) *workspace {
	w.field, w.reversed, w.used = f, reversed, 0
	return w
}

// take returns n values of any content. When the memory grows, what was taken
// before stays where it is.
func (w *workspace) take(n int) []float64 {
	start := w.used
	if w.used += vec.Padded(n); w.used > len(w.memory) {
		w.memory = make([]float64, 2*w.used)
	}
	return w.memory[start : start+n : start+n]
}

func (w *workspace) zeros(n int) []float64 {
	s := w.take(n)
	clear(s)
	return s
}

// rewind gives back all that was taken since w.used had the given value.
func (w *workspace) rewind(used int) { w.used = used }

// Velocity is the field's, or −v(y, 1 − t) when it is reversed.
func (w *workspace) Velocity(v, y []float64, t float64, n int) {
	defer w.rewind(w.used)
	f := w.field
	if w.reversed {
		t = 1 - t
	}
	phi, _ := f.time.whitenedAt(w, t, false)
	if w.reversed {
		vec.Affine(phi, phi, -1, 0)
	}
	f.space.velocity(w, v, y, f.mixAt(w, phi), n)
}

func (w *workspace) Pullback(dy, dv, y []float64, t float64, n int) {
	defer w.rewind(w.used)
	f := w.field
	phi, dPhi := f.time.whitenedAt(w, t, true)
	mix := f.mixAt(w, phi)
	dMix := w.zeros(len(mix))
	f.space.pullback(w, dy[:f.dim*n], dMix, dv, y, mix, n)
	clear(column(dy, f.dim, n)) // nothing depends on the log-determinant so far
	for k, share := range phi {
		vec.AddAffine(column(w.dMixes, k, len(mix)), dMix, share, 0)
	}
	w.dTimeRange += vec.Dot(f.mixAt(w, dPhi), dMix)
}
