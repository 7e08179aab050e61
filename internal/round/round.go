// Package round picks the numbers that people like to read.
package round

import "math"

// Step returns the nearest of 1, 2 and 5 times a power of ten, by ratio.
func Step(step float64) float64 {
	if step == 0 {
		return 0
	}
	exponent, nearest := int(math.Floor(math.Log10(step))), 1.0
	for _, next := range []float64{2, 5, 10} {
		if step/math.Pow10(exponent) > math.Sqrt(nearest*next) {
			nearest = next
		}
	}
	if exponent < 0 {
		return nearest / math.Pow10(-exponent) // Division gives the nearest float64.
	}
	return nearest * math.Pow10(exponent)
}
