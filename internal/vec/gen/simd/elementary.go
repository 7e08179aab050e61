package simd

import "math"

const (
	// ln2Low is what math.Ln2 loses as a float64.
	ln2Low = 2.3190468138462996e-17
	// Adding rounder to a small number rounds it to a whole k, and leaves the
	// exponent field of 2ᵏ in the low bits.
	rounder = unbiased + 1023
	// unbiased leaves k itself there.
	unbiased = 0x1.8p52
	// expBound keeps eˣ and its power of two normal.
	expBound = 708
	// Past logisticBound, 1/(1 + e⁻ˣ) is 1 or eˣ.
	logisticBound = 700
	// minNormal is the least float64 with full precision.
	minNormal = 0x1p-1022
)

// expSeries is (eʳ − 1 − r)/r², interpolated at Chebyshev nodes on |r| ≤ ½ ln 2.
var expSeries = []float64{
	0.5000000000000001, 0.16666666666666669, 0.04166666666662413, 0.008333333333330062,
	0.0013888888917213717, 0.00019841269863053618, 2.4801521295954376e-05,
	2.7557268459997064e-06, 2.7620088445409746e-07, 2.510038549551032e-08,
}

// logSeries is (2·atanh(s)/s − 2)/s² in s², likewise on |s| ≤ 3 − 2√2.
var logSeries = []float64{
	0.666666666666667, 0.39999999999899444, 0.2857142862600327, 0.22222211130259878,
	0.18182889455674947, 0.15331710618210773, 0.14616585424888623,
}

// splitExp writes x as k·ln 2 + r, less k·ln2Low. The subtraction is exact.
func splitExp(x V, rounder float64) (rounded, k, r V) {
	rounded = x.MulAdd(Const(math.Log2E), Const(rounder))
	k = rounded.Sub(Const(rounder))
	return rounded, k, x.SubMul(k, Const(math.Ln2))
}

// expRatio returns an even and an odd polynomial, for which eʳ is
// (even + odd)/(even − odd) on |r| ≤ ½ ln 2. They are interpolated at Chebyshev nodes.
func expRatio(r V) (even, odd V) {
	t := r.Mul(r)
	odd = t.Polynomial(0.027774466333163866, 6.608242273721848e-05).MulAdd(t.Mul(r), r)
	return t.Polynomial(2, 0.22221559933298551, 0.001983464790304868), odd
}

// reduceExp writes x as k·ln 2 + r, and returns k + rounder.
func reduceExp(x V, rounder float64) (r, rounded V) {
	rounded, k, r := splitExp(x, rounder)
	return r.SubMul(k, Const(ln2Low)), rounded
}

// expParts returns eˣ/2ᵏ, and k + rounder.
func expParts(x V, rounder float64) (mantissa, rounded V) {
	r, rounded := reduceExp(x, rounder)
	return r.Polynomial(append([]float64{1, 1}, expSeries...)...), rounded
}

// Logistic is 1/(1 + e⁻ˣ) for any x. One division serves it and the exponential.
func Logistic(x V) V {
	usual := Usually(func() Mask { return Const(logisticBound).LessBits(x.Abs()) })
	r, rounded := reduceExp(x, unbiased)
	even, odd := expRatio(r)
	above := even.Add(odd).AddBits(rounded.ShiftLeft(52))
	y := above.Div(even.Sub(odd).Add(above))
	if !usual {
		y = x.Abs().NotLessEq(Const(logisticBound)).Select(Exp(x.AtMost(Const(0))), y)
	}
	return y
}

// ExpUsual reports, as [Usually] does, whether |x| ≤ 708.
func ExpUsual(x V) bool {
	return Usually(func() Mask { return Const(expBound).LessBits(x.Abs()) })
}

// Exp is eˣ for any x.
func Exp(x V) V {
	if ExpUsual(x) {
		// With no NaN about, 2ᵏ can be added into the exponent, which spares a multiplier.
		mantissa, rounded := expParts(x, unbiased)
		return mantissa.AddBits(rounded.ShiftLeft(52))
	}
	// 2ᵏ goes on in two halves, so that only the last product can overflow or
	// become subnormal.
	mantissa, rounded := expParts(x.AtLeast(Const(-746)).AtMost(Const(710)), rounder)
	k := rounded.Sub(Const(rounder))
	half := k.MulAdd(Const(0.5), Const(rounder))
	rest := k.Sub(half.Sub(Const(rounder))).Add(Const(rounder))
	return mantissa.Mul(half.ShiftLeft(52)).Mul(rest.ShiftLeft(52))
}

// Expm1Bounded is eˣ − 1 for |x| ≤ 708 or NaN. It needs four registers a way.
func Expm1Bounded(x V) V {
	// eˣ − 1 = (2ᵏr + 2ᵏ − 1) + 2ᵏ(eʳ − 1 − r), and the cancellation in the
	// first term is exact. The signs are arranged to keep −0.
	_, k, r := splitExp(x, rounder)
	low := k.Mul(Const(ln2Low))
	whole := r.Sub(low)
	low = low.SubMul(whole.Polynomial(expSeries...).Mul(whole), whole)
	scale := k.Add(Const(rounder)).ShiftLeft(52)
	return r.MulSub(scale, Const(1).Sub(scale)).SubMul(scale, low)
}

// Expm1 is eˣ − 1 for any x.
func Expm1(x V) V {
	if ExpUsual(x) {
		return Expm1Bounded(x)
	}
	return Const(expBound).Less(x).Select(Exp(x), Expm1Bounded(x.AtLeast(Const(-expBound))))
}

// Sinh is sinh x for any x.
func Sinh(x V) V {
	usual := ExpUsual(x)
	t := Expm1Bounded(x.Abs())
	y := t.Add(t.Div(t.Add(Const(1)))).Mul(Const(0.5))
	if !usual {
		root := Exp(x.Abs().Mul(Const(0.5)))
		y = Const(expBound).Less(x.Abs()).Select(root.Mul(Const(0.5)).Mul(root), y)
	}
	return y.Or(x.Sign())
}

// exponentField returns the bits of the 2ᵏ that puts x/2ᵏ in [√½, √2).
func exponentField(x V) V {
	return x.AddBits(Bits(math.Float64bits(1) - math.Float64bits(math.Sqrt2/2))).And(Const(math.Inf(1)))
}

// minusExponent returns −k for the bits of 2ᵏ.
func minusExponent(power V) V {
	return Const(0x1p52 + 1023).Sub(power.ShiftRight(52).Or(Const(0x1p52)))
}

// logParts returns ln(1 + f) + k·ln 2, for 1 + f in [√½, √2). With
// s = f/(2 + f), ln(1 + f) = 2·atanh s = f − s·(f − s²·logSeries), in which
// the exact f outweighs the rounded rest.
func logParts(f, minusK V) V {
	s := f.Div(f.Add(Const(2)))
	z := s.Mul(s)
	rest := f.SubMul(z, z.Polynomial(logSeries...))
	rest = rest.MulAdd(s, minusK.Mul(Const(ln2Low)))
	return f.SubMul(minusK, Const(math.Ln2)).Sub(rest)
}

// splitLog writes a positive normal x as 2ᵏ(1 + f).
func splitLog(x V) (f, minusK V) {
	power := exponentField(x)
	return x.SubBits(power).AddBits(Const(1)).Sub(Const(1)), minusExponent(power)
}

// splitLog1p writes 1 + x as 2ᵏ(1 + f), for −1 < x < 2¹⁰²², without rounding
// 1 + x on the way.
func splitLog1p(x V) (f, minusK V) {
	power := exponentField(x.Add(Const(1)))
	inverse := Const(0x1p1023).SubBits(power)
	return x.MulSub(inverse, Const(1).Sub(inverse)), minusExponent(power)
}

// LogNormal is ln x for a positive, normal, finite x. It needs five registers
// a way.
func LogNormal(x V) V { return logParts(splitLog(x)) }

// outside is true where x is NaN or not in [lo, hi], for 0 < lo ≤ hi. It moves
// lo's bits to the least integer, so that one comparison does.
func outside(x V, lo, hi float64) Mask {
	shift := signBit - math.Float64bits(lo)
	return Bits(math.Float64bits(hi) + shift).LessBits(x.AddBits(Bits(shift)))
}

// logEdges replaces y = ln x where x is 0, negative, infinite or NaN.
func logEdges(x, y V) V {
	edge := x.Equal(Const(0)).Select(Const(math.Inf(-1)), x.Less(Const(0)).Select(Const(math.NaN()), x))
	return outside(x, math.SmallestNonzeroFloat64, math.MaxFloat64).Select(edge, y)
}

// Log is ln x for any x.
func Log(x V) V {
	if Usually(func() Mask { return outside(x, minNormal, math.MaxFloat64) }) {
		return LogNormal(x)
	}
	small := x.Less(Const(minNormal))
	f, minusK := splitLog(small.Select(x.Mul(Const(0x1p54)), x))
	return logEdges(x, logParts(f, minusK.Add(small.Keep(Const(54)))))
}

// Log1pBounded is ln(1 + x) for −1 < x < 2¹⁰²².
func Log1pBounded(x V) V { return logParts(splitLog1p(x)) }

// Past huge, x + 1 is x, and x² is close to overflow.
const huge = 0x1p500

// Log1p is ln(1 + x) for any x.
func Log1p(x V) V {
	if Usually(func() Mask { return outside(x.Add(Const(1)), minNormal, huge) }) {
		return Log1pBounded(x)
	}
	large := Const(huge).Less(x)
	f, minusK := splitLog1p(large.Select(x.Mul(Const(0x1p-100)), x))
	return logEdges(x.Add(Const(1)), logParts(f, minusK.Sub(large.Keep(Const(100)))))
}

// hypotMinusOne is √(1 + a²) − 1 without cancellation: one Newton step on
// g² + 2g = a² restores what the root's rounding lost. The step is so small
// that 1/(2 + 2g) can be read off the bits.
func hypotMinusOne(a V) V {
	h := a.MulAdd(a, Const(1)).Sqrt()
	g := h.Sub(Const(1))
	residual := a.MulSub(a, g.Add(g)).SubMul(g, g)
	return residual.MulAdd(Const(0x1p1022).SubBits(h), g)
}

// Asinh is asinh x = ln(1 + |x| + √(1 + x²) − 1), with the sign of x, for any x.
func Asinh(x V) V {
	a := x.Abs()
	if Usually(func() Mask { return a.NotLessEq(Const(huge)) }) {
		return Log1pBounded(hypotMinusOne(a).Add(x.Abs())).Or(x.Sign())
	}
	large := Const(huge).Less(a)
	f, minusK := splitLog1p(large.Select(a.Mul(Const(0x1p-99)), hypotMinusOne(a).Add(a)))
	y := logParts(f, minusK.Sub(large.Keep(Const(100))))
	return a.LessEq(Const(math.MaxFloat64)).Select(y, a).Or(x.Sign())
}
