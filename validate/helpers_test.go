package validate

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/anamorph/anamorph/gp"
	"github.com/anamorph/anamorph/warp"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func within(t *testing.T, name string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s = %.6g, want %.6g ± %.2g", name, got, want, tolerance)
	}
}

func random(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

// scatter draws n places in a square of side 100.
func scatter(rng *rand.Rand, n int) [][]float64 {
	coords := [][]float64{make([]float64, n), make([]float64, n)}
	for i := range n {
		coords[0][i], coords[1][i] = 100*rng.Float64(), 100*rng.Float64()
	}
	return coords
}

// drill returns holes of ten samples each, a metre apart, that drift east by
// lean for each metre down, and the hole of each sample.
func drill(rng *rand.Rand, holes int, lean float64) (coords [][]float64, labels []int) {
	coords = make([][]float64, 3)
	for h := range holes {
		east, north := 50*(float64(h%6)+0.5*rng.Float64()), 50*(float64(h/6)+0.5*rng.Float64())
		for depth := range 10 {
			for a, v := range []float64{east + lean*float64(depth), north, -float64(depth)} {
				coords[a] = append(coords[a], v)
			}
			labels = append(labels, h)
		}
	}
	return coords, labels
}

// field returns a Gaussian field of variance 1, by the spectral method, taken
// through shape. Its correlation in plan is exponential, with the given practical
// ranges east and north, and a tenth of its variance is noise.
func field(rng *rand.Rand, coords [][]float64, east, north float64, shape func(float64) float64) gp.Samples {
	const waves = 300
	values := make([]float64, len(coords[0]))
	for range waves {
		spread, phase := 3/math.Abs(rng.NormFloat64()), 2*math.Pi*rng.Float64()
		u, v := spread*rng.NormFloat64()/east, spread*rng.NormFloat64()/north
		for i := range values {
			values[i] += math.Sqrt(0.9*2/waves) * math.Cos(u*coords[0][i]+v*coords[1][i]+phase)
		}
	}
	for i, z := range values {
		values[i] = shape(z + math.Sqrt(0.1)*rng.NormFloat64())
	}
	return gp.Samples{Coords: coords, Values: [][]float64{values}}
}

func signed(z float64) float64 { return z }

func lognormal(seed uint64, n int) gp.Samples {
	rng := random(seed)
	return field(rng, scatter(rng, n), 30, 30, math.Exp)
}

func fit(t *testing.T, s gp.Samples, chain, covariance string) *gp.Model {
	t.Helper()
	return must(gp.Fit(t.Context(), s, gp.Options{
		Warping: must(warp.Parse(chain)), Covariances: []gp.Covariance{must(gp.ParseCovariance(covariance))},
	}))
}
