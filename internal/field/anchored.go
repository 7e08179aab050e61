package field

import (
	"github.com/anamorph/anamorph/internal/vec"
)

// Anchored returns the field whose features are the kernel at scattered anchors:
//
//	v_c(x, t) = amplitude · Σₖₘ W[k][c][m] φₖ(t) ψₘ(x),  ψ = L⁻¹k(x).
//
// The anchors are rows of dim coordinates. The parameters are the range, the time
// range, the amplitude, and W.
func Anchored(anchors []float64, dim, knots int, params []float64) (*Field, error) {
	space, time, err := newBases(anchors, dim, knots, params)
	if err != nil {
		return nil, err
	}
	a := &anchored{basis: space, amplitude: params[firstWeight], weights: params[firstWeight+1:]}
	a.dCoefficients = product(a.weights, a.dWhiten, a.count)
	coefficients := product(a.weights, a.whiten, a.count)
	mixes := make([]float64, knots*(dim+1)*a.count)
	for k := range knots {
		mix := column(mixes, k, (dim+1)*a.count)
		vec.Affine(mix[:dim*a.count], column(coefficients, k, dim*a.count), a.amplitude, 0)
		for m := range a.count {
			for c, coordinate := range a.anchor(m) {
				mix[dim*a.count+m] += mix[c*a.count+m] * coordinate
			}
		}
	}
	return &Field{dim: dim, space: a, time: time, mixes: mixes}, nil
}

// With v = Σₘ bₘ k(x, aₘ), the divergence is 2γ(s − x·v), where
// s = Σₘ (bₘ·aₘ) k(x, aₘ). The mix's last row gives s.
type anchored struct {
	*basis
	amplitude     float64
	weights       []float64
	dCoefficients []float64 // the derivative of W·L⁻¹ in the range
}

func (a *anchored) own() int { return 0 }

func (a *anchored) velocity(w *workspace, v, x, mix []float64, n int) {
	a.combine(w, v, x, mix, a.at(w, x, n), n)
}

func (a *anchored) combine(w *workspace, v, x, mix, k []float64, n int) {
	vec.Combine(v, vec.Dense(mix, len(v)/n, a.count), k, n)
	if len(v) == a.dim*n {
		return
	}
	divergence, dot := column(v, a.dim, n), w.zeros(n)
	for c := range a.dim {
		vec.AddMul(dot, column(x, c, n), column(v, c, n))
	}
	vec.Sub(divergence, divergence, dot)
	vec.Affine(divergence, divergence, 2*a.gamma, 0)
}

func (a *anchored) pullback(w *workspace, dx, dMix, dv, x, mix []float64, n int) {
	k, v := a.at(w, x, n), w.take(len(dv))
	a.combine(w, v, x, mix, k, n)
	dDivergence := column(dv, a.dim, n)
	w.dRange -= 2 / a.reach * vec.Dot(dDivergence, column(v, a.dim, n))

	dSums, dDot := w.take(len(dv)), w.take(n) // the sums are v and s
	copy(dSums, dv)
	vec.Affine(column(dSums, a.dim, n), dDivergence, 2*a.gamma, 0)
	vec.Affine(dDot, dDivergence, -2*a.gamma, 0)
	for c := range a.dim {
		vec.AddMul(column(dSums, c, n), dDot, column(x, c, n))
		vec.Mul(column(dx, c, n), dDot, column(v, c, n))
	}
	vec.AddDots(dMix, dSums, k, n)
	dk := w.take(len(k))
	vec.Combine(dk, vec.Dense(mix, a.dim+1, a.count).T(), dSums, n)
	a.basis.pullback(w, dx, dk, k, x, n)
}

func (a *anchored) pullWeights(w *workspace, dWeights []float64) {
	d, size := w.take(len(a.weights)), a.dim*a.count
	for k := range len(d) / size {
		dMix, dKnot := column(w.dMixes, k, size+a.count), column(d, k, size)
		for m := range a.count {
			for c, coordinate := range a.anchor(m) {
				dKnot[c*a.count+m] = dMix[c*a.count+m] + dMix[size+m]*coordinate
			}
		}
	}
	w.dRange += a.amplitude * vec.Dot(d, a.dCoefficients)
	whitened := w.zeros(len(d))
	vec.AddDots(whitened, d, a.whiten, a.count)
	dWeights[0] += vec.Dot(whitened, a.weights)
	vec.AddAffine(dWeights[1:], whitened, a.amplitude, 0)
}
