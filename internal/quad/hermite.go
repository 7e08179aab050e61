// Package quad has the nodes of fixed integration rules.
package quad

import (
	"math"
	"sync"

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

// FineHermite returns a rule of high order, for the sake of its close spacing,
// which a kink such as Box-Cox's floor needs. It leaves out the nodes that lie too
// far out to matter. The caller must not change the slices.
func FineHermite() (nodes, weights []float64) { return fineHermite() }

var fineHermite = sync.OnceValues(func() (nodes, weights []float64) {
	const order, reach = 512, 8
	all, allWeights := Hermite(order)
	for k, node := range all {
		if math.Abs(node) < reach {
			nodes, weights = append(nodes, node), append(weights, allWeights[k])
		}
	}
	return nodes, weights
})
