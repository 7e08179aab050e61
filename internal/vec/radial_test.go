package vec

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestRadialKernels(t *testing.T) {
	kernels := map[string]struct {
		run     func(value, slope, squared []float64)
		formula func(h float64) float64
	}{
		"Matern": {
			func(value, slope, squared []float64) { Matern(value, slope, squared, 2, 3, 5, 7) },
			func(h float64) float64 { return (3 + 10*h + 28*h*h) * math.Exp(-2*h) },
		},
		"Bell": {
			func(value, slope, squared []float64) { Bell(value, slope, squared, 3, 2) },
			func(h float64) float64 { return 2 * math.Exp(-3*h*h) },
		},
		"Spherical": {
			func(value, slope, squared []float64) { Spherical(value, slope, squared, 2) },
			func(h float64) float64 { return pick(h < 1, 2-3*h+h*h*h, 0) },
		},
	}
	squared := append([]float64{0, 1e60}, uniform(rand.New(rand.NewPCG(1, 2)), 99, 0.01, 3)...)
	onEachPath(t, func(t *testing.T) {
		for name, k := range kernels {
			value, slope, only := make([]float64, len(squared)), make([]float64, len(squared)), slices.Clone(squared)
			k.run(value, slope, squared)
			k.run(only, nil, only)
			if !slices.Equal(value, only) || value[0] != k.formula(0) || slope[0]*0 != 0 || value[1] != 0 || slope[1] != 0 {
				t.Errorf("%s at the ends: values %v and %v, slopes %v", name, value[:2], only[:2], slope[:2])
			}
			for i, h2 := range squared[2:] {
				f := func(h2 float64) float64 { return k.formula(math.Sqrt(h2)) }
				want := (f(h2+1e-6) - f(h2-1e-6)) / 2e-6
				if !(math.Abs(value[i+2]-f(h2)) < 1e-14 && math.Abs(slope[i+2]-want) < 1e-6) {
					t.Errorf("%s(%g) = %g, %g; want %g, %g", name, h2, value[i+2], slope[i+2], f(h2), want)
				}
			}
		}
	})
}
