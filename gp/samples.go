package gp

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/near"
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

func sequence(n int) []int {
	rows := make([]int, n)
	for i := range rows {
		rows[i] = i
	}
	return rows
}

// maxSamples keeps positions within an int32.
const maxSamples = 1 << 30

func (s Samples) check() error {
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

// A group is some variables that one warping takes together, on the rows that
// have any of them.
type group struct {
	variables []int
	rows      []int
	Samples
}

// groups returns one for each variable if the warping is elementwise, and
// otherwise one for all.
func (s Samples) groups(elementwise bool) []group {
	if !elementwise {
		return []group{s.group(cols.Sequence(len(s.Values)))}
	}
	groups := make([]group, len(s.Values))
	for j := range groups {
		groups[j] = s.group([]int{j})
	}
	return groups
}

func (s Samples) group(variables []int) group {
	s = s.Select(variables...)
	targets := s.Targets()
	rows := slices.DeleteFunc(cols.Sequence(s.Len()), func(i int) bool { return cols.HasGap(targets, i) || !cols.HasValue(s.Values, i) })
	if len(rows) < s.Len() {
		s = s.Subset(rows)
	}
	return group{variables, rows, s}
}

// withoutRepeats drops rows that repeat an earlier one in place and values.
// They would be taken as proof that there is no noise. If it is stated that there
// is none, twins that differ would be impossible, and placeOnly drops them too.
func (g group) withoutRepeats(placeOnly bool) group {
	type key struct {
		place near.Point
		value float64
	}
	first := make(map[key]int32, g.Len())
	distinct := slices.DeleteFunc(cols.Sequence(g.Len()), func(i int) bool {
		var k key
		if !placeOnly {
			k.value = g.Values[0][i]
		}
		for a, column := range g.Coords {
			k.place[a] = column[i]
		}
		earlier, seen := first[k]
		if !seen {
			first[k] = int32(i)
		}
		return seen && (placeOnly || !slices.ContainsFunc(g.Values, func(column []float64) bool { return column[i] != column[earlier] }))
	})
	if len(distinct) == g.Len() {
		return g
	}
	return group{g.variables, cols.Pick(g.rows, distinct), g.Subset(distinct)}
}

// variable returns the group's only variable, or -1 if it has several.
func (g group) variable() int {
	if len(g.variables) > 1 {
		return -1
	}
	return g.variables[0]
}

// blame returns a [*warp.DataError] about the group as a whole.
func (g group) blame(err error) error {
	return &warp.DataError{Row: -1, Column: g.variable(), Err: err}
}

// locate renumbers a [*warp.DataError] from the group's rows and columns to
// those of all samples. Other errors pass through.
func (g group) locate(err error) error {
	e, ok := errors.AsType[*warp.DataError](err)
	if !ok {
		return err
	}
	located := &warp.DataError{Row: -1, Column: g.variable(), Err: e.Err}
	if e.Row >= 0 {
		located.Row = g.rows[e.Row]
	}
	if located.Column < 0 {
		located.Column = e.Column
	}
	return located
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

// A Column is numbers whose gaps are null in JSON.
type Column []float64

// MarshalJSON writes numbers that read back exactly.
func (c Column) MarshalJSON() ([]byte, error) {
	cells := make([]*float64, len(c))
	for i := range c {
		if !math.IsNaN(c[i]) {
			cells[i] = &c[i]
		}
	}
	return json.Marshal(cells)
}

// UnmarshalJSON reads null as NaN.
func (c *Column) UnmarshalJSON(text []byte) error {
	var cells []*float64
	if err := json.Unmarshal(text, &cells); err != nil {
		return err
	}
	*c = make(Column, len(cells))
	for i, cell := range cells {
		if (*c)[i] = math.NaN(); cell != nil {
			(*c)[i] = *cell
		}
	}
	return nil
}
