package warp

import (
	"context"

	"github.com/anamorph/anamorph/internal/par"
	"github.com/anamorph/anamorph/internal/vec"
	"github.com/anamorph/anamorph/internal/weighted"
)

// splineFreedom is about how many of a spline's shares the data can move.
const splineFreedom = 4

// gaussianize returns the spline | zscore of a sweep, for columns of order 1.
//
// Some direction always looks non-Gaussian by chance. So a column's spline stays
// straight unless it gains Akaike's price for a direction and a shape.
func gaussianize(ctx context.Context, x [][]float64, weights []float64) (Warping, error) {
	size := weighted.EffectiveSize(weights)
	straight, learned := Spline().WithParams(paramValues(Spline().Params())), make([]Values, len(x))
	err := par.For(len(x), func(j int) error {
		spline, gain, err := bend(ctx, straight, histogram(x[j], weights), size)
		if err != nil {
			return err
		}
		if gain*size < float64(len(x)+splineFreedom) {
			spline = straight
		}
		learned[j] = spline.Spec().Learned[0]
		return nil
	})
	if err != nil {
		return nil, err
	}
	links, err := closed(ctx, []Warping{build(straight.Spec().with(learned...))}, sample{x: x, weights: weights})
	return Chain(links...), err
}

// bend trains a spline on the histogram of a sample of the given effective size.
// It also returns the gain in mean log density.
func bend(ctx context.Context, spline Warping, bins sample, size float64) (Warping, float64, error) {
	links, err := closed(ctx, []Warping{spline}, bins)
	if err != nil {
		return nil, 0, err
	}
	tape, err := newTape(links, bins.x, bins.weights)
	if err != nil {
		return nil, 0, err
	}
	count := float64(len(bins.weights))
	tape.priorScale = count / size // the prior weighs against rows, not bins
	if _, err := tape.minimize(ctx, roughSearch); err != nil {
		return nil, 0, err
	}
	before, err := LogDensity(Chain(links...), bins.x)
	if err != nil {
		return nil, 0, err
	}
	after, err := LogDensity(tape.Warping(), bins.x)
	if err != nil {
		return nil, 0, err
	}
	vec.Sub(after, after, before)
	return Links(tape.Warping())[0], vec.Dot(after, bins.weights) / count, nil
}

// histogram replaces a column by the means and weights of a few hundred bins, far
// narrower than a spline's pieces. Training then takes no longer for more rows.
// The bins are even in asinh x, so that outliers keep their place.
func histogram(x, weights []float64) sample {
	const bins, perUnit = 1024, 64
	index, place := make([]int32, len(x)), make([]float64, len(x))
	vec.Asinh(place, x)
	vec.Affine(place, place, perUnit, bins/2)
	vec.Bin(index, place, place, bins-1)
	means, totals := make([]float64, bins), make([]float64, bins)
	for i, bin := range index {
		means[bin] += weights[i] * x[i]
		totals[bin] += weights[i]
	}
	vec.Div(means, means, totals)
	s, _ := newSample([][]float64{means}, totals) // drops the empty bins
	return s
}
