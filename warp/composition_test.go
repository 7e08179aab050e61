package warp_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/anamorph/anamorph/warp"
	"github.com/anamorph/anamorph/warp/warptest"
)

var compositional = []string{"clr", "ilr", "scaledsimplex"}

func sumRows(x [][]float64) []float64 {
	sums := make([]float64, len(x[0]))
	for _, part := range x {
		floats.Add(sums, part)
	}
	return sums
}

func TestCompositionsAgreeWithGeoML(t *testing.T) {
	for _, name := range []string{"clr", "scaledsimplex"} {
		r := readReference(t, name)
		w := initialize(t, r.Chain, r.X, nil)
		z, logDet := forward(t, w, r.X)
		near(t, name, append(z, logDet), append(r.Z, r.LogDet), 1e-9)
		near(t, name+" backward", backward(t, w, r.ProbeZ), r.ProbeX, 1e-9)
	}
}

func TestLogRatiosOfKnownValues(t *testing.T) {
	x := warptest.Parts(20, 3, 1)
	near(t, "softmax", backward(t, fit(t, "clr", x), rowOf(800, 799, -1599)), rowOf(0.731059, 0.268941, 0), 1e-6)
	near(t, "balances", latent(t, fit(t, "ilr", x), rowOf(0.4, 0.1, 0.5)), rowOf(math.Log(4)/math.Sqrt2, math.Sqrt(2.0/3)*math.Log(0.4)), 1e-14)
}

func TestTotalsAreFound(t *testing.T) {
	percent := warptest.Parts(100, 4, 100)
	for _, c := range []struct {
		options   string
		x         [][]float64
		total     float64
		remainder bool
	}{
		{"", scaled(percent, 0.01), 1, false},
		{"", percent, 100, false},
		{"", scaled(percent, 10), 1000, false},
		{"", scaled(percent, 0.24), 24, false},
		{"", scaled(percent[1:], 0.01), 1, true},
		{"", percent[1:], 100, true},
		{"", scaled(percent[1:], 3), 1e6, true},
		{"(total=1e6)", percent[1:], 1e6, true},
		{"(100)", percent[:1], 100, true},
	} {
		for _, kind := range compositional {
			w := fit(t, kind+c.options+" | pca", c.x)
			if total := learned(w, "total"); math.Abs(total/c.total-1) > 1e-12 || (learned(w, "remainder") == 1) != c.remainder {
				t.Errorf("%s%s learned %v, want total %v and remainder %v", kind, c.options, warp.Links(w)[0].Spec().Learned, c.total, c.remainder)
			}
			near(t, kind+" round trip", backward(t, w, latent(t, w, c.x)), c.x, 1e-9)
			drawn := backward(t, w, scaled(independent(1, 200, w.Shape().Out, gaussian), 3))
			sums := sumRows(drawn)
			if slices.Min(slices.Concat(drawn...)) < 0 || slices.Max(sums) > c.total*(1+1e-12) || !c.remainder && slices.Min(sums) < c.total*(1-1e-12) {
				t.Errorf("%s%s: draws are not compositions of %v", kind, c.options, c.total)
			}
		}
	}
}

func TestRoundedPercentagesAreFull(t *testing.T) {
	x := warptest.Parts(100, 4, 100)
	for _, part := range x {
		for i, v := range part {
			part[i] = max(math.Round(10*v)/10, 0.1)
		}
	}
	if sums := sumRows(x); slices.Min(sums) > 99.95 || slices.Max(sums) < 100.05 {
		t.Fatal("rounding left every row at 100")
	}
	for _, kind := range compositional {
		w := fit(t, kind+" | pca", x)
		back := backward(t, w, latent(t, w, x))
		near(t, "width", column(float64(w.Shape().Out)), column(3), 0)
		near(t, "within the rounding", back, x, 0.0021)
		near(t, "sums", column(sumRows(back)...), column(slices.Repeat([]float64{100}, 100)...), 1e-14)
	}
}

func TestUnitsOfPartsDoNotMatter(t *testing.T) {
	percent := warptest.Parts(50, 4, 100)[1:]
	withPPM := [][]float64{percent[0], percent[1], scaled(percent, 1e4)[2]}
	for _, kind := range compositional {
		want, logDet := forward(t, fit(t, kind, percent), percent)
		floats.AddConst(-math.Log(1e4), logDet)
		z, got := forward(t, fit(t, kind+"(total=[100, 100, 1e6])", withPPM), withPPM)
		near(t, kind, append(z, got), append(want, logDet), 1e-11)
	}
}

func TestSubcompositionIsRescaledOnRequest(t *testing.T) {
	x := [][]float64{{10, 3}, {30, 2}}
	w := fit(t, "ilr(total=100, remainder=FALSE)", x)
	near(t, "closed", backward(t, w, latent(t, w, x)), [][]float64{{25, 60}, {75, 40}}, 1e-14)
}

func TestScaledSimplexKeepsZerosAndUsesWeights(t *testing.T) {
	x := [][]float64{{0, 50, 20, 0}, {70, 0, 30, 0}, {30, 50, 50, 100}}
	w := initialize(t, "scaledsimplex | pca", x, []float64{1, 1, 1, 7})
	near(t, "mean shares", column(warp.Links(w)[0].Spec().Learned[0]["mean"]...), column(0.07, 0.1, 0.83), 1e-15)
	near(t, "round trip", scaled(backward(t, w, latent(t, w, x)), 1e30), scaled(x, 1e30), 1e-12)
}

func TestBadCompositionsAreRefused(t *testing.T) {
	percent := warptest.Parts(20, 3, 100)
	for _, c := range []struct {
		chain     string
		x, bad    [][]float64
		fragments []string
	}{
		{"clr", percent, rowOf(0, 0, 0), nil},
		{"scaledsimplex", percent, rowOf(0, 0, 0), []string{"sum to 0"}},
		{"clr", percent, rowOf(70, 31, -1), []string{"column 2", "negative"}},
		{"ilr", percent, rowOf(70, 0, 30), []string{"column 1", "scaledsimplex", "detection limit"}},
		{"ilr", percent, rowOf(60, 20, 10), []string{"sum to 90 of a total of 100", "remainder=false"}},
		{"ilr", percent, rowOf(600, 20, 20), []string{"sum to 640 of a total of 100"}},
		{"ilr(100)", percent[1:], rowOf(70.1, 29.9), []string{"no remainder"}},
		{"ilr", percent[1:], rowOf(70, 35), []string{"sum to 105 of a total of 100"}},
		{"scaledsimplex(100)", percent[1:], rowOf(70, 40), []string{"sum to 110", "larger total"}},
	} {
		spoiled := scaled(c.x, 1)
		for j := range spoiled {
			spoiled[j][10] = c.bad[j][0]
		}
		_, atFit := warp.Fit(t.Context(), parse(t, c.chain), spoiled, nil)
		_, _, later := warp.Forward(fit(t, c.chain, c.x), spoiled)
		wantError(t, atFit, append(c.fragments, "row 10")...)
		wantError(t, later, append(c.fragments, "row 10")...)
	}
	_, err := warp.Fit(t.Context(), parse(t, "clr(total=[1, 100])"), percent, nil)
	wantError(t, err, "mismatched widths")
	_, err = warp.Parse("clr(total=-1)")
	wantError(t, err, "positive")
}
