// Package quad has the nodes of fixed integration rules.
package quad

import (
	"math"
	"slices"
	"sync"
)

// FineHermite returns the Gauss-Hermite rule for the standard normal distribution. Its
// order is high for the sake of its close spacing, which a kink such as Box-Cox's floor
// needs. It leaves out the nodes that lie too far out to matter. The caller must not
// change the slices.
func FineHermite() (nodes, weights []float64) { return fineHermite() }

const hermiteOrder, hermiteReach = 512, 8

// fineHermite finds each root by Newton's method, one local spacing on from the last.
// gonum finds all 512, which takes as long as the rest of a small command.
var fineHermite = sync.OnceValues(func() (nodes, weights []float64) {
	spacing := func(x float64) float64 { return math.Pi / math.Sqrt(hermiteOrder+0.5-x*x/4) }
	for x := spacing(0) / 2; x < hermiteReach; x += spacing(x) {
		var value, slope float64
		for range 4 {
			value, slope = hermite(x)
			x -= value / slope
		}
		weight := []float64{1 / (slope * slope)}
		nodes, weights = slices.Concat([]float64{-x}, nodes, []float64{x}), slices.Concat(weight, weights, weight)
	}
	return nodes, weights
})

// hermite returns the orthonormal polynomial of the rule's order, and its slope.
func hermite(x float64) (value, slope float64) {
	before, value := 0.0, 1.0
	for n := 1.0; n <= hermiteOrder; n++ {
		before, value = value, (x*value-math.Sqrt(n-1)*before)/math.Sqrt(n)
	}
	return value, math.Sqrt(hermiteOrder) * before
}
