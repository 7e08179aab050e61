package vec

import "math"

// Exp sets dst = eˣ, within 2 ulp.
func Exp(dst, x []float64) {
	sameLength(len(dst), len(x))
	exp(dst, x)
}

func expGo(dst, x []float64) { expAffineGo(dst, x, 1, 0) }

// Log sets dst = ln x, within 2 ulp.
func Log(dst, x []float64) {
	sameLength(len(dst), len(x))
	log(dst, x)
}

func logGo(dst, x []float64) { logSumGo(dst, x, 0, scalarLog) }

// Expm1 sets dst = eˣ − 1, within 2 ulp.
func Expm1(dst, x []float64) {
	sameLength(len(dst), len(x))
	expm1(dst, x)
}

// Log1p sets dst = ln(1 + x), within 2 ulp.
func Log1p(dst, x []float64) {
	sameLength(len(dst), len(x))
	log1p(dst, x)
}

func log1pGo(dst, x []float64) { logSumGo(dst, x, 1, math.Log1p) }

// Sinh sets dst = sinh x, within 4 ulp.
func Sinh(dst, x []float64) {
	sameLength(len(dst), len(x))
	sinh(dst, x)
}

func sinhGo(dst, x []float64) {
	var p piece
	for lo := 0; lo < len(x); lo += len(p) {
		grown, x := p.beside(x, lo)
		absGo(grown, x)
		expm1Go(grown, grown)
		for i, t := range grown {
			if isModest(x[i]) {
				dst[lo+i] = math.Copysign((t+t/(t+1))/2, x[i])
			} else {
				dst[lo+i] = scalarSinh(x[i])
			}
		}
	}
}

// Asinh sets dst = asinh x, within 4 ulp.
func Asinh(dst, x []float64) {
	sameLength(len(dst), len(x))
	asinh(dst, x)
}

// asinhGo takes ln(1 + |x| + x²/(1 + √(1 + x²))), with the sign of x.
func asinhGo(dst, x []float64) {
	var p piece
	for lo := 0; lo < len(x); lo += len(p) {
		logs, x := p.beside(x, lo)
		for i, v := range x {
			logs[i] = math.Abs(v) + v*v/(1+math.Sqrt(1+v*v))
		}
		log1pGo(logs, logs)
		for i, v := range x {
			if math.IsNaN(logs[i]) { // x² has overflowed
				dst[lo+i] = math.Asinh(v)
			} else {
				dst[lo+i] = math.Copysign(logs[i], v)
			}
		}
	}
}

// ExpAffine sets dst = a·eˣ + b.
func ExpAffine(dst, x []float64, a, b float64) {
	sameLength(len(dst), len(x))
	expAffine(dst, x, a, b)
}

// LogShiftScale sets dst = ln((x + shift)·scale).
func LogShiftScale(dst, x []float64, shift, scale float64) {
	sameLength(len(dst), len(x))
	logShiftScale(dst, x, shift, scale)
}

func logShiftScaleGo(dst, x []float64, shift, scale float64) {
	shiftScaleGo(dst, x, shift, scale)
	logGo(dst, dst)
}

// AddLog adds ln x + b to dst.
func AddLog(dst, x []float64, b float64) {
	sameLength(len(dst), len(x))
	addLog(dst, x, b)
}

func addLogGo(dst, x []float64, b float64) {
	var p piece
	for lo := 0; lo < len(x); lo += len(p) {
		logs, x := p.beside(x, lo)
		logGo(logs, x)
		addAffineGo(dst[lo:], logs, 1, b)
	}
}

// Logistic sets dst = a/(1 + e⁻ˣ) + b.
func Logistic(dst, x []float64, a, b float64) {
	sameLength(len(dst), len(x))
	logistic(dst, x, a, b)
}

func logisticGo(dst, x []float64, a, b float64) {
	affineGo(dst, x, -1, 0)
	expAffineGo(dst, dst, 1, 1)
	for i, v := range dst {
		dst[i] = a/v + b
	}
}

// scalarExp is math.Exp, except near the ends of the range, where that
// overflows early on amd64.
func scalarExp(x float64) float64 {
	if a := math.Abs(x); a > 708 && a < 746 {
		k := math.Round(x * math.Log2E)
		return math.Ldexp(1+math.Expm1(x-k*ln2High-k*ln2Low), int(k))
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
