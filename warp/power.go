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

// powerSlopes returns, given L and a = p·L, the derivatives of expm1(p·L)/p in L
// and in p: exp a, and L²(a·exp a − expm1 a)/a².
func powerSlopes(logs, a []float64, s *Scratch) (inLog, inPower []float64) {
	n := len(a)
	inLog, inPower = s.Floats(n), s.Floats(n)
	series, size := s.Floats(n), s.Floats(n)
	vec.Exp(inLog, a)
	// The closed form loses 2·log10(1/a) digits, so small a takes the series.
	vec.ShiftScale(size, a, -1, 1)
	vec.Fill(inPower, 1)
	vec.AddMul(inPower, size, inLog)
	vec.Mul(size, a, a)
	vec.Div(inPower, inPower, size)
	vec.Affine(series, a, 1.0/144, 1.0/30)
	for _, c := range [...]float64{1.0 / 8, 1.0 / 3, 1.0 / 2} {
		vec.Mul(series, series, a)
		vec.ShiftScale(series, series, c, 1)
	}
	vec.Where(inPower, size, 0.02*0.02, series, inPower)
	vec.Mul(size, logs, logs)
	vec.Mul(inPower, inPower, size)
	return inLog, inPower
}
