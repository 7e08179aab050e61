package validate

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// The likelihood takes a spike of zeros, or of one detection limit, as a density.
// A warping can then fit the spike at the cost of the values above it: it wins on
// CRPS, and its map loses half the metal. So with a spike, the mean counts too.
// Without one it does not, since the mean of a long-tailed sample is mostly chance.
const (
	leastSpike    = 0.1  // of the values
	toleratedBias = 0.05 // of the metal above the spike
)

// spikeBias returns the size of the held-out bias, as a share of the mean excess
// over the least value, or 0 if few values are tied there.
func spikeBias(values []float64, outcomes []outcome, weights []float64) float64 {
	least, n := slices.Min(values), float64(len(values))
	if float64(floats.Count(func(v float64) bool { return v == least }, values)) <= leastSpike*n {
		return 0
	}
	scores, _ := summarize(outcomes, weights)
	return math.Abs(scores.Bias) / (floats.Sum(values)/n - least)
}

// unbiased returns the entries whose bias is close to the least, and marks the rest.
func unbiased(entries []*entry) []*entry {
	least := slices.MinFunc(entries, func(a, b *entry) int { return cmp.Compare(a.bias, b.bias) }).bias
	return slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool {
		e.biased = e.bias > least+toleratedBias
		return e.biased
	})
}
