package warp

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/anamorph/anamorph/internal/linear"
	"github.com/anamorph/anamorph/internal/vec"
)

// A proposal is the Gaussian mean + factor·ε of a row's coordinates, for a lower triangular factor.
type proposal struct {
	mean   []float64
	factor *mat.TriDense
}

// A regression is the Gaussian of a row's features.
type regression struct {
	mean, floors []float64
	factor       mat.TriDense
}

var errNoDensity = errors.New("the row is so far out that its limits and gaps have no distribution")

func (in *integrator) regress(u *unknowns, i int, s *Scratch) (*regression, error) {
	probes, count := in.standardProbes, len(in.probes.weights)
	if probes == nil {
		z := s.Columns(in.width, count)
		for j := range z {
			mean, std := in.prior.at(j, i)
			vec.Affine(z[j], in.probes.nodes[j], std, mean)
		}
		probes = s.Columns(len(u.order), count)
		if err := in.rest.Backward(Tile{X: probes, Z: z}, s); err != nil {
			return nil, err
		}
	}
	r := &regression{floors: slices.Repeat([]float64{1 / farthest}, len(probes))}
	if in.closure != nil && in.closure.takesZeros {
		for j, part := range probes {
			r.floors[j] += 0.02 * vec.Dot(part, in.probes.weights) / u.units[j]
		}
	}
	width := u.measured + u.free()
	features := u.features(width, probes, r.floors, s)
	// The ridge is a share of each variance, and the widening allows for what the probes miss.
	ridge, widening := []float64{1e-10, 1e-6, 1e-3}[in.form], []float64{1, 1.1, 1.3}[in.form]
	if in.lossy {
		ridge, widening = 0.1, 1
	}
	var covariance *mat.SymDense
	r.mean, covariance = linear.Moments(features, in.probes.weights)
	for k := range width {
		covariance.SetSym(k, k, widening*widening*max(covariance.At(k, k), 1/farthest)*(1+ridge))
		for l := range k {
			covariance.SetSym(l, k, widening*widening*covariance.At(l, k))
		}
	}
	var cholesky mat.Cholesky
	if !cholesky.Factorize(covariance) {
		return nil, &DataError{Column: -1, Err: errNoDensity}
	}
	cholesky.LTo(&r.factor)
	return r, nil
}

// propose conditions on the row's measured values.
func (r *regression) propose(u *unknowns, s *Scratch) proposal {
	width := len(r.mean)
	if width == u.measured {
		return proposal{}
	}
	white := slices.Concat(u.features(u.measured, u.corner(s), r.floors, s)...)
	mean := slices.Clone(r.mean)
	for k := range mean {
		for l, v := range white[:min(k, u.measured)] {
			mean[k] += r.factor.At(k, l) * v
		}
		if k < u.measured {
			white[k] = (white[k] - mean[k]) / r.factor.At(k, k)
		}
	}
	return proposal{mean[u.measured:], r.factor.SliceTri(u.measured, width).(*mat.TriDense)}
}

// adapted returns a Gaussian somewhat wider than the points. The fewer of them count,
// the more it keeps of this one's width.
func (g proposal) adapted(points cloud) (proposal, bool) {
	const widening = 1.5
	mean, covariance := linear.Moments(points.coordinates, points.weights)
	counting := 1 / vec.Dot(points.weights, points.weights)
	covariance.ScaleSym(widening, covariance)
	covariance.SymRankK(covariance, 1/(1+math.Pow(counting/float64(len(mean)), 2)), mat.DenseCopyOf(g.factor))
	var cholesky mat.Cholesky
	if !cholesky.Factorize(covariance) {
		return g, false
	}
	factor := new(mat.TriDense)
	cholesky.LTo(factor)
	return proposal{mean, factor}, true
}
