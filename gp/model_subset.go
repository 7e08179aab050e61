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
		kept := m.parts[k].find(rows, g)
		for _, r := range m.parts[k].inferred {
			starts = append(starts, readings{cols.Pick(r.z, kept), cols.Pick(r.extra, kept)})
		}
		return starts
	})
}

// Refit is [Fit] of [Model.Options] to some of the model's own samples, at rows in rising
// order. It is for cross-validation, and quicker: all calls share one declustering and one
// search for neighbours, and the likelihood takes half as many of those.
func (m *Model) Refit(ctx context.Context, rows []int) (*Model, error) {
	if err := m.checkRows(rows); err != nil {
		return nil, err
	}
	shared, err := m.groundwork()
	if err != nil {
		return nil, err
	}
	return fitFrom(ctx, m.samples.Subset(rows), m.Options(), &fold{m, rows, shared})
}

func (m *Model) checkRows(rows []int) error {
	for k, i := range rows {
		if i < 0 || i >= m.samples.Len() || k > 0 && i <= rows[k-1] {
			return errors.New("the rows must be some of the model's, in rising order")
		}
	}
	return nil
}

// find returns where the part has the samples of a group that was drawn from some rows
// of the model.
func (p *part) find(rows []int, g group) []int {
	found, at := make([]int, g.Len()), 0
	for k, i := range g.rows {
		at += slices.Index(p.rows[at:], rows[i])
		found[k] = at
	}
	return found
}

// groundwork is what all refits of one part of a model share. It depends on the samples'
// places and the anisotropy, and not on their values.
type groundwork struct {
	weights []float64
	// sets holds each latent column's neighbourhoods. They have a third more neighbours
	// than a refit needs, for those that it leaves out.
	sets []*vecchia
}

func (m *Model) layGroundwork() ([]groundwork, error) {
	ctx, groups := context.Background(), m.samples.groups(m.warping.Shape().Elementwise)
	all := make([]groundwork, len(groups))
	return all, par.For(len(groups), func(k int) (err error) {
		g, where, columns := &all[k], groups[k].sites(), len(m.latents)/len(groups)
		g.weights, err = groups[k].startingWeights(ctx, m.parts[k].warping)
		g.sets = make([]*vecchia, columns)
		for c := 0; c < columns && err == nil; c++ {
			g.sets[c], err = where.ordering(&m.latents[k+c].Covariance).neighbourhoods(ctx, halved(m.settings.neighbors)*4/3, len(where.points))
		}
		return err
	})
}

// A fold is some rows of a model's samples, while they are refitted. Its methods take
// the k-th group of those samples.
type fold struct {
	model  *Model
	rows   []int
	shared []groundwork // by part
}

func (f *fold) weights(k int, g group) []float64 {
	return cols.Pick(f.shared[k].weights, f.model.parts[k].find(f.rows, g))
}

func (f *fold) neighbourhoods(ctx context.Context, k, column int, g group, where *sites) (*vecchia, error) {
	m := f.model
	ix := where.index(&m.latents[k+column].Covariance)
	return f.shared[k].sets[column].among(ctx, m.parts[k].find(f.rows, g), ix, min(halved(m.settings.neighbors), g.Len()))
}
