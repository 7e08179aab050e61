package warp

import (
	"context"
	"math"

	"github.com/anamorph/anamorph/internal/vec"
)

// Arcsinh returns the warping z = asinh(x/scale): linear near zero and
// logarithmic far from it, on both sides (Johnson, 1949). The scale starts at its
// most Gaussian value and is trained. It takes the options [ScaleBy] and [Fixed].
func Arcsinh(options ...Option) Warping { return construct("arcsinh", options) }

func init() {
	registerCurve(curveKind{
		name: "arcsinh", options: []string{"scale", "fixed"}, start: startArcsinh,
		build: func(s *settings) curve { return newArcsinh(s) },
	})
}

type arcsinh struct {
	scale, logScale float64
	limits          []float64
	fixed           bool
}

func newArcsinh(s *settings) *arcsinh {
	f := &arcsinh{scale: s.value("scale", 1), limits: s.values("scale_limits", []float64{1e-300, 1e300}), fixed: s.fixed("scale")}
	s.require(f.scale > 0 && f.limits[0] > 0 && f.limits[0] < f.limits[1], "scale must be positive")
	f.logScale = math.Log(f.scale)
	return f
}

// startArcsinh limits the scale to where it still changes the shape. With zeros in
// the data the likelihood grows without bound as the scale shrinks, so there it
// stops at the smallest size that the data have.
func startArcsinh(ctx context.Context, c column) (Values, error) {
	const beyond = 1000
	lo, hi := vec.MinMax(c.x)
	if lo == hi {
		return nil, constantColumn(0)
	}
	smallest, hasZero := smallestPositive(c.x, math.Abs)
	largest := max(-lo, hi)
	limits := []float64{smallest / beyond, largest * beyond}
	if hasZero {
		limits[0] = smallest
	}
	var guesses []Values
	for _, share := range []float64{0, 0.25, 0.5, 0.75, 1} {
		scale := math.Pow(smallest, 1-share) * math.Pow(largest, share)
		guesses = append(guesses, Values{"scale": {scale}, "scale_limits": limits})
	}
	return c.profile(ctx, []string{"scale"}, guesses...)
}

func (*arcsinh) support() support { return realLine }

func (f *arcsinh) params() []Param {
	return []Param{scalarParam("scale", f.scale, Positive(f.limits[0], f.limits[1]), f.fixed)}
}

func (f *arcsinh) forward(z, logDet, x []float64, s *Scratch) {
	vec.Affine(z, x, 1/f.scale, 0)
	if logDet != nil {
		h := hypotOne(z, s)
		vec.Log(h, h)
		vec.AddAffine(logDet, h, -1, -f.logScale)
	}
	vec.Asinh(z, z)
}

func (f *arcsinh) backward(x, z []float64, _ *Scratch) {
	vec.Sinh(x, z)
	vec.Affine(x, x, f.scale, 0)
}

func (f *arcsinh) pullback(g slopes, s *Scratch) {
	y := s.Floats(len(g.x))
	vec.Affine(y, g.x, 1/f.scale, 0)
	pullbackAsinh(g.dx, y, g.dz, g.dLogDet, s)
	g.dParams[0] -= (vec.Dot(g.dx, y) + vec.Sum(g.dLogDet)) / f.scale
	vec.Affine(g.dx, g.dx, 1/f.scale, 0)
}

// pullbackAsinh writes dy = (dz − dLogDet·y/h)/h, with h = √(1 + y²): the pullback
// of z = asinh y and its log-derivative −log h.
func pullbackAsinh(dy, y, dz, dLogDet []float64, s *Scratch) {
	h, bend := hypotOne(y, s), s.Floats(len(y))
	vec.Div(bend, y, h)
	vec.Mul(bend, bend, dLogDet)
	vec.Sub(dy, dz, bend)
	vec.Div(dy, dy, h)
}

// hypotOne returns √(1 + y²), which is |y| long before the square overflows.
func hypotOne(y []float64, s *Scratch) []float64 {
	h, size := s.Floats(len(y)), s.Floats(len(y))
	vec.Fill(h, 1)
	vec.AddMul(h, y, y)
	vec.Sqrt(h, h)
	vec.Abs(size, y)
	vec.Where(h, size, 1e100, h, size)
	return h
}
