package gp

import (
	"context"
	"errors"
	"slices"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/par"
)

// Subset is [Model.Given] some of the model's own samples, at rows in rising order.
// It is quicker with limits and mixture noise, whose inference goes on from where it was.
func (m *Model) Subset(rows []int) (*Model, error) {
	if err := m.checkRows(rows); err != nil {
		return nil, err
	}
	subset := *m
	subset.samples = m.samples.Subset(rows)
	return subset.conditionedFrom(func(k int, g group) (starts []readings) {
		kept := m.parts[k].find(cols.Pick(rows, g.rows))
		for _, r := range m.parts[k].inferred {
			starts = append(starts, readings{cols.Pick(r.z, kept), cols.Pick(r.extra, kept)})
		}
		return starts
	})
}

// Refit is [Fit] of [Model.Options] to some of the model's own samples, at rows in rising
// order. It is for cross-validation, and quicker: all calls share one search for neighbours,
// and the likelihood takes the nearest half of each sample's, from among the rows.
func (m *Model) Refit(ctx context.Context, rows []int) (*Model, error) {
	if err := m.checkRows(rows); err != nil {
		return nil, err
	}
	sets, err := m.neighbourhoods()
	if err != nil {
		return nil, err
	}
	return fitFrom(ctx, m.samples.Subset(rows), m.Options(), func(k, column int, g group, f *field) (err error) {
		kept, ix := m.parts[k].find(cols.Pick(rows, g.rows)), f.sites.index(&m.latents[k+column].Covariance)
		f.sets, err = sets[k+column].among(ctx, kept, ix, min(halved(f.neighbors), len(kept)))
		return err
	})
}

func (m *Model) checkRows(rows []int) error {
	for k, i := range rows {
		if i < 0 || i >= m.samples.Len() || k > 0 && i <= rows[k-1] {
			return errors.New("the rows must be some of the model's, in rising order")
		}
	}
	return nil
}

// find turns rows of the model into those of the part, which must have them.
func (p *part) find(rows []int) []int {
	at := 0
	for k, i := range rows {
		at += slices.Index(p.rows[at:], i)
		rows[k] = at
	}
	return rows
}

// findNeighbourhoods returns those of each latent column, with a third more neighbours
// than a refit needs, for those that it leaves out.
func (m *Model) findNeighbourhoods() ([]*vecchia, error) {
	sets := make([]*vecchia, len(m.latents))
	return sets, par.For(len(sets), func(c int) (err error) {
		where := m.parts[min(c, len(m.parts)-1)].krigers[0].sites
		sets[c], err = where.ordering(&m.latents[c].Covariance).neighbourhoods(context.Background(), halved(m.settings.neighbors)*4/3, len(where.points))
		return err
	})
}
