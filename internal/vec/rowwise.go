package vec

// These kernels set a column against one value for each row, as a softmax does.

// Max sets dst to y where y > x, and to x elsewhere.
func Max(dst, x, y []float64) {
	sameLength(len(dst), len(x), len(y))
	greater(dst, x, y)
}

func greaterGo(dst, x, y []float64) {
	for i, v := range x {
		dst[i] = choose(y[i] > v, y[i], v)
	}
}

// Min sets dst to y where y < x, and to x elsewhere.
func Min(dst, x, y []float64) {
	sameLength(len(dst), len(x), len(y))
	lesser(dst, x, y)
}

func lesserGo(dst, x, y []float64) {
	for i, v := range x {
		dst[i] = choose(y[i] < v, y[i], v)
	}
}

// MulScale sets dst = x·y·a.
func MulScale(dst, x, y []float64, a float64) {
	sameLength(len(dst), len(x), len(y))
	mulScale(dst, x, y, a)
}

func mulScaleGo(dst, x, y []float64, a float64) {
	for i, v := range x {
		dst[i] = v * y[i] * a
	}
}

// ExpSub sets dst = exp(x − y).
func ExpSub(dst, x, y []float64) {
	sameLength(len(dst), len(x), len(y))
	expSub(dst, x, y)
}

func expSubGo(dst, x, y []float64) {
	subGo(dst, x, y)
	expGo(dst, dst)
}
