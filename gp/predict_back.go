package gp

import (
	"context"
	"math"
	"slices"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/vec"
	"github.com/anamorph/anamorph/warp"
)

// A belief is what is known of some latent columns at some targets: the ground's
// means and variances, and the variance of each column's noise.
type belief struct {
	mean, variance [][]float64
	noise          []float64
}

func (b belief) targets() int { return len(b.mean[0]) }

func (b belief) rows(first, end int) belief {
	return belief{cols.View(b.mean, first, end), cols.View(b.variance, first, end), b.noise}
}

// measured returns the variances of a measurement.
func (b belief) measured() [][]float64 {
	total := cols.New(len(b.variance), b.targets())
	for k := range total {
		vec.ShiftScale(total[k], b.variance[k], b.noise[k], 1)
	}
	return total
}

// through returns the belief about what goes into an affine warping.
func (b belief) through(affine warp.Warping) (before belief, err error) {
	if before.mean, before.variance, err = warp.BackwardMoments(affine, b.mean, b.variance); err != nil {
		return belief{}, err
	}
	noise := cols.New(len(b.noise), 1)
	for k, v := range b.noise {
		noise[k][0] = v
	}
	_, noise, err = warp.BackwardMoments(affine, cols.New(len(noise), 1), noise)
	before.noise = slices.Concat(noise...)
	return before, err
}

// prior returns the belief at one target that has no sample near it.
func (p *part) prior() (b belief) {
	for _, k := range p.krigers {
		b.mean, b.variance = append(b.mean, []float64{k.Covariance.Mean.value}), append(b.variance, []float64{k.Covariance.PartialSill()})
		b.noise = append(b.noise, k.Covariance.Noise.value)
	}
	return b
}

// backTransform brings a belief about the part's latent columns to the data's units.
func (p *part) backTransform(ctx context.Context, b belief, q Query) (out []Prediction, err error) {
	for range p.nonNegative {
		n := b.targets()
		out = append(out, Prediction{make([]float64, n), make([]float64, n), cols.New(len(q.Quantiles), n), cols.New(len(q.Cutoffs), n)})
	}
	curves, mixer := p.split()
	prior := p.prior()
	switch {
	case mixer == nil:
	case mixer.Shape().Affine:
		// Each variable is still Gaussian where it meets its curve.
		if b, err = b.through(mixer); err == nil {
			prior, err = prior.through(mixer)
		}
	default:
		return out, p.sampler(q, true).predict(ctx, out, b)
	}
	for j := 0; j < len(out) && err == nil; j++ {
		m := marginal{Query: q, curve: curves[j], noise: b.noise[j], centre: prior.mean[j][0], reach: 10 * math.Sqrt(prior.variance[j][0]+b.noise[j])}
		err = m.predict(ctx, out[j], belief{b.mean[j : j+1], b.variance[j : j+1], b.noise[j : j+1]})
		if p.nonNegative[j] {
			out[j].stopAtZero(q.Cutoffs)
		}
	}
	return out, err
}

// split cuts the warping into each variable's own links and, unless it is nil,
// a rest that mixes the variables.
//
// The way back stops at zero for a variable that cannot be negative. An affine
// warping is exempt, and only its results are stopped, so that those are plain
// kriging's wherever they are not negative.
func (p *part) split() (curves []warp.Warping, mixer warp.Warping) {
	links := warp.Links(p.warping)
	if p.slacks != nil {
		links = append(slices.Clip(links), slackLink{warp.Identity(), p.slacks})
	}
	own := slices.IndexFunc(links, func(link warp.Warping) bool { return !link.Shape().Elementwise })
	if own < 0 || len(p.nonNegative) == 1 {
		own = len(links)
	} else {
		mixer = warp.Chain(links[own:]...)
	}
	for j, nonNegative := range p.nonNegative {
		var curve []warp.Warping
		if spike := p.krigers[0].Covariance.Spike; spike.hasValue() {
			curve = append(curve, warp.Identity(warp.Lower(spike.value)))
		} else if nonNegative && !p.warping.Shape().Affine {
			curve = append(curve, warp.Identity(warp.Lower(0)))
		} else if own == 0 {
			curve = append(curve, warp.Identity())
		}
		for _, link := range links[:own] {
			curve = append(curve, groupWarping(link, j, len(p.nonNegative)))
		}
		curves = append(curves, warp.Chain(curve...))
	}
	return curves, mixer
}

func (p Prediction) stopAtZero(cutoffs []float64) {
	for _, column := range append([][]float64{p.Mean}, p.Quantiles...) {
		vec.Clamp(column, column, 0, math.Inf(1))
	}
	for k, cutoff := range cutoffs {
		if cutoff < 0 {
			vec.Clamp(p.Above[k], p.Above[k], 1, 1)
		}
	}
}

func (p Prediction) rows(first, end int) Prediction {
	return Prediction{p.Mean[first:end], p.SD[first:end], cols.View(p.Quantiles, first, end), cols.View(p.Above, first, end)}
}

// measurementMoments writes the mean and standard deviation of a measurement.
func measurementMoments(out []Prediction, w warp.Warping, b belief) error {
	var mean, sd [][]float64
	for _, p := range out {
		mean, sd = append(mean, p.Mean), append(sd, p.SD)
	}
	err := warp.BackwardMomentsTo(mean, sd, w, b.mean, b.measured())
	for _, column := range sd {
		vec.Sqrt(column, column)
	}
	return err
}
