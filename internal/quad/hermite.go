// Package quad has the nodes of fixed integration rules.
package quad

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
)

// Hermite returns the n-point Gauss-Hermite rule for the standard normal
// distribution: Σ wᵢ f(xᵢ) is E f(ε) for any polynomial of degree below 2n.
func Hermite(n int) (nodes, weights []float64) {
	nodes, weights = make([]float64, n), make([]float64, n)
	quad.Hermite{}.FixedLocations(nodes, weights, math.Inf(-1), math.Inf(1))
	floats.Scale(math.Sqrt2, nodes)
	floats.Scale(1/floats.Sum(weights), weights)
	return nodes, weights
}
