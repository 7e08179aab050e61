package gp

import (
	"math"
	"slices"
)

// sampleQuantiles reads quantiles off samples of one size, in which the i-th
// smallest value stands at probability (i + ½)/size.
type sampleQuantiles struct {
	below  []int     // for each quantile, the rank just below it
	shares []float64 // and its share of the way to the next
	ranks  []int     // all that are needed, in order
}

func newSampleQuantiles(probabilities []float64, size int) (q sampleQuantiles) {
	for _, p := range probabilities {
		place := min(max(p*float64(size)-0.5, 0), float64(size-1))
		below := min(int(place), size-2)
		q.below, q.shares, q.ranks = append(q.below, below), append(q.shares, place-float64(below)), append(q.ranks, below, below+1)
	}
	slices.Sort(q.ranks)
	return q
}

// write reorders a sample, and puts its quantiles in one row of dst.
func (q sampleQuantiles) write(dst [][]float64, row int, sample []float64) {
	placeRanks(sample, 0, q.ranks)
	for k, i := range q.below {
		dst[k][row] = sample[i] + q.shares[k]*(sample[i+1]-sample[i])
	}
}

// placeRanks is a quicksort of x, which starts at rank first, that skips every
// stretch without one of the ranks.
func placeRanks(x []float64, first int, ranks []int) {
	for len(ranks) > 0 {
		if len(x) <= 8 {
			slices.Sort(x)
			return
		}
		a, b, c := x[0], x[len(x)/2], x[len(x)-1]
		pivot := max(min(a, b), min(max(a, b), c))
		less := partition(x, pivot)
		tied := less == 0
		if tied {
			less = max(1, partition(x, math.Nextafter(pivot, math.Inf(1))))
		}
		split, _ := slices.BinarySearch(ranks, first+less)
		if !tied {
			placeRanks(x[:less], first, ranks[:split])
		}
		x, first, ranks = x[less:], first+less, ranks[split:]
	}
}

// partition moves the values below the pivot to the front, and counts them. It
// always swaps, which spares it a branch that cannot be predicted.
func partition(x []float64, pivot float64) (less int) {
	for i, v := range x {
		x[i], x[less] = x[less], v
		step := 0
		if v < pivot {
			step = 1
		}
		less += step
	}
	return less
}
