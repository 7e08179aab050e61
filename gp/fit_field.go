package gp

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/anamorph/anamorph/internal/vec"
)

// A field fits the covariance of one latent column.
type field struct {
	sites     *sites
	neighbors int
	progress  func()

	readings
	variance float64 // of the latent values: the yardstick of the sills' bounds

	// With covariates, the covariance is that of z less their estimated effects.
	basis    *basis
	estimate *estimate

	cov       Covariance
	sets      *vecchia
	sketchy   bool  // whether the sets are those of a [sketch]
	ofFold    bool  // whether they are those of a [fold]
	score     score // of cov
	converged bool
	gain      float64 // of all steps of maximize
	secants   secants
	passes    int

	// With keepFactor, each pass leaves its sparse factor in columns. factored
	// says whether that is the factor of cov.
	keepFactor, factored bool
	columns              []vec.Lanes
	last                 *process // kept for its memory
}

func (f *field) setValues(z []float64) {
	f.z, f.variance = z, stat.PopVariance(z, nil)
}

// evaluate makes one pass with the given covariance.
func (f *field) evaluate(ctx context.Context, c Covariance, slots []slot) (score, error) {
	f.passes++
	f.progress()
	f.last = newProcess(f.last, f.sets.index, c, readings{f.residuals(), f.extra}, f.sets.size)
	if f.keepFactor {
		resize(&f.columns, f.sets.batches()*f.sets.size)
	}
	return pass{vecchia: f.sets, process: f.last, slots: slots, columns: f.columns}.run(ctx)
}

// suits reports whether the field's neighbourhoods were found in a metric close to c's.
func (f *field) suits(c *Covariance) bool {
	const tolerable = 1.5
	return f.sets != nil && distortion(f.sets.chart.metric, f.sites.searchMetric(c), f.sites.space()) <= tolerable
}

// findNeighbourhoods makes sure of up to limit of them that suit c. It reports
// whether they are new.
func (f *field) findNeighbourhoods(ctx context.Context, c *Covariance, limit int) (changed bool, err error) {
	var o ordering
	switch {
	case !f.suits(c):
		o = f.sites.ordering(c)
	case f.sets.count < min(limit, len(f.z)):
		o = f.sets.ordering
	default:
		return false, nil
	}
	f.sets, f.secants = nil, nil
	f.sets, err = o.neighbourhoods(ctx, f.neighbors, limit)
	return true, err
}

// pilotSize is how many neighbourhoods bring a large fit close, before all are used.
const pilotSize = 8192

// fit maximizes the likelihood.
func (f *field) fit(ctx context.Context) error {
	if err := f.start(ctx); err != nil {
		return err
	}
	if err := f.fitCovariance(ctx); err != nil {
		return err
	}
	return f.regress(ctx)
}

// fitCovariance goes on from the present covariance. It finds the neighbours again, a few
// times at most, when the anisotropy that they depend on has changed.
func (f *field) fitCovariance(ctx context.Context) error {
	for round := range 4 {
		changed, err := f.findNeighbourhoods(ctx, &f.cov, pilotSize)
		if err == nil && (changed || round == 0) {
			err = f.maximize(ctx)
		}
		if err != nil {
			return err
		}
	}
	if f.sets.count == len(f.z) {
		return nil
	}
	if _, err := f.findNeighbourhoods(ctx, &f.cov, len(f.z)); err != nil {
		return err
	}
	return f.maximize(ctx)
}

// tolerance is a gain in log-likelihood that is not worth another pass.
func (f *field) tolerance() float64 {
	if f.sketchy || f.sets.count < len(f.z) {
		return 0.5 // A sketch's or a pilot's optimum is only near the true one.
	}
	return max(0.005, 1e-5*float64(len(f.z)))
}

// maximize is Fisher scoring within a trust region.
func (f *field) maximize(ctx context.Context) (err error) {
	const maxSteps, maxRadius, shortStep = 60, 2, 0.25
	slots := slices.DeleteFunc(f.cov.fittedSlots(), func(at slot) bool { return at.term == meanTerm })
	if f.score, err = f.evaluate(ctx, f.cov, slots); err != nil {
		return err
	}
	if !isFinite(f.score.logLikelihood()) {
		return errOverflow
	}
	f.factored = true
	radius := 1.0
	for range maxSteps {
		trial, step, hope := f.propose(slots, radius)
		if f.converged = hope < f.tolerance(); f.converged {
			break
		}
		if f.ofFold && floats.Norm(step, math.Inf(1)) < shortStep {
			if f.converged, err = f.finishAt(ctx, trial, hope); f.converged || err != nil {
				return err
			}
		}
		s, err := f.evaluate(ctx, trial, slots)
		if err != nil {
			return err
		}
		gain := f.gainOf(&trial, s)
		f.secants = f.secants.with(step, &f.score, &s)
		if f.factored = gain > 0; gain > 0 {
			f.cov, f.score, f.gain = trial, s, f.gain+gain
		}
		if gain > 0.7*hope {
			radius = min(2*radius, maxRadius)
		} else if !(gain > 0.3*hope) {
			radius = min(radius, floats.Norm(step, math.Inf(1))) / 2.5
		}
	}
	return nil
}

// gainOf returns that of a covariance with a score over the present one.
func (f *field) gainOf(c *Covariance, s score) float64 {
	return s.logLikelihood() - f.score.logLikelihood() + c.logPrior() - f.cov.logPrior()
}

// finishAt takes a last step, if it gains about what was hoped. The quadratic model then
// holds, and what it leaves is less than a fold loses by having few neighbours.
func (f *field) finishAt(ctx context.Context, trial Covariance, hope float64) (taken bool, err error) {
	s, err := f.evaluate(ctx, trial, nil)
	gain := f.gainOf(&trial, s)
	if f.factored = err == nil && math.Abs(gain-hope) < hope/5; f.factored {
		f.cov, f.score, f.gain = trial, s, f.gain+gain
	}
	return f.factored, err
}

// adopt moves the mean and the scale to their exact optimum, which needs no pass.
func (f *field) adopt(p profile) {
	f.cov, f.score, f.factored = p.applyTo(f.cov), p.score, false
	if f.estimate = cmp.Or(p.estimate, f.estimate); f.estimate != nil {
		f.estimate.scale *= p.scale
	}
}

// propose returns the next covariance to try, the gain that the quadratic model
// expects of it, and the longest move in it. The mean is orthogonal to the rest.
func (f *field) propose(slots []slot, radius float64) (trial Covariance, step []float64, hope float64) {
	lo, hi := make([]float64, len(slots)), make([]float64, len(slots))
	for i, at := range slots {
		lo[i], hi[i] = f.room(at, radius)
	}
	gradient, curvature := slices.Clone(f.score.gradient), f.secants.curvature(f.score.information)
	f.cov.addPrior(gradient, curvature, slots)
	step, hope = boxStep(gradient, curvature, lo, hi)
	trial = f.cov.clone()
	for i, at := range slots {
		at.move(&trial, step[i])
	}
	if s := &f.score; trial.Mean.IsFitted() {
		trial.Mean.value += s.wo / s.oo
		hope += s.wo * s.wo / s.oo / 2
	}
	return trial, step, hope
}

// move changes a parameter: an angle by radians, the noise by a share of itself,
// so that it can come back from near zero, and the others on the log scale.
func (at slot) move(c *Covariance, step float64) {
	switch p := c.param(at); {
	case at.term.isAngle():
		p.value += step / degree
	case at.term == noiseTerm:
		p.value *= 1 + step
	default:
		p.value *= math.Exp(step)
	}
}

// bounds returns the least and greatest value of a fitted sill, noise or range.
// Far beyond the samples' extent, a range cannot be told from a longer one.
func (f *field) bounds(t term) (lo, hi float64) {
	if t.isRange() {
		return 1e-7 * f.sites.extent(), 10 * f.sites.extent()
	}
	return 1e-6 * f.variance, math.Inf(1)
}

// room returns how far a step may move a parameter.
func (f *field) room(at slot, radius float64) (down, up float64) {
	if at.term.isAngle() {
		return -radius / 3, radius / 3
	}
	value := f.cov.param(at).value
	lo, hi := f.bounds(at.term)
	if at.term == noiseTerm {
		return min(0, max(lo/value-1, math.Expm1(-1.5*radius))), radius * max(1, f.cov.TotalSill()/value/20)
	}
	return min(0, max(math.Log(lo/value), -radius)), max(0, min(math.Log(hi/value), radius))
}

func isFinite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }
