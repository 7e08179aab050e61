package vec

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// onEachPath runs test once for each path that this machine has.
func onEachPath(t *testing.T, test func(t *testing.T)) {
	t.Helper()
	for _, p := range Paths() {
		t.Run(p.String(), func(t *testing.T) {
			defer Use(p)()
			test(t)
		})
	}
}

func uniform(rng *rand.Rand, n int, lo, hi float64) []float64 {
	x := make([]float64, n)
	for i := range x {
		x[i] = lo + (hi-lo)*rng.Float64()
	}
	return x
}

// identical tells −0 from 0, and takes all NaNs as one.
func identical(a, b float64) bool {
	return math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b)
}

var oddValues = []float64{
	0, math.Copysign(0, -1), 1, -1, 0.5, 0x1p-1030, -0x1p-1030, 1e308, -1e308, 709, -745, math.Inf(1), math.Inf(-1), math.NaN(),
}

// A mapping is a kernel beside its formula for one value. was is what dst held.
type mapping struct {
	name    string
	kernel  func(dst, x, y []float64)
	formula func(was, x, y float64) float64
}

func pick(below bool, a, b float64) float64 {
	if below {
		return a
	}
	return b
}

func ofX(kernel func(dst, x []float64)) func(dst, x, y []float64) {
	return func(dst, x, _ []float64) { kernel(dst, x) }
}

// alone runs a kernel on one value, for those whose accuracy is tested apart.
func alone(kernel func(dst, x []float64)) func(_, x, _ float64) float64 {
	return func(_, x, _ float64) float64 {
		v := []float64{x}
		kernel(v, v)
		return v[0]
	}
}

func shiftedLogistic(dst, x []float64) { Logistic(dst, x, 2, 3) }

// The factors are powers of two, so that fusing a product changes nothing.
var mappings = []mapping{
	{"Fill", func(d, _, _ []float64) { Fill(d, 3) }, func(_, _, _ float64) float64 { return 3 }},
	{"Affine", func(d, x, _ []float64) { Affine(d, x, -0.5, 3) }, func(_, x, _ float64) float64 { return 3 - x/2 }},
	{"ShiftScale", func(d, x, _ []float64) { ShiftScale(d, x, 2, 3) }, func(_, x, _ float64) float64 { return (x + 2) * 3 }},
	{"AddAffine", func(d, x, _ []float64) { AddAffine(d, x, 0.5, 3) }, func(w, x, _ float64) float64 { return w + (x/2 + 3) }},
	{"Add", Add, func(_, x, y float64) float64 { return x + y }},
	{"Sub", Sub, func(_, x, y float64) float64 { return x - y }},
	{"Mul", Mul, func(_, x, y float64) float64 { return x * y }},
	{"Div", Div, func(_, x, y float64) float64 { return x / y }},
	{"AddMul", AddMul, func(w, x, y float64) float64 { return w + x*y }},
	{"CopySign", CopySign, func(_, x, y float64) float64 { return math.Copysign(x, y) }},
	{"Sqrt", ofX(Sqrt), func(_, x, _ float64) float64 { return math.Sqrt(x) }},
	{"Abs", ofX(Abs), func(_, x, _ float64) float64 { return math.Abs(x) }},
	{"Clamp", func(d, x, _ []float64) { Clamp(d, x, -1, 2) }, func(_, x, _ float64) float64 { return min(max(x, -1), 2) }},
	{"Snap", func(d, x, _ []float64) { Snap(d, x, -7, -1, 1, 7) }, func(_, x, _ float64) float64 { return pick(x < -1, -7, pick(x > 1, 7, x)) }},
	{"Where", func(d, x, y []float64) { Where(d, x, 1, y, x) }, func(_, x, y float64) float64 { return pick(x < 1, y, x) }},
	{"Step", func(d, x, _ []float64) { Step(d, x, 1, 5, 7) }, func(_, x, _ float64) float64 { return pick(x < 1, 5, 7) }},
	{"ZeroBelow", func(d, x, _ []float64) { ZeroBelow(d, x, 1) }, func(_, x, _ float64) float64 { return pick(x < 1, 0, x) }},
	{"Exp", ofX(Exp), alone(Exp)},
	{"ExpAffine", func(d, x, _ []float64) { ExpAffine(d, x, -1, 3) }, func(_, x, _ float64) float64 { return 3 - alone(Exp)(0, x, 0) }},
	{"Logistic", ofX(shiftedLogistic), alone(shiftedLogistic)},
	{"LogShiftScale", func(d, x, _ []float64) { LogShiftScale(d, x, 1, 3) }, func(_, x, _ float64) float64 { return alone(Log)(0, (x+1)*3, 0) }},
	{"AddLog", func(d, x, _ []float64) { AddLog(d, x, 3) }, func(w, x, _ float64) float64 { return w + (alone(Log)(0, x, 0) + 3) }},
	{"Expm1", ofX(Expm1), alone(Expm1)},
	{"Log", ofX(Log), alone(Log)},
	{"Log1p", ofX(Log1p), alone(Log1p)},
	{"Sinh", ofX(Sinh), alone(Sinh)},
	{"Asinh", ofX(Asinh), alone(Asinh)},
}

// longestTest covers two full passes of the widest loop, and every remainder.
const longestTest = 100

func TestMappingsAtEveryLengthAndInPlace(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(1, 1))
		for _, m := range mappings {
			for n := range longestTest {
				x, y := uniform(rng, n, float64(-3*(n%2)), 3), make([]float64, n)
				for i := range y {
					y[i] = []float64{1, -1, 0.5, -0.25}[rng.IntN(4)]
					if rng.IntN(30) == 0 {
						x[i] = oddValues[rng.IntN(len(oddValues))]
					}
				}
				checkMapping(t, m, uniform(rng, n, -1, 1), x, y, false)
				checkMapping(t, m, x, x, y, true)
			}
		}
	})
}

func checkMapping(t *testing.T, m mapping, was, x, y []float64, inPlace bool) {
	t.Helper()
	fence := slices.Repeat([]float64{42}, 9)
	fenced := slices.Concat(fence, was, fence)
	dst, src := fenced[len(fence):][:len(x)], x
	if inPlace {
		src = dst
	}
	m.kernel(dst, src, y)
	for i, got := range dst {
		if want := m.formula(was[i], x[i], y[i]); !identical(got, want) {
			t.Fatalf("%s(%v, %v) at %d of %d = %v, want %v", m.name, x[i], y[i], i, len(x), got, want)
		}
	}
	if !slices.Equal(fenced[:len(fence)], fence) || !slices.Equal(fenced[len(fence)+len(x):], fence) {
		t.Fatalf("%s wrote outside its %d values", m.name, len(x))
	}
}

func TestReductions(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(2, 2))
		for n := 1; n < longestTest; n++ {
			// Whole numbers add up exactly in any order.
			x, y, z := make([]float64, n), make([]float64, n), make([]float64, n)
			var want [3]float64
			for i := range x {
				x[i], y[i], z[i] = float64(1+rng.IntN(999)), float64(-1-rng.IntN(999)), float64(rng.IntN(999))
				want = [3]float64{want[0] + x[i], want[1] + x[i]*y[i], want[2] + x[i]*y[i]*z[i]}
			}
			if got := [3]float64{Sum(x), Dot(x, y), Dot3(x, y, z)}; got != want {
				t.Fatalf("sums of %d values = %v, want %v", n, got, want)
			}
			for _, v := range [][]float64{x, y} {
				withNaN := slices.Insert(slices.Clone(v), rng.IntN(n+1), math.NaN())
				if lo, hi := MinMax(withNaN); lo != slices.Min(v) || hi != slices.Max(v) {
					t.Fatalf("MinMax(%v) = %v, %v", withNaN, lo, hi)
				}
			}
		}
		if lo, hi := MinMax(nil); Sum(nil) != 0 || !math.IsInf(lo, 1) || !math.IsInf(hi, -1) {
			t.Errorf("of nothing: Sum = %v, MinMax = %v, %v", Sum(nil), lo, hi)
		}
	})
}

func TestOutside(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		for n := range longestTest {
			for _, lo := range []float64{-1, 1} {
				x := slices.Repeat([]float64{lo, 2}, n)[:n]
				if got := Outside(x, lo, 2); got != -1 {
					t.Fatalf("Outside of %d values in range = %d", n, got)
				}
				for i := range x {
					spoiled := slices.Clone(x)
					spoiled[i] = []float64{math.NaN(), -1.5, 2.5}[i%3]
					if got := Outside(spoiled, lo, 2); got != i {
						t.Fatalf("Outside(%v) = %d, want %d", spoiled, got, i)
					}
				}
			}
		}
	})
}

func TestWithinAllFiniteNumbers(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		for _, v := range oddValues {
			for _, rest := range []float64{1, largest} { // The second overflows a sum.
				x := append(slices.Repeat([]float64{rest}, 70), v)
				if got := Within(x, -largest, largest); got != (math.Abs(v) <= largest) {
					t.Errorf("Within is %v for %v among %v", got, v, rest)
				}
			}
		}
	})
}

func TestMisusePanics(t *testing.T) {
	one, two := make([]float64, 1), make([]float64, 2)
	for name, call := range map[string]func(){
		"short dst":   func() { Exp(one, two) },
		"short input": func() { Add(two, two, one) },
		"short slope": func() { Cubic(two, one, make([][4]float64, 1), make([]int32, 2), two) },
		"empty table": func() { CubicRoot(one, nil, make([]int32, 1), one) },
		"no path":     func() { Use(Paths()[0] + 1) },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("no panic")
				}
			}()
			call()
		})
	}
}

func TestSlicesStayOnTheStack(t *testing.T) {
	allocations := testing.AllocsPerRun(10, func() {
		var (
			x, y   [40]float64
			index  [40]int32
			pieces [2][4]float64
		)
		Exp(y[:], x[:])
		AddMul(y[:], x[:], y[:])
		Search(index[:], x[:], y[:])
		Cubic(x[:], y[:], pieces[:], index[:], x[:])
		CubicRoot(x[:], pieces[:], index[:], y[:])
		Fill(x[:], Dot(x[:], y[:])+float64(Outside(x[:], 0, 1)))
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestEnvironmentOnlyNarrowsThePath(t *testing.T) {
	got := []Path{capped(AVX512, "avx2"), capped(AVX2, "go"), capped(AVX2, "avx512"), capped(AVX2, "")}
	if want := []Path{AVX2, Go, AVX2, AVX2}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
