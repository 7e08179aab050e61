package gp

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anamorph/anamorph/internal/cols"
)

// withoutGrossErrors returns the known values with gaps for those that are likelier
// wrong than right. A variable with mixture noise has errors at the targets as it has
// among its samples, and one would carry over to every other variable of its row.
func (m *Model) withoutGrossErrors(ctx context.Context, targets [][]float64, q Query) ([][]float64, error) {
	values := slices.Clone(q.Known.Values)
	given, _ := q.Known.variables()
	for _, j := range given {
		p, c := &m.parts[j], m.latents[j].Covariance
		if p.chances == nil {
			continue
		}
		b, err := p.krige(ctx, targets, q.Neighbors)
		if err != nil {
			return nil, err
		}
		g := q.Known.group(j).withSpike(c)
		_, s, err := g.suspect(p.warping, c.Outliers.value, m.samples.group([]int{j}).withSpike(c))
		if err != nil {
			return nil, g.locate(err)
		}
		prior := Normal{cols.Pick(b.mean[0], s.rows), cols.Pick(b.variance[0], s.rows)}
		floats.AddConst(b.noise[0], prior.Variance)
		s.tilt(prior)
		values[j] = slices.Clone(values[j])
		for _, i := range s.blamed() {
			values[j][i] = math.NaN()
		}
	}
	return values, nil
}
