package gp

import (
	"fmt"
	"slices"

	"github.com/anamorph/anamorph/internal/cols"
)

// Limits lists the rows of one variable whose values are limits.
type Limits struct {
	Below []int `json:"below,omitempty"`
	Above []int `json:"above,omitempty"`
}

// Side returns the entry of [Samples.Censored] for a variable and a row, which is
// 0 where that is nil.
func (s Samples) Side(variable, row int) int8 {
	if s.Censored == nil || s.Censored[variable] == nil {
		return 0
	}
	return s.Censored[variable][row]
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

// limits returns the saved form of the censoring.
func (s Samples) limits() (all []Limits) {
	for _, sides := range s.Censored {
		var l Limits
		for i, side := range sides {
			if side < 0 {
				l.Below = append(l.Below, i)
			} else if side > 0 {
				l.Above = append(l.Above, i)
			}
		}
		all = append(all, l)
	}
	return all
}

// setLimits is the inverse of limits.
func (s *Samples) setLimits(all []Limits) error {
	for _, l := range all {
		var sides []int8
		for k, i := range slices.Concat(l.Below, l.Above) {
			if sides == nil {
				sides = make([]int8, s.Len())
			}
			if i < 0 || i >= len(sides) || sides[i] != 0 {
				return fmt.Errorf("the censored row %d is repeated or out of range", i)
			}
			if sides[i] = 1; k < len(l.Below) {
				sides[i] = -1
			}
		}
		s.Censored = append(s.Censored, sides)
	}
	return nil
}
