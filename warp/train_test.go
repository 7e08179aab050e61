package warp_test

import (
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/diff/fd"

	"github.com/anamorph/anamorph/warp"
)

// The exponents are scipy.stats.boxcox's and yeojohnson's, the last on z-scores.
func TestExponentsAgreeWithScipy(t *testing.T) {
	for metal, want := range map[string][3]float64{
		"Cd": {0.1411657, -0.6231821, 0.1099886},
		"Co": {1.0193624, 1.0554999, 1.1703829},
		"Cr": {0.6829909, 0.6724180, 0.8447364},
		"Cu": {-0.1668926, -0.2332452, -0.4177699},
		"Ni": {0.8120231, 0.8094092, 0.9683756},
		"Pb": {-0.5831840, -0.6148957, -0.2552391},
		"Zn": {0.1704959, 0.1583042, 0.5170389},
	} {
		x := jura(t, metal)
		for k, w := range []warp.Warping{fit(t, "boxcox", x), fit(t, "yeojohnson", x), warp.Links(fit(t, "zscore | yeojohnson", x))[1]} {
			near(t, metal, column(learned(w, "exponent")), column(max(want[k], 0)), 1e-5)
		}
	}
}

func TestRecoversPlantedParameters(t *testing.T) {
	for _, c := range []struct {
		chain string
		plant func(g float64) float64
		want  map[string]float64
	}{
		{"boxcox", func(g float64) float64 { return math.Pow(1+0.4*(5+g), 1/0.4) }, map[string]float64{"exponent": 0.4}},
		{"arcsinh", func(g float64) float64 { return 0.7 * math.Sinh(1+1.5*g) }, map[string]float64{"scale": 0.7}},
		{
			"sinharcsinh", func(g float64) float64 { return math.Sinh((math.Asinh(g) + 0.5) / 0.7) },
			map[string]float64{"skewness": 0.5, "tailweight": 0.7},
		},
	} {
		w, report := train(t, c.chain, draws(1, 40_000, c.plant), nil)
		for name, want := range c.want {
			near(t, c.chain+" "+name, column(learned(w, name)), column(want), 0.04)
		}
		if !report.Converged() || len(report.OnBounds) > 0 {
			t.Errorf("%s: %+v", c.chain, report)
		}
	}
}

func TestAWeightIsARepeat(t *testing.T) {
	x, weights := jura(t, "Zn"), slices.Repeat([]float64{1}, 259)
	repeated := column(slices.Concat(x[0], x[0][:50], x[0][:50])...)
	copy(weights, slices.Repeat([]float64{3}, 50))
	for _, chain := range []string{"boxcox", "yeojohnson", "arcsinh", "zscore | sinharcsinh", "center", "normalscore"} {
		w, _ := train(t, chain, x, weights)
		near(t, chain, latent(t, w, x), latent(t, fit(t, chain, repeated), x), 1e-4)
	}
}

func TestClosingZScore(t *testing.T) {
	x := jura(t, "Cd")
	for chain, want := range map[string]string{
		"boxcox":                           "boxcox | zscore",
		"boxcox | zscore":                  "boxcox | zscore",
		"log | zscore | spline":            "log | zscore | spline | zscore",
		"log | center":                     "log | center",
		"boxcox(exponent=0.5, fixed=true)": "boxcox(exponent=0.5, fixed=true)",
		"boxcox | normalscore":             "boxcox | center | normalscore",
	} {
		w := fit(t, chain, x)
		if got := w.Spec().String(); got != want {
			t.Errorf("%s became %s, want %s", chain, got, want)
		}
		if d, _ := warp.Diagnose(latent(t, w, x), nil); strings.HasSuffix(want, "zscore") {
			near(t, chain, column(d.Columns[0].Mean, d.Columns[0].Std), column(0, 1), 1e-12)
		}
	}
}

func TestFrozenParameters(t *testing.T) {
	x := jura(t, "Zn")
	classical := learned(fit(t, "boxcox", x), "exponent")
	for chain, want := range map[string]float64{
		"boxcox(exponent=0.9)":                               classical,
		"boxcox(exponent=0.9, fixed=true) | zscore | spline": 0.9,
		"boxcox(fixed=true) | zscore | spline":               classical,
	} {
		near(t, chain, column(learned(fit(t, chain, x), "exponent")), column(want), 1e-6)
	}
	w := warp.Links(fit(t, "zscore | sinharcsinh(tailweight=1.5, fixed=tailweight)", x))[1]
	if learned(w, "tailweight") != 1.5 || learned(w, "skewness") < 0.1 {
		t.Errorf("got %v", w.Spec().Learned)
	}
}

func TestTapeGradient(t *testing.T) {
	x, weights := jura(t, "Cd", "Zn"), jura(t, "Co")[0]
	w := initialize(t, "boxcox | zscore(robust=true) | sinharcsinh | scale | center | spline | zscore", x, weights)
	// Loading link by link gives the form that a mixing chain has, with all columns in each link.
	together, err := parse(t, warp.Column(w, 0).Spec().String()).Initialize(t.Context(), x, slices.Repeat([]float64{1}, 259))
	noError(t, err)
	for _, w := range []warp.Warping{w, together} {
		tape, err := warp.NewTape(w, x, weights)
		noError(t, err)
		u, dz := slices.Clone(tape.Start), scaled(x, 0)
		objective := func(u []float64) float64 {
			z, total, err := tape.Forward(t.Context(), u)
			noError(t, err)
			for j := range z {
				for i, v := range z[j] {
					total, dz[j][i] = total+math.Sin(v), math.Cos(v)
				}
			}
			return total
		}
		for i := range u {
			u[i] += 0.01 * math.Sin(float64(i))
		}
		want, got := fd.Gradient(nil, objective, u, &fd.Settings{Formula: fd.Central, Step: 1e-7}), make([]float64, len(u))
		objective(u)
		noError(t, tape.Pullback(t.Context(), got, dz))
		near(t, "gradient", column(got...), column(want...), 1e-4)
	}
}

func TestATrainedSplineSuitsUnseenValues(t *testing.T) {
	bimodal := func(g float64) float64 { return math.Exp(0.3*g + 0.8*math.Tanh(2*g)) }
	x, unseen := draws(1, 300, bimodal), draws(2, 20_000, bimodal)
	w, report := train(t, "log | zscore | spline", x, nil)
	if gain := meanLogDensity(t, w, unseen) - meanLogDensity(t, fit(t, "log | zscore", x), unseen); gain < 0.1 || !report.Converged() {
		t.Errorf("the spline gains %v on unseen values; %+v", gain, report)
	}
	if beyond := meanLogDensity(t, w, column(slices.Min(x[0])/1.3, slices.Max(x[0])*1.3)); beyond < -15 {
		t.Errorf("values just beyond the data have log density %v", beyond)
	}
}

func TestTrainingDoesNotDependOnThreads(t *testing.T) {
	x := draws(3, 40_000, func(g float64) float64 { return math.Pow(math.Abs(g+3), 3) })
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	want := latent(t, fit(t, "boxcox | zscore | spline(knots_per_arm=2)", x), x)
	runtime.GOMAXPROCS(3)
	near(t, "three threads", latent(t, fit(t, "boxcox | zscore | spline(knots_per_arm=2)", x), x), want, 0)
}

func TestCancellation(t *testing.T) {
	for _, chain := range []string{"auto", "boxcox | zscore | spline"} {
		_, err := warp.Fit(&impatient{Context: t.Context(), looks: make(chan struct{}, 30)}, parse(t, chain), jura(t, "Cd"), nil)
		if !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", chain, err)
		}
	}
}

// impatient is a context that is cancelled once it has been asked a few times.
type impatient struct {
	context.Context
	looks chan struct{}
}

func (c *impatient) Err() error {
	select {
	case c.looks <- struct{}{}:
		return nil
	default:
		return context.Canceled
	}
}

func TestColumnsBeforeAMixingLinkTrainAsTheyWouldAlone(t *testing.T) {
	x := jura(t, "Cd", "Zn")
	for _, marginal := range []string{"auto", "percolumn(boxcox | zscore | sinharcsinh | zscore, log | zscore)"} {
		got := warp.Links(fit(t, marginal+" | pca", x))[0]
		near(t, marginal, latent(t, got, x), latent(t, fit(t, marginal, x), x), 0.01)
	}
}

func TestZScoresWithinColumnsAreNotTrained(t *testing.T) {
	x := jura(t, "Cd", "Zn")
	w := initialize(t, "percolumn(log | zscore | sinharcsinh, log | zscore) | rotation", x, nil)
	tape, err := warp.NewTape(w, x, nil)
	noError(t, err)
	if len(tape.Start) != 3 {
		t.Errorf("%d coordinates; want a skewness, a tail weight and an angle", len(tape.Start))
	}
}

func TestNormalScoresDoNotBoundALogarithmAtZero(t *testing.T) {
	w, small := fit(t, "log | normalscore", column(2, 3, 5, 9)), column(0.5)
	near(t, "round trip", backward(t, w, latent(t, w, small)), small, 1e-9)
}

func TestDiagnoseRefusesAnInfinity(t *testing.T) {
	_, err := warp.Diagnose([][]float64{{nan, nan}, {1, math.Inf(1)}}, nil)
	wantError(t, err, "row 1, column 1", "infinite")
}
