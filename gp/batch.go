package gp

import (
	"slices"
	"sync"

	"github.com/anamorph/anamorph/internal/near"
	"github.com/anamorph/anamorph/internal/vec"
)

// A process is a covariance laid over samples, ready for batches to draw on.
type process struct {
	Covariance
	metrics []matrix
	// tables holds, for each structure and each position in the index, the
	// sample's three coordinates in the metric and its residual. Blanks follow:
	// samples so remote that they are independent of all others. They fill up
	// neighbourhoods that are short.
	tables [][][4]float64
	// extra is that of the readings by position, blanks included, or nil.
	extra []float64
}

// newProcess takes the samples' readings, and reuses the memory of old
// unless that is nil.
func newProcess(old *process, ix index, c Covariance, r readings, blanks int) *process {
	p, n := &process{Covariance: c, tables: make([][][4]float64, len(c.Structures))}, len(r.z)
	if old != nil {
		copy(p.tables, old.tables)
	}
	if r.extra != nil {
		p.extra = make([]float64, n+blanks)
		vec.Gather(p.extra[:n], r.extra, ix.tree.Order())
	}
	for k, s := range c.Structures {
		metric, table := s.metric(ix.space()), slices.Grow(p.tables[k][:0], n+blanks)[:n]
		for position, i := range ix.tree.Order() {
			row, place := &table[position], &ix.points[i]
			row[0], row[1], row[2] = metric.times(place[0], place[1], place[2])
			row[3] = r.z[i] - c.Mean.value
		}
		for i := range blanks {
			table = append(table, [4]float64{1e30 * float64(i+1)})
		}
		p.metrics, p.tables[k] = append(p.metrics, metric), table
	}
	return p
}

// A batch is the working memory for one neighbourhood in each vector lane.
type batch struct {
	size     int // the samples in a neighbourhood, a multiple of 4
	coords   [maxStructures][3][]vec.Lanes
	residual []vec.Lanes
	extra    []vec.Lanes // empty if the process has none
	// parts holds each structure's covariances, except that the first becomes
	// the Cholesky factor of the whole. slopes holds their derivatives in h².
	parts, slopes [maxStructures][]vec.Lanes
	vectors       []vec.Lanes
	members       []int32
	search        near.Searcher
	drifted       drifted
}

var batches = sync.Pool{New: func() any { return new(batch) }}

// borrowBatch returns a batch with room for some vectors, to be put back in
// the pool.
func borrowBatch(size, vectors int) *batch {
	b := batches.Get().(*batch)
	b.size = size
	resize(&b.vectors, vectors*size)
	return b
}

func resize(x *[]vec.Lanes, n int) []vec.Lanes {
	*x = slices.Grow((*x)[:0], n)[:n]
	return *x
}

func (b *batch) vector(i int) []vec.Lanes { return b.vectors[i*b.size:][:b.size] }

// factorize gathers the samples at members, which lists positions lane by lane,
// and returns the Cholesky factor of their covariance.
func (b *batch) factorize(p *process, members []int32, withSlopes bool) []vec.Lanes {
	entries, residual := vec.Triangle(b.size), resize(&b.residual, b.size)
	for k := range p.Structures {
		x, y, z := resize(&b.coords[k][0], b.size), resize(&b.coords[k][1], b.size), resize(&b.coords[k][2], b.size)
		vec.Gather4(vec.Flat(x), vec.Flat(y), vec.Flat(z), vec.Flat(residual), p.tables[k], members)
		vec.BatchDistances(resize(&b.parts[k], entries), x, y, z)
		var slopes []float64
		if withSlopes {
			slopes = vec.Flat(resize(&b.slopes[k], entries))
		}
		p.Structures[k].evaluate(vec.Flat(b.parts[k]), slopes)
		if k > 0 {
			vec.Add(vec.Flat(b.parts[0]), vec.Flat(b.parts[0]), vec.Flat(b.parts[k]))
		}
	}
	factor := b.parts[0]
	var variance vec.Lanes
	vec.Fill(variance[:], p.PartialSill()+p.diagonal())
	for i := range b.size {
		factor[vec.Triangle(i)+i] = variance
	}
	if b.extra = b.extra[:0]; p.extra != nil {
		vec.Gather(vec.Flat(resize(&b.extra, b.size)), p.extra, members)
		for i := range b.extra {
			vec.Add(factor[vec.Triangle(i)+i][:], variance[:], b.extra[i][:])
		}
	}
	vec.BatchCholesky(factor, b.size)
	return factor
}

// roundUp returns the least multiple of 4 that is not below n.
func roundUp(n int) int { return (n + 3) &^ 3 }
