package gp

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/vec"
)

// A Trend is what the covariates add to a latent column's mean. It has a term
// for each numeric covariate and each category, in order. A category's term is 1
// at a place that has it, and 0 elsewhere.
type Trend struct {
	// A term at x adds its effect times x less its centre.
	Centre  []float64 `json:"centre"`
	Effects []float64 `json:"effects"`
	// Errors holds the effects' uncertainty: their error is the sum of these
	// rows, each times an independent standard normal value.
	Errors [][]float64 `json:"errors"`
}

// Trends returns that of each latent column. They are nil without covariates.
func (m *Model) Trends() (trends []*Trend) {
	for _, l := range m.latents {
		trends = append(trends, l.Trend.clone())
	}
	return trends
}

// Contrast returns the sum of the effects, each times a weight, and its standard error.
func (t *Trend) Contrast(weights []float64) (value, stdError float64) {
	for _, row := range t.Errors {
		stdError = math.Hypot(stdError, floats.Dot(row, weights))
	}
	return floats.Dot(t.Effects, weights), stdError
}

func (t *Trend) clone() *Trend {
	if t == nil {
		return nil
	}
	return &Trend{slices.Clone(t.Centre), slices.Clone(t.Effects), cols.PickRows(t.Errors, cols.Sequence(len(t.Effects)))}
}

func (t *Trend) check(terms int) error {
	if t == nil && terms == 0 {
		return nil
	}
	misfit := func(row []float64) bool { return len(row) != terms || vec.Outside(row, -largest, largest) >= 0 }
	if t == nil || terms == 0 || len(t.Errors) != terms || misfit(t.Centre) || misfit(t.Effects) || slices.ContainsFunc(t.Errors, misfit) {
		return errors.New("its trend does not match its covariates")
	}
	return nil
}

// A drift is a trend laid over samples. Without covariates it has no terms, and
// its methods do nothing.
type drift struct {
	Trend
	design design
	// errors holds, for each row of Errors, what it adds at each sample.
	errors [][]float64
}

// newDrift also takes the trend out of the samples' latent values.
func newDrift(t *Trend, s Samples, z []float64) (d drift, residuals []float64) {
	if t == nil {
		return drift{}, z
	}
	d, residuals = drift{*t, s.design(), cols.New(len(t.Errors), len(z))}, slices.Clone(z)
	terms, table := make([]float64, len(t.Effects)), s.Targets()
	for i := range z {
		residuals[i] -= d.at(terms, table, i)
		for k, row := range d.Errors {
			d.errors[k][i] = floats.Dot(row, terms)
		}
	}
	return d, residuals
}

// at writes the centred terms of target i, and returns the trend there.
func (d *drift) at(terms []float64, targets [][]float64, i int) float64 {
	d.design.expand(terms, targets, i)
	floats.Sub(terms, d.Centre)
	return floats.Dot(terms, d.Effects)
}

// solveDrift leaves L⁻¹e in a batch's last vectors, for each of the drift's errors e.
func (k *kriging) solveDrift(b *batch, factor []vec.Lanes) {
	order := k.index.tree.Order()
	for e, column := range k.drift.errors {
		for i, position := range b.members {
			if int(position) < len(order) {
				b.vector(firstDrift + e)[i/vec.Batch][i%vec.Batch] = column[order[position]]
			}
		}
	}
	if k.drift.errors != nil {
		vec.BatchSolve(b.vectors[firstDrift*b.size:], factor, b.size)
	}
}

// drifted is the drift at one target in each lane.
type drifted struct {
	trend vec.Lanes
	// left holds each of the drift's errors as kriged from the samples, less its own value.
	left  []vec.Lanes
	terms []float64
}

// driftTo takes v = L⁻¹k for each cell's t-th target, and sets b.drifted.
func (k *kriging) driftTo(v []vec.Lanes, b *batch, cells []cell, t int) {
	d, out := &k.drift, &b.drifted
	out.trend, out.terms = vec.Lanes{}, slices.Grow(out.terms[:0], len(d.Effects))[:len(d.Effects)]
	if len(resize(&out.left, len(d.errors))) == 0 {
		return
	}
	for e := range out.left {
		out.left[e] = vec.BatchDot(v, b.vector(firstDrift+e))
	}
	for lane, c := range cells {
		if t < len(c.targets) {
			out.trend[lane] = d.at(out.terms, k.coords, int(c.targets[t]))
			for e, row := range d.Errors {
				out.left[e][lane] -= floats.Dot(row, out.terms)
			}
		}
	}
}

// driftCovariance returns what the effects' uncertainty adds to the covariance of
// two targets' errors, given what is left at each.
func driftCovariance(a, b []vec.Lanes) vec.Lanes {
	if len(a) == 0 {
		return vec.Lanes{}
	}
	return vec.BatchDot(a, b)
}

// drawErrors draws the effects' errors in each lane, and adds what they do to
// measurements at the samples, which are in the given order.
func (d *drift) drawErrors(effects *[]vec.Lanes, measured []vec.Lanes, order []int32, random *streams) {
	clear(resize(effects, len(d.Effects)))
	var normal vec.Lanes
	for e, row := range d.Errors {
		random.normals(&normal)
		for t, v := range row {
			floats.AddScaled((*effects)[t][:], v, normal[:])
		}
		for position, i := range order {
			floats.AddScaled(measured[position][:], d.errors[e][i], normal[:])
		}
	}
}
