package warp

import (
	"context"

	"github.com/anamorph/anamorph/internal/vec"
)

// YeoJohnson returns the warping z = ±((1 + |x|)^p − 1)/p, with the sign of x,
// where p is λ for x ≥ 0 and 2 − λ below (Yeo and Johnson, 2000). The exponent λ
// starts at its most Gaussian value in [0, 2] and is trained. It takes the options
// [Exponent] and [Fixed].
func YeoJohnson(options ...Option) Warping { return construct("yeojohnson", options) }

func init() {
	registerCurve(curveKind{
		name: "yeojohnson", options: []string{"exponent", "fixed"},
		build: func(s *settings) curve { return &yeoJohnson{newExponent(s)} },
		start: func(ctx context.Context, c column) (Values, error) {
			return c.profile(ctx, []string{"exponent"}, Values{"exponent": {1}})
		},
	})
}

type yeoJohnson struct{ exponent }

func (*yeoJohnson) support() support { return realLine }

// powers returns p for each value. The signs of x and z agree, so either serves.
func (f *yeoJohnson) powers(x []float64, s *Scratch) []float64 {
	p := s.Floats(len(x))
	vec.Step(p, x, 0, max(2-f.lambda, leastPower), max(f.lambda, leastPower))
	return p
}

func (f *yeoJohnson) forward(z, logDet, x []float64, s *Scratch) {
	p, logs := f.powers(x, s), s.Floats(len(x))
	vec.Abs(logs, x)
	vec.Log1p(logs, logs)
	vec.Mul(z, p, logs)
	if logDet != nil {
		vec.Sub(logs, z, logs)
		vec.Add(logDet, logDet, logs)
	}
	vec.Expm1(z, z)
	vec.Div(z, z, p)
	vec.CopySign(z, z, x)
}

func (f *yeoJohnson) backward(x, z []float64, s *Scratch) {
	p := f.powers(z, s)
	vec.Abs(x, z)
	vec.Mul(x, x, p)
	vec.Log1p(x, x)
	vec.Div(x, x, p)
	vec.Expm1(x, x)
	vec.CopySign(x, x, z)
}

// pullback uses dp/dλ = ±1, which cancels the sign of z, and ±(p − 1) = λ − 1.
func (f *yeoJohnson) pullback(g slopes, s *Scratch) {
	a, logs, size := f.powers(g.x, s), s.Floats(len(g.x)), s.Floats(len(g.x))
	vec.Abs(size, g.x)
	vec.Log1p(logs, size)
	vec.Abs(g.dx, g.z)
	vec.Mul(g.dx, g.dx, a)
	vec.ShiftScale(g.dx, g.dx, 1, 1) // d|z|/dL = exp(pL) = 1 + p|z|
	vec.Mul(a, a, logs)
	g.dParams[0] += vec.Dot(g.dz, powerSlope(logs, a, g.dx, s))
	vec.CopySign(logs, logs, g.x)
	g.dParams[0] += vec.Dot(g.dLogDet, logs)
	vec.Mul(g.dx, g.dx, g.dz)
	vec.AddAffine(g.dx, g.dLogDet, f.lambda-1, 0)
	vec.ShiftScale(size, size, 1, 1)
	vec.Div(g.dx, g.dx, size)
}
