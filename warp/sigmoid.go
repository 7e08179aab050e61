package warp

import (
	"context"
	"fmt"
	"math"

	"github.com/anamorph/anamorph/internal/vec"
)

// Sigmoid returns the warping z = log(p/(1 − p)) for data between the options
// [Lower] and [Upper], which default to 0 and 1. With u the share of the way from
// one to the other, p = u(1 − 2·shift) + shift. Unless the option [Shift] states
// it, the shift is the least positive distance from a bound if some values are
// on one, and negligible otherwise.
func Sigmoid(options ...Option) Warping { return construct("sigmoid", options) }

func init() {
	registerCurve(curveKind{
		name: "sigmoid", options: []string{"lower", "upper", "shift"}, start: startSigmoid,
		build: func(s *settings) curve { return newSigmoid(s) },
	})
}

type sigmoid struct {
	noParams
	lower, upper, shift float64
	gain, logGain       float64 // dp/dx
	bounds              support
}

func newSigmoid(s *settings) *sigmoid {
	f := &sigmoid{lower: s.number("lower", 0), upper: s.number("upper", 1), shift: s.value("shift", defaultShift)}
	s.require(f.lower < f.upper && !math.IsInf(f.upper-f.lower, 0), "lower must be below upper, and both finite")
	s.require(f.shift >= 0 && f.shift < 0.5, "shift must be at least 0 and below 0.5")
	f.gain = (1 - 2*f.shift) / (f.upper - f.lower)
	f.logGain = math.Log(f.gain)
	f.bounds = support{lo: f.lower, hi: f.upper, open: f.shift == 0, advice: fmt.Sprintf(
		"its bounds are %g and %g; state others, such as sigmoid(0, 100) for percentages", f.lower, f.upper)}
	const ulps = 0x1p-51
	f.bounds.slackLo = roundingShare*f.shift/f.gain + ulps*math.Abs(f.lower)
	f.bounds.slackHi = max(roundingShare*f.shift, ulps)/f.gain + ulps*math.Abs(f.upper)
	if f.shift == 0 {
		f.bounds.advice += "; a value on a bound needs a shift"
	}
	return f
}

func startSigmoid(_ context.Context, c column) (Values, error) {
	f := newSigmoid(c.settings)
	shift := c.shift(func(x float64) float64 { return min(x-f.lower, f.upper-x) / (f.upper - f.lower) })
	if !c.stated("shift") {
		shift = min(shift, 0.25)
	}
	return Values{"shift": {shift}}, nil
}

func (f *sigmoid) support() support { return f.bounds }

// odds returns p and q = 1 − p, each from its own bound so that neither cancels.
func (f *sigmoid) odds(x []float64, s *Scratch) (p, q []float64) {
	p, q = s.Floats(len(x)), s.Floats(len(x))
	margin := f.shift / f.gain
	vec.ShiftScale(p, x, -f.lower, 1)
	vec.ShiftScale(p, p, margin, f.gain)
	vec.ShiftScale(q, x, -f.upper, -1)
	vec.ShiftScale(q, q, margin, f.gain)
	return p, q
}

func (f *sigmoid) forward(z, logDet, x []float64, s *Scratch) {
	p, q := f.odds(x, s)
	vec.Log(p, p)
	vec.Log(q, q)
	vec.Sub(z, p, q)
	if logDet != nil {
		vec.Add(p, p, q)
		vec.AddAffine(logDet, p, -1, f.logGain)
	}
}

// backward is x = lower + (p − shift)/gain, with p = 1/(1 + exp(−z)).
func (f *sigmoid) backward(x, z []float64, _ *Scratch) {
	vec.Logistic(x, z, 1/f.gain, f.lower-f.shift/f.gain)
}

// pullback uses dz/dp = 1/p + 1/q and d log-det/dp = 1/q − 1/p.
func (f *sigmoid) pullback(g slopes, s *Scratch) {
	p, q := f.odds(g.x, s)
	vec.Sub(g.dx, g.dz, g.dLogDet)
	vec.Div(p, g.dx, p)
	vec.Add(g.dx, g.dz, g.dLogDet)
	vec.Div(q, g.dx, q)
	vec.Add(g.dx, p, q)
	vec.Affine(g.dx, g.dx, f.gain, 0)
}
