package gp

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/anamorph/anamorph/internal/cols"
)

// Overshoots reports whether a variable's warping has a wild tail: the means at the places
// of its most extreme samples lie half as far again from the average as any sample does.
// Neither the likelihood nor the CRPS sees much of a tail beyond the last sample, and a
// flexible warping can put most of a map's metal there. It is false under a mixing chain.
func (m *Model) Overshoots(ctx context.Context, variable int) (bool, error) {
	const places, excess = 8, 0.5
	if !m.warping.Shape().Elementwise || m.parts[variable].warping.Shape().Affine {
		return false, nil
	}
	p := &m.parts[variable]
	values, order := cols.Pick(m.samples.Values[variable], p.rows), make([]int, len(p.rows))
	floats.ArgsortStable(values, order)
	rows, last := cols.Pick(p.rows, order), len(values)-1
	extremes := slices.Concat(rows[:min(places, last)], rows[max(0, last+1-places):])
	k, err := p.krigers[0].krige(ctx, m.samples.Subset(extremes).Targets(), defaultNeighbors, false)
	if err != nil {
		return false, err
	}
	out, err := p.backTransform(ctx, belief{[][]float64{k.Mean}, [][]float64{k.Variance}, p.prior().noise}, Query{})
	if err != nil {
		return false, err
	}
	average := stat.Mean(values, nil)
	passes := func(mean float64, end int) bool { // Values may lie anywhere beyond a limit.
		return values[0] < values[last] && m.samples.Side(variable, rows[end]) == 0 && (mean-values[end])/(values[end]-average) > excess
	}
	return passes(slices.Min(out[0].Mean), 0) || passes(slices.Max(out[0].Mean), last), nil
}
