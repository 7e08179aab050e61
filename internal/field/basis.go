package field

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/anamorph/anamorph/internal/vec"
)

// jitter keeps the kernel matrix of close anchors positive definite.
const jitter = 1e-6

// A basis is the kernel k(x, a) = exp(−γ|x − a|²), γ = 3/range², at fixed anchors.
//
// With LLᵀ the anchors' kernel matrix, the function wᵀL⁻¹k(x) of standard normal
// weights w is a draw from the Gaussian process with that kernel: the weights are
// whitened.
type basis struct {
	anchors    []float64 // count × dim
	count, dim int
	reach      float64 // the range
	gamma      float64
	exponent   vec.Matrix // maps the features (x, |x|², 1) to −γ|x − a|²
	whiten     []float64  // L⁻¹
	dWhiten    []float64  // its derivative in the range
}

func newBasis(anchors []float64, dim int, reach float64) (*basis, error) {
	b := &basis{anchors: anchors, count: len(anchors) / dim, dim: dim, reach: reach, gamma: 3 / (reach * reach)}
	var exponent []float64
	for m := range b.count {
		for _, a := range b.anchor(m) {
			exponent = append(exponent, 2*b.gamma*a)
		}
		exponent = append(exponent, -b.gamma, -b.gamma*vec.Dot(b.anchor(m), b.anchor(m)))
	}
	b.exponent = vec.Dense(exponent, b.count, dim+2)
	return b, b.factor()
}

func (b *basis) anchor(m int) []float64 { return b.anchors[m*b.dim:][:b.dim] }

// factor sets L⁻¹ and its derivative −Φ(L⁻¹ dK L⁻ᵀ) L⁻¹, where Φ keeps the lower
// triangle and half the diagonal.
func (b *basis) factor() error {
	n := b.count
	k, dk := mat.NewSymDense(n, nil), make([]float64, n*n)
	for i := range n {
		for j := range i {
			u := 0.0
			for c, a := range b.anchor(i) {
				d := a - b.anchors[j*b.dim+c]
				u += b.gamma * d * d
			}
			k.SetSym(i, j, math.Exp(-u))
			dk[i*n+j] = k.At(i, j) * 2 * u / b.reach
			dk[j*n+i] = dk[i*n+j]
		}
		k.SetSym(i, i, 1+jitter)
	}
	var chol mat.Cholesky
	b.whiten = make([]float64, n*n)
	if !chol.Factorize(k) || mat.NewTriDense(n, mat.Lower, b.whiten).InverseTri(chol.RawU().TTri()) != nil {
		return errors.New("the kernel matrix of the flow's anchors is singular")
	}
	phi := make([]float64, n*n)
	vec.AddDots(phi, product(b.whiten, dk, n), b.whiten, n)
	for i := range n {
		phi[i*n+i] /= 2
		clear(phi[i*n+i+1 : (i+1)*n])
	}
	b.dWhiten = product(phi, b.whiten, n)
	vec.Affine(b.dWhiten, b.dWhiten, -1, 0)
	return nil
}

// product returns rows·square, for rows of n values and an n × n matrix.
func product(rows, square []float64, n int) []float64 {
	out := make([]float64, len(rows))
	vec.Combine(out, vec.Dense(rows, len(rows)/n, n), square, n)
	return out
}

// bumps holds the kernel at n points, one column for each anchor.
type bumps struct{ k, features []float64 }

func (b *basis) at(w *workspace, x []float64, n int) bumps {
	features := w.take((b.dim + 2) * n)
	copy(features, x[:b.dim*n])
	squares, ones := column(features, b.dim, n), column(features, b.dim+1, n)
	vec.Mul(squares, x[:n], x[:n])
	for c := 1; c < b.dim; c++ {
		vec.AddMul(squares, column(x, c, n), column(x, c, n))
	}
	vec.Fill(ones, 1)
	k := w.take(b.count * n)
	vec.Combine(k, b.exponent, features, n)
	vec.Exp(k, k)
	return bumps{k, features}
}

// pullback adds to dx, and to the gradient of the range, what the gradient dk of
// the kernel's values implies. It overwrites dk.
func (b *basis) pullback(w *workspace, dx, dk []float64, at bumps, n int) {
	vec.Mul(dk, dk, at.k)
	d := w.take(len(at.features))
	vec.Combine(d, b.exponent.T(), dk, n)
	w.dRange -= 2 / b.reach * vec.Dot(d, at.features)
	dSquares := column(d, b.dim, n)
	vec.Affine(dSquares, dSquares, 2, 0)
	for c := range b.dim {
		vec.AddMul(column(d, c, n), column(at.features, c, n), dSquares)
	}
	vec.Add(dx[:b.dim*n], dx[:b.dim*n], d[:b.dim*n])
}

// whitenedAt returns φ = L⁻¹k(t) of a one-dimensional basis at a single point,
// and if asked its derivative in the range.
func (b *basis) whitenedAt(w *workspace, t float64, derivative bool) (phi, dPhi []float64) {
	u, k := w.take(b.count), w.take(b.count)
	for m, a := range b.anchors {
		u[m] = -b.gamma * (t - a) * (t - a)
	}
	vec.Exp(k, u)
	phi = w.zeros(b.count)
	vec.AddDots(phi, b.whiten, k, b.count)
	if derivative {
		dPhi = w.zeros(b.count)
		vec.AddDots(dPhi, b.dWhiten, k, b.count)
		for m := range u {
			u[m] *= -2 / b.reach * k[m]
		}
		vec.AddDots(dPhi, b.whiten, u, b.count)
	}
	return phi, dPhi
}

// regular returns n points evenly spread over [lo, hi]; a single one is midway.
func regular(n int, lo, hi float64) []float64 {
	if n == 1 {
		return []float64{(lo + hi) / 2}
	}
	return floats.Span(make([]float64, n), lo, hi)
}
