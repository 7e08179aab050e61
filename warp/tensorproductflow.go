package warp

import (
	"math"
	"strconv"

	"github.com/anamorph/anamorph/internal/field"
)

// TensorProductFlow returns a flow for columns that are already standardized. Its
// velocity is a Gaussian-kernel interpolant on a lattice over [−5, 5]ᵈ and time,
// whose weights have a low canonical polyadic rank. That makes it a short sum of
// products of curves, one for each column, and the lattice is never formed:
//
//	v(x, t) = Σᵣ λᵣ eᵣ gᵣ(t) Π_d f_dr(x_d).
//
// It starts close to the identity, and stays the identity far from the box. It
// takes the options [Grid], [Rank], [TimeKnots] and [Tolerance].
func TensorProductFlow(options ...Option) Warping { return construct("tensorproductflow", options) }

// Grid sets the number of nodes on each axis of a [TensorProductFlow]. The default is 16.
func Grid(nodes int) Option { return Option{"grid", strconv.Itoa(nodes)} }

// Rank sets the number of terms of a [TensorProductFlow]. The default is the number
// of columns, but at least 5 and at most 8.
func Rank(terms int) Option { return Option{"rank", strconv.Itoa(terms)} }

func init() {
	registerFlow(Kind{Name: "tensorproductflow", Options: []string{"grid", "rank"}}, tensorDesign)
}

func tensorDesign(s *settings, width int) flowDesign {
	grid, rank := flowSize(s, "grid", 16, 2, 200), flowSize(s, "rank", min(max(width, 5), 8), 1, 1000)
	l := field.Lattice{Dim: width, Grid: grid, Rank: rank, Knots: timeKnots(s)}
	if !affordable(s, l.Weights()) {
		return flowDesign{}
	}
	// A factor of zeros would stop the gradients of its whole term, so only the
	// amplitudes start small. The curves vary less the more of them are multiplied.
	draw := seededDraws()
	return flowDesign{
		params: append(rangeParams(s, width),
			whitenedParam(s, "amplitudes", draw(l.Rank, 0.02)),
			whitenedParam(s, "directions", draw(l.Rank*width, 1/math.Sqrt(float64(width)))),
			whitenedParam(s, "time_weights", draw(l.Rank*l.Knots, 1)),
			whitenedParam(s, "space_weights", draw(width*l.Rank*l.Grid, 0.5/math.Sqrt(float64(width)))),
		),
		newField: func(values []float64) (*field.Field, error) { return field.Tensor(l, values) },
	}
}
