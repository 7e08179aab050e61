// Package warptest checks that a warping keeps the contract of package warp.
//
// Every kind in package warp passes it. To check one of your own:
//
//	warptest.Check(t, warptest.Case{Warping: myWarping(), Data: warptest.Skewed(200, 2)})
package warptest

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/anamorph/anamorph/warp"
)

// A Case is a warping, not yet initialized, with data that suit it.
type Case struct {
	Warping warp.Warping
	Data    [][]float64
	// Tolerance is the relative error of a round trip. The default is 1e-9. The
	// checks of derivatives allow 1e-5, or ten times this if that is more.
	Tolerance float64
	// Perturbation is how far the free coordinates are moved for the second round
	// of checks. The default is 0.3.
	Perturbation float64
	// Closed means that each row of Data sums to one total, so that derivatives are
	// taken along that plane.
	Closed bool
	// Lossy means that forward drops information, so that only latent values,
	// and not data, make the round trip.
	Lossy bool
	// Kinked means that the slope jumps at the values of Data, so that derivatives
	// are taken between them.
	Kinked bool
}

// Check runs the whole suite on a case: after Initialize, and again at perturbed
// parameters.
func Check(t *testing.T, c Case) {
	t.Helper()
	if c.Tolerance == 0 {
		c.Tolerance = 1e-9
	}
	if c.Perturbation == 0 {
		c.Perturbation = 0.3
	}
	w := initialize(t, c, nil)
	t.Run("weights", func(t *testing.T) { checkWeights(t, c, w) })
	t.Run("start", func(t *testing.T) { checkAll(t, c, w) })
	if len(warp.NewCoordinates(w).Start) > 0 {
		t.Run("perturbed", func(t *testing.T) { checkAll(t, c, perturb(w, c.Perturbation)) })
	}
}

func checkAll(t *testing.T, c Case, w warp.Warping) {
	for _, check := range []struct {
		name string
		run  func(*testing.T, Case, warp.Warping)
	}{
		{"round trip", checkRoundTrip},
		{"tails", checkTails},
		{"log-det", checkLogDet},
		{"input gradient", checkInputGradient},
		{"parameter gradient", checkParamGradient},
		{"elementwise", checkElementwise},
		{"monotone", checkMonotone},
		{"limits", checkLimits},
		{"save and load", checkSaveAndLoad},
		{"allocation", checkAllocation},
		{"same bits", checkSameBits},
	} {
		t.Run(check.name, func(t *testing.T) { check.run(t, c, w) })
	}
}

// Uncovered returns the registered kinds that none of the cases uses.
func Uncovered(cases []Case) []string {
	missing := warp.Kinds()
	var cover func(warp.Spec)
	cover = func(spec warp.Spec) {
		missing = slices.DeleteFunc(missing, func(kind string) bool { return kind == spec.Kind })
		for _, link := range spec.Links {
			cover(link)
		}
	}
	for _, c := range cases {
		cover(c.Warping.Spec())
	}
	return missing
}

func initialize(t *testing.T, c Case, weights []float64) warp.Warping {
	t.Helper()
	w, err := warp.Initialize(t.Context(), c.Warping, c.Data, weights)
	if err != nil {
		t.Fatal(err)
	}
	return w
}

// perturb moves every free coordinate at random, and stays inside the box.
func perturb(w warp.Warping, size float64) warp.Warping {
	rng, c := seeded(), warp.NewCoordinates(w)
	u := slices.Clone(c.Start)
	for i := range u {
		u[i] = min(max(u[i]+size*(2*rng.Float64()-1), c.Lower[i]+0.01), c.Upper[i]-0.01)
	}
	return c.At(u)
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func forward(t *testing.T, w warp.Warping, x [][]float64) (z [][]float64, logDet []float64) {
	t.Helper()
	z, logDet, err := warp.Forward(w, x)
	if err != nil {
		t.Fatal(err)
	}
	return z, logDet
}

func backward(t *testing.T, w warp.Warping, z [][]float64) [][]float64 {
	t.Helper()
	x, err := warp.Backward(w, z)
	if err != nil {
		t.Fatal(err)
	}
	return x
}

// table returns columns whose values come from a function.
func table(width, rows int, value func(j, i int) float64) [][]float64 {
	columns := make([][]float64, width)
	for j := range columns {
		columns[j] = make([]float64, rows)
		for i := range rows {
			columns[j][i] = value(j, i)
		}
	}
	return columns
}

func zeros(width, rows int) [][]float64 {
	return table(width, rows, func(_, _ int) float64 { return 0 })
}

// compare fails unless the tables agree, relative to the largest value in each column.
func compare(t *testing.T, what string, got, want [][]float64, tolerance float64) {
	t.Helper()
	for j := range want {
		size := max(-slices.Min(want[j]), slices.Max(want[j]))
		for i := range want[j] {
			if !(math.Abs(got[j][i]-want[j][i]) <= tolerance*size) {
				t.Fatalf("%s: row %d, column %d is %v, want %v", what, i, j, got[j][i], want[j][i])
			}
		}
	}
}
