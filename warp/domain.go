package warp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A Domain is the set of values that a parameter may take. It maps them to free
// coordinates u in a box, where an optimizer can move.
type Domain interface {
	// coordinates returns u for a value, or for the nearest one allowed.
	coordinates(value []float64) []float64
	// box returns the bounds on each coordinate.
	box() (lo, hi float64)
	// value writes the value at u. Start is the one that u was first taken from.
	value(dst, start, u []float64)
	// pullback writes the gradient in u, given the gradient in the value.
	pullback(du, start, u, dValue []float64)
}

// Real is the domain of any numbers.
func Real() Domain { return Interval(math.Inf(-1), math.Inf(1)) }

// Interval is the domain of numbers in [lo, hi].
func Interval(lo, hi float64) Domain { return interval{lo, hi} }

// Positive is the domain of numbers in [lo, hi] that move on a logarithmic
// scale. The bounds may be 0 and +Inf.
func Positive(lo, hi float64) Domain { return positive{lo, hi} }

// Simplex is the domain of shares that are at least floor, and sum to 1 in each
// run of the given size.
func Simplex(size int, floor float64) Domain { return simplex{size, floor} }

// Orthogonal is the domain of orthogonal n × n matrices, stored by rows.
func Orthogonal(n int) Domain { return orthogonal{n} }

// OnBounds returns the trainable parameters of w that sit on a bound of their
// domain, where the data would have taken them further.
func OnBounds(w Warping) []Param {
	return slices.DeleteFunc(w.Params(), func(p Param) bool {
		if p.Frozen {
			return true
		}
		lo, hi := p.Domain.box()
		return !slices.ContainsFunc(p.Domain.coordinates(p.Value), func(u float64) bool {
			return min(u-lo, hi-u) < 1e-12
		})
	})
}

type interval struct{ lo, hi float64 }

func (d interval) coordinates(value []float64) []float64 {
	u := make([]float64, len(value))
	for i, v := range value {
		u[i] = min(max(v, d.lo), d.hi)
	}
	return u
}

func (d interval) box() (lo, hi float64)             { return d.lo, d.hi }
func (interval) value(dst, _, u []float64)           { copy(dst, u) }
func (interval) pullback(du, _, _, dValue []float64) { copy(du, dValue) }

// positive has value = exp(u).
type positive struct{ lo, hi float64 }

func (d positive) coordinates(value []float64) []float64 {
	u := interval(d).coordinates(value)
	for i, v := range u {
		u[i] = math.Log(v)
	}
	return u
}

func (d positive) box() (lo, hi float64) { return math.Log(d.lo), math.Log(d.hi) }

func (positive) value(dst, _, u []float64) {
	for i := range u {
		dst[i] = math.Exp(u[i])
	}
}

func (positive) pullback(du, _, u, dValue []float64) {
	for i := range u {
		du[i] = dValue[i] * math.Exp(u[i])
	}
}

// simplex has value = floor + (1 − size·floor) softmax(u) in each run.
type simplex struct {
	size  int
	floor float64
}

func (d simplex) spare() float64 { return 1 - float64(d.size)*d.floor }

func (d simplex) coordinates(value []float64) []float64 {
	u := make([]float64, len(value))
	for i, v := range value {
		// Close to the floor the gradient in u vanishes, so start clear of it.
		u[i] = math.Log(max(v-d.floor, d.floor))
	}
	return u
}

func (simplex) box() (lo, hi float64) { return math.Inf(-1), math.Inf(1) }

func (d simplex) value(dst, _, u []float64) {
	for lo := 0; lo < len(u); lo += d.size {
		total := floats.LogSumExp(u[lo : lo+d.size])
		for i := lo; i < lo+d.size; i++ {
			dst[i] = d.floor + d.spare()*math.Exp(u[i]-total)
		}
	}
}

func (d simplex) pullback(du, _, u, dValue []float64) {
	softmax := make([]float64, len(u))
	simplex{size: d.size}.value(softmax, nil, u)
	for lo := 0; lo < len(u); lo += d.size {
		mean := floats.Dot(softmax[lo:lo+d.size], dValue[lo:lo+d.size])
		for i := lo; i < lo+d.size; i++ {
			du[i] = d.spare() * softmax[i] * (dValue[i] - mean)
		}
	}
}

// orthogonal has value = start·C, with Cayley's C = 2M − I, where M = (I − A/2)⁻¹
// and the skew-symmetric A holds u above its diagonal.
type orthogonal struct{ n int }

func (d orthogonal) coordinates([]float64) []float64 { return make([]float64, d.n*(d.n-1)/2) }
func (orthogonal) box() (lo, hi float64)             { return math.Inf(-1), math.Inf(1) }

// abovePairs calls visit for the k-th entry (i, j) above the diagonal.
func (d orthogonal) abovePairs(visit func(k, i, j int)) {
	k := 0
	for i := range d.n {
		for j := i + 1; j < d.n; j++ {
			visit(k, i, j)
			k++
		}
	}
}

// resolvent returns M.
func (d orthogonal) resolvent(u []float64) *mat.Dense {
	m := mat.NewDense(d.n, d.n, nil)
	for i := range d.n {
		m.Set(i, i, 1)
	}
	d.abovePairs(func(k, i, j int) {
		m.Set(i, j, -u[k]/2)
		m.Set(j, i, u[k]/2)
	})
	_ = m.Inverse(m) // the singular values of I − A/2 are at least 1
	return m
}

func (d orthogonal) value(dst, start, u []float64) {
	mat.NewDense(d.n, d.n, dst).Mul(mat.NewDense(d.n, d.n, start), d.resolvent(u))
	floats.Scale(2, dst)
	floats.Sub(dst, start)
}

// pullback uses dC = M·dA·M.
func (d orthogonal) pullback(du, start, u, dValue []float64) {
	m := d.resolvent(u)
	var dA mat.Dense
	dA.Product(m.T(), mat.NewDense(d.n, d.n, start).T(), mat.NewDense(d.n, d.n, dValue), m.T())
	d.abovePairs(func(k, i, j int) { du[k] = dA.At(i, j) - dA.At(j, i) })
}
