package gp

import (
	"context"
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

// An innovator holds one member's covariance and readings, and any other columns four to
// a table, by position in an index.
type innovator struct {
	*process
	others int
	tables [][][4]float64
}

// innovator takes neighbourhoods among the given rows.
func (v *member) innovator(sets *vecchia, rows []int, others ...[]float64) innovator {
	r, c := readings{z: cols.Pick(v.z, rows)}, v.Covariance
	if !vec.Within(v.extra, 0, 0) {
		r.extra = cols.Pick(v.extra, rows)
	}
	c.Mean = Fixed(0) // A member's readings are residuals already.
	in := innovator{process: newProcess(nil, sets.index, c, r, sets.size), others: len(others)}
	for four := range slices.Chunk(others, 4) {
		table := make([][4]float64, len(rows)+sets.size)
		for c, column := range four {
			for position, i := range sets.tree.Order() {
				table[position][c] = column[rows[i]]
			}
		}
		in.tables = append(in.tables, table)
	}
	return in
}

// innovations returns those of its readings, and then of its other columns. With u the last
// row of L⁻¹, an innovation is uᵀz, and the noise's share of it is uᵀu times the noise.
func (in innovator) innovations(ctx context.Context, sets *vecchia) (innovations, error) {
	const vague, squares, own, firstOther = 0, 1, 2, 3
	all := cols.New(firstOther+roundUp(in.others), sets.batches()*vec.Batch)
	err := sets.forBatches(ctx, func(_, first, end int) {
		b := borrowBatch(sets.size, 5)
		defer batches.Put(b)
		spare := func(c int) []float64 { return vec.Flat(b.vector(1 + c)) }
		for k := first; k < end; k++ {
			u := b.lastRow(in.process, sets.batch(k))
			project := func(column int, x []vec.Lanes) { *(*vec.Lanes)(all[column][k*vec.Batch:]) = vec.BatchDot(u, x) }
			project(squares, u)
			project(own, b.residual)
			if in.extra != nil {
				vec.Mul(spare(0), vec.Flat(u), vec.Flat(b.extra))
				project(vague, b.vector(1))
			}
			for t, table := range in.tables {
				vec.Gather4(spare(0), spare(1), spare(2), spare(3), table, sets.batch(k))
				for c := range 4 {
					project(firstOther+4*t+c, b.vector(1+c))
				}
			}
		}
	})
	all = cols.View(all, 0, sets.count)
	ground, noise := all[vague], all[squares]
	vec.Affine(noise, noise, in.Noise.value, 0)
	vec.Add(ground, ground, noise)
	vec.Affine(ground, ground, -1, 1)
	for _, share := range [][]float64{ground, noise} {
		vec.Clamp(share, share, 0, 1)
		vec.Sqrt(share, share)
	}
	return innovations{all[own : firstOther+in.others], ground, noise}, err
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
		r.masks[j], r.innovators[j] = make([]uint64, wide.count), v.innovator(wide, cols.Sequence(p.Len()))
		has := make([]uint64, len(rows)+wide.size) // by position
		for position, row := range rows {
			if v.has(int(row)) {
				has[position] = 1
			}
		}
		for k := range r.masks[j] {
			for i := range wide.size {
				r.masks[j][k] |= has[wide.member(k, i)] << i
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
