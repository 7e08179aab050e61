package warp

import "github.com/anamorph/anamorph/internal/vec"

// rationalQuadratic is the backbone of Gregory and Delbourgo (1982), whose inverse
// has a closed form. With α and β the end slopes over the secant, a piece is
//
//	base + rise · (t² + α·t(1 − t)) / (1 + (α + β − 2)·t(1 − t)).
type rationalQuadratic struct {
	bases                    []float64
	numerators, denominators [][4]float64 // in powers of t
	ends                     [][4]float64 // base, 1/rise, α and −(α + β)
}

func newRationalQuadratic(pieces []piece) *rationalQuadratic {
	r := new(rationalQuadratic)
	for _, p := range pieces {
		alpha, beta := p.left/p.rise, p.right/p.rise
		bend := alpha + beta - 2
		r.bases = append(r.bases, p.base)
		r.numerators = append(r.numerators, [4]float64{0, p.left, p.rise - p.left})
		r.denominators = append(r.denominators, [4]float64{1, bend, -bend})
		r.ends = append(r.ends, [4]float64{p.base, 1 / p.rise, alpha, -alpha - beta})
	}
	return r
}

func (r *rationalQuadratic) evaluate(z, slope []float64, index []int32, t []float64, s *Scratch) {
	ratio, below, belowSlope := s.Floats(len(t)), s.Floats(len(t)), s.Floats(len(t))
	vec.Cubic(ratio, slope, r.numerators, index, t)
	vec.Cubic(below, belowSlope, r.denominators, index, t)
	vec.Div(ratio, ratio, below)
	vec.Gather(z, r.bases, index)
	vec.Add(z, z, ratio)
	if slope != nil { // the quotient rule
		vec.Mul(ratio, ratio, belowSlope)
		vec.Sub(slope, slope, ratio)
		vec.Div(slope, slope, below)
	}
}

// invert solves the quadratic as t = 2η/(e + 2η + √(e² + 4η(1 − η))), where η is the
// share of the rise and e = α(1 − η) − βη. On a tail the denominator is 2 for every
// η, so it is taken with η clamped to [0, 1], where the root is real.
func (r *rationalQuadratic) invert(t []float64, index []int32, z []float64, _ *Scratch) {
	vec.RationalRoot(t, r.ends, index, z)
}

// pullback writes the piece as rise·above/below, with slope rise²·steep/below².
func (*rationalQuadratic) pullback(p piece, t, dz, dLogDet float64) (dt, dRise, dLeft, dRight float64) {
	u, bend := 1-t, p.left+p.right-2*p.rise
	above := p.rise*t*t + p.left*t*u
	below := p.rise + bend*t*u
	steep := p.right*t*t + 2*p.rise*t*u + p.left*u*u
	dAbove := dz * p.rise / below
	dBelow := -(dAbove*above + 2*dLogDet) / below
	dSteep := dLogDet / steep
	dt = dAbove*(2*p.rise*t+p.left*(u-t)) + dBelow*bend*(u-t) + 2*dSteep*(p.right*t+p.rise*(u-t)-p.left*u)
	dRise = (dAbove*above+2*dLogDet)/p.rise + dAbove*t*t + dBelow*(1-2*t*u) + 2*dSteep*t*u
	return dt, dRise, (dAbove+dBelow)*t*u + dSteep*u*u, dBelow*t*u + dSteep*t*t
}
