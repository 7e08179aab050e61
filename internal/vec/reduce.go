package vec

import (
	"math"
	"slices"
)

// Sum returns Σ x. The order of the additions depends only on the length and
// the path, as it does in [Dot] and [Dot3].
func Sum(x []float64) float64 { return sum(x) }

func sumGo(x []float64) (total float64) {
	for _, v := range x {
		total += v
	}
	return total
}

// Dot returns Σ x·y.
func Dot(x, y []float64) float64 {
	sameLength(len(x), len(y))
	return dot(x, y)
}

func dotGo(x, y []float64) (total float64) {
	for i, v := range x {
		total += v * y[i]
	}
	return total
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
