package warp

import "github.com/anamorph/anamorph/internal/vec"

// cubic is the Hermite backbone.
type cubic struct {
	powers [][4]float64 // each piece's coefficients in t
	ends   [][4]float64 // its base, 1/rise, and the end slopes over the secant
}

// coefficients are written in the slopes' excess over the secant, so that a
// straight piece has exact zeros.
func (p piece) coefficients() [4]float64 {
	a, b := p.left-p.rise, p.right-p.rise
	return [4]float64{p.base, p.left, -2*a - b, a + b}
}

func newCubic(pieces []piece) *cubic {
	c := &cubic{make([][4]float64, len(pieces)), make([][4]float64, len(pieces))}
	for i, p := range pieces {
		c.powers[i] = p.coefficients()
		c.ends[i] = [4]float64{p.base, 1 / p.rise, p.left / p.rise, p.right / p.rise}
	}
	return c
}

func (c *cubic) evaluate(z, slope []float64, index []int32, t []float64, _ *Scratch) {
	vec.Cubic(z, slope, c.powers, index, t)
}

func (c *cubic) invert(t []float64, index []int32, z []float64, _ *Scratch) {
	vec.CubicRoot(t, c.ends, index, z)
}

func (*cubic) pullback(p piece, t, dz, dLogDet float64) (dt, dRise, dLeft, dRight float64) {
	c := p.coefficients()
	slope := c[1] + t*(2*c[2]+3*c[3]*t)
	dSlope := dLogDet / slope
	d1, d2, d3 := dz*t+dSlope, t*(dz*t+2*dSlope), t*t*(dz*t+3*dSlope)
	return dz*slope + dSlope*(2*c[2]+6*c[3]*t), 3*d2 - 2*d3, d1 - 2*d2 + d3, d3 - d2
}
