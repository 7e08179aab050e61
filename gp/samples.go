package gp

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/vec"
	"github.com/anamorph/anamorph/warp"
)

// Samples are measurements at places.
type Samples struct {
	// Coords has one, two or three columns: east, north and up.
	Coords [][]float64
	// LonLat means that the coordinates are longitude and latitude in degrees,
	// and any third is in metres. Ranges are then in kilometres.
	LonLat bool
	// Covariates are terms of the mean. A row with a gap in one is left out.
	Covariates []Covariate
	// Values has a column for each variable. A row with a gap in a coordinate
	// is left out.
	Values [][]float64
	// Censored marks the values that are limits: -1 if the true value is below the
	// one given, and 1 if it is above. Nil, and a nil column, mean that none is.
	Censored [][]int8
	// Weights set the warping's start, and play no part in the likelihood. Nil
	// means cell declustering.
	Weights []float64
}

// A PlaceError is a fault in the coordinates of a sample or a target.
type PlaceError struct {
	// Row counts from 0.
	Row int
	Err error
}

func (e *PlaceError) Error() string { return fmt.Sprintf("row %d: %v", e.Row, e.Err) }
func (e *PlaceError) Unwrap() error { return e.Err }

var (
	// ErrTooFew is the cause when a variable has too few samples.
	ErrTooFew = errors.New("too few samples")
	// ErrFar is the cause when a target lies far outside the samples.
	ErrFar = errors.New("the target is far outside the samples")

	errNoRows   = fmt.Errorf("%w: every row has a gap", ErrTooFew)
	errOverflow = errors.New("the likelihood is not finite; check the stated covariance against the scale of the values")
)

// Len returns the number of rows.
func (s Samples) Len() int {
	if len(s.Coords) == 0 {
		return 0
	}
	return len(s.Coords[0])
}

// Subset returns a copy of some rows. It panics if one is out of range.
func (s Samples) Subset(rows []int) Samples {
	subset := Samples{Coords: cols.PickRows(s.Coords, rows), LonLat: s.LonLat, Values: cols.PickRows(s.Values, rows), Censored: cols.PickRows(s.Censored, rows)}
	for _, c := range s.Covariates {
		subset.Covariates = append(subset.Covariates, Covariate{cols.Pick(c.Values, rows), slices.Clone(c.Categories)})
	}
	if s.Weights != nil {
		subset.Weights = cols.Pick(s.Weights, rows)
	}
	return subset
}

func (s Samples) clone() Samples { return s.Subset(cols.Sequence(s.Len())) }

// maxSamples keeps positions within an int32.
const maxSamples = 1 << 30

// Check returns an error if the columns differ in length or hold a number that
// no model can take.
func (s Samples) Check() error {
	if err := checkCoords(s.Coords); err != nil {
		return err
	}
	targets := s.Targets()
	if err := cmp.Or(s.checkLonLat(), s.design().check(targets)); err != nil {
		return err
	}
	switch n := s.Len(); {
	case n > maxSamples:
		return fmt.Errorf("there are %d samples, and the limit is %d", n, maxSamples)
	case len(s.Values) == 0:
		return errors.New("the samples have no variable")
	case s.Weights != nil && len(s.Weights) != n:
		return fmt.Errorf("there are %d weights for %d samples", len(s.Weights), n)
	}
	for j, column := range s.Values {
		if len(column) != s.Len() {
			return fmt.Errorf("variable %d has %d rows, and the coordinates have %d", j, len(column), s.Len())
		}
		if i := slices.IndexFunc(column, isHuge); i >= 0 {
			return &warp.DataError{Row: i, Column: j, Err: fmt.Errorf("the value %g is beyond ±%g", column[i], largest)}
		}
	}
	for i, w := range s.Weights {
		if !(w >= 0 && w <= largest) && !cols.HasGap(targets, i) && cols.HasValue(s.Values, i) {
			return &warp.DataError{Row: i, Column: -1, Err: fmt.Errorf("the weight is %g; it must be a number of at least 0", w)}
		}
	}
	return s.checkCensored()
}

func isHuge(v float64) bool { return math.Abs(v) > largest }

func checkCoords(coords [][]float64) error {
	if len(coords) < 1 || len(coords) > 3 {
		return fmt.Errorf("places have one, two or three coordinates, not %d", len(coords))
	}
	for a, column := range coords {
		if len(column) != len(coords[0]) {
			return fmt.Errorf("coordinate %d has %d rows, and coordinate 0 has %d", a, len(column), len(coords[0]))
		}
		if i := slices.IndexFunc(column, isHuge); i >= 0 {
			return &PlaceError{i, fmt.Errorf("the coordinate %g is beyond ±%g", column[i], largest)}
		}
	}
	return nil
}

// nonNegative reports, for each variable, whether no sample is below zero.
func (s Samples) nonNegative() []bool {
	flags := make([]bool, len(s.Values))
	for j, column := range s.Values {
		lo, _ := vec.MinMax(column)
		flags[j] = lo >= 0
	}
	return flags
}

// Side returns the entry of [Samples.Censored] for a variable and a row, which is
// 0 where that is nil.
func (s Samples) Side(variable, row int) int8 {
	return cols.Side(s.Censored, variable, row)
}

// Select returns the samples with only some variables. They share their memory.
func (s Samples) Select(variables ...int) Samples {
	if s.Values = cols.Pick(s.Values, variables); s.Censored != nil {
		s.Censored = cols.Pick(s.Censored, variables)
	}
	return s
}

func (s Samples) checkCensored() error {
	if s.Censored != nil && len(s.Censored) != len(s.Values) {
		return fmt.Errorf("there are %d columns of censoring for %d variables", len(s.Censored), len(s.Values))
	}
	for j, sides := range s.Censored {
		if sides != nil && len(sides) != s.Len() || slices.ContainsFunc(sides, func(side int8) bool { return side < -1 || side > 1 }) {
			return fmt.Errorf("the censoring of variable %d needs -1, 0 or 1 for each of the %d samples", j, s.Len())
		}
	}
	return nil
}
