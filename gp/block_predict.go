package gp

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/near"
	"github.com/anamorph/anamorph/internal/par"
	"github.com/anamorph/anamorph/internal/vec"
	"github.com/anamorph/anamorph/warp"
)

// predictBlocks is [Model.Predict] for a query with a block.
func (m *Model) predictBlocks(ctx context.Context, centres [][]float64, q Query) (all []Prediction, err error) {
	if q.Block, err = m.Discretize(q.Block); err != nil {
		return nil, err
	}
	if err := m.checkQuery(centres, q); err != nil {
		return nil, err
	}
	q.Ground, q.Neighbors = true, cmp.Or(q.Neighbors, defaultNeighbors)
	samples := m.samples.Targets()
	for i, p := range m.parts {
		probes := q.Block.points(samples, spreadOut(p.rows))
		a, err := newAverager(ctx, &m.parts[i], centres, probes, q)
		if err != nil {
			return nil, err
		}
		for rows := range slices.Chunk(placedRows(centres), krigingPiece/a.run) {
			if err := a.predict(ctx, rows); err != nil {
				return nil, err
			}
		}
		all = append(all, a.out...)
	}
	return all, nil
}

// An averager predicts one part's blocks. A block's mean is that of its points'
// means. The rest is read off fixed, joint draws of its points, which have the
// means and variances of their own predictions, and their correlations given
// the samples around the block's centre.
type averager struct {
	*readout
	summary *sampler
	centres [][]float64
	run     int // the points of a block
	columns []blockColumn
	out     []Prediction
}

// A blockColumn is what all blocks share in one latent column.
type blockColumn struct {
	*kriger
	neighbors int
	prior     []float64   // the points' covariances, unless blocks differ with their latitude
	draws     [][]float64 // standard normal panels, with a column for each point
	borrower  *borrower   // nil unless the variable borrows
}

// newAverager takes the points of a few blocks among the samples as probes.
func newAverager(ctx context.Context, p *part, centres, probes [][]float64, q Query) (a *averager, err error) {
	a = &averager{summary: newSampler(nil, len(p.krigers), q), centres: centres, run: q.Block.count()}
	for range p.nonNegative {
		gaps := cols.New(2+len(q.Quantiles)+len(q.Cutoffs), len(centres[0]))
		for _, column := range gaps {
			vec.Fill(column, math.NaN())
		}
		end := 2 + len(q.Quantiles)
		a.out = append(a.out, Prediction{Mean: gaps[0], SD: gaps[1], Quantiles: gaps[2:end:end], Above: gaps[end:]})
	}
	for c, k := range p.krigers {
		column := blockColumn{kriger: k, draws: latinDraws(a.summary.draws[c], a.run, c)}
		if column.neighbors, err = k.neighborsToScreen(ctx, probes, q.Neighbors); err != nil {
			return nil, err
		}
		column.neighbors = k.neighborsToCover(q.Block, column.neighbors)
		if k.sites.globe == nil {
			column.prior = k.covariancesAmong(newSites(q.Block.offsets(k.sites.dim)).points)
		}
		if p.borrows {
			if column.borrower, err = p.borrower(); err != nil {
				return nil, err
			}
		}
		a.columns = append(a.columns, column)
	}
	a.readout, err = newReadout(p, true)
	return a, err
}

// covariancesAmong returns those of the ground at some places, as a triangle.
func (k *kriger) covariancesAmong(places []near.Point) []float64 {
	sum := make([]float64, vec.Triangle(len(places)))
	part := make([]float64, len(sum))
	for _, s := range k.Covariance.Structures {
		metric := s.metric(3)
		for i, from := range places {
			for j, to := range places[:i+1] {
				h := metric.apply(near.Point{from[0] - to[0], from[1] - to[1], from[2] - to[2]})
				part[vec.Triangle(i)+j] = dot(h, h)
			}
		}
		s.evaluate(part, nil)
		vec.Add(sum, sum, part)
	}
	return sum
}

// drawsAtOnce keeps the draws of a block's points within the cache.
const drawsAtOnce = 32

// latinDraws returns panels of drawsAtOnce rows. Their first column holds the
// leading draws, and each of the others a shuffle of them. One more column holds ones.
func latinDraws(leading []float64, columns, seed int) [][]float64 {
	column, random := slices.Clone(leading), rand.New(rand.NewPCG(uint64(seed), 0))
	panels := make([][]float64, len(leading)/drawsAtOnce)
	for range columns {
		for i := range panels {
			panels[i] = append(panels[i], column[i*drawsAtOnce:][:drawsAtOnce]...)
		}
		random.Shuffle(len(column), func(i, j int) { column[i], column[j] = column[j], column[i] })
	}
	for i := range panels {
		panels[i] = append(panels[i], slices.Repeat([]float64{1}, drawsAtOnce)...)
	}
	return panels
}

// neighborsToCover doubles some neighbours, up to 512, while half of
// them would lie within the corners of a block among the samples.
func (k *kriger) neighborsToCover(b Block, neighbors int) int {
	ix, _ := k.prepare()
	var corner near.Point
	for a, side := range b.Size {
		corner[a] = side / 2 * k.sites.unitLength(a)
	}
	corner = ix.chart.locate(corner)
	var search near.Searcher
	for _, p := range spreadOut(ix.points) {
		for neighbors < 512 && search.Reach(ix.tree, ix.chart.locate(p), (neighbors+1)/2) < math.Sqrt(dot(corner, corner)) {
			neighbors *= 2
		}
	}
	return neighbors
}

// predict writes the blocks at some rows.
func (a *averager) predict(ctx context.Context, rows []int) error {
	points := a.summary.Block.points(a.centres, rows)
	b, err := a.krige(ctx, points, a.summary.Neighbors)
	if err != nil {
		return err
	}
	means, err := a.means(ctx, b)
	if err != nil {
		return err
	}
	for j, mean := range means {
		for i, row := range rows {
			averageRuns(a.out[j].Mean[row:row+1], mean[i*a.run:][:a.run])
		}
	}
	return par.Spans(len(rows), vec.Batch, func(_, lo, hi int) error {
		return cmp.Or(ctx.Err(), a.spread(rows[lo:hi], cols.View(points, lo*a.run, hi*a.run), b.rows(lo*a.run, hi*a.run)))
	})
}

// spread writes all but the means of a batch of blocks.
func (a *averager) spread(rows []int, points [][]float64, b belief) error {
	scratch := scratches.Get().(*warp.Scratch)
	defer scratches.Put(scratch)
	defer scratch.Release(scratch.Mark())
	var factors [][]vec.Lanes
	for _, c := range a.columns {
		factors = append(factors, c.factorPoints(a.centres, rows, points))
	}
	roots := scratch.Columns(len(factors), a.run*(a.run+1))
	samples := scratch.Columns(len(a.out), len(a.summary.draws[0]))
	for lane, row := range rows {
		block := b.rows(lane*a.run, (lane+1)*a.run)
		for k, root := range roots {
			scaledRoot(root, factors[k], lane, block.variance[k])
			leadWithMean(root, a.run)
			for i, mean := range block.mean[k] {
				root[i*(a.run+1)+a.run] = mean
			}
		}
		if err := a.draw(samples, roots, scratch); err != nil {
			return err
		}
		for j, sample := range samples {
			if err := cmp.Or(checkBlocks(a.out[j].Mean[row]), checkBlocks(sample...)); err != nil {
				return err
			}
			a.stopAtZero(sample, j)
			a.summary.summarize(a.out[j], row, sample)
		}
	}
	return nil
}

// draw writes each variable's draws of one block. In each latent column, its
// points are a root times standard normal draws, plus their means, which end the
// root's rows.
func (a *averager) draw(samples, roots [][]float64, scratch *warp.Scratch) error {
	defer scratch.Release(scratch.Mark())
	size := a.run * drawsAtOnce
	z, x, spare := scratch.Columns(len(roots), size), scratch.Columns(len(samples), size), scratch.Columns(len(samples), size)
	shares := scratch.Floats(a.run)
	vec.Fill(shares, 1/float64(a.run))
	for panel := range a.columns[0].draws {
		for k, c := range a.columns {
			vec.Combine(z[k], vec.Dense(roots[k], a.run, a.run+1), c.draws[panel], drawsAtOnce)
		}
		if err := a.values(x, spare, z); err != nil {
			return err
		}
		for j, sample := range samples {
			vec.Combine(sample[panel*drawsAtOnce:][:drawsAtOnce], vec.Row(shares), x[j], drawsAtOnce)
		}
	}
	return nil
}

// factorPoints returns, for a block in each lane, the Cholesky factor of its
// points' covariances given the samples. Those of a borrower move toward the
// covariances given all rows, as its variances do.
func (c *blockColumn) factorPoints(centres [][]float64, rows []int, points [][]float64) []vec.Lanes {
	factor, order := c.posterior(centres, rows, points), roundUp(len(points[0])/len(rows))
	if b := c.borrower; b != nil {
		full := (&blockColumn{kriger: b.completed, neighbors: c.neighbors, prior: c.prior}).posterior(centres, rows, points)
		var search near.Searcher
		for lane, row := range rows {
			share := b.explainedAt(&search, b.places.place(centres, row))
			for i := range factor {
				factor[i][lane] += share * (full[i][lane] - factor[i][lane])
			}
		}
	}
	for i := range order { // The jitter also fills the rows past the last point.
		floats.AddConst(1e-9*c.Covariance.TotalSill(), factor[vec.Triangle(i)+i][:])
	}
	vec.BatchCholesky(factor, order)
	return factor
}

// posterior returns those covariances as a triangle: the prior's, less vᵢᵀvⱼ, plus the mean's share.
func (c *blockColumn) posterior(centres [][]float64, rows []int, points [][]float64) []vec.Lanes {
	n, run := len(points[0]), len(points[0])/len(rows)
	job := c.start(Normal{make([]float64, n), make([]float64, n)}, points, c.neighbors)
	cells, priors := make([]cell, len(rows)), slices.Repeat([][]float64{c.prior}, vec.Batch)
	for lane, row := range rows {
		cells[lane].centre = job.index.chart.locate(c.sites.place(centres, row))
		var places []near.Point
		for i := range run {
			cells[lane].targets, places = append(cells[lane].targets, int32(lane*run+i)), append(places, c.sites.place(points, lane*run+i))
		}
		if c.prior == nil { // Spare lanes repeat the last.
			copy(priors[lane:], slices.Repeat([][]float64{c.covariancesAmong(places)}, vec.Batch))
		}
	}
	order := roundUp(run)
	triangle, weights := make([]vec.Lanes, vec.Triangle(order)), make([]vec.Lanes, run)
	left, kept := make([][]vec.Lanes, run), borrowBatch(roundUp(job.neighbors), run)
	defer batches.Put(kept)
	job.keep = func(v []vec.Lanes, b *batch, _ []cell, i int) {
		row := triangle[vec.Triangle(i):]
		if i < run {
			copy(kept.vector(i), v)
			weights[i] = vec.BatchDot(v, b.vector(onesVector))
			left[i] = slices.Clone(b.drifted.left)
			for j := range i + 1 {
				uncertain := driftCovariance(left[i], left[j])
				for lane, explained := range vec.BatchDot(v, kept.vector(j)) {
					row[j][lane] = priors[lane][vec.Triangle(i)+j] - explained + (1-weights[i][lane])*(1-weights[j][lane])*c.MeanVariance + uncertain[lane]
				}
			}
		}
	}
	job.solve(cells)
	return triangle
}

// scaledRoot writes one lane's factor as a full matrix with a spare column, and
// scales each row to give a variance.
func scaledRoot(root []float64, factor []vec.Lanes, lane int, variances []float64) {
	clear(root)
	for i, variance := range variances {
		row := root[i*(len(variances)+1):][:i+1]
		for j := range row {
			row[j] = factor[vec.Triangle(i)+j][lane]
		}
		row[i] = 1 / row[i]
		floats.Scale(math.Sqrt(variance/vec.Dot(row, row)), row)
	}
}

// leadWithMean reflects the rows of a root, which keeps the covariance, so that
// the points' mean depends on the leading draws alone. Those are evenly spread.
func leadWithMean(root []float64, n int) {
	normal := make([]float64, n+1)
	for row := range slices.Chunk(root, n+1) {
		floats.Add(normal, row)
	}
	normal[0] += math.Copysign(floats.Norm(normal, 2), normal[0])
	if squared := vec.Dot(normal, normal); squared > 0 {
		for row := range slices.Chunk(root, n+1) {
			floats.AddScaled(row, -2*vec.Dot(row, normal)/squared, normal)
		}
	}
}
