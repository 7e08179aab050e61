package vec

import "math"

// Exp sets dst = eˣ, within 2 ulp.
func Exp(dst, x []float64) {
	sameLength(len(dst), len(x))
	exp(dst, x)
}

func expGo(dst, x []float64) {
	for i, v := range x {
		dst[i] = scalarExp(v)
	}
}

// Log sets dst = ln x, within 2 ulp.
func Log(dst, x []float64) {
	sameLength(len(dst), len(x))
	log(dst, x)
}

func logGo(dst, x []float64) {
	for i, v := range x {
		dst[i] = scalarLog(v)
	}
}

// Expm1 sets dst = eˣ − 1, within 2 ulp.
func Expm1(dst, x []float64) {
	sameLength(len(dst), len(x))
	expm1(dst, x)
}

func expm1Go(dst, x []float64) {
	for i, v := range x {
		dst[i] = scalarExpm1(v)
	}
}

// Log1p sets dst = ln(1 + x), within 2 ulp.
func Log1p(dst, x []float64) {
	sameLength(len(dst), len(x))
	log1p(dst, x)
}

func log1pGo(dst, x []float64) {
	for i, v := range x {
		dst[i] = math.Log1p(v)
	}
}

// Sinh sets dst = sinh x, within 4 ulp.
func Sinh(dst, x []float64) {
	sameLength(len(dst), len(x))
	sinh(dst, x)
}

func sinhGo(dst, x []float64) {
	for i, v := range x {
		dst[i] = scalarSinh(v)
	}
}

// Asinh sets dst = asinh x, within 4 ulp.
func Asinh(dst, x []float64) {
	sameLength(len(dst), len(x))
	asinh(dst, x)
}

func asinhGo(dst, x []float64) {
	for i, v := range x {
		dst[i] = math.Asinh(v)
	}
}

// ExpAffine sets dst = a·eˣ + b.
func ExpAffine(dst, x []float64, a, b float64) {
	sameLength(len(dst), len(x))
	expAffine(dst, x, a, b)
}

func expAffineGo(dst, x []float64, a, b float64) {
	for i, v := range x {
		dst[i] = a*scalarExp(v) + b
	}
}

// LogShiftScale sets dst = ln((x + shift)·scale).
func LogShiftScale(dst, x []float64, shift, scale float64) {
	sameLength(len(dst), len(x))
	logShiftScale(dst, x, shift, scale)
}

func logShiftScaleGo(dst, x []float64, shift, scale float64) {
	for i, v := range x {
		dst[i] = scalarLog((v + shift) * scale)
	}
}

// AddLog adds ln x + b to dst.
func AddLog(dst, x []float64, b float64) {
	sameLength(len(dst), len(x))
	addLog(dst, x, b)
}

func addLogGo(dst, x []float64, b float64) {
	for i, v := range x {
		dst[i] += scalarLog(v) + b
	}
}

// Logistic sets dst = a/(1 + e⁻ˣ) + b.
func Logistic(dst, x []float64, a, b float64) {
	sameLength(len(dst), len(x))
	logistic(dst, x, a, b)
}

func logisticGo(dst, x []float64, a, b float64) {
	for i, v := range x {
		dst[i] = a/(1+scalarExp(-v)) + b
	}
}

// scalarExp is math.Exp, except near the ends of the range, where that
// overflows early on amd64.
func scalarExp(x float64) float64 {
	if a := math.Abs(x); a > 708 && a < 746 {
		const ln2High = 0x1.62e42feep-1 // Short enough that k·ln2High is exact.
		k := math.Round(x * math.Log2E)
		return math.Ldexp(1+math.Expm1(x-k*ln2High-k*(math.Ln2-ln2High)), int(k))
	}
	return math.Exp(x)
}

// scalarExpm1 is math.Expm1, except where that overflows early.
func scalarExpm1(x float64) float64 {
	if x > 708 {
		return scalarExp(x)
	}
	return math.Expm1(x)
}

// scalarLog is math.Log, except on subnormals, where that is wrong on amd64.
func scalarLog(x float64) float64 {
	if x < 0x1p-1022 {
		return math.Log(x*0x1p54) - 54*math.Ln2
	}
	return math.Log(x)
}

// scalarSinh is math.Sinh, except where that overflows early.
func scalarSinh(x float64) float64 {
	if math.Abs(x) > 708 {
		root := 1 + math.Expm1(math.Abs(x)/2)
		return math.Copysign(root/2*root, x)
	}
	return math.Sinh(x)
}
