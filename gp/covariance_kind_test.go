package gp

import (
	"math"
	"testing"
)

func TestEveryKindKeepsTheConventions(t *testing.T) {
	const sill, step = 2, 1e-6
	for _, k := range kinds {
		at := func(squared float64) (value, slope float64) {
			values, slopes, alone := []float64{squared}, []float64{0}, []float64{squared}
			k.evaluate(values, slopes, sill)
			k.evaluate(alone, nil, sill)
			within(t, k.name+" without its slope", alone[0], values[0], 1e-14)
			return values[0], slopes[0]
		}
		origin, slope := at(0)
		within(t, k.name+" at 0", origin, sill, 1e-14)
		if !isFinite(slope) {
			t.Errorf("%s has the slope %g at 0", k.name, slope)
		}
		if atRange, _ := at(1); math.Abs(atRange) > 1e-14 {
			within(t, k.name+" at its range", atRange, sill*math.Exp(-3), 1e-9)
		}
		if nearby, _ := at(step * step); k.smooth != (sill-nearby < step/100) {
			t.Errorf("%s falls by %g over %g, and smooth is %t", k.name, sill-nearby, step, k.smooth)
		}
		for _, squared := range []float64{0.01, 0.3, 0.9, 1.5, 1e6} {
			before, _ := at(squared - step)
			after, _ := at(squared + step)
			_, slope := at(squared)
			within(t, k.name+" slope", slope, (after-before)/(2*step), 1e-5)
		}
	}
}
