package warp

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/par"
	"github.com/anamorph/anamorph/internal/vec"
)

// Initialize returns w started from the data, without training.
func Initialize(ctx context.Context, w Warping, x [][]float64, weights []float64) (Warping, error) {
	w, _, err := learnAsGiven(ctx, w, partial{x: x}, weights, trainer{startsOnly: true})
	return w, err
}

// A sample is data that a link can learn from: no gaps, and positive weights of mean 1.
type sample struct {
	x       [][]float64
	weights []float64
	rows    []int32 // where each row came from, or nil if all were kept
	sides   []int8  // marks the limits of a single column, or is nil if it has none
}

// start initializes a warping. A rough start need only be near, as training will follow.
// A kind from another package sees the limits as values.
func (s sample) start(ctx context.Context, w Warping, rough bool) (Warping, error) {
	if p, ok := w.(*pending); ok && s.sides != nil && p.unstarted != nil {
		w = p.unstarted
	}
	switch w := w.(type) {
	case *curves:
		return w.start(ctx, s, rough)
	case *chain:
		return s.inTurn(ctx, w.parts, func(k int, s sample) (Warping, error) { return s.start(ctx, w.parts[k], rough) })
	}
	if isAuto(w) && s.sides != nil {
		return fitSample(ctx, w, s)
	}
	return w.Initialize(ctx, s.x, s.weights)
}

// inTurn chains what learn makes of each part, given the sample as the earlier ones leave it.
func (s sample) inTurn(ctx context.Context, parts []Warping, learn func(k int, s sample) (Warping, error)) (Warping, error) {
	sides := s.sides
	return inTurn(ctx, parts, s.x, func(k int, x [][]float64) (Warping, error) {
		w, err := learn(k, sample{x: x, weights: s.weights, sides: sides})
		if err == nil {
			sides = sidesAfter(w, x[0], sides)
		}
		return w, err
	})
}

// learn checks the data and hands them to method: each column with its own rows
// for an elementwise warping, or else the complete rows, as column -1.
func learn(ctx context.Context, w Warping, x [][]float64, weights []float64,
	method func(column int, w Warping, s sample) (Warping, error),
) (Warping, error) {
	if err := checkData(x, weights); err != nil {
		return nil, err
	}
	if err := checkWidth(w.Shape().In, len(x)); err != nil {
		return nil, err
	}
	learnFrom := func(column int, w Warping, x [][]float64) (Warping, error) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		s, err := newSample(x, weights)
		if err != nil {
			return nil, err
		}
		learned, err := method(column, w, s)
		if s.rows != nil {
			err = inRows(err, func(row int) int { return int(s.rows[row]) })
		}
		return learned, err
	}
	if !w.Shape().Elementwise {
		return learnFrom(-1, w, x)
	}
	return byColumn(len(x), func(j int) (Warping, error) { return learnFrom(j, Column(w, j), x[j:j+1]) })
}

func checkData(x [][]float64, weights []float64) error {
	rows, err := countRows(x)
	if err != nil || weights == nil {
		return err
	}
	if len(weights) != rows {
		return fmt.Errorf("there are %d weights for %d rows", len(weights), rows)
	}
	if i := vec.Outside(weights, 0, math.MaxFloat64); i >= 0 {
		return dataError(i, -1, "the weight is %g; weights must be finite and not negative", weights[i])
	}
	return nil
}

// newSample keeps the complete rows that have some weight.
func newSample(x [][]float64, weights []float64) (sample, error) {
	s := sample{x: x, weights: slices.Clone(weights)}
	if weights == nil {
		s.weights = make([]float64, len(x[0]))
		vec.Fill(s.weights, 1)
	}
	if !allFinite(x) || slices.Contains(weights, 0) {
		rows, err := completeRows(nil, x)
		if err != nil {
			return sample{}, err
		}
		s = s.subset(slices.DeleteFunc(rows, func(i int32) bool { return s.weights[i] == 0 }))
	} else if weights != nil {
		normalize(s.weights)
	}
	switch {
	case len(s.weights) > 0:
		return s, nil
	case len(x) > 1:
		return sample{}, dataError(-1, -1, "too few rows: none has a value in every column and a weight above zero")
	}
	return sample{}, dataError(-1, 0, "there are no values to learn from")
}

// allFinite looks through the columns on all cores.
func allFinite(x [][]float64) bool {
	finite := make([]bool, len(x))
	_ = par.For(len(x), func(j int) error {
		finite[j] = firstNonFinite(x[j]) < 0
		return nil
	})
	return !slices.Contains(finite, false)
}

// subset returns the given rows as a sample of their own.
func (s sample) subset(rows []int32) sample {
	part := sample{x: cols.New(len(s.x), len(rows)), weights: make([]float64, len(rows)), rows: rows}
	if len(rows) == 0 {
		return part
	}
	for j := range s.x {
		vec.Gather(part.x[j], s.x[j], rows)
	}
	vec.Gather(part.weights, s.weights, rows)
	normalize(part.weights)
	part.sides = pickSides(s.sides, rows)
	return part
}

// normalize scales weights to mean 1. Equal weights become exactly 1.
func normalize(weights []float64) {
	_, largest := vec.MinMax(weights)
	for i := range weights {
		weights[i] /= largest
	}
	vec.Affine(weights, weights, float64(len(weights))/vec.Sum(weights), 0)
}

// checkSpread returns an error for the first column that is constant.
func checkSpread(x [][]float64) error {
	for j, column := range x {
		if len(column) == 1 {
			return dataError(-1, j, "too few rows: one value has no spread to learn from")
		}
		if !slices.ContainsFunc(column, func(v float64) bool { return v != column[0] }) {
			return constantColumn(j)
		}
	}
	return nil
}
