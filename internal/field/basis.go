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
	exponent   vec.Matrix // maps (x, |x|², 1) to −γ|x − a|²
	binary     vec.Matrix // the same over ln 2
	bells      *vec.Bells // unless nil, a quicker way to the kernel at evenly spaced anchors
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
	b.binary = vec.Dense(floats.ScaleTo(make([]float64, len(exponent)), math.Log2E, exponent), b.count, dim+2)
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

// lift returns the panel (x, |x|², 1).
func (b *basis) lift(w *workspace, x []float64, n int) []float64 {
	lifted := w.take((b.dim + 2) * n)
	copy(lifted, x[:b.dim*n])
	squares := column(lifted, b.dim, n)
	vec.Mul(squares, x[:n], x[:n])
	for c := 1; c < b.dim; c++ {
		vec.AddMul(squares, column(x, c, n), column(x, c, n))
	}
	vec.Fill(column(lifted, b.dim+1, n), 1)
	return lifted
}

// at returns the kernel at n points, with a column for each anchor.
func (b *basis) at(w *workspace, x []float64, n int) []float64 {
	k := w.take(b.count * n)
	if b.bells != nil {
		b.bells.At(k, x)
	} else {
		vec.CombineExp2(k, b.binary, b.lift(w, x, n), n)
	}
	return k
}

// pullback adds to dx, and to the gradient of the range, what the gradient dk of
// the kernel's values k at x implies. It overwrites dk.
func (b *basis) pullback(w *workspace, dx, dk, k, x []float64, n int) {
	vec.Mul(dk, dk, k)
	lifted := b.lift(w, x, n)
	d := w.take(len(lifted))
	vec.Combine(d, b.exponent.T(), dk, n)
	w.dRange -= 2 / b.reach * vec.Dot(d, lifted)
	dSquares := column(d, b.dim, n)
	vec.Affine(dSquares, dSquares, 2, 0)
	for c := range b.dim {
		vec.AddMul(column(d, c, n), column(x, c, n), dSquares)
	}
	vec.Add(dx, dx, d[:len(dx)])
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
