package field

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/anamorph/anamorph/internal/vec"
)

// A Lattice gives the sizes of a tensor field.
type Lattice struct{ Dim, Grid, Rank, Knots int }

// Factors are the weights of a tensor field, or their gradient.
type Factors struct {
	Amplitude []float64 // λ[r]
	Direction []float64 // e[r][c]
	Time      []float64 // b[r][k]
	Space     []float64 // a[d][r][g]
}

// Weights counts the values of all factors.
func (l Lattice) Weights() int { return l.Rank * (1 + l.Dim + l.Knots + l.Dim*l.Grid) }

// Split cuts a vector of weights into its factors.
func (l Lattice) Split(weights []float64) Factors {
	time, space := l.Rank*(1+l.Dim), l.Rank*(1+l.Dim+l.Knots)
	return Factors{weights[:l.Rank], weights[l.Rank:time], weights[time:space], weights[space:]}
}

// Tensor returns the field whose features are products of one curve per axis:
//
//	v_c(x, t) = Σᵣ λ[r] e[r][c] (b[r]·φ(t)) Π_d f_dr(x_d),  f_dr = (p + a[d][r])·L⁻¹k(x_d).
//
// That is a kernel interpolant on the whole lattice, with weights of the given CP
// rank. The plateau p = L⁻¹1 makes a curve of zero weights 1 across the box: were
// curves centred on zero, a product of many would vanish, and its gradient too.
// The parameters are the range, the time range, and the [Factors].
func Tensor(l Lattice, params []float64) (*Field, error) {
	space, time, err := newBases(regular(l.Grid, -Box, Box), 1, l.Knots, params)
	if err != nil {
		return nil, err
	}
	if bells, ok := vec.NewBells(l.Grid, -Box, 2*Box/float64(l.Grid-1), space.gamma*math.Log2E); ok {
		space.bells = &bells
	}
	t := &tensor{basis: space, Lattice: l, Factors: l.Split(params[firstWeight:])}
	t.settleCurves()
	mixes := make([]float64, 0, l.Knots*(l.Dim+1)*l.Rank)
	for k := range l.Knots {
		for c := range l.Dim + 1 {
			for r, amplitude := range t.Amplitude {
				mixes = append(mixes, amplitude*t.Time[r*l.Knots+k]*t.direction(r, c))
			}
		}
	}
	return &Field{dim: l.Dim, space: t, time: time, mixes: mixes}, nil
}

// A curve f = Σ_g C_g k(x, node_g) has the slope 2γ Σ_g C_g (node_g − x) k(x, node_g).
// The divergence needs h = e[r][d]·f′, which is therefore one more kernel sum, plus
// tilt·x·f.
type tensor struct {
	*basis
	Lattice
	Factors
	// axes holds for each axis the coefficients of the Rank curves, those of the
	// Rank sums for h, and the Rank tilts.
	axes    []float64
	dCurves []float64 // the derivative of the curves' coefficients in the range
}

// direction is e[r][c], or 1 for the mix's last row.
func (t *tensor) direction(r, c int) float64 {
	if c == t.Dim {
		return 1
	}
	return t.Direction[r*t.Dim+c]
}

func (t *tensor) own() int { return t.Dim * t.Rank * (2*t.Grid + 1) }

// axis returns the part of t.axes, or of its gradient, that belongs to axis d.
func (t *tensor) axis(axes []float64, d int) (sums, tilts []float64) {
	all := column(axes, d, t.Rank*(2*t.Grid+1))
	return all[:2*t.Rank*t.Grid], all[2*t.Rank*t.Grid:]
}

func (t *tensor) settleCurves() {
	whitened, dWhitened := make([]float64, len(t.Space)), make([]float64, len(t.Space))
	for i, a := range t.Space {
		whitened[i] = a + floats.Sum(column(t.whiten, i%t.Grid, t.Grid))
		dWhitened[i] = floats.Sum(column(t.dWhiten, i%t.Grid, t.Grid))
	}
	curves := product(whitened, t.whiten, t.Grid)
	t.dCurves = product(whitened, t.dWhiten, t.Grid)
	floats.Add(t.dCurves, product(dWhitened, t.whiten, t.Grid))

	t.axes = make([]float64, t.own())
	for d := range t.Dim {
		sums, tilts := t.axis(t.axes, d)
		copy(sums, column(curves, d, t.Rank*t.Grid))
		for r := range tilts {
			tilts[r] = -2 * t.gamma * t.direction(r, d)
			for g, node := range t.anchors {
				sums[(t.Rank+r)*t.Grid+g] = -tilts[r] * node * sums[r*t.Grid+g]
			}
		}
	}
}

// A link is one axis of the running products. Each of its panels has a column
// for every rank.
type link struct {
	x, k       []float64 // the coordinates, and the kernel there
	f, h, tilt []float64 // tilt is already multiplied by x
	p, q       []float64 // over the earlier axes: Π f, and Σ_d h_d Π_{others} f
}

// multiply takes the link into the products, by the product rule. It may work in place.
func (l link) multiply(p, q, pBefore, qBefore []float64) {
	vec.Mul(q, qBefore, l.f)
	vec.AddMul(q, pBefore, l.h)
	vec.Mul(p, pBefore, l.f)
}

// link evaluates the curves of axis d at its coordinates x.
func (t *tensor) link(w *workspace, x []float64, d int) link {
	n, size := len(x), t.Rank*len(x)
	sums, tilts := t.axis(t.axes, d)
	fh := w.take(2 * size)
	l := link{x: x, k: t.at(w, x, n), f: fh[:size], h: fh[size:], tilt: w.take(size)}
	vec.Combine(fh, vec.Dense(sums, 2*t.Rank, t.Grid), l.k, n)
	vec.Combine(l.tilt, vec.Row(tilts).T(), x, n)
	vec.AddMul(l.h, l.tilt, l.f)
	return l
}

func (t *tensor) velocity(w *workspace, v, x, mix []float64, n int) {
	p, q := t.emptyProducts(w, n)
	for d := range t.Dim {
		used := w.used
		if len(v) > t.Dim*n {
			t.link(w, column(x, d, n), d).multiply(p, q, p, q)
		} else {
			sums, _ := t.axis(t.axes, d)
			f := w.take(len(p))
			vec.Combine(f, vec.Dense(sums, t.Rank, t.Grid), t.at(w, column(x, d, n), n), n)
			vec.Mul(p, p, f)
		}
		w.rewind(used)
	}
	vec.Combine(v, vec.Dense(mix, t.Dim, t.Rank), p, n)
	if len(v) > t.Dim*n {
		vec.Combine(v[t.Dim*n:], vec.Row(mix[t.Dim*t.Rank:]), q, n)
	}
}

// emptyProducts returns p = 1 and q = 0.
func (t *tensor) emptyProducts(w *workspace, n int) (p, q []float64) {
	p, q = w.take(t.Rank*n), w.zeros(t.Rank*n)
	vec.Fill(p, 1)
	return p, q
}

func (t *tensor) pullback(w *workspace, dx, dMix, dv, x, mix []float64, n int) {
	p, q := t.emptyProducts(w, n)
	w.links = w.links[:0]
	for d := range t.Dim {
		l := t.link(w, column(x, d, n), d)
		l.p, l.q, p, q = p, q, w.take(len(p)), w.take(len(q))
		l.multiply(p, q, l.p, l.q)
		w.links = append(w.links, l)
	}
	dv, dDivergence, last := dv[:t.Dim*n], dv[t.Dim*n:], t.Dim*t.Rank
	vec.AddDots(dMix[:last], dv, p, n)
	vec.AddDots(dMix[last:], dDivergence, q, n)
	dp, dq := p, q
	vec.Combine(dp, vec.Dense(mix, t.Dim, t.Rank).T(), dv, n)
	vec.Combine(dq, vec.Row(mix[last:]).T(), dDivergence, n)
	for d := t.Dim - 1; d >= 0; d-- {
		t.pullLink(w, column(dx, d, n), dp, dq, d)
	}
}

// pullLink sets dx for axis d, and turns dp and dq from the gradients of the
// products with that axis into those of the products before it.
func (t *tensor) pullLink(w *workspace, dx, dp, dq []float64, d int) {
	defer w.rewind(w.used)
	l, n := &w.links[d], len(dx)
	dfh, dTilt := w.take(2*len(dp)), w.take(len(dp))
	df, dh := dfh[:len(dp)], dfh[len(dp):]
	vec.Mul(dh, dq, l.p)
	vec.Mul(df, dp, l.p)
	vec.AddMul(df, dq, l.q)
	vec.AddMul(df, dh, l.tilt)
	vec.Mul(dTilt, dh, l.f)
	vec.Mul(dp, dp, l.f)
	vec.AddMul(dp, dq, l.h)
	vec.Mul(dq, dq, l.f)

	sums, tilts := t.axis(t.axes, d)
	dSums, dTilts := t.axis(w.dOwn, d)
	vec.AddDots(dSums, dfh, l.k, n)
	vec.AddDots(dTilts, l.x, dTilt, n)
	vec.Combine(dx, vec.Row(tilts), dTilt, n)
	dk := w.take(len(l.k))
	vec.Combine(dk, vec.Dense(sums, 2*t.Rank, t.Grid).T(), dfh, n)
	t.basis.pullback(w, dx, dk, l.k, l.x, n)
}

func (t *tensor) pullWeights(w *workspace, dWeights []float64) {
	grad := t.Split(dWeights)
	for i, dMix := range w.dMixes {
		r, c, k := i%t.Rank, i/t.Rank%(t.Dim+1), i/t.Rank/(t.Dim+1)
		amplitude, time, direction := t.Amplitude[r], t.Time[r*t.Knots+k], t.direction(r, c)
		grad.Amplitude[r] += dMix * time * direction
		grad.Time[r*t.Knots+k] += dMix * amplitude * direction
		if c < t.Dim {
			grad.Direction[r*t.Dim+c] += dMix * amplitude * time
		}
	}
	dCurves := w.take(len(t.Space))
	for d := range t.Dim {
		sums, tilts := t.axis(t.axes, d)
		dSums, dTilts := t.axis(w.dOwn, d)
		for r, dTilt := range dTilts {
			for g, node := range t.anchors {
				dSlope := -node * dSums[(t.Rank+r)*t.Grid+g]
				dCurves[(d*t.Rank+r)*t.Grid+g] = dSums[r*t.Grid+g] + dSlope*tilts[r]
				dTilt += dSlope * sums[r*t.Grid+g]
			}
			grad.Direction[r*t.Dim+d] -= 2 * t.gamma * dTilt
			w.dRange -= 2 / t.reach * tilts[r] * dTilt
		}
	}
	w.dRange += vec.Dot(dCurves, t.dCurves)
	vec.AddDots(grad.Space, dCurves, t.whiten, t.Grid)
}
