package warp

import "math"

// Identity returns the warping that leaves the data as they are. With the
// options [Lower] or [Upper], backward stops at that bound.
func Identity(options ...Option) Warping { return construct("identity", options) }

func init() {
	registerCurve(curveKind{
		name: "identity", options: []string{"lower", "upper"}, affine: true,
		build: func(s *settings) curve { return identity{bounds: statedBounds(s)} },
	})
}

// statedBounds reads the options "lower" and "upper".
func statedBounds(s *settings) support {
	if !s.stated("lower") && !s.stated("upper") {
		return realLine
	}
	b := support{
		lo:     max(s.number("lower", math.Inf(-1)), realLine.lo),
		hi:     min(s.number("upper", math.Inf(1)), realLine.hi),
		advice: "fit again with a wider lower or upper bound",
	}
	s.require(b.lo < b.hi, "lower must be below upper")
	return b
}

type identity struct {
	noParams
	bounds support
}

func (f identity) support() support                    { return f.bounds }
func (identity) forward(z, _, x []float64, _ *Scratch) { copy(z, x) }
func (identity) backward(x, z []float64, _ *Scratch)   { copy(x, z) }
func (identity) pullback(g slopes, _ *Scratch)         { copy(g.dx, g.dz) }
