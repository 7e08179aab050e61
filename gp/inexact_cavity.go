package gp

import (
	"context"
	"slices"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/vec"
)

// readings are what the samples tell of one latent column. A sample that is not
// known exactly reads as a value with more noise than the rest.
type readings struct {
	z []float64
	// extra holds each sample's variance on top of the noise, and nil means none.
	// It is finite: a million total sills leave a sample next to no say.
	extra []float64
}

// cavities predict some samples, each from the nearest of all the others. Those
// are the cavity distributions of expectation propagation.
type cavities struct {
	*vecchia
	last *process // kept for its memory
}

// cavities finds the neighbours of the samples at some rows.
func (ix index) cavities(ctx context.Context, rows []int, neighbors int) (*cavities, error) {
	positions := ix.positions()
	neighbors = min(neighbors, len(positions)-1)
	v := &vecchia{ordering: ordering{index: ix}, count: len(rows), size: roundUp(neighbors + 1)}
	return &cavities{vecchia: v}, v.gather(ctx, func(search *finder, k int) (int32, []int32) {
		own, found := positions[rows[k]], search.Nearest(ix.tree, ix.chart.locate(ix.points[rows[k]]), neighbors+1)
		for i, position := range found {
			if position == own {
				found[i] = found[neighbors]
			}
		}
		return own, found[:neighbors]
	})
}

// predict returns, for each of the rows, the mean and variance of a measurement
// there: with the noise, and without the sample's own reading and extra variance.
//
// The last row of the factor is v = L⁻¹k, so the variance is the total sill − vᵀv.
// With u the last row of L⁻¹, the mean is −Σuⱼrⱼ/u_last.
func (c *cavities) predict(ctx context.Context, cov Covariance, r readings) (Normal, error) {
	c.last = newProcess(c.last, c.index, cov, r, c.size)
	out, last := Normal{make([]float64, c.count), make([]float64, c.count)}, c.size-1
	return out, c.forBatches(ctx, func(_, first, end int) {
		b := borrowBatch(c.size, 1)
		defer batches.Put(b)
		for k := first; k < end; k++ {
			factor, u := b.factorize(c.last, c.batch(k), false), b.vector(0)
			clear(u)
			vec.Fill(u[last][:], 1)
			vec.BatchSolveTransposed(u, factor)
			v := factor[vec.Triangle(last):][:last]
			sum, explained := vec.BatchDot(u[:last], b.residual[:last]), vec.BatchDot(v, v)
			for lane := range c.lanes(k) {
				out.Mean[k*vec.Batch+lane] = cov.Mean.value - sum[lane]/u[last][lane]
				out.Variance[k*vec.Batch+lane] = max(0, cov.PartialSill()-explained[lane]) + cov.diagonal()
			}
		}
	})
}

// refresh brings what predict gave up to date, after the readings at some positions
// have moved. Most are still after a few sweeps, and so are most cavities.
func (c *cavities) refresh(ctx context.Context, n Normal, cov Covariance, r readings, moved []bool) error {
	stale := slices.DeleteFunc(cols.Sequence(c.count), func(k int) bool {
		for i := range c.size - 1 {
			if moved[c.member(k, i)] {
				return false
			}
		}
		return true
	})
	some := &cavities{&vecchia{ordering: c.ordering, count: len(stale), size: c.size}, c.last}
	err := some.gather(ctx, func(f *finder, k int) (int32, []int32) {
		for i := range f.room {
			f.room[i] = c.member(stale[k], i)
		}
		return c.member(stale[k], c.size-1), f.room
	})
	if err != nil {
		return err
	}
	fresh, err := some.predict(ctx, cov, r)
	for i, k := range stale {
		n.Mean[k], n.Variance[k] = fresh.Mean[i], fresh.Variance[i]
	}
	return err
}
