package gp

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/anamorph/anamorph/internal/normal"
	"github.com/anamorph/anamorph/warp"
)

// Spike returns the least value of a variable, and the share of its values that are
// exactly that. The share is 0 unless it is over a tenth, of more than ten values.
func (s Samples) Spike(variable int) (least, share float64) {
	const leastShare, fewest = 0.1, 10
	least, count, tied := math.Inf(1), 0.0, 0.0
	for i, v := range s.Values[variable] {
		if v < least {
			least, tied = v, 0
		}
		if v == least && s.Side(variable, i) == 0 {
			tied++
		}
		if !math.IsNaN(v) {
			count++
		}
	}
	if count <= fewest || tied <= leastShare*count {
		return least, 0
	}
	return least, tied / count
}

// withSpike returns the group of one variable with the values at a covariance's
// spike, or under it, marked as below it.
func (g group) withSpike(c Covariance) group {
	if !c.Spike.hasValue() {
		return g
	}
	values, sides := slices.Clone(g.Values[0]), make([]int8, g.Len())
	for i, v := range values {
		if sides[i] = g.Side(0, i); v <= c.Spike.value && sides[i] <= 0 {
			values[i], sides[i] = c.Spike.value, -1
		}
	}
	g.Values, g.Censored = [][]float64{values}, [][]int8{sides}
	return g
}

// censoredRows lists those in which any value is a limit.
func (s Samples) censoredRows() (rows []int) {
	for i := range s.Len() * min(1, len(s.Censored)) {
		if slices.ContainsFunc(s.Censored, func(sides []int8) bool { return sides != nil && sides[i] != 0 }) {
			rows = append(rows, i)
		}
	}
	return rows
}

// span returns what an elementwise warping of one variable makes of the lowest
// and the highest latent value.
func span(w warp.Warping) (ends []float64, err error) {
	ends = make([]float64, 2)
	return ends, warp.BackwardTo([][]float64{ends}, w, [][]float64{{-largest, largest}})
}

// intervalTilt returns that of some censored rows. z holds the latent values of
// all rows, with the limits taken as values.
func (s Samples) intervalTilt(w warp.Warping, z [][]float64, rows []int) (tilt, error) {
	if len(s.Values) > 1 {
		return s.mixedTilt(w, rows), nil
	}
	ends, err := span(w)
	return func(_ context.Context, prior []Normal) ([]Normal, []float64, error) {
		tilted, logMass := newNormal(len(rows)), make([]float64, len(rows))
		for k, i := range rows {
			m, v := prior[0].Mean[k], prior[0].Variance[k]
			// Times this, the latent value is above its limit, in standard deviations.
			unit := math.Copysign(math.Sqrt(v), float64(s.Side(0, i))*(ends[1]/2-ends[0]/2))
			mass, mean, variance := normal.Truncated((z[0][i]-m)/unit, math.Inf(1))
			logMass[k], tilted.Mean[k], tilted.Variance[k] = mass, m+unit*mean, v*variance
		}
		return []Normal{tilted}, logMass, nil
	}, err
}

func (s Samples) mixedTilt(w warp.Warping, rows []int) tilt {
	return func(context.Context, []Normal) ([]Normal, []float64, error) {
		return nil, nil, errors.New("a mixing chain cannot take censored values")
	}
}

// checkExact asks for enough values that are not limits to tell a scale.
func (j *joint) checkExact(c Covariance) error {
	const least = 5
	for v, sides := range j.Censored {
		exact := 0
		for _, side := range sides {
			exact += int(1 - side*side)
		}
		if exact < min(least, len(sides)) && len(c.fittedSlots()) > 0 {
			return &warp.DataError{Row: -1, Column: j.variables[v], Err: fmt.Errorf(
				"%w: a fit takes at least %d values that are not limits, and there are %d; add samples or state the covariance and the mean", ErrTooFew, least, exact)}
		}
	}
	return nil
}

// fitIntervals is [joint.fit] for a group with censored rows.
//
// It takes turns between their readings, the covariances and the warping. With
// the readings held, their Gaussian likelihood has the gradient of the true one,
// as expectation propagation gives it (Seeger, 2005). That goes for the warping too,
// if each reading keeps its distance from its limit and has no log-determinant.
func (j *joint) fitIntervals(ctx context.Context, rows []int) error {
	const maxTurns = 40
	limits := make([][]float64, len(j.fields))
	for k, f := range j.fields {
		limits[k] = slices.Clone(f.z)
	}
	p, err := j.startIntervals(ctx, rows, limits)
	if err != nil {
		return err
	}
	for turn, gain := 0, math.Inf(1); ; turn++ {
		more, err := j.refitReadings(ctx, p)
		if j.settled = gain+more < 4*float64(len(j.fields))*j.fields[0].tolerance(); err != nil || j.settled || turn == maxTurns {
			j.correction = p.correction
			return err
		}
		if gain = 0; j.tape == nil {
			continue
		}
		f := j.fields[0] // Only one variable's warping is trained here.
		j.offsets = floats.SubTo(make([]float64, len(f.z)), f.z, limits[0])
		if gain, err = j.trainWarping(ctx); err != nil {
			return err
		}
		floats.SubTo(limits[0], f.z, j.offsets)
		copy(p.columns[0].z, f.z)
	}
}

// startIntervals fits the fields with each interval at its mean.
func (j *joint) startIntervals(ctx context.Context, rows []int, limits [][]float64) (p *propagation, err error) {
	p = &propagation{rows: rows}
	if p.tilt, err = j.intervalTilt(j.warping, limits, rows); err != nil {
		return nil, err
	}
	if err := j.impute(ctx, p); err != nil {
		return nil, err
	}
	if err := j.eachField(func(_ int, f *field) error { return f.fit(ctx) }); err != nil {
		return nil, err
	}
	for _, f := range j.fields {
		c, err := p.add(ctx, f.sets.index, f.z)
		if err != nil {
			return nil, err
		}
		c.follow(f)
	}
	return p, p.start(ctx)
}

// impute sets the fields' censored rows to their means as independent values, by
// a few steps of expectation maximization.
func (j *joint) impute(ctx context.Context, p *propagation) error {
	priors, hidden := make([]Normal, len(j.fields)), make([]float64, len(j.fields))
	for range 4 {
		for k, f := range j.fields {
			variance := f.variance + hidden[k]
			if variance == 0 {
				variance = f.cov.TotalSill() // Only a stated covariance takes constant values.
			}
			priors[k] = Normal{slices.Repeat([]float64{stat.Mean(f.z, nil)}, len(p.rows)), slices.Repeat([]float64{variance}, len(p.rows))}
		}
		tilted, _, err := p.tilt(ctx, priors)
		if err != nil {
			return err
		}
		for k, f := range j.fields {
			z := slices.Clone(f.z)
			for r, i := range p.rows {
				z[i] = tilted[k].Mean[r]
			}
			f.setValues(z)
			hidden[k] = floats.Sum(tilted[k].Variance) / float64(len(z))
		}
	}
	return nil
}

// follow takes on a field's present covariance and trend.
func (c *propagated) follow(f *field) {
	if c.cov = f.cov; f.estimate != nil {
		c.trend = floats.SubTo(make([]float64, len(f.z)), f.z, f.residuals())
	}
}

// refitReadings updates the readings, fits the covariances to them, and returns
// what that gained.
func (j *joint) refitReadings(ctx context.Context, p *propagation) (gain float64, err error) {
	for k, f := range j.fields {
		p.columns[k].follow(f)
	}
	if err := p.run(ctx, 0.02); err != nil {
		return 0, err
	}
	gains := make([]float64, len(j.fields))
	err = j.eachField(func(k int, f *field) error {
		f.setValues(slices.Clone(p.columns[k].z))
		f.extra = p.columns[k].extra
		if err := f.maximize(ctx); err != nil {
			return err
		}
		gains[k] = f.gain
		return f.regress(ctx)
	})
	return floats.Sum(gains), err
}
