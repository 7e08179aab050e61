package vec

import "math"

// Exp sets dst = eˣ.
func Exp(dst, x []float64) {
	sameLength(len(dst), len(x))
	expGo(dst, x)
}

func expGo(dst, x []float64) {
	for i, v := range x {
		dst[i] = math.Exp(v)
	}
}

// Log sets dst = ln x.
func Log(dst, x []float64) {
	sameLength(len(dst), len(x))
	logGo(dst, x)
}

func logGo(dst, x []float64) {
	for i, v := range x {
		dst[i] = math.Log(v)
	}
}

// Expm1 sets dst = eˣ − 1.
func Expm1(dst, x []float64) {
	sameLength(len(dst), len(x))
	expm1Go(dst, x)
}

func expm1Go(dst, x []float64) {
	for i, v := range x {
		dst[i] = math.Expm1(v)
	}
}

// Log1p sets dst = ln(1 + x).
func Log1p(dst, x []float64) {
	sameLength(len(dst), len(x))
	log1pGo(dst, x)
}

func log1pGo(dst, x []float64) {
	for i, v := range x {
		dst[i] = math.Log1p(v)
	}
}

// Sinh sets dst = sinh x.
func Sinh(dst, x []float64) {
	sameLength(len(dst), len(x))
	sinhGo(dst, x)
}

func sinhGo(dst, x []float64) {
	for i, v := range x {
		dst[i] = math.Sinh(v)
	}
}

// Asinh sets dst = asinh x.
func Asinh(dst, x []float64) {
	sameLength(len(dst), len(x))
	asinhGo(dst, x)
}

func asinhGo(dst, x []float64) {
	for i, v := range x {
		dst[i] = math.Asinh(v)
	}
}
