package warp_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/anamorph/anamorph/warp"
)

func TestAgreesWithGeoML(t *testing.T) {
	for name, backwardTolerance := range map[string]float64{
		"zscore_robust": 1e-9, "zscore_robust_weighted": 1e-9, "zscore_spline": 1e-6, "zscore_spline_weighted": 1e-6,
	} {
		t.Run(name, func(t *testing.T) {
			r := readReference(t, name)
			w := initialize(t, r.Chain, r.X, r.Weights)
			z, logDet := forward(t, w, r.X)
			near(t, "z", z, r.Z, 1e-9)
			near(t, "log-det", column(logDet...), column(r.LogDet...), 1e-9)
			near(t, "backward", backward(t, w, r.ProbeZ), r.ProbeX, backwardTolerance)
		})
	}
}

func TestClosedForms(t *testing.T) {
	for _, c := range []struct {
		chain string
		x, z  float64
	}{
		{"identity", -3, -3},
		{"zscore(mean=1, std=4)", 3, 0.5},
		{"center(mean=1)", 3, 2},
		{"scale(scale=4)", 3, 0.75},
		{"log", 2, math.Log(2.000001)},
		{"log(shift=2)", 0, math.Ln2},
		{"softplus(shift=0)", 1e-12, -27.631021115928},
		{"softplus(shift=0)", 800, 800},
		{"softplus(shift=1)", 1, math.Log(math.Expm1(2))},
		{"sigmoid(shift=0.1)", 1, math.Log(9)},
		{"sigmoid(0, 100, shift=0)", 75, math.Log(3)},
		{"boxcox(shift=0, exponent=1e-14)", 5, math.Log(5)},
		{"boxcox(shift=0, exponent=0)", 5, math.Log(5)},
		{"boxcox(shift=1, exponent=0.5)", 8, 4},
		{"yeojohnson(exponent=2)", -4, -math.Log(5)},
		{"yeojohnson(exponent=0.5)", 1e-18, 1e-18},
		{"yeojohnson(exponent=0.5)", -3, -7 / 1.5},
		{"arcsinh(scale=2)", -1.5, -math.Ln2},
		{"arcsinh", 1e200, math.Log(2e200)},
		{"sinharcsinh(skewness=0.3, tailweight=2)", 0.75, math.Sinh(2*math.Ln2 - 0.3)},
		{"spline", 7.25, 7.25},
		{"spline(backbone=rq)", -1.3, -1.3},
	} {
		w := parse(t, c.chain)
		if z := latent(t, w, column(c.x))[0][0]; math.Abs(z-c.z) > 1e-12*math.Abs(c.z) {
			t.Errorf("%s of %v is %v, want %v", c.chain, c.x, z, c.z)
		}
		if x := backward(t, w, column(c.z))[0][0]; math.Abs(x-c.x) > 1e-11*math.Abs(c.x) {
			t.Errorf("%s backward of %v is %v, want %v", c.chain, c.z, x, c.x)
		}
	}
}

func TestLogDetsOfARow(t *testing.T) {
	row := [][]float64{{0.5}, {8}}
	for chain, want := range map[string]float64{"log(shift=0)": -1.386294, "identity | identity": 0} {
		_, logDet := forward(t, parse(t, chain), row)
		near(t, chain, column(logDet...), column(want), 1e-6)
	}
}

func TestBackwardIsDefinedEverywhere(t *testing.T) {
	x := jura(t, "Cd")
	far := column(-math.MaxFloat64, -1e200, -800, -40, 40, 800, 1e200, math.MaxFloat64)
	for _, chain := range []string{
		"zscore", "log", "softplus", "sigmoid(0, 10)", "boxcox", "yeojohnson", "arcsinh", "sinharcsinh", "normalscore",
		"zscore | spline", "zscore | spline(backbone=rq)", "log | zscore | spline(knots_per_arm=9) | sinharcsinh",
	} {
		if back := backward(t, initialize(t, chain, x, nil), far)[0]; !slices.IsSorted(back) {
			t.Errorf("%s gives %v", chain, back)
		}
	}
}

func TestPowerFitsOnLargeCloseValues(t *testing.T) {
	x := column(671200, 671900, 672300, 672500, 672600, 672650)
	w, report := train(t, "yeojohnson", x, nil)
	wantIncreasing(t, "yeojohnson", latent(t, w, column(append(x[0], 6726500)...))[0])
	if len(report.OnBounds) != 1 || report.OnBounds[0].Name != "exponent" {
		t.Errorf("on bounds: %v, want the exponent", report.OnBounds)
	}

	x = column(54100, 54300, 54400, 54700, 55200, 58900)
	w = fit(t, "boxcox", x)
	wantIncreasing(t, "boxcox", latent(t, w, x)[0])
	near(t, "round trip", backward(t, w, latent(t, w, x)), x, 1e-12)
}

func TestBoxCoxStopsAtZero(t *testing.T) {
	for _, shift := range []float64{0, 1e-6, 3} {
		w := warp.BoxCox(warp.Exponent(0.5), warp.Shift(shift))
		near(t, "backward of -3", backward(t, w, column(-3)), column(0), 0)
	}
}

func TestZerosChooseTheShift(t *testing.T) {
	x := column(0, 0, 3, 5, 6, 8, 9, 11, 13, 17)
	near(t, "exponents", column(
		learned(initialize(t, "boxcox", x, nil), "exponent"),
		learned(initialize(t, "boxcox(shift=1e-6)", x, nil), "exponent"),
	), column(0.562, 0.264), 5e-4)
	for _, chain := range []string{"boxcox", "log | zscore", "softplus | zscore | spline", "sigmoid(0, 17) | zscore"} {
		w := fit(t, chain, x)
		back := backward(t, w, latent(t, w, x))
		near(t, chain, back, x, 1e-12)
		if back[0][0] != 0 {
			t.Errorf("%s: zero comes back as %v", chain, back[0][0])
		}
	}
	for _, chain := range []string{"boxcox", "log | zscore"} {
		w := fit(t, chain, x)
		if shift := learned(w, "shift"); shift != 3 {
			t.Errorf("%s: the shift is %v, want 3", chain, shift)
		}
		for _, unit := range []float64{1e4, 1e-4, 1e-30, 1e100} {
			other := scaled(x, unit)
			near(t, chain+" in another unit", latent(t, fit(t, chain, other), other), latent(t, w, x), 1e-7)
		}
	}
}

func TestConstantColumns(t *testing.T) {
	x := [][]float64{{1, 2, 3, 5}, {2.7, 2.7, 2.7, 2.7}}
	for _, chain := range []string{"auto", "log", "zscore", "scale", "boxcox", "yeojohnson", "arcsinh", "spline", "normalscore"} {
		_, err := warp.Fit(t.Context(), parse(t, chain), x, nil)
		if e, ok := errors.AsType[*warp.DataError](err); !ok || e.Column != 1 || !errors.Is(err, warp.ErrConstant) {
			t.Errorf("%s: got %v, want column 1 called constant", chain, err)
		}
		w := fit(t, chain, x[:1])
		near(t, chain+" on one row", backward(t, w, latent(t, w, column(2.7))), column(2.7), 1e-12)
	}
	if _, err := warp.Initialize(t.Context(), warp.ZScore(), column(0.1, 0.1, 0.1), nil); !errors.Is(err, warp.ErrConstant) {
		t.Errorf("got %v, want a constant column", err)
	}
	tiny := column(1e-12, 2e-12, 3e-12)
	near(t, "tiny values", latent(t, fit(t, "zscore", tiny), tiny), column(-1.2247, 0, 1.2247), 1e-4)
}

func TestWeightedMoments(t *testing.T) {
	for _, weights := range [][]float64{{0.1, 0.1, 0.1, 0.7, 0}, {100, 100, 100, 700, 0}} {
		w := initialize(t, "zscore", column(5, 6, 7, 1, 99), weights)
		near(t, "moments", column(learned(w, "mean"), math.Pow(learned(w, "std"), 2)), column(2.5, 5.45), 1e-14)
	}
}

func TestStatedValuesAreKept(t *testing.T) {
	x := column(1, 2, 6)
	for chain, want := range map[string][]float64{
		"zscore(mean=1, std=2)": {0, 0.5, 2.5}, "zscore(std=1)": {-2, -1, 3}, "center": {-2, -1, 3}, "scale": {0.2, 0.4, 1.2},
	} {
		near(t, chain, latent(t, fit(t, chain, x), x), column(want...), 1e-15)
	}
}

func TestValuesOutsideTheSupportAreLocated(t *testing.T) {
	x := [][]float64{slices.Repeat([]float64{1, 2, nan}, 20_000), slices.Repeat([]float64{1, nan, 3}, 20_000)}
	w := fit(t, "log | zscore", x)
	x[1][50_001] = -0.5
	_, _, forwardErr := warp.Forward(w, x)
	_, fitErr := warp.Fit(t.Context(), warp.BoxCox(), x, nil)
	wantError(t, forwardErr, "row 50001, column 1", "-0.5", "yeojohnson", "arcsinh")
	wantError(t, fitErr, "row 50001, column 1", "-0.5", "yeojohnson", "arcsinh")

	_, _, err := warp.Forward(warp.Sigmoid(), column(0.5, 40))
	wantError(t, err, "row 1", "sigmoid(0, 100)")
	_, _, err = warp.Forward(warp.Log(warp.Shift(0)), column(0))
	wantError(t, err, "zeros need a shift")
}

func TestNormalScoresOfTies(t *testing.T) {
	x := column(0, 9, 0, 1, 0, 0, 4, 0, 2, 0)
	w, zero := fit(t, "normalscore", x), -0.5244
	z := latent(t, w, x)
	near(t, "scores", z, column(zero, 1.6449, zero, 0.3853, zero, zero, 1.0364, zero, 0.6745, zero), 1e-4)
	near(t, "round trip", backward(t, w, z), x, 0)
	near(t, "below the zeros", backward(t, w, column(-3)), column(0), 0)

	weighted := initialize(t, "normalscore", column(0, 1, 2, 4, 9), []float64{6, 1, 1, 1, 1})
	near(t, "weights against repeats", latent(t, weighted, x), z, 1e-14)
}

func TestNormalScoreTails(t *testing.T) {
	x, z := column(20, 35, 50, 60, 90, 97), column(-9, -5, -3, -1, 0, 1, 1.4, 1.5, 1.7, 2)
	w := fit(t, "normalscore(upper=100)", x)
	back := backward(t, w, z)
	wantIncreasing(t, "bounded", slices.Concat([]float64{0}, back[0], []float64{100}))
	near(t, "round trip", latent(t, w, back), z, 1e-9)
	near(t, "on the bounds", backward(t, w, latent(t, w, column(0, 100))), column(0, 100), 0)

	free := backward(t, fit(t, "normalscore(lower=-inf)", x), column(-9, -6, -3))[0]
	near(t, "a straight tail", column(free[1]-free[0]), column(free[2]-free[1]), 1e-12)
}

func TestSplineRoundTripsAtAndBesideKnots(t *testing.T) {
	standard := latent(t, fit(t, "zscore", jura(t, "Cu")), jura(t, "Cu"))
	x := column(-10, 10)
	for knot := -5.0; knot <= 5; knot++ {
		x[0] = append(x[0], knot, math.Nextafter(knot, -9), math.Nextafter(knot, 9), knot+0.5)
	}
	for _, chain := range []string{"spline", "spline(backbone=rq)"} {
		for _, w := range []warp.Warping{initialize(t, chain, standard, nil), warp.Links(fit(t, chain, standard))[0]} {
			z, logDet := forward(t, w, x)
			near(t, chain, backward(t, w, z), x, 1e-9)
			wantIncreasing(t, "log-derivative", []float64{slices.Min(logDet), slices.Max(logDet)})
			near(t, "anchors", latent(t, w, column(-5, 0, 5)), column(-5, 0, 5), 1e-14)
		}
	}
}

func TestSplineTailsOnFewValues(t *testing.T) {
	x := column(1, 1.1, 1.3, 1.6, 2, 3, 5, 9)
	for _, w := range []warp.Warping{fit(t, "log | zscore | spline", x), initialize(t, "log | zscore | spline", x, nil)} {
		wantIncreasing(t, "backward", backward(t, w, column(-8, -6, 6, 8))[0])
	}
}
