package gp

import (
	"context"
	"slices"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/near"
	"github.com/anamorph/anamorph/internal/par"
	"github.com/anamorph/anamorph/internal/vec"
)

// An ordering puts samples in max-min order, in one metric.
type ordering struct {
	index
	ranks *near.Ordering
}

func (s *sites) ordering(c *Covariance) ordering {
	ix := s.index(c)
	return ordering{ix, ix.tree.MaxMin()}
}

// vecchia holds the neighbourhoods of Vecchia's approximation, which writes the
// joint density as a product over the samples, each given only its nearest
// earlier ones.
type vecchia struct {
	ordering
	count int // the number of neighbourhoods
	size  int
	// members holds batch after batch of positions. The last one in a
	// neighbourhood is the sample itself.
	members []int32
}

// neighbourhoods finds them for all samples or, if there are more than limit,
// for an even spread of them.
func (o ordering) neighbourhoods(ctx context.Context, neighbors, limit int) (*vecchia, error) {
	n := len(o.points)
	neighbors = max(1, min(neighbors, n-1))
	v := &vecchia{ordering: o, count: min(n, limit), size: roundUp(neighbors + 1)}
	return v, v.gather(ctx, func(search *finder, k int) (int32, []int32) {
		position := int(int64(k) * int64(n) / int64(v.count))
		return int32(position), search.Earlier(o.ranks, position, neighbors)
	})
}

// among returns the neighbourhoods of the samples at some rows, which ix indexes, each cut
// down to its nearest neighbours among those rows. That takes no search. The result has
// no ranks, and v must have a neighbourhood for every sample.
func (v *vecchia) among(ctx context.Context, rows []int, ix index, neighbors int) (*vecchia, error) {
	from := cols.Pick(cols.Pick(v.positions(), rows), ix.tree.Order())
	to := slices.Repeat([]int32{-1}, len(v.points)+v.size)
	for position, was := range from {
		to[was] = int32(position)
	}
	cut := &vecchia{ordering: ordering{index: ix}, count: len(rows), size: roundUp(neighbors + 1)}
	return cut, cut.gather(ctx, func(f *finder, k int) (int32, []int32) {
		found := f.room[:0]
		for i := 0; i < v.size-1 && len(found) < neighbors; i++ {
			if position := to[v.member(int(from[k]), i)]; position >= 0 {
				found = append(found, position)
			}
		}
		return int32(k), found
	})
}

// positions returns that of each row in the tree.
func (ix index) positions() []int32 {
	positions := make([]int32, len(ix.points))
	for position, i := range ix.tree.Order() {
		positions[i] = int32(position)
	}
	return positions
}

// A finder is the working memory of one who lists neighbours.
type finder struct {
	near.Searcher
	room []int32 // for one neighbourhood
}

// gather fills in the members, given the positions of each neighbourhood's own
// sample and of its neighbours.
func (v *vecchia) gather(ctx context.Context, find func(f *finder, k int) (own int32, neighbors []int32)) error {
	v.members = make([]int32, v.batches()*v.size*vec.Batch)
	return v.forBatches(ctx, func(_, first, end int) {
		f := finder{room: make([]int32, v.size-1)}
		for k := first; k < end; k++ {
			members := v.batch(k)
			for i := range members {
				members[i] = int32(len(v.points) + i/vec.Batch) // a blank
			}
			for lane := range v.lanes(k) {
				own, neighbors := find(&f, k*vec.Batch+lane)
				members[(v.size-1)*vec.Batch+lane] = own
				for i, neighbor := range neighbors {
					members[i*vec.Batch+lane] = neighbor
				}
			}
		}
	})
}

func (v *vecchia) batches() int { return par.Count(v.count, vec.Batch) }

// batch returns the members of batch k.
func (v *vecchia) batch(k int) []int32 { return v.members[k*v.size*vec.Batch:][:v.size*vec.Batch] }

// member returns the i-th of neighbourhood k.
func (v *vecchia) member(k, i int) int32 {
	lane := k & (vec.Batch - 1)
	return v.members[(k-lane)*v.size+i*vec.Batch+lane]
}

// lanes returns how many of batch k's lanes are in use.
func (v *vecchia) lanes(k int) int { return min(vec.Batch, v.count-k*vec.Batch) }

func (v *vecchia) taskSize() int { return max(4, v.batches()/512) }

func (v *vecchia) tasks() int { return par.Count(v.batches(), v.taskSize()) }

// forBatches runs tasks, each on a run of batches, on all cores.
func (v *vecchia) forBatches(ctx context.Context, run func(task, first, end int)) error {
	return par.Spans(v.batches(), v.taskSize(), func(task, first, end int) error {
		run(task, first, end)
		return ctx.Err()
	})
}
