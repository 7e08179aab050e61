package gp

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/par"
	"github.com/anamorph/anamorph/internal/quad"
	"github.com/anamorph/anamorph/internal/vec"
	"github.com/anamorph/anamorph/warp"
)

// A sampler predicts variables that are nonlinear in several latent columns. It
// reads quantiles and exceedances off fixed, equally likely draws.
type sampler struct {
	Query
	warping warp.Warping
	// Both hold standard normal draws, a column for each latent one.
	draws, noiseDraws [][]float64
	quantiles         sampleQuantiles
}

func newSampler(w warp.Warping, columns int, q Query) *sampler {
	s := &sampler{Query: q, warping: w, draws: evenDraws(512, columns), noiseDraws: evenDraws(32, columns)}
	s.quantiles = newSampleQuantiles(q.Quantiles, len(s.draws[0]))
	return s
}

// evenDraws returns count or more scrambled Sobol points. Gram-Schmidt gives
// them a mean of exactly 0 and a covariance of exactly I.
func evenDraws(count, columns int) [][]float64 {
	for count < 4*columns {
		count *= 2
	}
	draws, n := quad.ScrambledSobol(columns, count, 1), float64(count)
	for k, column := range draws {
		for i, p := range column {
			column[i] = distuv.UnitNormal.Quantile(p)
		}
		floats.AddConst(-vec.Sum(column)/n, column)
		for _, earlier := range draws[:k] {
			floats.AddScaled(column, -vec.Dot(column, earlier)/n, earlier)
		}
		floats.Scale(math.Sqrt(n/vec.Dot(column, column)), column)
	}
	return draws
}

func (s *sampler) predict(ctx context.Context, all []Prediction, b belief) error {
	return par.Spans(b.targets(), 32, func(_, first, end int) error {
		out := make([]Prediction, len(all))
		for j, p := range all {
			out[j] = p.rows(first, end)
		}
		return cmp.Or(ctx.Err(), s.tile(ctx, out, b.rows(first, end)))
	})
}

func (s *sampler) tile(ctx context.Context, out []Prediction, b belief) error {
	if err := measurementMoments(out, s.warping, b); err != nil || !s.Ground && len(s.Quantiles)+len(s.Cutoffs) == 0 {
		return err
	}
	variance, n := b.variance, len(s.draws[0])
	if !s.Ground {
		variance = b.measured()
	}
	x, z := cols.New(len(out), n), cols.New(len(s.draws), n)
	for i := range b.targets() {
		for k, draws := range s.draws {
			vec.Affine(z[k], draws, math.Sqrt(variance[k][i]), b.mean[k][i])
		}
		if err := cmp.Or(ctx.Err(), s.values(x, z, b.noise)); err != nil {
			return err
		}
		for j, sample := range x {
			s.summarize(out[j], i, sample)
		}
	}
	return nil
}

// values sets x to the quantity asked for, at latent values z. The ground is the
// mean of a measurement over the noise.
func (s *sampler) values(x, z [][]float64, noise []float64) error {
	if !s.Ground {
		return warp.BackwardTo(x, s.warping, z)
	}
	one, noisy, count := cols.New(len(x), len(z[0])), cols.New(len(z), len(z[0])), len(s.noiseDraws[0])
	for _, column := range x {
		clear(column)
	}
	for d := range count {
		for k := range z {
			vec.ShiftScale(noisy[k], z[k], math.Sqrt(noise[k])*s.noiseDraws[k][d], 1)
		}
		if err := warp.BackwardTo(one, s.warping, noisy); err != nil {
			return err
		}
		for j := range x {
			vec.AddAffine(x[j], one[j], 1/float64(count), 0)
		}
	}
	return nil
}

func (s *sampler) summarize(out Prediction, row int, sample []float64) {
	if math.IsNaN(out.Mean[row]) {
		for _, column := range slices.Concat(out.Quantiles, out.Above) {
			column[row] = math.NaN()
		}
		return
	}
	if s.Ground {
		out.SD[row] = stat.PopStdDev(sample, nil)
	}
	for k, cutoff := range s.Cutoffs {
		out.Above[k][row] = float64(floats.Count(func(v float64) bool { return v > cutoff }, sample)) / float64(len(sample))
	}
	s.quantiles.write(out.Quantiles, row, sample)
}
