package warp

import (
	"math"

	"github.com/anamorph/anamorph/internal/vec"
)

// Softplus returns the warping z = log(exp(x + shift) − 1), for x ≥ 0: a
// logarithm well below 1 and the identity well above. The shift is as in [Log].
func Softplus(options ...Option) Warping { return construct("softplus", options) }

func init() {
	registerCurve(curveKind{
		name: "softplus", options: []string{"shift"}, start: startShift,
		build: func(s *settings) curve { return &softplus{shifted: newShifted(s)} },
	})
}

type softplus struct {
	noParams
	shifted
}

// inverseSlope writes q = 1 − exp(−y), where y = x + shift. Then z = y + log q,
// which cannot overflow, and dz/dx = 1/q.
func (f *softplus) inverseSlope(q, x []float64) {
	vec.ShiftScale(q, x, f.shift, -1)
	vec.Expm1(q, q)
	vec.Abs(q, q)
}

func (f *softplus) forward(z, logDet, x []float64, _ *Scratch) {
	f.inverseSlope(z, x)
	vec.Log(z, z)
	if logDet != nil {
		vec.Sub(logDet, logDet, z)
	}
	vec.AddAffine(z, x, 1, f.shift)
}

// backward uses log(1 + exp z) = max(z, 0) + log1p(exp(−|z|)).
func (f *softplus) backward(x, z []float64, s *Scratch) {
	vec.Abs(x, z)
	vec.Affine(x, x, -1, 0)
	vec.Exp(x, x)
	vec.Log1p(x, x)
	positive := s.Floats(len(z))
	vec.Clamp(positive, z, 0, math.Inf(1))
	vec.AddAffine(x, positive, 1, -f.shift)
}

// pullback uses d log-det/dx = 1 − 1/q.
func (f *softplus) pullback(g slopes, s *Scratch) {
	q := s.Floats(len(g.x))
	f.inverseSlope(q, g.x)
	vec.Sub(g.dx, g.dz, g.dLogDet)
	vec.Div(g.dx, g.dx, q)
	vec.Add(g.dx, g.dx, g.dLogDet)
}
