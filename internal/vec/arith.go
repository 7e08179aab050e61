package vec

import "math"

// Fill sets every dst to v.
func Fill(dst []float64, v float64) {
	fill(dst, v)
}

func fillGo(dst []float64, v float64) {
	for i := range dst {
		dst[i] = v
	}
}

// Affine sets dst = a·x + b.
func Affine(dst, x []float64, a, b float64) {
	sameLength(len(dst), len(x))
	affine(dst, x, a, b)
}

// affineGo and shiftScaleGo take four values a turn, as Go unrolls no loop.
func affineGo(dst, x []float64, a, b float64) {
	for ; len(x) > 4 && len(dst) > 4; dst, x = dst[4:], x[4:] {
		dst[0], dst[1], dst[2], dst[3] = a*x[0]+b, a*x[1]+b, a*x[2]+b, a*x[3]+b
	}
	for i, v := range x {
		dst[i] = a*v + b
	}
}

// ShiftScale sets dst = (x + shift)·scale.
func ShiftScale(dst, x []float64, shift, scale float64) {
	sameLength(len(dst), len(x))
	shiftScale(dst, x, shift, scale)
}

func shiftScaleGo(dst, x []float64, shift, scale float64) {
	for ; len(x) > 4 && len(dst) > 4; dst, x = dst[4:], x[4:] {
		dst[0], dst[1], dst[2], dst[3] = (x[0]+shift)*scale, (x[1]+shift)*scale, (x[2]+shift)*scale, (x[3]+shift)*scale
	}
	for i, v := range x {
		dst[i] = (v + shift) * scale
	}
}

// AddAffine adds a·x + b to dst.
func AddAffine(dst, x []float64, a, b float64) {
	sameLength(len(dst), len(x))
	addAffine(dst, x, a, b)
}

func addAffineGo(dst, x []float64, a, b float64) {
	for i, v := range x {
		dst[i] += a*v + b
	}
}

// Add sets dst = x + y.
func Add(dst, x, y []float64) {
	sameLength(len(dst), len(x), len(y))
	add(dst, x, y)
}

func addGo(dst, x, y []float64) {
	dst, y = dst[:len(x)], y[:len(x)]
	for i, v := range x {
		dst[i] = v + y[i]
	}
}

// Sub sets dst = x − y.
func Sub(dst, x, y []float64) {
	sameLength(len(dst), len(x), len(y))
	sub(dst, x, y)
}

func subGo(dst, x, y []float64) {
	dst, y = dst[:len(x)], y[:len(x)]
	for i, v := range x {
		dst[i] = v - y[i]
	}
}

// Mul sets dst = x·y.
func Mul(dst, x, y []float64) {
	sameLength(len(dst), len(x), len(y))
	mul(dst, x, y)
}

func mulGo(dst, x, y []float64) {
	dst, y = dst[:len(x)], y[:len(x)]
	for i, v := range x {
		dst[i] = v * y[i]
	}
}

// Div sets dst = x/y.
func Div(dst, x, y []float64) {
	sameLength(len(dst), len(x), len(y))
	div(dst, x, y)
}

func divGo(dst, x, y []float64) {
	dst, y = dst[:len(x)], y[:len(x)]
	for i, v := range x {
		dst[i] = v / y[i]
	}
}

// AddMul adds x·y to dst.
func AddMul(dst, x, y []float64) {
	sameLength(len(dst), len(x), len(y))
	addMul(dst, x, y)
}

func addMulGo(dst, x, y []float64) {
	dst, y = dst[:len(x)], y[:len(x)]
	for i, v := range x {
		dst[i] += v * y[i]
	}
}

// Sqrt sets dst = √x.
func Sqrt(dst, x []float64) {
	sameLength(len(dst), len(x))
	sqrt(dst, x)
}

func sqrtGo(dst, x []float64) {
	for i, v := range x {
		dst[i] = math.Sqrt(v)
	}
}

// Abs sets dst = |x|.
func Abs(dst, x []float64) {
	sameLength(len(dst), len(x))
	abs(dst, x)
}

func absGo(dst, x []float64) {
	for i, v := range x {
		dst[i] = math.Abs(v)
	}
}

// CopySign gives each magnitude the sign bit of sign.
func CopySign(dst, magnitude, sign []float64) {
	sameLength(len(dst), len(magnitude), len(sign))
	copySign(dst, magnitude, sign)
}

func copySignGo(dst, magnitude, sign []float64) {
	for i, v := range magnitude {
		dst[i] = math.Copysign(v, sign[i])
	}
}

// Clamp sets dst to x held within [lo, hi]. NaN passes through.
func Clamp(dst, x []float64, lo, hi float64) {
	sameLength(len(dst), len(x))
	clamp(dst, x, lo, hi)
}

func clampGo(dst, x []float64, lo, hi float64) {
	for i, v := range x {
		if v < lo {
			v = lo
		}
		if v > hi {
			v = hi
		}
		dst[i] = v
	}
}

// Snap sets dst to lo where x < nearLo, to hi where x > nearHi, and to x elsewhere.
func Snap(dst, x []float64, lo, nearLo, nearHi, hi float64) {
	sameLength(len(dst), len(x))
	snap(dst, x, lo, nearLo, nearHi, hi)
}

func snapGo(dst, x []float64, lo, nearLo, nearHi, hi float64) {
	for i, v := range x {
		if v < nearLo {
			v = lo
		} else if v > nearHi {
			v = hi
		}
		dst[i] = v
	}
}

// Where takes dst from below where x < threshold, and from otherwise elsewhere.
func Where(dst, x []float64, threshold float64, below, otherwise []float64) {
	sameLength(len(dst), len(x), len(below), len(otherwise))
	where(dst, x, threshold, below, otherwise)
}

func whereGo(dst, x []float64, threshold float64, below, otherwise []float64) {
	dst, below, otherwise = dst[:len(x)], below[:len(x)], otherwise[:len(x)]
	for i, v := range x {
		dst[i] = choose(v < threshold, below[i], otherwise[i])
	}
}

// choose takes no branch, which data would mispredict: Go moves only integers conditionally.
func choose(condition bool, yes, no float64) float64 {
	bits, other := math.Float64bits(no), math.Float64bits(yes)
	if condition {
		bits = other
	}
	return math.Float64frombits(bits)
}

// Step sets dst to below where x < threshold, and to otherwise elsewhere.
func Step(dst, x []float64, threshold, below, otherwise float64) {
	sameLength(len(dst), len(x))
	step(dst, x, threshold, below, otherwise)
}

func stepGo(dst, x []float64, threshold, below, otherwise float64) {
	for i, v := range x {
		dst[i] = choose(v < threshold, below, otherwise)
	}
}

// ZeroBelow sets dst to 0 where x < threshold, and to x elsewhere.
func ZeroBelow(dst, x []float64, threshold float64) {
	sameLength(len(dst), len(x))
	zeroBelow(dst, x, threshold)
}

func zeroBelowGo(dst, x []float64, threshold float64) {
	for i, v := range x {
		if v < threshold {
			v = 0
		}
		dst[i] = v
	}
}
