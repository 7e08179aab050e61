package warp

import "github.com/anamorph/anamorph/internal/vec"

// Log returns the warping z = log(x + shift), for x ≥ 0. Unless the option
// [Shift] states it, the shift is the smallest positive value of a column that
// has zeros, and negligible otherwise. Backward is never negative.
func Log(options ...Option) Warping { return construct("log", options) }

func init() {
	registerCurve(curveKind{
		name: "log", options: []string{"shift"}, start: startShift,
		build: func(s *settings) curve { return &logCurve{shifted: newShifted(s)} },
	})
}

type logCurve struct {
	noParams
	shifted
}

func (f *logCurve) forward(z, logDet, x []float64, _ *Scratch) {
	vec.LogShiftScale(z, x, f.shift, 1)
	if logDet != nil {
		vec.Sub(logDet, logDet, z)
	}
}

func (f *logCurve) backward(x, z []float64, _ *Scratch) { vec.ExpAffine(x, z, 1, -f.shift) }

func (f *logCurve) pullback(g slopes, s *Scratch) {
	y := s.Floats(len(g.x))
	vec.ShiftScale(y, g.x, f.shift, 1)
	vec.Sub(g.dx, g.dz, g.dLogDet)
	vec.Div(g.dx, g.dx, y)
}
