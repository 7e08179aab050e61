package gp

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/near"
	"github.com/anamorph/anamorph/internal/par"
	"github.com/anamorph/anamorph/internal/vec"
)

// A kriger predicts one latent column.
//
// Targets that are much closer to each other than to the samples would pick
// nearly the same neighbours. So space is cut into cells, smaller where samples
// are dense, and the targets in a cell share the neighbours of its centre and
// one factorization. The cells depend on the samples alone.
type kriger struct {
	Latent
	sites   *sites
	drift   drift
	prepare func() (index, *process)
}

func newKriger(where *sites, samples Samples, l Latent, r readings) *kriger {
	d, z := newDrift(l.Trend, samples, r.z)
	return &kriger{l, where, d, sync.OnceValues(func() (index, *process) {
		ix := where.index(&l.Covariance)
		return ix, newProcess(nil, ix, l.Covariance, readings{z, r.extra}, roundUp(1))
	})}
}

// A cell is some targets that share their neighbours.
type cell struct {
	centre  near.Point // on the chart
	targets []int32
}

// A kriging is one call's work on one latent column.
type kriging struct {
	*kriger
	index     index
	process   *process
	neighbors int
	coords    [][]float64
	out       Normal
	plain     []float64 // unless nil, receives the variance without the local share
	// keep, unless nil, sees v = L⁻¹k for each cell's t-th target, before finish does.
	keep func(v []vec.Lanes, b *batch, cells []cell, t int)
}

func (k *kriger) start(out Normal, coords [][]float64, neighbors int) *kriging {
	job := &kriging{kriger: k, neighbors: min(neighbors, len(k.sites.points)), coords: coords, out: out}
	job.index, job.process = k.prepare()
	return job
}

// run writes the ground's mean and variance at the targets.
func (k *kriging) run(ctx context.Context) error {
	cells, err := k.cells(ctx)
	if err != nil {
		return err
	}
	return par.Spans(len(cells), vec.Batch, func(_, first, end int) error {
		k.solve(cells[first:end])
		return ctx.Err()
	})
}

// A sizer finds the sides of cells. The distance to the k-th nearest sample changes
// no faster than the place does, so one search settles the targets close by too.
type sizer struct {
	search near.Searcher
	// Every place within leeway of the last one searched from has its side.
	last         near.Point
	side, leeway float64
}

func (s *sizer) sideAt(tree *near.Tree, p near.Point, k int) float64 {
	if lag := (near.Point{p[0] - s.last[0], p[1] - s.last[1], p[2] - s.last[2]}); !(dot(lag, lag) < s.leeway*s.leeway) {
		share, exponent := math.Frexp(s.search.Reach(tree, p, k) / 3)
		s.last, s.side = p, math.Ldexp(1, exponent)
		s.leeway = max(0, 3*s.side*(min(share-0.5, 1-share)-1e-6))
	}
	return s.side
}

// centre returns that of the cell of target i. A cell's side is a power of two,
// from a third to two thirds of the distance to the sixth nearest sample.
func (k *kriging) centre(s *sizer, i int) (centre near.Point) {
	if k.neighbors == len(k.sites.points) {
		return centre // All targets have all samples.
	}
	p := k.index.chart.locate(k.sites.place(k.coords, i))
	side := s.sideAt(k.index.tree, p, max(1, k.neighbors/10))
	for a := range k.sites.space() {
		centre[a] = (math.Floor(p[a]/side) + 0.5) * side
	}
	return centre
}

// cells groups the targets, with the fullest cells first so that those in a
// batch take equally long. Targets with a gap get NaN.
func (k *kriging) cells(ctx context.Context) ([]cell, error) {
	const maxTargets = 256 // A fuller cell is split, to share the work out.
	centres := make([]near.Point, len(k.out.Mean))
	err := par.Spans(len(centres), 512, func(_, first, end int) error {
		var s sizer
		for i := first; i < end; i++ {
			if k.out.Mean[i] = 0; cols.HasGap(k.coords, i) {
				k.out.Mean[i], k.out.Variance[i] = math.NaN(), math.NaN()
			} else {
				centres[i] = k.centre(&s, i)
			}
		}
		return ctx.Err()
	})
	var cells []cell
	open, current := map[near.Point]int{}, -1
	for i, centre := range centres {
		if math.IsNaN(k.out.Mean[i]) {
			continue
		}
		if current < 0 || cells[current].centre != centre {
			current = open[centre] - 1
		}
		if current < 0 || len(cells[current].targets) == maxTargets {
			cells = append(cells, cell{centre: centre})
			open[centre], current = len(cells), len(cells)-1
		}
		cells[current].targets = append(cells[current].targets, int32(i))
	}
	slices.SortStableFunc(cells, func(a, b cell) int { return cmp.Compare(len(b.targets), len(a.targets)) })
	return cells, err
}

// A kriging uses a batch's vectors for L⁻¹r and L⁻¹1, for scratch, and for four
// targets' L⁻¹k and covariances k. Those of the drift follow.
const (
	residualVector  = 0
	onesVector      = 1
	spareVector     = 2
	firstTarget     = 4
	firstCovariance = 8
	firstDrift      = 12
)

// solve predicts up to a batch of cells.
func (k *kriging) solve(cells []cell) {
	b := borrowBatch(roundUp(k.neighbors), firstDrift+roundUp(len(k.drift.errors)))
	defer batches.Put(b)
	b.members = slices.Grow(b.members[:0], b.size*vec.Batch)[:b.size*vec.Batch]
	for i := range b.members {
		b.members[i] = int32(len(k.sites.points) + i/vec.Batch%4) // a blank
	}
	var found []int32
	for lane := range vec.Batch {
		if lane < len(cells) { // Spare lanes repeat the last.
			found = b.search.Around(k.index.tree, cells[lane].centre, k.sites.dim, k.neighbors)
		}
		for i, position := range found {
			b.members[i*vec.Batch+lane] = position
		}
	}
	factor := b.factorize(k.process, b.members, false)
	clear(b.vectors)
	copy(b.vector(residualVector), b.residual)
	vec.Fill(vec.Flat(b.vector(onesVector)[:k.neighbors]), 1)
	vec.BatchSolve(b.vectors[:firstTarget*b.size], factor, b.size)
	k.solveDrift(b, factor)

	solved := b.vectors[firstTarget*b.size : firstCovariance*b.size]
	for first := 0; first < len(cells[0].targets); first += 4 {
		for t := range 4 {
			k.covariances(b.vector(firstCovariance+t), b, cells, first+t)
		}
		copy(solved, b.vectors[firstCovariance*b.size:])
		vec.BatchSolve(solved, factor, b.size)
		for t := range min(4, len(cells[0].targets)-first) {
			k.driftTo(b.vector(firstTarget+t), b, cells, first+t)
			if k.keep != nil {
				k.keep(b.vector(firstTarget+t), b, cells, first+t)
			}
			k.finish(b.vector(firstTarget+t), b.vector(firstCovariance+t), b, cells, first+t)
		}
	}
}

// covariances writes those between each cell's t-th target and its neighbours.
func (k *kriging) covariances(dst []vec.Lanes, b *batch, cells []cell, t int) {
	for s, metric := range k.process.metrics {
		var to [3]vec.Lanes
		for lane, c := range cells {
			if t < len(c.targets) {
				p := k.sites.place(k.coords, int(c.targets[t]))
				to[0][lane], to[1][lane], to[2][lane] = metric.times(p[0], p[1], p[2])
			}
		}
		part := dst
		if s > 0 {
			part = b.vector(spareVector)
		}
		vec.BatchDistancesTo(part, b.coords[s][0], b.coords[s][1], b.coords[s][2], &to)
		k.process.Structures[s].evaluate(vec.Flat(part), nil)
		if s > 0 {
			vec.Add(vec.Flat(dst), vec.Flat(dst), vec.Flat(part))
		}
	}
}

// finish takes v = L⁻¹k for each cell's t-th target. The mean is μ + vᵀL⁻¹r. The
// variance is the sill − vᵀv, times a local factor, plus the mean's own for the
// weight left to it. The drift adds to both.
func (k *kriging) finish(v, covariances []vec.Lanes, b *batch, cells []cell, t int) {
	shift, weight := vec.BatchDot(v, b.vector(residualVector)), vec.BatchDot(v, b.vector(onesVector))
	explained, sill := vec.BatchDot(v, v), k.Covariance.PartialSill()
	uncertain := driftCovariance(b.drifted.left, b.drifted.left)
	var factors vec.Lanes
	if vec.Fill(factors[:], 1); k.Covariance.Local.value > 0 {
		factors = b.localFactors(&k.Covariance, v, covariances, shift, explained)
	}
	for lane, c := range cells {
		if t < len(c.targets) {
			i, left := c.targets[t], 1-weight[lane]
			k.out.Mean[i] = k.Covariance.Mean.value + shift[lane] + b.drifted.trend[lane]
			k.out.Variance[i] = factors[lane]*max(0, sill-explained[lane]) + left*left*k.MeanVariance + uncertain[lane]
			if k.plain != nil {
				k.plain[i] = max(0, sill-explained[lane]) + left*left*k.MeanVariance + uncertain[lane]
			}
		}
	}
}
