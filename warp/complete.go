package warp

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/normal"
	"github.com/anamorph/anamorph/internal/vec"
)

// A Prior gives each row's latent values independent Gaussian distributions, as
// kriging does. Its tables have the shape of z. The zero Prior is standard normal.
type Prior struct{ Mean, Variance [][]float64 }

// leastVariance keeps the density under a prior finite.
const leastVariance = 1e-12

func (p Prior) at(j, i int) (mean, std float64) {
	if p.Mean == nil {
		return 0, 1
	}
	return p.Mean[j][i], math.Sqrt(max(p.Variance[j][i], leastVariance))
}

func (p Prior) check(width, rows int) error {
	if p.Mean == nil && p.Variance == nil {
		return nil
	}
	for _, table := range [][][]float64{p.Mean, p.Variance} {
		if n, err := countRows(table); err != nil || n != rows || len(table) != width {
			return errors.New("the prior needs a mean and a variance for every latent value")
		}
		if row, _ := findNonFinite(table); row >= 0 {
			return dataError(row, -1, "the prior is not finite")
		}
	}
	return nil
}

// A Completion is what follows from each row's values, limits and gaps.
type Completion struct {
	// Mean and Variance are those of the latent values. A row of measured values has
	// its image and no variance, and an empty row has the prior's.
	Mean, Variance [][]float64
	// Value is the table with a central value in place of each limit and gap: the
	// conditional mean as the leading elementwise links see it, in the data's units.
	Value [][]float64
	// LogProb is the log of the density of the row's measured values times the
	// probability of its limits. For a composition without a remainder, it lacks a
	// constant that does not depend on the prior.
	LogProb []float64
}

// Complete conditions the prior on each row of a table with limits and gaps, marked as
// for [TrainCensored].
//
// An elementwise warping gives truncated Gaussians, in closed form. Under a mixing one,
// the density prior(z)·|∂z/∂x| is integrated over the row's unknown values, within their
// limits and the total of a composition. The nodes are fixed, so a row's result depends
// on no seed and no other row.
func Complete(ctx context.Context, w Warping, x [][]float64, censored [][]int8, prior Prior) (Completion, error) {
	c, err := newCompleter(w, partial{x, censored}, prior)
	if err != nil {
		return Completion{}, err
	}
	rows := len(x[0])
	done := Completion{Variance: cols.New(c.width, rows), LogProb: c.logDet}
	if done.Mean, err = c.measured(done.LogProb); err != nil {
		return Completion{}, err
	}
	centre := done.Mean
	if c.rest == nil {
		c.truncate(done)
	} else if centre, err = c.integrate(ctx, done); err != nil {
		return Completion{}, err
	}
	done.Value, err = c.values(centre)
	return done, err
}

// Impute returns the table with a draw from its conditional distribution in place of
// each limit, and the latent values of that table. Unlike conditional means, draws keep
// the spread of the data. Under a mixing warping it also fills the gaps of a row that has
// a value. The draws depend on the row numbers, and are the same on every run.
func Impute(ctx context.Context, w Warping, x [][]float64, censored [][]int8) (values, z [][]float64, err error) {
	c, err := newCompleter(w, partial{x, censored}, Prior{})
	if err != nil {
		return nil, nil, err
	}
	var y [][]float64
	if c.rest == nil {
		y = c.spread()
		z = y
	} else if y, _, err = c.draw(ctx, 1); err == nil {
		z, _, err = Forward(c.rest, y)
	}
	if err != nil {
		return nil, nil, err
	}
	values, err = c.values(y)
	return values, z, err
}

// A completer works on a table as the leading elementwise links leave it. There a limit
// bounds a half-line, whatever the variable's support: the latent values that come back
// as exactly zero need no care of their own.
type completer struct {
	data, y    partial
	lead, rest Warping // either may be nil
	logDet     []float64
	prior      Prior
	width      int // of z
}

func newCompleter(w Warping, data partial, prior Prior) (*completer, error) {
	rows, err := countRows(data.x)
	if err != nil {
		return nil, err
	}
	c := &completer{data: data, y: data, prior: prior, width: w.Shape().outWidth(len(data.x))}
	if err := errors.Join(checkWidth(w.Shape().In, len(data.x)), data.check(), prior.check(c.width, rows)); err != nil {
		return nil, err
	}
	if c.lead, c.rest = splitAtMixing(w); c.lead != nil {
		c.y, c.logDet, err = data.through(c.lead)
		return c, err
	}
	c.logDet = make([]float64, rows)
	_, err = completeRows(nil, data.x)
	return c, err
}

// splitAtMixing cuts a chain before its first mixing link. A part without links is nil.
func splitAtMixing(w Warping) (lead, rest Warping) {
	links := Links(w)
	switch k := slices.IndexFunc(links, func(link Warping) bool { return !link.Shape().Elementwise }); k {
	case -1:
		return w, nil
	case 0:
		return nil, w
	default:
		return Chain(links[:k]...), Chain(links[k:]...)
	}
}

// blame adapts an error from the mixing links.
func (c *completer) blame(err error) error {
	if c.lead == nil {
		return err
	}
	return blame(err, []Warping{c.lead, c.rest}, 1)
}

// measured returns the latent values that are known exactly, and NaN for the others.
// It adds their log density to logProb.
func (c *completer) measured(logProb []float64) ([][]float64, error) {
	z := cols.Clone(c.y.x)
	for j, sides := range c.y.censored {
		for i, side := range sides {
			if side != 0 {
				z[j][i] = math.NaN()
			}
		}
	}
	if c.rest != nil {
		var logDet []float64
		var err error
		if z, logDet, err = Forward(c.rest, z); err != nil {
			return nil, c.blame(err)
		}
		for i, v := range logDet {
			if !math.IsNaN(v) {
				logProb[i] += v
			}
		}
	}
	for j, column := range z {
		for i, v := range column {
			if mean, std := c.prior.at(j, i); !math.IsNaN(v) {
				logProb[i] += normal.LogPDF((v-mean)/std) - math.Log(std)
			}
		}
	}
	return z, nil
}

// truncate fills in the unknown cells under an elementwise warping.
func (c *completer) truncate(done Completion) {
	for j, column := range done.Mean {
		for i, v := range column {
			if math.IsNaN(v) {
				lo, hi := c.y.interval(j, i)
				mean, std := c.prior.at(j, i)
				logMass, shift, variance := normal.Truncated((lo-mean)/std, (hi-mean)/std)
				column[i], done.Variance[j][i] = mean+std*shift, std*std*variance
				done.LogProb[i] += logMass
			}
		}
	}
}

// spread returns the latent values under an elementwise warping, with the limits of each
// column spread evenly over their intervals. Each column has an order of its own.
func (c *completer) spread() [][]float64 {
	z := cols.Clone(c.y.x)
	for j, sides := range c.y.censored {
		var rows []int
		for i, side := range sides {
			if side != 0 && !math.IsNaN(z[j][i]) {
				rows = append(rows, i)
			}
		}
		for k, rank := range seeded(j).Perm(len(rows)) {
			lo, hi := c.y.interval(j, rows[k])
			z[j][rows[k]] = normal.TruncatedQuantile(lo, hi, (float64(rank)+0.5)/float64(len(rows)))
		}
	}
	return z
}

// integrate fills in the incomplete rows under a mixing warping, and returns the
// conditional means of what reaches the mixing links.
func (c *completer) integrate(ctx context.Context, done Completion) ([][]float64, error) {
	in, err := newIntegrator(c)
	if err != nil {
		return nil, err
	}
	centre := cols.Clone(c.y.x)
	err = in.each(ctx, in.incompleteRows(), in.fixedNodes, func(_, i int, points cloud) {
		done.LogProb[i] += points.logProb
		for j, y := range points.y {
			centre[j][i] = vec.Dot(y, points.weights)
		}
		for j, z := range points.z {
			mean := vec.Dot(z, points.weights)
			vec.ShiftScale(z, z, -mean, 1)
			done.Mean[j][i], done.Variance[j][i] = mean, vec.Dot3(z, z, points.weights)
		}
	})
	if err != nil {
		return nil, err
	}
	var empty []int32
	for i, v := range done.Mean[0] {
		if math.IsNaN(v) {
			empty = append(empty, int32(i))
			for j := range done.Mean {
				mean, std := c.prior.at(j, i)
				done.Mean[j][i], done.Variance[j][i] = mean, std*std
			}
		}
	}
	middle, err := Backward(c.rest, partial{x: done.Mean}.subset(empty).x)
	for j := range middle {
		scatter(centre[j], middle[j], empty)
	}
	return centre, err
}

// draw returns what reaches the mixing links, with each incomplete row completed a
// number of times. The first takes the row's place and the others follow the table.
// It also returns the row that each came from. A row that says nothing is left empty.
func (c *completer) draw(ctx context.Context, copies int) (y [][]float64, origins []int32, err error) {
	in, err := newIntegrator(c)
	if err != nil {
		return nil, nil, err
	}
	rows, incomplete := len(c.y.x[0]), in.incompleteRows()
	origins = make([]int32, rows, rows+(copies-1)*len(incomplete))
	for i := range origins {
		origins[i] = int32(i)
	}
	for range copies - 1 {
		origins = append(origins, incomplete...)
	}
	y = c.y.subset(origins).x
	for i := range rows {
		if in.saysNothing(i) {
			for j := range y {
				y[j][i] = math.NaN()
			}
		}
	}
	return y, origins, in.each(ctx, incomplete, in.randomNodes, func(k, i int, points cloud) {
		c.logDet[i] += points.logProb
		// Systematic resampling: evenly spaced marks along the cumulative weight.
		at, p, below, offset := i, 0, points.weights[0], seeded(-1-i).Float64()
		for n := range copies {
			for below < (float64(n)+offset)/float64(copies) && p+1 < len(points.weights) {
				p++
				below += points.weights[p]
			}
			for j := range y {
				y[j][at] = points.y[j][p]
			}
			at = rows + n*len(incomplete) + k
		}
	})
}

// values takes a completed table back to the data's units. Measured values stay
// exactly as they were, and rounding takes no other past its limit.
func (c *completer) values(y [][]float64) (x [][]float64, err error) {
	if x = y; c.lead != nil {
		if x, err = Backward(c.lead, y); err != nil {
			return nil, err
		}
	}
	for j, column := range x {
		for i, v := range column {
			lo, hi := c.data.interval(j, i)
			column[i] = min(max(v, lo), hi)
		}
	}
	return x, nil
}
