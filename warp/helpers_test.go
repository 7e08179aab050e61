package warp_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/anamorph/anamorph/internal/shared"
	"github.com/anamorph/anamorph/warp"
)

var nan = math.NaN()

// column returns a table of one column.
func column(values ...float64) [][]float64 { return [][]float64{values} }

// draws returns a column of n values made from seeded standard normal ones.
func draws(seed uint64, n int, from func(g float64) float64) [][]float64 {
	rng, values := rand.New(rand.NewPCG(seed, 0)), make([]float64, n)
	for i := range values {
		values[i] = from(rng.NormFloat64())
	}
	return column(values...)
}

func scaled(x [][]float64, by float64) [][]float64 {
	result := make([][]float64, len(x))
	for j := range x {
		for _, v := range x[j] {
			result[j] = append(result[j], by*v)
		}
	}
	return result
}

func jura(t testing.TB, names ...string) [][]float64 {
	return shared.Columns(t, "../examples/jura_train.csv", names...)
}

func noError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t testing.TB, err error, fragments ...string) {
	t.Helper()
	for _, fragment := range fragments {
		if err == nil || !strings.Contains(err.Error(), fragment) {
			t.Errorf("got error %v, want one with %q", err, fragment)
		}
	}
}

func parse(t testing.TB, chain string) warp.Warping {
	t.Helper()
	w, err := warp.Parse(chain)
	noError(t, err)
	return w
}

func initialize(t testing.TB, chain string, x [][]float64, weights []float64) warp.Warping {
	t.Helper()
	w, err := warp.Initialize(t.Context(), parse(t, chain), x, weights)
	noError(t, err)
	return w
}

func train(t testing.TB, chain string, x [][]float64, weights []float64) (warp.Warping, warp.Report) {
	t.Helper()
	w, report, err := warp.Train(t.Context(), parse(t, chain), x, weights)
	noError(t, err)
	return w, report
}

func fit(t testing.TB, chain string, x [][]float64) warp.Warping {
	t.Helper()
	w, _ := train(t, chain, x, nil)
	return w
}

func forward(t testing.TB, w warp.Warping, x [][]float64) (z [][]float64, logDet []float64) {
	t.Helper()
	z, logDet, err := warp.Forward(w, x)
	noError(t, err)
	return z, logDet
}

func latent(t testing.TB, w warp.Warping, x [][]float64) [][]float64 {
	t.Helper()
	z, _ := forward(t, w, x)
	return z
}

func backward(t testing.TB, w warp.Warping, z [][]float64) [][]float64 {
	t.Helper()
	x, err := warp.Backward(w, z)
	noError(t, err)
	return x
}

func meanLogDensity(t testing.TB, w warp.Warping, x [][]float64) (mean float64) {
	t.Helper()
	density, err := warp.LogDensity(w, x)
	noError(t, err)
	for _, d := range density {
		mean += d / float64(len(density))
	}
	return mean
}

// learned returns a number that the first link of a one-column chain learned.
func learned(w warp.Warping, name string) float64 { return warp.Links(w)[0].Spec().Learned[0][name][0] }

// near demands agreement within the tolerance, relative for values above 1. Gaps match gaps.
func near(t testing.TB, what string, got, want [][]float64, tolerance float64) {
	t.Helper()
	if len(got) != len(want) || len(got[0]) != len(want[0]) {
		t.Fatalf("%s: got %d × %d values, want %d × %d", what, len(got[0]), len(got), len(want[0]), len(want))
	}
	for j := range want {
		for i, w := range want[j] {
			if g := got[j][i]; !(math.Abs(g-w) <= tolerance*max(1, math.Abs(w))) && (!math.IsNaN(g) || !math.IsNaN(w)) {
				t.Fatalf("%s: row %d, column %d is %v, want %v", what, i, j, g, w)
			}
		}
	}
}

func wantIncreasing(t testing.TB, what string, values []float64) {
	t.Helper()
	for i, v := range values {
		if !(math.Abs(v) < 1e300) || i > 0 && v <= values[i-1] {
			t.Fatalf("%s: %v is not finite and increasing", what, values)
		}
	}
}

// A reference is geoML's output after initialization, with its tables as columns.
type reference struct {
	Chain   string      `json:"chain"`
	X       [][]float64 `json:"x"`
	Weights []float64   `json:"weights"`
	Z       [][]float64 `json:"z"`
	LogDet  []float64   `json:"log_det"`
	ProbeZ  [][]float64 `json:"probe_z"`
	ProbeX  [][]float64 `json:"probe_x"`
}

func readReference(t testing.TB, name string) (r reference) {
	text, err := os.ReadFile(shared.Path(t, "reference/"+name+".json"))
	noError(t, err)
	noError(t, json.Unmarshal(text, &r))
	for _, rows := range []*[][]float64{&r.X, &r.Z, &r.ProbeZ, &r.ProbeX} {
		var columns [][]float64
		for i, row := range *rows {
			if i == 0 {
				columns = make([][]float64, len(row))
			}
			for j, v := range row {
				columns[j] = append(columns[j], v)
			}
		}
		*rows = columns
	}
	return r
}
