package warp_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/anamorph/anamorph/internal/shared"
	"github.com/anamorph/anamorph/warp"
)

// parabola bends independent normal columns without changing their entropy.
func parabola(seed uint64, rows int) [][]float64 {
	x := independent(seed, rows, 2, gaussian)
	for i, v := range x[0] {
		x[1][i] += v * v
	}
	return x
}

func TestPPMTStraightensACurve(t *testing.T) {
	x, unseen := parabola(1, 3000), parabola(2, 10_000)
	w, truth := initialize(t, "ppmt", x, nil), -math.Log(2*math.Pi*math.E)
	copula := meanLogDensity(t, initialize(t, "ppmt(max_sweeps=0)", x, nil), unseen)
	if closed := (meanLogDensity(t, w, unseen) - copula) / (truth - copula); closed < 0.8 {
		t.Errorf("it closes %.2f of the gap between a copula and the truth", closed)
	}
	wantWhite(t, latent(t, w, unseen), nil, 0.07)
	near(t, "after Fit", latent(t, fit(t, "ppmt", x), unseen), latent(t, w, unseen), 0)
}

func TestPPMTLeavesGaussianDataAlone(t *testing.T) {
	if w := fit(t, "ppmt", mixed(independent(3, 500, 5, gaussian))); len(warp.Links(w)) != 2 {
		t.Errorf("got %s, want no sweeps", w.Spec())
	}
}

// The ore has a few rows of shale, far from the rest, which give the sweeps long tails.
// The fence lets about one draw in 10,000 pass, and one of those alone can sway a standard deviation.
func TestPPMTDrawsStayOnTheScaleOfTheData(t *testing.T) {
	x := shared.Columns(t, shared.Path(t, "data/windarling_train.csv"), "Fe", "P", "SiO2", "Al2O3", "S", "Mn", "CL", "LOI")
	for j, drawn := range backward(t, fit(t, "ppmt", x), independent(1, 100_000, len(x), gaussian)) {
		slices.Sort(drawn)
		if ratio := stat.StdDev(drawn[:len(drawn)-20], nil) / stat.StdDev(x[j], nil); ratio > 2.5 || ratio < 0.5 {
			t.Errorf("the draws of column %d have %.1f times the data's standard deviation", j, ratio)
		}
	}
}

func TestALogRatioMayChangeSignLater(t *testing.T) {
	// The balance of the one part against its remainder is positive and lognormal.
	x := draws(1, 300, func(g float64) float64 { return 1 / (1 + math.Exp(-math.Exp(g/2))) })
	for _, chain := range []string{"ilr | ppmt", "ilr | auto"} {
		w := fit(t, chain, x)
		near(t, chain, backward(t, w, latent(t, w, column(0.4))), column(0.4), 1e-9)
	}
}
