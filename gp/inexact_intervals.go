package gp

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/warp"
)

// Spike returns the least value of a variable, and the share of its values that are
// exactly that. The share is 0 unless it is over a tenth, of more than ten values. It is
// also 0 if a tenth as many are marked as below a least value other than zero: the
// variable then goes lower, and the ties come from rounding.
func (s Samples) Spike(variable int) (least, share float64) {
	const leastShare, fewest = 0.1, 10
	least, count, tied, below := math.Inf(1), 0.0, 0.0, 0.0
	for i, v := range s.Values[variable] {
		if v < least {
			least, tied, below = v, 0, 0
		}
		if side := s.Side(variable, i); v == least && side == 0 {
			tied++
		} else if v == least && side < 0 {
			below++
		}
		if !math.IsNaN(v) {
			count++
		}
	}
	if count <= fewest || tied <= leastShare*count || least != 0 && below > leastShare*tied {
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

// censoredRows lists those in which any value is a limit or, as an interval without
// ends, a gap.
func (s Samples) censoredRows() (rows []int) {
	for i := range s.Len() {
		if cols.HasGap(s.Values, i) || slices.ContainsFunc(s.Censored, func(sides []int8) bool { return sides != nil && sides[i] != 0 }) {
			rows = append(rows, i)
		}
	}
	return rows
}

// intervalTilt returns that of samples that all have a limit, under whatever warping
// w then points to.
func (s Samples) intervalTilt(w *warp.Warping) tilt {
	return func(ctx context.Context, prior []Normal) (tilted []Normal, logMass []float64, err error) {
		if s.Len() == 0 {
			return make([]Normal, len(prior)), nil, nil
		}
		var p warp.Prior
		for _, n := range prior {
			p.Mean, p.Variance = append(p.Mean, n.Mean[:s.Len()]), append(p.Variance, n.Variance[:s.Len()])
		}
		done, err := warp.Complete(ctx, *w, s.Values, s.Censored, p)
		if err != nil {
			return nil, nil, err
		}
		for c, means := range done.Mean {
			// A curved mixing chain can move a mean and leave the variance, which would
			// take a reading at infinity. A half-line never comes near this bound.
			for k, mean := range means {
				shift, v := mean-p.Mean[c][k], p.Variance[c][k]
				done.Variance[c][k] = min(done.Variance[c][k], v-min(v/2, shift*shift/4))
			}
			tilted = append(tilted, Normal{means, done.Variance[c]})
		}
		return tilted, done.LogProb, nil
	}
}

// forwardExact is [warp.Forward] with zeros at the censored rows.
func (s Samples) forwardExact(w warp.Warping) (z [][]float64, logDet []float64, err error) {
	rows, values := s.censoredRows(), s.Values
	if rows != nil {
		values = cols.PickRows(values, cols.Sequence(s.Len()))
	}
	set := func(table [][]float64, v float64) {
		for _, column := range table {
			for _, i := range rows {
				column[i] = v
			}
		}
	}
	set(values, math.NaN())
	if z, logDet, err = warp.Forward(w, values); err == nil {
		set(append([][]float64{logDet}, z...), 0)
	}
	return z, logDet, err
}

// startCensored returns the warping as it starts without coordinates.
func (j *joint) startCensored(ctx context.Context, weights []float64, train bool) (w warp.Warping, err error) {
	if j.warping.Spec().Kind == warp.Identity().Spec().Kind { // It needs no measured value.
		return warp.Initialize(ctx, j.warping, j.Values, weights)
	}
	if !train {
		return warp.InitializeCensored(ctx, j.warping, j.Values, j.Censored, weights)
	}
	w, _, err = warp.TrainCensored(ctx, j.warping, j.Values, j.Censored, weights)
	return w, err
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
	p, err := j.startIntervals(ctx, rows)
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
		limits, _, err := j.tape.Forward(ctx, j.u)
		if err != nil {
			return err
		}
		j.offsets = floats.SubTo(make([]float64, len(f.z)), f.z, limits[0])
		if gain, err = j.trainWarping(ctx); err != nil {
			return err
		}
		copy(p.columns[0].z, f.z)
	}
}

// startIntervals starts the fields with each interval at its mean.
func (j *joint) startIntervals(ctx context.Context, rows []int) (p *propagation, err error) {
	p = &propagation{rows: rows, tilt: j.Subset(rows).intervalTilt(&j.warping)}
	if j.tape != nil {
		j.tape.OmitDensity(rows)
	}
	if err := j.impute(ctx, p); err != nil {
		return nil, err
	}
	if err := j.eachField(func(_ int, f *field) error { return f.start(ctx) }); err != nil {
		return nil, err
	}
	for _, f := range j.fields {
		c, err := p.add(ctx, f.sites.index(&f.cov), f.z)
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
		f.extra, f.gain = p.columns[k].extra, 0
		if err := f.fitCovariance(ctx); err != nil {
			return err
		}
		gains[k] = f.gain
		return f.regress(ctx)
	})
	return floats.Sum(gains), err
}
