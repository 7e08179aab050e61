package warp

import (
	"strconv"

	"github.com/anamorph/anamorph/internal/field"
	"github.com/anamorph/anamorph/internal/quad"
)

// ContinuousNormalizingFlow returns a flow for columns that are already
// standardized. Its velocity is a Gaussian-kernel interpolant over fixed anchors,
// which are Sobol points in [−5, 5]ᵈ crossed with even knots in time:
//
//	v(x, t) = amplitude · Σₖₘ Wₖₘ φₖ(t) ψₘ(x),
//
// where φ and ψ are the whitened kernels exp(−3d²/range²). It starts close to
// the identity, and stays the identity far from the box. It takes the options
// [InducingPoints], [TimeKnots] and [Tolerance].
func ContinuousNormalizingFlow(options ...Option) Warping {
	return construct("continuousnormalizingflow", options)
}

// InducingPoints sets the number of anchors of a [ContinuousNormalizingFlow]. The
// default is 64.
func InducingPoints(count int) Option { return Option{"inducing_points", strconv.Itoa(count)} }

func init() {
	registerFlow(Kind{Name: "continuousnormalizingflow", Aliases: []string{"flow"}, Options: []string{"inducing_points"}}, anchoredDesign)
}

func anchoredDesign(s *settings, width int) flowDesign {
	count, knots := flowSize(s, "inducing_points", 64, 1, 1000), timeKnots(s)
	s.require(width <= quad.MaxDimensions, "it takes at most %d columns, not %d", quad.MaxDimensions, width)
	if !affordable(s, knots*width*count) {
		return flowDesign{}
	}
	anchors := s.values("anchors", sobolAnchors(count, width))
	return flowDesign{
		params: append(rangeParams(s, width),
			scaleParam(s, "amplitude", 3, 100),
			whitenedParam(s, "weights", seededDraws()(knots*width*count, 1e-4)),
		),
		newField: func(values []float64) (*field.Field, error) { return field.Anchored(anchors, width, knots, values) },
	}
}

// sobolAnchors returns rows of points in the box. It skips the sequence's first
// point, a corner, and so begins at the centre.
func sobolAnchors(count, width int) []float64 {
	anchors := make([]float64, count*width)
	for c, column := range quad.Sobol(width, count+1) {
		for m, u := range column[1:] {
			anchors[m*width+c] = field.Box * (2*u - 1)
		}
	}
	return anchors
}
