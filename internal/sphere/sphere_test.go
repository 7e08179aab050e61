package sphere

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestUnwrapped(t *testing.T) {
	for _, c := range [][2][]float64{
		{{179, -179}, {179, 181}},
		{{359, 1}, {-1, 1}},
		{{264, 265}, {264, 265}},
		{{-96, -95}, {-96, -95}},
		{{179, math.NaN(), -179}, {179, math.NaN(), 181}},
		{{-179, -90, -20, 20, 90, 179}, {-179, -90, -20, 20, 90, 179}},
	} {
		if got := Unwrapped(c[0]); !floats.Same(got, c[1]) {
			t.Errorf("%v gives %v, want %v", c[0], got, c[1])
		}
	}
}
