package vec

import (
	"flag"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"
)

var samples = flag.Int("samples", 150, "arguments for each range of each elementary function")

const precision = 128

func exact(x float64) *big.Float { return big.NewFloat(x).SetPrec(precision) }

func temp() *big.Float { return new(big.Float).SetPrec(precision) }

// bigExpm1 sums the Taylor series at x/2ⁿ, then doubles the argument n times
// by e²ˣ − 1 = t(t + 2), with t = eˣ − 1.
func bigExpm1(x *big.Float) *big.Float {
	halvings := max(0, x.MantExp(nil)+8)
	small := temp().SetMantExp(x, -halvings)
	t := exact(0)
	for j := 12.0; j > 0; j-- {
		t.Add(t, exact(1)).Mul(t, small).Quo(t, exact(j))
	}
	for range halvings {
		t.Mul(t, temp().Add(t, exact(2)))
	}
	return t
}

func bigExp(x *big.Float) *big.Float {
	if x.Sign() < 0 {
		return temp().Quo(exact(1), bigExp(temp().Neg(x)))
	}
	return temp().Add(bigExpm1(x), exact(1))
}

func bigSinh(x *big.Float) *big.Float {
	twice := temp().Sub(bigExpm1(x), bigExpm1(temp().Neg(x)))
	return twice.Quo(twice, exact(2))
}

// A reference returns f(x) far beyond float64 precision, given a value near it.
type reference func(x, near float64) *big.Float

func direct(f func(*big.Float) *big.Float) reference {
	return func(x, _ float64) *big.Float { return f(exact(x)) }
}

// inverse takes Newton's step on f(y) = x. From a start within a few ulp that
// is exact for our purpose, and from a bad start it is far from the start.
func inverse(f, slope func(*big.Float) *big.Float) reference {
	return func(x, near float64) *big.Float {
		y := exact(near)
		step := temp().Sub(f(y), exact(x))
		return y.Sub(y, step.Quo(step, slope(y)))
	}
}

func bigCosh(x *big.Float) *big.Float {
	twice := temp().Add(bigExp(x), bigExp(temp().Neg(x)))
	return twice.Quo(twice, exact(2))
}

// ulps returns the distance from want to got, in units of the last place.
func ulps(got float64, want *big.Float) float64 {
	miss := temp().Sub(exact(got), want)
	distance, _ := miss.SetMantExp(miss, -max(want.MantExp(nil)-53, -1074)).Float64()
	return math.Abs(distance)
}

const (
	tiny       = math.SmallestNonzeroFloat64
	largest    = math.MaxFloat64
	lastExp    = 709.782712893384  // The greatest x with a finite eˣ.
	lastSinh   = 710.4758600739439 // Likewise for sinh.
	firstLog1p = -1 + 0x1p-53      // The least x with a finite ln(1 + x).
)

var elementaries = []struct {
	name   string
	kernel func(dst, x []float64)
	edges  func(float64) float64 // Trusted where it gives 0, ±Inf or NaN.
	want   reference
	limit  float64
	ranges [][2]float64
}{
	{"Exp", Exp, math.Exp, direct(bigExp), 2,
		[][2]float64{{-1, 1}, {-40, 40}, {-746, -700}, {700, lastExp}, {tiny, 700}, {-tiny, -700}}},
	{"Expm1", Expm1, math.Expm1, direct(bigExpm1), 2,
		[][2]float64{{-1.1, 1.1}, {0.34, 0.42}, {-40, 40}, {700, lastExp}, {tiny, 700}, {-tiny, -800}}},
	{"Sinh", Sinh, math.Sinh, direct(bigSinh), 4,
		[][2]float64{{-1.1, 1.1}, {-40, 40}, {700, lastSinh}, {tiny, 700}, {-tiny, -lastSinh}}},
	{"Log", Log, math.Log, inverse(bigExp, bigExp), 2,
		[][2]float64{{0.5, 3}, {1.4, 1.5}, {0.999999, 1.000001}, {tiny, 1e-307}, {tiny, largest}, {1e307, largest}}},
	{"Log1p", Log1p, math.Log1p, inverse(bigExpm1, bigExp), 2,
		[][2]float64{{-0.9, 2}, {0.4, 0.5}, {-0.4, -0.28}, {firstLog1p, -0.999999}, {-tiny, -0.5}, {1, 1e20}, {tiny, largest}}},
	{"Asinh", Asinh, math.Asinh, inverse(bigSinh, bigCosh), 4,
		[][2]float64{{-3, 3}, {0.3, 0.5}, {1e-10, 1e20}, {tiny, largest}, {-tiny, -largest}}},
}

// spread returns both ends and random points between them: even in value for a
// narrow range, and even in the exponent for a wide one.
func spread(rng *rand.Rand, from, to float64) []float64 {
	x := uniform(rng, *samples, from, to)
	if to/from > 1e6 {
		first := math.Float64bits(from)
		for i := range x {
			x[i] = math.Float64frombits(first + rng.Uint64N(math.Float64bits(to)-first))
		}
	}
	return append(x, from, to)
}

func TestAccuracyAgainstBigFloats(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(3, 3))
		for _, f := range elementaries {
			var worst, at float64
			for _, r := range f.ranges {
				x := spread(rng, r[0], r[1])
				y := make([]float64, len(x))
				f.kernel(y, x)
				for i := range x {
					if !within(y[i], -largest, largest) {
						t.Fatalf("%s(%v) = %v", f.name, x[i], y[i])
					}
					if miss := ulps(y[i], f.want(x[i], y[i])); miss > worst {
						worst, at = miss, x[i]
					}
				}
			}
			t.Logf("%s: %.2f ulp at %v", f.name, worst, at)
			if worst > f.limit {
				t.Errorf("%s is more than %v ulp out", f.name, f.limit)
			}
		}
	})
}

func TestZerosInfinitiesAndNaN(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		for _, f := range elementaries {
			for _, x := range append([]float64{711, -746, -2, largest, -largest}, oddValues...) {
				want := f.edges(x)
				if want != 0 && within(want, -largest, largest) && !math.IsInf(x, 0) && x != 0 {
					continue
				}
				// One odd value among usual ones, in a slice long enough for the quick loop.
				v := make([]float64, longestTest)
				Fill(v, 2)
				v[5] = x
				if f.kernel(v, v); !identical(v[5], want) {
					t.Errorf("%s(%v) = %v, want %v", f.name, x, v[5], want)
				}
			}
		}
	})
}

func TestLogisticAgainstBigFloats(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		x := append(spread(rand.New(rand.NewPCG(4, 4)), -40, 40), 0, -699, -701, -708, 699, 701, 1000)
		y := make([]float64, len(x))
		Logistic(y, x, 1, 0)
		for i, v := range x {
			below := temp().Add(exact(1), bigExp(exact(-v)))
			if miss := ulps(y[i], below.Quo(exact(1), below)); !(miss <= 4) {
				t.Errorf("Logistic(%v) = %v is %.2f ulp out", v, y[i], miss)
			}
		}
		ends := []float64{math.Inf(-1), -1e300, 1e300, math.Inf(1), math.NaN()}
		if Logistic(ends, ends, 2, 3); !slices.EqualFunc(ends, []float64{3, 3, 5, 5, math.NaN()}, identical) {
			t.Errorf("at the ends Logistic is %v", ends)
		}
	})
}
