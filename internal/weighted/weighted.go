// Package weighted has the statistics of a sample with declustering weights.
//
// Weights are positive, and only their ratios matter: variances divide by Σw,
// not by Σw − 1 as they would for counts. Samples are finite and not empty.
package weighted

import (
	"math"
	"sort"

	"github.com/anamorph/anamorph/internal/vec"
)

const tile = 512

// EffectiveSize returns Kish's (Σw)²/Σw².
func EffectiveSize(weights []float64) float64 {
	total := vec.Sum(weights)
	return total * total / vec.Dot(weights, weights)
}

// MeanStd returns the mean and the population standard deviation, which is
// exactly 0 for equal values.
func MeanStd(x, weights []float64) (mean, std float64) {
	lo, hi := vec.MinMax(x)
	span := hi - lo
	if math.IsInf(1/span, 0) {
		return lo, 0
	}
	total := vec.Sum(weights)
	mean = vec.Dot(x, weights) / total
	// Residuals over the range neither overflow nor underflow when squared, and
	// their sum corrects the rounding of the mean.
	var buffer [tile]float64
	var sum, squares float64
	for at := 0; at < len(x); at += tile {
		end := min(at+tile, len(x))
		r := buffer[:end-at]
		vec.ShiftScale(r, x[at:end], -mean, 1/span)
		sum += vec.Dot(r, weights[at:end])
		squares += vec.Dot3(r, r, weights[at:end])
	}
	sum, squares = sum/total, squares/total
	return mean + span*sum, span * math.Sqrt(max(squares-sum*sum, 0))
}

// Correlation returns Pearson's correlation, or 0 if x or y is constant.
func Correlation(x, y, weights []float64) float64 {
	xMean, xStd := MeanStd(x, weights)
	yMean, yStd := MeanStd(y, weights)
	if xStd == 0 || yStd == 0 {
		return 0
	}
	var xBuffer, yBuffer [tile]float64
	var sum float64
	for at := 0; at < len(x); at += tile {
		end := min(at+tile, len(x))
		u, v := xBuffer[:end-at], yBuffer[:end-at]
		vec.ShiftScale(u, x[at:end], -xMean, 1/xStd)
		vec.ShiftScale(v, y[at:end], -yMean, 1/yStd)
		sum += vec.Dot3(u, v, weights[at:end])
	}
	return sum / vec.Sum(weights)
}

// SharesAtOrBelow returns the share of the weight at or below each of the
// increasing thresholds.
func SharesAtOrBelow(thresholds, x, weights []float64) []float64 {
	// A value exceeds a threshold if it is at least the next number after it.
	breaks := make([]float64, len(thresholds))
	for k, t := range thresholds {
		breaks[k] = math.Nextafter(t, math.Inf(1))
	}
	shares := make([]float64, len(thresholds)+1)
	var exceeded [tile]int32
	for at := 0; at < len(x); at += tile {
		end := min(at+tile, len(x))
		vec.Search(exceeded[:end-at], x[at:end], breaks)
		for i, k := range exceeded[:end-at] {
			shares[k] += weights[at+i]
		}
	}
	for k := range thresholds {
		shares[k+1] += shares[k]
	}
	vec.Affine(shares, shares, 1/shares[len(thresholds)], 0)
	return shares[:len(thresholds)]
}

// Distinct returns the distinct values in increasing order, each with its total weight.
func Distinct(x, weights []float64) (values, totals []float64) {
	values, totals = Sorted(x, weights)
	last := 0
	for i := 1; i < len(values); i++ {
		if values[i] == values[last] {
			totals[last] += totals[i]
		} else {
			last++
			values[last], totals[last] = values[i], totals[i]
		}
	}
	return values[:last+1], totals[:last+1]
}

// Quantiles interpolates between the sorted values. With equal weights these sit
// at i/(n − 1), the usual rule, and otherwise at the middle of their share of the
// weight. Both are as in geoML.
func Quantiles(x, weights []float64, probabilities ...float64) []float64 {
	values, places := Sorted(x, weights)
	lightest, heaviest := vec.MinMax(weights)
	total, below := vec.Sum(weights), 0.0
	for i, w := range places {
		if lightest == heaviest {
			places[i] = float64(i) / float64(max(len(x)-1, 1))
		} else {
			places[i], below = (below+w/2)/total, below+w
		}
	}
	quantiles := make([]float64, len(probabilities))
	for k, p := range probabilities {
		i := sort.SearchFloat64s(places, p)
		if i == 0 || i == len(x) {
			quantiles[k] = values[max(i-1, 0)]
			continue
		}
		quantiles[k] = values[i-1] + (values[i]-values[i-1])*(p-places[i-1])/(places[i]-places[i-1])
	}
	return quantiles
}
