package vec

import (
	"math"
	"slices"
)

// Sum returns Σ x. The order of the additions depends only on the length and
// the path, as it does in [Dot] and [Dot3].
func Sum(x []float64) float64 { return sum(x) }

// sumGo and dotGo keep four sums, so that no addition waits for the one before.
func sumGo(x []float64) float64 {
	var s0, s1, s2, s3 float64
	for ; len(x) > 4; x = x[4:] {
		s0, s1, s2, s3 = s0+x[0], s1+x[1], s2+x[2], s3+x[3]
	}
	for _, v := range x {
		s0 += v
	}
	return (s0 + s1) + (s2 + s3)
}

// Dot returns Σ x·y.
func Dot(x, y []float64) float64 {
	sameLength(len(x), len(y))
	return dot(x, y)
}

func dotGo(x, y []float64) float64 {
	var s0, s1, s2, s3 float64
	for ; len(x) > 4 && len(y) > 4; x, y = x[4:], y[4:] {
		s0, s1, s2, s3 = s0+x[0]*y[0], s1+x[1]*y[1], s2+x[2]*y[2], s3+x[3]*y[3]
	}
	for i, v := range x {
		s0 += v * y[i]
	}
	return (s0 + s1) + (s2 + s3)
}

// Dot3 returns Σ x·y·z.
func Dot3(x, y, z []float64) float64 {
	sameLength(len(x), len(y), len(z))
	return dot3(x, y, z)
}

func dot3Go(x, y, z []float64) (total float64) {
	for i, v := range x {
		total += v * y[i] * z[i]
	}
	return total
}

// MinMax returns the least and the greatest of the values that are not NaN,
// or +Inf and −Inf if there is none.
func MinMax(x []float64) (lo, hi float64) { return minMax(x) }

func minMaxGo(x []float64) (lo, hi float64) {
	lo, hi = math.Inf(1), math.Inf(-1)
	for _, v := range x {
		if v < lo {
			lo = v
		}
		if v > hi {
			hi = v
		}
	}
	return lo, hi
}

// Outside returns the index of the first value that is NaN or not in
// [lo, hi], or −1 if there is none.
func Outside(x []float64, lo, hi float64) int {
	if Within(x, lo, hi) {
		return -1
	}
	return slices.IndexFunc(x, func(v float64) bool { return !within(v, lo, hi) })
}

// Within reports whether every value is in [lo, hi].
func Within(x []float64, lo, hi float64) bool {
	if lo == -math.MaxFloat64 && hi == math.MaxFloat64 && within(sum(x), lo, hi) {
		return true // A finite sum has finite terms, and is quicker to take.
	}
	return int(countWithin(x, lo, hi)) == len(x)
}

func within(v, lo, hi float64) bool { return lo <= v && v <= hi }

func countWithinGo(x []float64, lo, hi float64) float64 {
	count := 0
	for _, v := range x {
		if within(v, lo, hi) {
			count++
		}
	}
	return float64(count)
}
