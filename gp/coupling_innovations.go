package gp

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/par"
	"github.com/anamorph/anamorph/internal/vec"
)

// spreadSize neighbourhoods are enough to tell a correlation to about 0.01.
const spreadSize = 8192

// spread returns the neighbourhoods of an even spread of some rows.
func (p *pool) spread(ctx context.Context, rows []int, c *Covariance) (*vecchia, error) {
	return p.Subset(rows).sites().ordering(c).neighbourhoods(ctx, defaultFitNeighbors, spreadSize)
}

// owners returns the index, among the sites, of each neighbourhood's own sample.
func (v *vecchia) owners() []int {
	owners := make([]int, v.count)
	for k := range owners {
		owners[k] = int(v.tree.Order()[v.member(k, v.size-1)])
	}
	return owners
}

// innovations are the errors of predicting samples from earlier ones, in standard
// deviations.
type innovations struct {
	columns [][]float64
	// ground and noise hold the roots of the shares that each has in an error's variance.
	ground, noise []float64
}

// An innovator holds some columns and one member's covariance, by position in an index.
type innovator struct {
	*process
	columns [][]float64
}

// innovator takes neighbourhoods among the given rows.
func (v *member) innovator(sets *vecchia, rows []int, columns ...[]float64) innovator {
	byPosition := cols.New(len(columns), len(rows)+sets.size)
	for c, column := range columns {
		vec.Gather(byPosition[c][:len(rows)], cols.Pick(column, rows), sets.tree.Order())
	}
	r := readings{z: cols.Pick(v.z, rows)}
	if !vec.Within(v.extra, 0, 0) {
		r.extra = cols.Pick(v.extra, rows)
	}
	return innovator{newProcess(nil, sets.index, v.Covariance, r, sets.size), byPosition}
}

// innovations returns those of its columns. With u the last row of L⁻¹, an innovation
// is uᵀz, and the noise's share of it is uᵀu times the noise.
func (in innovator) innovations(ctx context.Context, sets *vecchia) (innovations, error) {
	all := cols.New(len(in.columns)+2, sets.batches()*vec.Batch)
	err := sets.forBatches(ctx, func(_, first, end int) {
		b := borrowBatch(sets.size, 2)
		defer batches.Put(b)
		for k := first; k < end; k++ {
			u, spare := b.lastRow(in.process, sets.batch(k)), b.vector(1)
			for c, column := range in.columns {
				vec.Gather(vec.Flat(spare), column, sets.batch(k))
				*(*vec.Lanes)(all[2+c][k*vec.Batch:]) = vec.BatchDot(u, spare)
			}
			var vague vec.Lanes
			if in.extra != nil {
				vec.Mul(vec.Flat(spare), vec.Flat(u), vec.Flat(b.extra))
				vague = vec.BatchDot(u, spare)
			}
			for lane, squares := range vec.BatchDot(u, u) {
				noise := min(1, squares*in.Noise.value)
				all[0][k*vec.Batch+lane], all[1][k*vec.Batch+lane] = math.Sqrt(max(0, 1-noise-vague[lane])), math.Sqrt(noise)
			}
		}
	})
	all = cols.View(all, 0, sets.count)
	return innovations{all[2:], all[0], all[1]}, err
}

// lastRow returns that of L⁻¹ for a batch of neighbourhoods, in the first vector.
func (b *batch) lastRow(p *process, members []int32) []vec.Lanes {
	u := b.vector(0)
	clear(u)
	vec.Fill(u[b.size-1][:], 1)
	vec.BatchSolveTransposed(u, b.factorize(p, members, false))
	return u
}

// A roster holds wide neighbourhoods among all of a pool's rows, from which those of any
// pair of members are cut without a search.
type roster struct {
	*vecchia
	// These go by member. Bit i of a mask is set if it has a neighbourhood's i-th sample.
	masks      [][]uint64
	innovators []innovator
}

func (p *pool) newRoster(ctx context.Context) (*roster, error) {
	const neighbors = 63
	wide, err := p.sites().ordering(&p.members[0].Covariance).neighbourhoods(ctx, neighbors, 2*spreadSize)
	if err != nil {
		return nil, err
	}
	r, rows := &roster{wide, make([][]uint64, len(p.members)), make([]innovator, len(p.members))}, wide.tree.Order()
	return r, par.For(len(p.members), func(j int) error {
		v := &p.members[j]
		r.masks[j], r.innovators[j] = make([]uint64, wide.count), v.innovator(wide, cols.Sequence(p.Len()), v.z)
		for k := range r.masks[j] {
			for i := range wide.size {
				if position := int(wide.member(k, i)); position < len(rows) && v.has(int(rows[position])) {
					r.masks[j][k] |= 1 << i
				}
			}
		}
		return nil
	})
}

// shared returns the neighbourhoods of the samples that two members share, each cut
// down to its nearest few among those.
func (r *roster) shared(ctx context.Context, a, b, neighbors int) (*vecchia, error) {
	own := uint64(1) << (r.size - 1)
	kept := slices.DeleteFunc(cols.Sequence(r.count), func(k int) bool { return r.masks[a][k]&r.masks[b][k]&own == 0 })
	cut := &vecchia{ordering: r.ordering, count: len(kept), size: min(r.size, roundUp(neighbors+1))}
	return cut, cut.gather(ctx, func(f *finder, i int) (int32, []int32) {
		k, found := kept[i], f.room[:0]
		for mask := r.masks[a][k] & r.masks[b][k] &^ own; mask != 0 && len(found) < neighbors; mask &= mask - 1 {
			found = append(found, r.member(k, bits.TrailingZeros64(mask)))
		}
		return r.member(k, r.size-1), found
	})
}
