package warp

import "github.com/anamorph/anamorph/internal/vec"

// Box-Cox and Yeo-Johnson are both expm1(p·L)/p, for a power p and a logarithm L.

// leastPower stands in for a power of zero. There expm1(p·L)/p is L to the last
// bit, so the logarithm needs no case of its own.
const leastPower = 0x1p-100

// exponent is the trainable λ. Outside [0, 2] one side of the map is bounded,
// and its inverse blows up toward that bound.
type exponent struct {
	lambda float64
	fixed  bool
}

func newExponent(s *settings) exponent {
	e := exponent{s.value("exponent", 1), s.fixed("exponent")}
	s.require(e.lambda >= 0 && e.lambda <= 2, "exponent must lie in [0, 2]")
	return e
}

func (e exponent) params() []Param {
	return []Param{scalarParam("exponent", e.lambda, Interval(0, 2), e.fixed)}
}

// powerSlope returns the derivative of v = expm1(p·L)/p in p, given L, a = p·L and
// exp a. It is L²(1 + (a − 1)·exp a)/a².
func powerSlope(logs, a, expA []float64, s *Scratch) []float64 {
	slope, square := s.Floats(len(a)), s.Floats(len(a))
	vec.ShiftScale(slope, a, -1, 1)
	vec.Mul(slope, slope, expA)
	vec.ShiftScale(slope, slope, 1, 1)
	vec.Mul(square, a, a)
	vec.Div(slope, slope, square)
	// That loses 2·log10(1/a) digits, so small a takes the series.
	series := s.Floats(len(a))
	vec.Affine(series, a, 1.0/8, 1.0/3)
	vec.Mul(series, series, a)
	vec.ShiftScale(series, series, 0.5, 1)
	vec.Where(slope, square, 1e-3*1e-3, series, slope)
	vec.Mul(square, logs, logs)
	vec.Mul(slope, slope, square)
	return slope
}
