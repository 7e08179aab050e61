package gp

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/anamorph/anamorph/warp"
)

// Overshoots reports whether a variable's warping has a wild tail. Neither the likelihood
// nor the CRPS sees much of a tail beyond the last sample, and a flexible warping can put
// most of a map's metal there. It is false under a chain that mixes other than linearly.
//
// A tail is wild if the means at the places of the most extreme samples lie half as far
// again from the average as any sample does. That of several curves, which can grow faster
// than any exponential, is also wild if a standard deviation there, or at the corners of the
// survey, is five times the range of the values.
func (m *Model) Overshoots(ctx context.Context, variable int) (bool, error) {
	const places, excess, ranges = 8, 0.5, 5
	p, own := &m.parts[0], variable
	if len(m.parts) > 1 {
		p, own = &m.parts[variable], 0
	}
	curves, mixer := p.split()
	bends := len(slices.DeleteFunc(warp.Links(curves[own]), func(link warp.Warping) bool { return link.Shape().Affine }))
	if bends == 0 || mixer != nil && !mixer.Shape().Affine {
		return false, nil
	}
	g := m.samples.group([]int{variable})
	values, order, last := slices.Clone(g.Values[0]), make([]int, g.Len()), g.Len()-1
	if floats.ArgsortStable(values, order); last < 0 || values[0] == values[last] {
		return false, nil
	}
	near, err := p.measure(ctx, g.Subset(slices.Concat(order[:min(places, last)], order[max(0, last+1-places):])).Targets())
	if err != nil {
		return false, err
	}
	far, err := p.measure(ctx, g.corners(order[last/2]))
	if err != nil {
		return false, err
	}
	average := stat.Mean(values, nil)
	passes := func(mean float64, end int) bool { // Values may lie anywhere beyond a limit.
		return g.Side(0, order[end]) == 0 && (mean-values[end])/(values[end]-average) > excess
	}
	return passes(slices.Min(near[own].Mean), 0) || passes(slices.Max(near[own].Mean), last) ||
		bends > 1 && slices.Max(slices.Concat(near[own].SD, far[own].SD)) > ranges*(values[last]-values[0]), nil
}

// measure predicts measurements from the part's own samples.
func (p *part) measure(ctx context.Context, targets [][]float64) ([]Prediction, error) {
	b := belief{noise: p.prior().noise}
	for _, kriger := range p.krigers {
		k, err := kriger.krige(ctx, targets, defaultNeighbors, false)
		if err != nil {
			return nil, err
		}
		b.mean, b.variance = append(b.mean, k.Mean), append(b.variance, k.Variance)
	}
	return p.backTransform(ctx, b, Query{})
}

// corners returns targets a tenth beyond the corners of the samples' bounding box, with
// the covariates of one row.
func (s Samples) corners(row int) [][]float64 {
	targets := s.Subset(slices.Repeat([]int{row}, 1<<len(s.Coords))).Targets()
	for a, column := range s.Coords {
		lo, hi := slices.Min(column), slices.Max(column)
		for i := range targets[a] {
			targets[a][i] = lo + (hi-lo)*(1.2*float64(i>>a&1)-0.1)
		}
	}
	return targets
}
