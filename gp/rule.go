package gp

import (
	"math"
	"math/rand/v2"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"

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

var hermite = sync.OnceValue(func() rule {
	x, w := make([]float64, 32), make([]float64, 32)
	quad.Hermite{}.FixedLocations(x, w, math.Inf(-1), math.Inf(1))
	floats.Scale(math.Sqrt2, x)
	floats.Scale(1/floats.Sum(w), w)
	return rule{[][]float64{x}, w}
})

// rules returns one for a target's distribution, and one for the noise around
// each of that one's nodes.
func (p *part) rules() (outer, inner rule) {
	switch {
	case !p.isMonotone():
		return equalRule(512, len(p.krigers)), equalRule(32, len(p.krigers))
	case p.warping.Shape().Affine:
		exact := rule{[][]float64{{-1, 1}}, []float64{0.5, 0.5}}
		return exact, exact
	}
	return hermite(), hermite()
}

func equalRule(count, dim int) rule {
	r, rng := rule{newTable(dim, count), make([]float64, count)}, rand.New(rand.NewPCG(1, 2))
	vec.Fill(r.weights, 1/float64(count))
	for _, c := range r.nodes {
		for i := range count / 2 {
			c[i] = rng.NormFloat64()
			c[count-1-i] = -c[i]
		}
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
