// Package decluster weights samples so that densely sampled ground does not
// dominate a histogram.
//
// The method is cell declustering (Deutsch, 1989), as in GSLIB: each occupied
// cell of a grid gets the same weight, which its samples share, and the result
// is averaged over several origins of the grid.
//
// Coordinates are one to three columns: coords[a][i] is axis a of sample i, and
// the third axis is the vertical. A sample with a NaN coordinate takes no part.
// Results are the same, bit for bit, for any number of threads.
package decluster

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anamorph/anamorph/internal/par"
)

const (
	defaultOrigins = 16
	// margin, as a share of the extent, keeps the least coordinate off a cell's edge.
	margin = 2e-4
)

// Options adjusts [Weights]. The zero value is automatic.
type Options struct {
	// Cell is one size for all axes, or one for each. Nil means that of [CellSize].
	Cell []float64
	// Origins is the number of grids to average over, 16 by default.
	Origins int
}

// Weights returns a weight for each sample, with mean 1. It is NaN for a sample
// with a NaN coordinate.
func Weights(ctx context.Context, coords [][]float64, options Options) ([]float64, error) {
	s, err := newSites(coords)
	if err != nil {
		return nil, err
	}
	cell, err := s.cell(ctx, options.Cell)
	if err != nil {
		return nil, err
	}
	origins := options.Origins
	if origins <= 0 {
		origins = defaultOrigins
	}
	weights, err := s.weights(ctx, cell, origins)
	if err != nil || len(weights) == len(coords[0]) {
		return weights, err
	}
	all := slices.Repeat([]float64{math.NaN()}, len(coords[0]))
	for k, i := range s.rows {
		all[i] = weights[k]
	}
	return all, nil
}

// Means returns the declustered mean of the values for each size of a square or
// cubic cell: the curve that GSLIB's declus draws. A NaN value takes no part.
func Means(ctx context.Context, coords [][]float64, values, sizes []float64, origins int) ([]float64, error) {
	if len(coords) == 0 || len(coords[0]) != len(values) {
		return nil, errors.New("the values and the coordinates differ in length")
	}
	coords = slices.Clone(coords)
	coords[0] = slices.Clone(coords[0])
	for i, v := range values {
		if math.IsNaN(v) {
			coords[0][i] = v
		}
	}
	means := make([]float64, len(sizes))
	for k := range sizes {
		weights, err := Weights(ctx, coords, Options{Cell: sizes[k : k+1], Origins: origins})
		if err != nil {
			return nil, err
		}
		var sum, total float64
		for i, weight := range weights {
			if !math.IsNaN(weight) {
				sum, total = sum+weight*values[i], total+weight
			}
		}
		means[k] = sum / total
	}
	return means, nil
}

// cell returns the stated size for each axis, or else the automatic one.
func (s sites) cell(ctx context.Context, stated []float64) ([]float64, error) {
	switch {
	case len(stated) == 0:
		return s.spacing(ctx)
	case slices.ContainsFunc(stated, func(size float64) bool { return !(size > 0 && size < math.Inf(1)) }):
		return nil, errors.New("a cell size must be a positive number")
	case len(stated) == 1:
		return slices.Repeat(stated, len(s.x)), nil
	case len(stated) != len(s.x):
		return nil, fmt.Errorf("there are %d cell sizes for %d axes; give one, or one for each", len(stated), len(s.x))
	}
	return stated, nil
}

func (s sites) weights(ctx context.Context, cell []float64, origins int) ([]float64, error) {
	const together = 4 // origins in memory at once
	n := len(s.rows)
	weights := make([]float64, n)
	grids := make([]occupancy, together)
	for first := 0; first < origins; first += together {
		batch := grids[:min(together, origins-first)]
		err := par.For(len(batch), func(k int) error {
			offset := make([]float64, len(cell))
			for a, size := range cell {
				offset[a] = margin*s.extent[a] + float64(first+k)*min(size/float64(origins), s.extent[a]/2)
			}
			batch[k].fill(s, cell, offset)
			return ctx.Err()
		})
		if err != nil {
			return nil, err
		}
		_ = par.Spans(n, 1<<15, func(_, lo, hi int) error {
			for _, g := range batch {
				for i := lo; i < hi; i++ {
					weights[i] += 1 / (float64(g.counts[g.cells[i]]) * float64(g.occupied))
				}
			}
			return nil
		})
	}
	floats.Scale(float64(n)/float64(origins), weights)
	return weights, nil
}
