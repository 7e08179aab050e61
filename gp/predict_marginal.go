package gp

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/par"
	"github.com/anamorph/anamorph/internal/quad"
	"github.com/anamorph/anamorph/internal/vec"
	"github.com/anamorph/anamorph/warp"
)

// A marginal predicts a variable that is a monotone function of one Gaussian
// value, so that quantiles map to quantiles.
type marginal struct {
	Query
	curve warp.Warping
	noise float64
	// Nearly every latent value lies within reach of the centre.
	centre, reach float64

	ground    *interpolant // for the ground's standard deviation
	sign      float64      // 1 if the curve rises, and −1 if it falls
	crossings []float64    // the latent value of each cut-off
}

func (m *marginal) predict(ctx context.Context, out Prediction, b belief) error {
	if err := m.findCrossings(); err != nil {
		return err
	}
	if m.Ground {
		var err error
		if m.ground, err = newInterpolant(m.value, m.centre-m.reach, m.centre+m.reach); err != nil {
			return err
		}
	}
	return par.Spans(b.targets(), 256, func(_, first, end int) error {
		return cmp.Or(ctx.Err(), m.tile(out.rows(first, end), b.rows(first, end)))
	})
}

// value sets x to the quantity asked for, at latent values z. The ground is the
// mean of a measurement over the noise.
func (m *marginal) value(x, z []float64) error {
	if !m.Ground {
		return warp.BackwardTo([][]float64{x}, m.curve, [][]float64{z})
	}
	noise := slices.Repeat([]float64{m.noise}, len(z))
	return warp.BackwardMomentsTo([][]float64{x}, cols.New(1, len(z)), m.curve, [][]float64{z}, [][]float64{noise})
}

// findCrossings finds the latent values past which the cut-offs are exceeded. It
// bisects, which also copes with a cut-off that the warping cannot take and with
// a curve that is flat at it. Floats in order are integers in order, so that 64
// steps reach the last bit on any scale.
func (m *marginal) findCrossings() error {
	ends := []float64{0, 0}
	if err := m.value(ends, []float64{-largest, largest}); err != nil {
		return err
	}
	m.sign = 1
	if ends[1] < ends[0] {
		m.sign = -1
	}
	at := func(i int64) float64 {
		return m.sign * math.Copysign(math.Float64frombits(uint64(max(i, -i))), float64(i))
	}
	for _, cutoff := range m.Cutoffs {
		above := int64(math.Float64bits(largest))
		below, x := -above, []float64{0}
		for below+1 < above {
			middle := below>>1 + above>>1 + below&above&1
			if err := m.value(x, []float64{at(middle)}); err != nil {
				return err
			}
			if x[0] > cutoff {
				above = middle
			} else {
				below = middle
			}
		}
		m.crossings = append(m.crossings, at(below))
	}
	return nil
}

func (m *marginal) tile(out Prediction, b belief) error {
	if err := measurementMoments([]Prediction{out}, m.curve, b); err != nil {
		return err
	}
	mean, sd, z := b.mean[0], b.measured()[0], make([]float64, b.targets())
	if m.Ground {
		copy(sd, b.variance[0])
	}
	vec.Sqrt(sd, sd)
	for k, p := range m.Quantiles {
		if err := m.value(out.Quantiles[k], atScore(z, mean, sd, m.sign*distuv.UnitNormal.Quantile(p))); err != nil {
			return err
		}
	}
	for k, crossing := range m.crossings {
		for i := range mean {
			out.Above[k][i] = math.Erfc(m.sign*(crossing-mean[i])/max(sd[i], math.SmallestNonzeroFloat64)/math.Sqrt2) / 2
		}
	}
	if m.Ground {
		return m.groundDeviation(out, mean, sd)
	}
	return nil
}

func (m *marginal) groundDeviation(out Prediction, mean, sd []float64) error {
	err := expect(out.SD, mean, sd, func(x, z []float64) error {
		err := m.ground.at(x, z)
		vec.Sub(x, x, out.Mean)
		vec.Mul(x, x, x)
		return err
	})
	vec.Clamp(out.SD, out.SD, 0, math.MaxFloat64)
	vec.Sqrt(out.SD, out.SD)
	return err
}

// atScore sets z to mean + score·sd, and returns it.
func atScore(z, mean, sd []float64, score float64) []float64 {
	vec.Affine(z, sd, score, 0)
	vec.Add(z, z, mean)
	return z
}

// expect sets dst to the means of a function of normal values.
func expect(dst, mean, sd []float64, f func(x, z []float64) error) error {
	nodes, weights := quad.FineHermite()
	x, z := make([]float64, len(dst)), make([]float64, len(dst))
	clear(dst)
	for k, node := range nodes {
		if err := f(x, atScore(z, mean, sd, node)); err != nil {
			return err
		}
		vec.AddAffine(dst, x, weights[k], 0)
	}
	return nil
}
