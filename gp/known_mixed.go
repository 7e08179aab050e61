package gp

import (
	"context"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/vec"
	"github.com/anamorph/anamorph/warp"
)

// predictMixed conditions the density that a mixing chain gives a measurement at each target.
func (m *Model) predictMixed(ctx context.Context, targets [][]float64, q Query) (all []Prediction, err error) {
	p, rows := &m.parts[0], placedRows(targets)
	b, err := p.krige(ctx, targets, q.Neighbors)
	if err != nil {
		return nil, err
	}
	// A target at which nothing is known keeps this prediction.
	if all, err = p.backTransform(ctx, b, q); err != nil || len(rows) == 0 {
		return all, err
	}
	g := group{cols.Sequence(len(all)), rows, m.knownRows(q.Known, rows)}
	_, wanted := q.Known.variables()
	b = p.withoutSlack(b)
	prior := warp.Prior{Mean: cols.PickRows(b.mean, rows), Variance: cols.PickRows(b.measured(), rows)}
	return all, g.locate(warp.Conditionals(ctx, p.warping, g.Values, g.Censored, prior, func(i int, points [][]float64, weights []float64) {
		for _, j := range wanted {
			(&readout{part: p}).stopAtZero(points[j], j)
			all[j].summarize(rows[i], points[j], weights, q)
		}
	}))
}

// knownRows returns what is known at some targets, with gaps for the other variables.
// If all samples of a variable are positive, its 0 means less than the least of them.
func (m *Model) knownRows(k Known, rows []int) Samples {
	s := Samples{Values: make([][]float64, len(k.Values)), Censored: make([][]int8, len(k.Values))}
	for j, column := range k.Values {
		if s.Values[j] = gaps(len(rows)); column == nil {
			continue
		}
		least, _ := vec.MinMax(m.samples.Values[j])
		s.Censored[j] = make([]int8, len(rows))
		for i, row := range rows {
			if s.Values[j][i], s.Censored[j][i] = column[row], k.side(j, row); column[row] == 0 && least > 0 && k.side(j, row) <= 0 {
				s.Values[j][i], s.Censored[j][i] = least, -1
			}
		}
	}
	return s
}

// summarize writes one row from weighted points, which it reorders. A point stands at
// the middle of its own weight.
func (p Prediction) summarize(row int, x, weights []float64, q Query) {
	p.Mean[row], p.SD[row] = stat.PopMeanStdDev(x, weights)
	weights = slices.Clone(weights)
	stat.SortWeighted(x, weights)
	upTo := floats.CumSum(make([]float64, len(x)), weights)
	for k, cutoff := range q.Cutoffs {
		p.Above[k][row] = min(1, floats.Sum(weights[sort.Search(len(x), func(i int) bool { return x[i] > cutoff }):]))
	}
	floats.AddScaled(upTo, -0.5, weights)
	for k, level := range q.Quantiles {
		i := sort.SearchFloat64s(upTo, level)
		if p.Quantiles[k][row] = x[min(i, len(x)-1)]; i > 0 && i < len(x) {
			p.Quantiles[k][row] -= (x[i] - x[i-1]) * (upTo[i] - level) / (upTo[i] - upTo[i-1])
		}
	}
}
