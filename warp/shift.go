package warp

import (
	"context"
	"math"
)

const (
	// defaultShift serves until the warping has seen data.
	defaultShift = 1e-6
	// negligibleShare of the smallest value is the shift of a column without zeros.
	negligibleShare = 1e-9
	// roundingShare of the shift is how far rounding in a chain can move a zero.
	// Backward turns what lies below it into an exact zero.
	roundingShare = 1e-11
)

// shifted is the part of a curve on x ≥ 0 that gives zero a logarithm.
type shifted struct{ shift float64 }

func newShifted(s *settings) shifted {
	shift := s.value("shift", defaultShift)
	s.require(shift >= 0, "shift must not be negative")
	return shifted{shift}
}

func (f shifted) support() support {
	if f.shift == 0 {
		return support{hi: realLine.hi, open: true, advice: "zeros need a shift, and negative values yeojohnson or arcsinh"}
	}
	return support{hi: realLine.hi, slackLo: roundingShare * f.shift, advice: "for negative values use yeojohnson or arcsinh"}
}

func startShift(_ context.Context, c column) (Values, error) {
	return Values{"shift": {c.shift(func(x float64) float64 { return x })}}, nil
}

// shift returns the stated shift, or else one in proportion to the data, so that
// their unit does not matter: the smallest positive distance from the bound where
// some values are on it, and otherwise a negligible share of that.
func (c column) shift(distance func(x float64) float64) float64 {
	smallest, hasZero := smallestPositive(c.x, distance)
	switch {
	case math.IsInf(smallest, 1):
		smallest = defaultShift
	case !hasZero:
		smallest *= negligibleShare
	}
	return c.number("shift", smallest)
}

// smallestPositive returns the least size above zero, and whether any is zero.
func smallestPositive(x []float64, size func(x float64) float64) (smallest float64, hasZero bool) {
	smallest = math.Inf(1)
	for _, v := range x {
		if d := size(v); d == 0 {
			hasZero = true
		} else if d < smallest {
			smallest = d
		}
	}
	return smallest, hasZero
}
