package warp_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/anamorph/anamorph/warp"
)

var flowKinds = []string{"flow", "tensorproductflow"}

func whiteNoise(seed uint64, rows, width int) (x [][]float64) {
	for j := range uint64(width) {
		x = append(x, draws(100*seed+j, rows, func(g float64) float64 { return g })...)
	}
	return x
}

func TestFlowsStartNearTheIdentity(t *testing.T) {
	for _, kind := range flowKinds {
		for _, width := range []int{2, 8, 50} {
			x := whiteNoise(1, 60, width)
			w := initialize(t, kind, x, nil)
			z := latent(t, w, x)
			near(t, kind, z, x, 0.15)
			near(t, kind+" round trip", backward(t, w, z), x, 1e-5)
		}
	}
}

func TestFlowsFindNothingInNoise(t *testing.T) {
	x, unseen := whiteNoise(2, 100, 8), whiteNoise(3, 1000, 8)
	want := meanLogDensity(t, fit(t, "zscore", x), unseen)
	for _, chain := range []string{"zscore | flow(inducing_points=16, 2)", "zscore | tensorproductflow(grid=8, 3, 2)"} {
		w, report := train(t, chain, x, nil)
		if got := meanLogDensity(t, w, unseen); !(got > want-0.1) {
			t.Errorf("%s: log density %g on unseen rows, and %g without the flow", chain, got, want)
		}
		if !report.Converged() || !strings.Contains(report.Runs[0].Reason, "held-out") {
			t.Errorf("%s: %+v", chain, report.Runs)
		}
	}
}

// The rows lie on two lines that cross, and only one has weight.
func TestFlowTrainingFollowsTheWeights(t *testing.T) {
	x, weights := whiteNoise(4, 200, 2), make([]float64, 200)
	for i := range weights {
		slope := float64(2*(i%2) - 1)
		x[1][i], weights[i] = slope*x[0][i]+0.3*x[1][i], math.Pow(100, slope)
	}
	w, _ := train(t, "zscore | flow(inducing_points=8, 2)", x, weights)
	if on, off := meanLogDensity(t, w, [][]float64{{1}, {1}}), meanLogDensity(t, w, [][]float64{{1}, {-1}}); !(on > off+3) {
		t.Errorf("log density %g on the heavy line, %g on the light one", on, off)
	}

	// The search runs at a loose tolerance, which must not stay with the result.
	loaded, err := warp.Load(w.Spec())
	noError(t, err)
	near(t, "saved and loaded", latent(t, loaded, x), latent(t, w, x), 0)
	// Nor may the closing z-score magnify what the flow does not reach.
	far := [][]float64{{300}, {-300}}
	near(t, "far from the box", latent(t, w, far), latent(t, warp.Links(w)[0], far), 0.2)
}

func TestOtherLikelihoodsLeaveAFlowAlone(t *testing.T) {
	x := whiteNoise(9, 50, 2)
	for chain, want := range map[string]int{"yeojohnson | flow | zscore": 0, "yeojohnson | flow | yeojohnson": 2} {
		tape, err := warp.NewTape(initialize(t, chain, x, nil), x, nil)
		noError(t, err)
		if len(tape.Start) != want {
			t.Errorf("%s has %d free coordinates, want %d", chain, len(tape.Start), want)
		}
	}
}

func TestFlowsRefuseBadInput(t *testing.T) {
	for chain, fragment := range map[string]string{
		"flow(rtol=0)":                 "rtol",
		"flow(inducing_points=0)":      "inducing_points",
		"flow(n_steps=2.5)":            "n_steps",
		"tensorproductflow(grid=1)":    "grid",
		"tensorproductflow(rank=1e18)": "rank",
	} {
		_, err := warp.Parse(chain)
		wantError(t, err, fragment)
	}
	x := whiteNoise(5, 50, 8)
	_, err := warp.Fit(t.Context(), parse(t, "flow(1000, 100)"), x, nil)
	wantError(t, err, "800000 weights")

	for _, kind := range flowKinds {
		for fragment, x := range map[string][][]float64{
			"use spline":   x[:1],
			"too few rows": whiteNoise(5, 10, 2),
			"constant":     {x[0], make([]float64, 50)},
			"put zscore":   {x[0], draws(6, 50, func(g float64) float64 { return 100 + g })[0]},
			"collinear":    {x[0], x[1], scaled(x, -0.5)[0]},
		} {
			_, err := warp.Fit(t.Context(), parse(t, kind), x, nil)
			wantError(t, err, fragment)
		}
		_, _, err := warp.Forward(initialize(t, kind, x, nil), x[:3])
		wantError(t, err, "mismatched widths")
	}
}

func TestDamagedFlowsDoNotLoad(t *testing.T) {
	for _, kind := range flowKinds {
		w := initialize(t, kind, whiteNoise(7, 30, 2), nil)
		for name := range w.Spec().Learned[0] {
			for _, damage := range [][]float64{nil, {nan}, {1, 2, 3}} {
				spec := w.Spec()
				spec.Learned[0][name] = damage
				_, err := warp.Load(spec)
				wantError(t, err, name)
			}
		}
	}
}

func TestAGentleFlowLearnsALongFirstStep(t *testing.T) {
	x := whiteNoise(2, 100, 8)
	spec := warp.Links(fit(t, "flow(inducing_points=16, 2)", x))[0].Spec()
	near(t, "first step", [][]float64{spec.Learned[0]["first_step"]}, [][]float64{{0.5}}, 0)
	paced, err := warp.Load(spec)
	noError(t, err)
	delete(spec.Learned[0], "first_step")
	plain, err := warp.Load(spec)
	noError(t, err)
	near(t, "with and without it", latent(t, paced, x), latent(t, plain, x), 1e-5)
	for _, damage := range [][]float64{{}, {nan}, {0.3}, {0.5, 0.5}} {
		spec.Learned[0]["first_step"] = damage
		_, err := warp.Load(spec)
		wantError(t, err, "first_step")
	}
}

func TestFailedSolveNamesItsRow(t *testing.T) {
	spec := initialize(t, "flow(inducing_points=8, 2)", whiteNoise(8, 30, 2), nil).Spec()
	spec.Learned[0]["amplitude"] = []float64{1e15}
	w, err := warp.Load(spec)
	noError(t, err)
	x := [][]float64{slices.Repeat([]float64{1000}, 100), make([]float64, 100)}
	x[0][70] = 0.5 // the only row that the field reaches
	_, _, err = warp.Forward(w, x)
	wantError(t, err, "row 70", "ODE solve failed", "too steep")
	_, err = warp.Backward(w, x)
	wantError(t, err, "row 70", "ODE solve failed")
}
