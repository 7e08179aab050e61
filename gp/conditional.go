package gp

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anamorph/anamorph/internal/near"
	"github.com/anamorph/anamorph/internal/vec"
)

// A conditional draws one latent column at some points, given the samples.
//
// It draws a field u that knows nothing of their values, measures it where they
// are, and kriges it from those measurements. The error of that kriging has the
// distribution of the real one, so a realization is the prediction plus u minus
// the kriged u: Journel (1974), Economic Geology 69. The weights are those of
// [Model.Predict] itself.
type conditional struct {
	*kriger
	path       *path // through the points, and then the samples
	mean       []float64
	covariates [][]float64 // of the points
	// scale takes a simulated error to the variance that the prediction states.
	scale []float32
	// Each point has neighbors weights, and shares the positions of their samples
	// with its cell. Blanks have weight 0.
	weights   []float32
	members   []*[defaultNeighbors]int32
	neighbors int
}

func newConditional(ctx context.Context, k *kriger, points [][]float64) (c *conditional, err error) {
	c = &conditional{kriger: k, neighbors: min(defaultNeighbors, roundUp(len(k.sites.points)))}
	c.covariates = slices.Clone(points[k.sites.dim:])
	if c.path, err = newPath(ctx, k.Covariance, k.sites.after(points)); err != nil {
		return nil, err
	}
	n := len(points[0])
	c.mean, c.weights, c.members = make([]float64, n), make([]float32, n*c.neighbors), make([]*[defaultNeighbors]int32, n)
	c.scale = make([]float32, n)
	stated, plain := make([]float64, min(n, krigingPiece)), make([]float64, min(n, krigingPiece))
	for first := 0; first < n && err == nil; first += krigingPiece {
		end := min(n, first+krigingPiece)
		job := k.start(Normal{c.mean[first:end], stated[:end-first]}, view(points, first, end), c.neighbors)
		job.keep = func(v []vec.Lanes, b *batch, cells []cell, t int) { c.keep(first, plain, v, b, cells, t) }
		err = job.run(ctx)
		for i := range end - first {
			if plain[i] > 0 {
				c.scale[first+i] = float32(math.Sqrt(stated[i] / plain[i]))
			}
		}
	}
	return c, err
}

// after returns the sites of some points, followed by these.
func (s *sites) after(points [][]float64) *sites {
	all := &sites{s.box, make([]near.Point, len(points[0]), len(points[0])+len(s.points))}
	for i := range all.points {
		all.points[i] = s.place(points, i)
	}
	all.points = append(all.points, s.points...)
	for a, span := range s.boundingBox(points).span {
		all.span[a] = max(all.span[a], span)
	}
	return all
}

// keep stores the weights L⁻ᵀv of each cell's t-th target, in a piece that starts
// at first, and writes the variance of its error under the plain covariance.
func (c *conditional) keep(first int, plain []float64, v []vec.Lanes, b *batch, cells []cell, t int) {
	explained, total := vec.BatchDot(v, v), vec.BatchDot(v, b.vector(onesVector))
	solved, uncertain := b.vector(spareVector), driftCovariance(b.drifted.left, b.drifted.left)
	copy(solved, v)
	vec.BatchSolveTransposed(solved, b.parts[0])
	for lane, cell := range cells {
		if t >= len(cell.targets) {
			continue
		}
		i, left := first+int(cell.targets[t]), 1-total[lane]
		plain[i-first] = max(0, c.Covariance.PartialSill()-explained[lane]) + left*left*c.MeanVariance + uncertain[lane]
		if c.members[i] = c.members[first+int(cell.targets[0])]; t == 0 {
			c.members[i] = new([defaultNeighbors]int32)
			for j := range c.neighbors {
				c.members[i][j] = b.members[j*vec.Batch+lane]
			}
		}
		weights := c.weights[i*c.neighbors:][:c.neighbors]
		for j := range weights {
			weights[j] = float32(solved[j][lane])
		}
	}
}

// A draw holds an unconditional realization in each lane.
type draw struct {
	field    []vec.Lanes // by position on the path
	offset   vec.Lanes   // the error of the fitted mean
	effects  []vec.Lanes // the errors of the covariates' effects
	measured []vec.Lanes // by position among the samples, with offset and noise
}

func (c *conditional) draw(ctx context.Context, d *draw, random *streams) error {
	index, process := c.prepare()
	resize(&d.measured, len(c.sites.points))
	if err := c.path.draw(ctx, &d.field, random); err != nil {
		return err
	}
	random.normals(&d.offset)
	vec.Affine(d.offset[:], d.offset[:], math.Sqrt(c.MeanVariance), 0)
	noise, samples := math.Sqrt(c.Covariance.Noise.value), c.path.nodes[len(c.mean):]
	for position, i := range index.tree.Order() {
		y := &d.measured[position]
		random.normals(y)
		if process.extra != nil {
			noise = math.Sqrt(c.Covariance.Noise.value + process.extra[position])
		}
		for lane, u := range d.field[samples[i]] {
			y[lane] = u + d.offset[lane] + noise*y[lane]
		}
	}
	c.drift.drawErrors(&d.effects, d.measured, index.tree.Order(), random)
	return nil
}

// condition writes each lane's ground at the points from first on.
func (c *conditional) condition(z [][]float64, d *draw, first int) {
	var kriged vec.Lanes
	terms := make([]float64, len(d.effects))
	for j := range z[0] {
		i := first + j
		vec.BatchWeightedSum(&kriged, d.measured, c.members[i][:c.neighbors], c.weights[i*c.neighbors:][:c.neighbors])
		if len(terms) > 0 {
			c.drift.at(terms, c.covariates, i)
			for t, term := range terms {
				floats.AddScaled(kriged[:], -term, d.effects[t][:])
			}
		}
		u, mean, scale := &d.field[c.path.nodes[i]], c.mean[i], float64(c.scale[i])
		for lane, column := range z {
			column[j] = mean + scale*(u[lane]+d.offset[lane]-kriged[lane])
		}
	}
}
