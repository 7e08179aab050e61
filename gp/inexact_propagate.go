package gp

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anamorph/anamorph/internal/normal"
)

// A tilt takes a normal prior for each latent column at some rows. It returns the
// means and variances given what those rows themselves say, and the log
// probability of what they say.
type tilt func(ctx context.Context, prior []Normal) (tilted []Normal, logMass []float64, err error)

// A propagation turns rows that are not known exactly into Gaussian readings, by
// expectation propagation (Minka, 2001). A row's reading is the one that moves its
// cavity distribution to the mean and variance that the row itself would.
type propagation struct {
	rows []int
	tilt tilt
	// The last undamped rows take each update whole.
	undamped int
	columns  []*propagated
	// correction takes the Gaussian log-likelihood of the readings to that of the rows.
	correction float64
}

// propagated is one latent column of a propagation.
type propagated struct {
	readings
	cov      Covariance
	trend    []float64 // what covariates add at each sample, or nil
	cavities *cavities
	// Within a run, last holds the cavities of the sweep before, and unseen how far each
	// sample's reading has moved since they last took notice, in standard deviations.
	last   Normal
	unseen []float64
}

const (
	// cavityNeighbors is how many samples a cavity is conditioned on.
	cavityNeighbors = 31
	// leastSay is the least share of a cavity's variance that a reading removes.
	leastSay = 1e-6
	// noticeable is how far a reading moves before the cavities around it follow.
	noticeable = 1e-3
)

// add starts a column, in which the other rows keep their latent values z.
func (p *propagation) add(ctx context.Context, ix index, z []float64) (c *propagated, err error) {
	c = &propagated{readings: readings{slices.Clone(z), make([]float64, len(z))}, unseen: make([]float64, len(z))}
	c.cavities, err = ix.cavities(ctx, p.rows, cavityNeighbors)
	p.columns = append(p.columns, c)
	return c, err
}

// prior returns the distribution of measurements at some rows, before any sample.
func (c *propagated) prior(_ context.Context, rows []int) (Normal, error) {
	n := Normal{slices.Repeat([]float64{c.cov.Mean.value}, len(rows)), slices.Repeat([]float64{c.cov.TotalSill()}, len(rows))}
	return c.withTrend(n, rows), nil
}

// cavity returns their distribution given the other samples' readings.
func (c *propagated) cavity(ctx context.Context, rows []int) (Normal, error) {
	residuals := c.readings
	if c.trend != nil {
		residuals.z = floats.SubTo(make([]float64, len(c.z)), c.z, c.trend)
	}
	var err error
	if c.last.Mean == nil {
		clear(c.unseen)
		c.last, err = c.cavities.predict(ctx, c.cov, residuals)
	} else {
		err = c.cavities.refresh(ctx, c.last, c.cov, residuals, c.notice())
	}
	return c.withTrend(Normal{slices.Clone(c.last.Mean), c.last.Variance}, rows), err
}

// notice marks, by position, the readings that have moved noticeably.
func (c *propagated) notice() []bool {
	moved := make([]bool, len(c.z)+c.cavities.size)
	for position, i := range c.cavities.tree.Order() {
		if c.unseen[i] > noticeable {
			moved[position], c.unseen[i] = true, 0
		}
	}
	return moved
}

func (c *propagated) withTrend(n Normal, rows []int) Normal {
	if c.trend != nil {
		for k, i := range rows {
			n.Mean[k] += c.trend[i]
		}
	}
	return n
}

// start gives each row the reading that it would have if it were alone.
func (p *propagation) start(ctx context.Context) error {
	_, err := p.sweep(ctx, (*propagated).prior, 1)
	return err
}

// run updates all rows at once, until they move by less than tolerance standard
// deviations. Neighbours that say the same overshoot together, hence the damping.
func (p *propagation) run(ctx context.Context, tolerance float64) error {
	const maxSweeps = 60
	for _, column := range p.columns {
		column.last = Normal{}
	}
	step, last := 0.8, math.Inf(1)
	for range maxSweeps {
		change, err := p.sweep(ctx, (*propagated).cavity, step)
		if err != nil || change < tolerance {
			return err
		}
		if change > last {
			step = max(0.2, 0.75*step)
		}
		last = change
	}
	return nil
}

// sweep moves the readings a step toward those that the priors call for. It returns
// the root mean square of the whole way, over the rows that have any way to go.
func (p *propagation) sweep(ctx context.Context, prior func(*propagated, context.Context, []int) (Normal, error), step float64) (change float64, err error) {
	priors := make([]Normal, len(p.columns))
	for c, column := range p.columns {
		if priors[c], err = prior(column, ctx, p.rows); err != nil {
			return 0, err
		}
	}
	tilted, logMass, err := p.tilt(ctx, priors)
	if err != nil {
		return 0, err
	}
	var squares, fourths float64
	p.correction = 0
	for k, i := range p.rows {
		if k == len(p.rows)-p.undamped {
			step = 1
		}
		p.correction += logMass[k]
		for c, column := range p.columns {
			m, v := priors[c].Mean[k], priors[c].Variance[k]
			squared := column.update(i, m, v, tilted[c].Mean[k], tilted[c].Variance[k], step)
			column.unseen[i] += step * math.Sqrt(squared)
			squares, fourths = squares+squared, fourths+squared*squared
			spread := v + column.extra[i]
			p.correction -= normal.LogPDF((column.z[i]-m)/math.Sqrt(spread)) - math.Log(spread)/2
		}
	}
	if !isFinite(fourths) {
		return 0, errOverflow
	}
	return math.Sqrt(fourths / max(squares, math.SmallestNonzeroFloat64)), nil
}

// update moves reading i toward the one that takes N(m, v) to a mean and a variance,
// and returns the squared distance to it.
//
// A reading z with extra variance e removes a share v/(v + e) of the variance, its
// say, and shifts the mean by that share of z − m.
func (r readings) update(i int, m, v, mean, variance, step float64) (squared float64) {
	say := v / (v + r.extra[i])
	shift := say * (r.z[i] - m)
	dSay, dShift := min(max(1-variance/v, leastSay), 1)-say, mean-m-shift
	if say, shift = say+step*dSay, shift+step*dShift; step == 1 {
		shift = mean - m // A wild old reading would cost the sum its digits.
	}
	r.z[i], r.extra[i] = m+shift/say, v*max(0, 1-say)/say
	return dSay*dSay + dShift*dShift/v
}

func newNormal(n int) Normal { return Normal{make([]float64, n), make([]float64, n)} }
