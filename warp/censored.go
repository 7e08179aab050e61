package warp

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/anamorph/anamorph/internal/cols"
)

// TrainCensored is [Train] for a table in which some values are limits. Where
// censored[j][i] is −1 the true value is below x[j][i], and where it is +1, above.
// A nil table or column has no limits.
//
// An elementwise warping maximizes the exact likelihood, in which a limit counts by
// the probability of its interval. [Auto] alone also tries a spike of zeros as such
// an interval: see [Report.ZeroSpikes].
//
// A mixing warping learns from every row that has a value, gaps or not. Its leading
// elementwise links are trained as above, and the others on rows that [Impute] completes.
func TrainCensored(ctx context.Context, w Warping, x [][]float64, censored [][]int8, weights []float64) (Warping, Report, error) {
	return learnCensored(ctx, w, partial{x, censored}, weights, true)
}

// InitializeCensored is [Initialize] for the tables that [TrainCensored] takes.
func InitializeCensored(ctx context.Context, w Warping, x [][]float64, censored [][]int8, weights []float64) (Warping, error) {
	w, _, err := learnCensored(ctx, w, partial{x, censored}, weights, false)
	return w, err
}

func learnCensored(ctx context.Context, w Warping, p partial, weights []float64, train bool) (Warping, Report, error) {
	if err := checkData(p.x, weights); err != nil {
		return nil, Report{}, err
	}
	if err := p.check(); err != nil {
		return nil, Report{}, err
	}
	if !w.Shape().Elementwise && p.isIncomplete(weights) {
		return learnIncomplete(ctx, w, p, weights, train)
	}
	return learnAsGiven(ctx, w, p, weights, trainer{startsOnly: !train, triesZeroSpike: true})
}

// MarkZeros returns censored with the zeros of the chosen columns marked as limits,
// as [Report.ZeroSpikes] asks. It changes neither table.
func MarkZeros(x [][]float64, censored [][]int8, columns []bool) [][]int8 {
	if !slices.Contains(columns, true) {
		return censored
	}
	marked := make([][]int8, len(x))
	copy(marked, censored)
	for j, chosen := range columns {
		if chosen {
			marked[j] = markZeros(x[j], marked[j])
		}
	}
	return marked
}

func markZeros(x []float64, sides []int8) []int8 {
	marked := make([]int8, len(x))
	copy(marked, sides)
	for i, v := range x {
		if v == 0 && marked[i] == 0 {
			marked[i] = -1
		}
	}
	return marked
}

// A partial is a table whose cells may be limits or gaps.
type partial struct {
	x        [][]float64
	censored [][]int8
}

func (p partial) check() error {
	if p.censored != nil && len(p.censored) != len(p.x) {
		return fmt.Errorf("censored has %d columns for %d of values", len(p.censored), len(p.x))
	}
	for j, sides := range p.censored {
		if sides != nil && len(sides) != len(p.x[j]) {
			return fmt.Errorf("column %d of censored has %d rows, not %d", j, len(sides), len(p.x[j]))
		}
		if i := slices.IndexFunc(sides, func(side int8) bool { return side < -1 || side > 1 }); i >= 0 {
			return dataError(i, j, "censored must be -1, 0 or 1, not %d", sides[i])
		}
	}
	return nil
}

// sides returns the marks of column j, which may be nil.
func (p partial) sides(j int) []int8 {
	if j < 0 || p.censored == nil {
		return nil
	}
	return p.censored[j]
}

// interval returns what is known of a cell: a point, a half-line or the whole line.
func (p partial) interval(j, i int) (lo, hi float64) {
	lo, hi = p.x[j][i], p.x[j][i]
	switch sides := p.sides(j); {
	case math.IsNaN(lo):
		return math.Inf(-1), math.Inf(1)
	case sides == nil:
	case sides[i] < 0:
		lo = math.Inf(-1)
	case sides[i] > 0:
		hi = math.Inf(1)
	}
	return lo, hi
}

// count returns the number of limits and of gaps in a row.
func (p partial) count(i int) (limits, gaps int) {
	for j, column := range p.x {
		if math.IsNaN(column[i]) {
			gaps++
		} else if sides := p.sides(j); sides != nil && sides[i] != 0 {
			limits++
		}
	}
	return limits, gaps
}

// isIncomplete reports whether a row that counts has both a value and an unknown.
func (p partial) isIncomplete(weights []float64) bool {
	for i := range p.x[0] {
		if limits, gaps := p.count(i); limits+gaps > 0 && gaps < len(p.x) && (weights == nil || weights[i] > 0) {
			return true
		}
	}
	return false
}

// subset returns a copy of the given rows.
func (p partial) subset(rows []int32) partial {
	part := partial{make([][]float64, len(p.x)), make([][]int8, len(p.x))}
	for j := range p.x {
		part.x[j], part.censored[j] = cols.Pick(p.x[j], rows), pickSides(p.sides(j), rows)
	}
	return part
}

// pickSides returns the marks of the given rows, or of all for nil. It returns nil
// if none is a limit.
func pickSides(sides []int8, rows []int32) []int8 {
	if sides != nil && rows != nil {
		sides = cols.Pick(sides, rows)
	}
	if !slices.ContainsFunc(sides, func(side int8) bool { return side != 0 }) {
		return nil
	}
	return sides
}

// through returns the table as an elementwise warping leaves it, and the log-determinant
// of each row's measured cells.
func (p partial) through(w Warping) (partial, []float64, error) {
	image := partial{make([][]float64, len(p.x)), make([][]int8, len(p.x))}
	total := make([]float64, len(p.x[0]))
	if err := checkWidth(w.Shape().In, len(p.x)); err != nil {
		return image, nil, err
	}
	for j, x := range p.x {
		column := Column(w, j)
		z, logDet, err := Forward(column, p.x[j:j+1])
		if err != nil {
			return image, nil, inColumn(err, j)
		}
		sides := sidesAfter(column, x, p.sides(j))
		for i, v := range logDet {
			if !math.IsNaN(v) && (sides == nil || sides[i] == 0) {
				total[i] += v
			}
		}
		image.x[j], image.censored[j] = z[0], sides
	}
	return image, total, nil
}

// sidesAfter returns the marks of a column once w has warped it: the opposite ones
// if w decreases.
func sidesAfter(w Warping, x []float64, sides []int8) []int8 {
	i := slices.IndexFunc(x, func(v float64) bool { return !math.IsNaN(v) })
	if sides == nil || i < 0 || !decreases(w, x[i]) {
		return sides
	}
	turned := make([]int8, len(sides))
	for i, side := range sides {
		turned[i] = -side
	}
	return turned
}

// decreases reports whether a warping of one column has a negative slope at x.
func decreases(w Warping, x float64) bool {
	var s Scratch
	t, grad := Tile{X: [][]float64{{x}}, Z: cols.New(1, 1)}, Tile{cols.New(1, 1), [][]float64{{1}}, []float64{0}}
	return w.Forward(t, &s) == nil && w.Pullback(t, grad, paramValues(w.Params()), &s) == nil && grad.X[0][0] < 0
}
