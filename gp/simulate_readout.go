package gp

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/par"
	"github.com/anamorph/anamorph/internal/vec"
	"github.com/anamorph/anamorph/warp"
)

// A readout takes drawn latent values of one part to the data's units, as
// measurements or as the ground, and averages them over blocks.
type readout struct {
	*part
	// mixer undoes the mixing links, if there are any. Each variable's curve
	// follows, unless the mixer has done it all.
	mixer  func(x, z [][]float64) error
	curves []func(x, z []float64) error
}

func newReadout(p *part, ground bool) (r *readout, err error) {
	r = &readout{part: p}
	curves, mixer := p.split()
	prior, q := p.prior(), Query{Ground: ground}
	switch {
	case mixer == nil:
	case mixer.Shape().Affine:
		r.mixer = func(x, z [][]float64) error { return warp.BackwardTo(x, mixer, z) }
		if prior, err = prior.through(mixer); err != nil {
			return nil, err
		}
	default:
		whole := p.sampler(q, ground)
		r.mixer = func(x, z [][]float64) error { return whole.values(x, z, prior.noise) }
		return r, nil
	}
	for j, curve := range curves {
		value := (&marginal{Query: q, curve: curve, noise: prior.noise[j]}).value
		if ground && prior.noise[j] > 0 {
			centre, reach := prior.mean[j][0], 10*math.Sqrt(prior.variance[j][0]+prior.noise[j])
			quick, err := newInterpolant(value, centre-reach, centre+reach)
			if err != nil {
				return nil, err
			}
			value = quick.at
		}
		r.curves = append(r.curves, value)
	}
	return r, nil
}

// values sets x to the variables at latent values z. Spare is as large as x.
func (r *readout) values(x, spare, z [][]float64) error {
	if r.curves == nil {
		return r.mixer(x, z)
	}
	if r.mixer != nil {
		if err := r.mixer(spare, z); err != nil {
			return err
		}
		z = spare
	}
	for j, curve := range r.curves {
		if err := curve(x[j], z[j]); err != nil {
			return err
		}
	}
	return nil
}

// means returns each variable's at the targets of a belief.
func (r *readout) means(ctx context.Context, b belief) (means [][]float64, err error) {
	if r.curves == nil {
		all, err := r.backTransform(ctx, b, Query{})
		for _, p := range all {
			means = append(means, p.Mean)
		}
		return means, err
	}
	if _, mixer := r.split(); mixer != nil {
		if b, err = b.through(mixer); err != nil {
			return nil, err
		}
	}
	means = cols.New(len(r.curves), b.targets())
	return means, par.Spans(b.targets(), vec.Tile, func(_, first, end int) error {
		b, sd := b.rows(first, end), make([]float64, end-first)
		for j, mean := range cols.View(means, first, end) {
			vec.Sqrt(sd, b.variance[j])
			if err := expect(mean, b.mean[j], sd, r.curves[j]); err != nil {
				return err
			}
			r.stopAtZero(mean, j)
		}
		return ctx.Err()
	})
}

// stopAtZero is the last step, so that without a warping a block is that of
// block kriging wherever that is not negative.
func (r *readout) stopAtZero(x []float64, variable int) {
	if r.nonNegative[variable] {
		vec.Clamp(x, x, 0, math.Inf(1))
	}
}

var errBlockOverflow = fmt.Errorf("the warping takes a block's value beyond ±%g, so the model does not suit the samples; a stated covariance may need more noise", largest)

// checkBlocks refuses values whose sums or squares would overflow.
func checkBlocks(x ...float64) error {
	if slices.ContainsFunc(x, func(v float64) bool { return !(math.Abs(v) <= largest) }) {
		return errBlockOverflow
	}
	return nil
}

// averageRuns sets dst to the means of equal, consecutive runs of x.
func averageRuns(dst, x []float64) {
	run := len(x) / len(dst)
	if run == 1 {
		copy(dst, x)
		return
	}
	for i := range dst {
		dst[i] = vec.Sum(x[i*run:][:run]) / float64(run)
	}
}
