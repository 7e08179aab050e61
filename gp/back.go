package gp

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/anamorph/anamorph/internal/par"
	"github.com/anamorph/anamorph/internal/vec"
	"github.com/anamorph/anamorph/warp"
)

// A backTransform brings one part's latent distributions to the data's units.
type backTransform struct {
	*part
	Query
	rules
	floors []float64 // the least value of each variable
	latent []Normal  // of the ground
	noise  []float64
	out    []Prediction
}

func (p *part) backTransform(ctx context.Context, latent []Normal, q Query, nonNegative []bool) ([]Prediction, error) {
	n := len(latent[0].Mean)
	b := &backTransform{part: p, Query: q, rules: p.rules(), latent: latent}
	for _, k := range p.krigers {
		b.noise = append(b.noise, k.Covariance.Noise.value)
	}
	for _, floored := range nonNegative {
		floor := math.Inf(-1)
		if floored {
			floor = 0
		}
		b.floors = append(b.floors, floor)
		b.out = append(b.out, Prediction{make([]float64, n), make([]float64, n), newTable(len(q.Quantiles), n), newTable(len(q.Cutoffs), n)})
	}
	summarize := b.sampled()
	if p.isMonotone() {
		var err error
		if summarize, err = b.monotone(); err != nil {
			return nil, err
		}
	}
	const taskNodes = 1 << 15
	tile := max(1, 2048/len(b.outer.weights))
	return b.out, par.Spans(n, taskNodes/len(b.outer.weights), func(_, first, end int) error {
		s := scratches.Get().(*warp.Scratch)
		defer scratches.Put(s)
		for ; first < end; first += tile {
			mark := s.Mark()
			err := cmp.Or(ctx.Err(), b.tile(first, min(end, first+tile), summarize, s))
			if s.Release(mark); err != nil {
				return err
			}
		}
		return nil
	})
}

var scratches = sync.Pool{New: func() any { return new(warp.Scratch) }}

// A summary writes the quantiles and exceedances of a tile of targets. It is
// given their latent means and standard deviations, and the values at the
// rule's nodes around them.
type summary func(first int, mean, sd, values [][]float64, s *warp.Scratch) error

func (b *backTransform) tile(first, end int, summarize summary, s *warp.Scratch) error {
	// A measurement gives the mean in any case, without a nested integral.
	mean, sd := b.spread(first, end, false, s)
	values, err := b.outer.sample(b.measurement, len(b.out), mean, sd, s)
	if err != nil {
		return err
	}
	for j, out := range b.out {
		b.outer.means(out.Mean[first:end], values[j])
	}
	if b.Ground {
		mean, sd = b.spread(first, end, true, s)
		if values, err = b.outer.sample(b.ground, len(b.out), mean, sd, s); err != nil {
			return err
		}
	}
	for j, out := range b.out {
		b.outer.deviations(out.SD[first:end], values[j], s)
	}
	if err := summarize(first, mean, sd, values, s); err != nil {
		return err
	}
	b.finish(first, end)
	return nil
}

// spread returns the latent means and standard deviations of some targets, with
// zeros for gaps.
func (b *backTransform) spread(first, end int, ground bool, s *warp.Scratch) (mean, sd [][]float64) {
	mean, sd = s.Columns(len(b.latent), end-first), s.Columns(len(b.latent), end-first)
	for k, l := range b.latent {
		copy(mean[k], l.Mean[first:end])
		copy(sd[k], l.Variance[first:end])
		if !ground {
			floats.AddConst(b.noise[k], sd[k])
		}
		vec.Sqrt(sd[k], sd[k])
		for i, v := range mean[k] {
			if math.IsNaN(v) {
				mean[k][i], sd[k][i] = 0, 0
			}
		}
	}
	return mean, sd
}

// finish applies the floors, and puts the gaps back.
func (b *backTransform) finish(first, end int) {
	for j, out := range b.out {
		vec.Clamp(out.Mean[first:end], out.Mean[first:end], b.floors[j], math.MaxFloat64)
		for _, column := range out.Quantiles {
			vec.Clamp(column[first:end], column[first:end], b.floors[j], math.MaxFloat64)
		}
		for c, cutoff := range b.Cutoffs {
			if cutoff < b.floors[j] {
				vec.Fill(out.Above[c][first:end], 1)
			}
		}
		for i := first; i < end; i++ {
			if math.IsNaN(b.latent[0].Mean[i]) {
				for _, column := range slices.Concat([][]float64{out.Mean, out.SD}, out.Quantiles, out.Above) {
					column[i] = math.NaN()
				}
			}
		}
	}
}

// measurement is the warping's inverse, stopped at the floors. Without a warping
// they apply to the results only, which are then kriging's wherever those are
// not negative.
func (b *backTransform) measurement(x, z [][]float64, s *warp.Scratch) error {
	if err := b.warping.Backward(warp.Tile{X: x, Z: z}, s); err != nil || b.warping.Shape().Affine {
		return err
	}
	for j := range x {
		vec.Clamp(x[j], x[j], b.floors[j], math.MaxFloat64)
	}
	return nil
}

// ground is the mean of a measurement over the noise.
func (b *backTransform) ground(x, z [][]float64, s *warp.Scratch) error {
	tile := max(1, 2048/len(b.inner.weights))
	for first := 0; first < len(z[0]); first += tile {
		end, mark := min(len(z[0]), first+tile), s.Mark()
		sd := s.Columns(len(z), end-first)
		for k := range sd {
			vec.Fill(sd[k], math.Sqrt(b.noise[k]))
		}
		values, err := b.inner.sample(b.measurement, len(x), s.View(z, first, end), sd, s)
		if err != nil {
			return err
		}
		for j := range x {
			b.inner.means(x[j][first:end], values[j])
		}
		s.Release(mark)
	}
	return nil
}

// monotone returns the exact summary for a warping of one variable, which takes
// quantiles to quantiles.
func (b *backTransform) monotone() (summary, error) {
	f := b.measurement
	if b.Ground {
		f = b.ground
	}
	c, err := newCurve(f, b.krigers[0].Covariance)
	if err != nil {
		return nil, err
	}
	scores, limits := make([]float64, len(b.Quantiles)), make([]float64, len(b.Cutoffs))
	for k, p := range b.Quantiles {
		scores[k] = c.sign * distuv.UnitNormal.Quantile(p)
	}
	for k, cutoff := range b.Cutoffs {
		if limits[k], err = c.crossing(cutoff); err != nil {
			return nil, err
		}
	}
	return func(first int, mean, sd, _ [][]float64, s *warp.Scratch) error {
		out, n := b.out[0], len(mean[0])
		for k, limit := range limits {
			for i := range n {
				out.Above[k][first+i] = chanceAbove(c.sign*(limit-mean[0][i]), sd[0][i])
			}
		}
		if len(scores) == 0 {
			return nil
		}
		values, err := rule{nodes: [][]float64{scores}}.sample(f, 1, mean, sd, s)
		for k := range scores {
			for i := range n {
				out.Quantiles[k][first+i] = values[0][i*len(scores)+k]
			}
		}
		return err
	}, nil
}

// chanceAbove returns the chance that a centred normal value exceeds a limit.
func chanceAbove(limit, sd float64) float64 {
	if limit == 0 && sd == 0 {
		return 0
	}
	return math.Erfc(limit/sd/math.Sqrt2) / 2
}

// sampled returns the summary for a mixing warping. Its nodes are equally
// likely, so they serve as a sample.
func (b *backTransform) sampled() summary {
	count := len(b.outer.weights)
	quantiles := newSampleQuantiles(b.Quantiles, count)
	return func(first int, mean, _, values [][]float64, s *warp.Scratch) error {
		above := s.Floats(count)
		for j, out := range b.out {
			for i := range mean[0] {
				sample := values[j][i*count:][:count]
				for k, cutoff := range b.Cutoffs {
					vec.Step(above, sample, math.Nextafter(cutoff, math.Inf(1)), 0, 1)
					out.Above[k][first+i] = vec.Dot(above, b.outer.weights)
				}
				quantiles.write(out.Quantiles, first+i, sample)
			}
		}
		return nil
	}
}
