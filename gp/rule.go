package gp

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/anamorph/anamorph/internal/quad"
	"github.com/anamorph/anamorph/internal/vec"
	"github.com/anamorph/anamorph/warp"
)

// A transform takes latent columns z to the variables x.
type transform func(x, z [][]float64, s *warp.Scratch) error

// A rule integrates over independent standard normal columns. Its nodes are
// fixed, so no seed or batch size changes a result.
type rule struct {
	nodes   [][]float64
	weights []float64
}

// rules holds one for a target's distribution, and a coarser one for the noise
// around each of that one's nodes.
type rules struct{ outer, inner rule }

var (
	affineRules   = sync.OnceValue(func() rules { return rules{hermite(2), hermite(2)} })
	monotoneRules = sync.OnceValue(func() rules { return rules{hermite(32), hermite(16)} })
)

func (p *part) rules() rules {
	switch {
	case !p.isMonotone():
		return rules{sobol(512, len(p.krigers)), sobol(32, len(p.krigers))}
	case p.warping.Shape().Affine:
		return affineRules()
	}
	return monotoneRules()
}

func hermite(count int) rule {
	nodes, weights := quad.Hermite(count)
	return rule{[][]float64{nodes}, weights}
}

// sobol returns at least count equally likely nodes. Gram-Schmidt gives them a
// mean of exactly 0 and a covariance of exactly I.
func sobol(count, dim int) rule {
	for count < 4*dim {
		count *= 2
	}
	r := rule{quad.ScrambledSobol(dim, count, 1), slices.Repeat([]float64{1 / float64(count)}, count)}
	for k, column := range r.nodes {
		for i, p := range column {
			column[i] = distuv.UnitNormal.Quantile(p)
		}
		floats.AddConst(-vec.Dot(column, r.weights), column)
		for _, earlier := range r.nodes[:k] {
			floats.AddScaled(column, -vec.Dot3(column, earlier, r.weights), earlier)
		}
		floats.Scale(1/math.Sqrt(vec.Dot3(column, column, r.weights)), column)
	}
	return r
}

// sample returns f's width columns at mean + sd·node, with all the nodes of one
// row together.
func (r rule) sample(f transform, width int, mean, sd [][]float64, s *warp.Scratch) ([][]float64, error) {
	count, rows := len(r.nodes[0]), len(mean[0])
	x := s.Columns(width, rows*count)
	defer s.Release(s.Mark())
	z := s.Columns(len(mean), rows*count)
	for k := range z {
		for i := range rows {
			vec.Affine(z[k][i*count:][:count], r.nodes[k], sd[k][i], mean[k][i])
		}
	}
	return x, f(x, z, s)
}

// means writes each row's mean of a sampled column.
func (r rule) means(dst, values []float64) {
	count := len(r.weights)
	for i := range dst {
		dst[i] = vec.Dot(values[i*count:][:count], r.weights)
	}
}

// deviations writes each row's standard deviation of a sampled column.
func (r rule) deviations(dst, values []float64, s *warp.Scratch) {
	r.means(dst, values)
	centred := s.Floats(len(r.weights))
	for i := range dst {
		vec.ShiftScale(centred, values[i*len(centred):][:len(centred)], -dst[i], 1)
		dst[i] = min(math.Sqrt(vec.Dot3(centred, centred, r.weights)), math.MaxFloat64)
	}
}

// A curve is a monotone transform of one column, seen from its bulk.
type curve struct {
	f          transform
	centre, sd float64
	sign       float64 // 1 if it rises, and −1 if it falls
}

// farOut is a number of standard deviations that no prediction reaches.
const farOut = 1e6

func newCurve(f transform, c Covariance) (curve, error) {
	k := curve{f, c.Mean.value, math.Sqrt(c.TotalSill()), 1}
	x := [][]float64{{0, 0}}
	err := f(x, [][]float64{{k.centre - farOut*k.sd, k.centre + farOut*k.sd}}, new(warp.Scratch))
	if x[0][1] < x[0][0] {
		k.sign = -1
	}
	return k, err
}

// crossing returns the latent value past which the curve exceeds a cut-off.
// Bisection also copes with a cut-off that the warping cannot take, and with a
// curve that is flat at it.
func (c curve) crossing(cutoff float64) (float64, error) {
	below, above := c.centre-c.sign*farOut*c.sd, c.centre+c.sign*farOut*c.sd
	x, z, s := newTable(1, 1), newTable(1, 1), new(warp.Scratch)
	for range 72 {
		z[0][0] = (below + above) / 2
		if err := c.f(x, z, s); err != nil {
			return 0, err
		}
		if x[0][0] > cutoff {
			above = z[0][0]
		} else {
			below = z[0][0]
		}
	}
	return below, nil
}
