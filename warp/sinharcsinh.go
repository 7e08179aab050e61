package warp

import (
	"context"
	"math"

	"github.com/anamorph/anamorph/internal/vec"
)

// SinhArcsinh returns the warping z = sinh(δ·asinh x − ε), for a column that is
// already standardized (Jones and Pewsey, 2009). The skewness ε, in [−5, 5], and
// the tail weight δ, in [0.1, 10], start at their most Gaussian values and are
// trained. It takes the options [Skewness], [TailWeight], [Fixed] and [FixedParam].
func SinhArcsinh(options ...Option) Warping { return construct("sinharcsinh", options) }

func init() {
	registerCurve(curveKind{
		name: "sinharcsinh", options: []string{"skewness", "tailweight", "fixed"},
		build: func(s *settings) curve { return newSinhArcsinh(s) },
		start: func(ctx context.Context, c column) (Values, error) {
			return c.profile(ctx, []string{"skewness", "tailweight"}, Values{"skewness": {0}, "tailweight": {1}})
		},
	})
}

type sinhArcsinh struct {
	skew, tail, logTail  float64
	skewFixed, tailFixed bool
}

func newSinhArcsinh(s *settings) *sinhArcsinh {
	f := &sinhArcsinh{
		skew: s.value("skewness", 0), skewFixed: s.fixed("skewness", "tailweight"),
		tail: s.value("tailweight", 1), tailFixed: s.fixed("tailweight", "skewness"),
	}
	s.require(f.tail > 0, "tailweight must be positive")
	f.logTail = math.Log(f.tail)
	return f
}

func (*sinhArcsinh) support() support { return realLine }

func (f *sinhArcsinh) params() []Param {
	return []Param{
		scalarParam("skewness", f.skew, Interval(-5, 5), f.skewFixed),
		scalarParam("tailweight", f.tail, Positive(0.1, 10), f.tailFixed),
	}
}

// forward uses dz/dx = δ·√(1 + z²)/√(1 + x²).
func (f *sinhArcsinh) forward(z, logDet, x []float64, s *Scratch) {
	vec.Asinh(z, x)
	vec.Affine(z, z, f.tail, -f.skew)
	vec.Sinh(z, z)
	if logDet != nil {
		ratio := hypotOne(z, s)
		vec.Div(ratio, ratio, hypotOne(x, s))
		vec.AddLog(logDet, ratio, f.logTail)
	}
}

func (f *sinhArcsinh) backward(x, z []float64, _ *Scratch) {
	vec.Asinh(x, z)
	vec.ShiftScale(x, x, f.skew, 1/f.tail)
	vec.Sinh(x, x)
}

// pullback goes through a = δ·asinh x − ε, where z = sinh a and the log-det holds log cosh a.
func (f *sinhArcsinh) pullback(g slopes, s *Scratch) {
	cosh, da, inner := hypotOne(g.z, s), s.Floats(len(g.x)), s.Floats(len(g.x))
	vec.Div(da, g.z, cosh)
	vec.Mul(da, da, g.dLogDet)
	vec.AddMul(da, g.dz, cosh)
	vec.Asinh(inner, g.x)
	g.dParams[0] -= vec.Sum(da)
	g.dParams[1] += vec.Dot(da, inner) + vec.Sum(g.dLogDet)/f.tail
	vec.Affine(da, da, f.tail, 0)
	pullbackAsinh(g.dx, g.x, da, g.dLogDet, s)
}
