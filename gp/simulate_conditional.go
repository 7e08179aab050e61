package gp

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anamorph/anamorph/internal/near"
	"github.com/anamorph/anamorph/internal/par"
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
	*weights
	path       *path       // through the points, and then the samples
	covariates [][]float64 // of the points
}

// newConditional takes a route that may be nil.
func newConditional(ctx context.Context, k *kriger, points [][]float64, r *route) (c *conditional, err error) {
	c = &conditional{kriger: k, covariates: slices.Clone(points[k.sites.dim:])}
	// Side by side, each fills the stretches in which the other keeps one core busy.
	return c, par.Do(func() (err error) {
		c.path, err = newPath(ctx, k.Covariance, k.sites.after(points), r)
		return err
	}, func() (err error) {
		c.weights, err = newWeights(ctx, k, points, defaultNeighbors)
		return err
	})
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

// A draw holds an unconditional realization in each lane.
type draw struct {
	field    []vec.Lanes // by position on the path
	offset   vec.Lanes   // the error of the fitted mean
	effects  []vec.Lanes // the errors of the covariates' effects
	measured []vec.Lanes // by position among the samples, with offset and noise
	// normals, unless nil, has been drawn beforehand: for each node of the path,
	// for the offset, and for each sample.
	normals []vec.Lanes
}

func (c *conditional) draw(ctx context.Context, d *draw, random *streams) error {
	index, process := c.prepare()
	resize(&d.measured, len(c.sites.points))
	if err := c.path.draw(ctx, &d.field, random, d.normals); err != nil {
		return err
	}
	next := func(dst *vec.Lanes, i int32) {
		if d.normals == nil {
			random.normals(dst)
		} else {
			*dst = d.normals[len(c.path.nodes)+int(i)]
		}
	}
	next(&d.offset, 0)
	vec.Affine(d.offset[:], d.offset[:], math.Sqrt(c.MeanVariance), 0)
	noise, samples := math.Sqrt(c.Covariance.Noise.value), c.path.nodes[len(c.mean):]
	for position, i := range index.tree.Order() {
		y := &d.measured[position]
		next(y, 1+i)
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
		c.apply(&kriged, d.measured, i)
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
