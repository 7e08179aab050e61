package warp_test

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/anamorph/anamorph/warp"
)

func TestAGapCostsNoOtherValue(t *testing.T) {
	a, b := []float64{1.2, 0.8, nan, 2.5, 6.1, 1.0, nan}, []float64{nan, 3, 4, 9, 2, 30, nan}
	for _, chain := range []string{"auto", "boxcox", "log | zscore | spline", "normalscore"} {
		w := fit(t, chain, [][]float64{a, b})
		z, logDet := forward(t, w, [][]float64{a, b})
		wantLogDet := []float64{0, 0, 0, 0, 0, 0, nan}
		for j, values := range [][]float64{a, b} {
			alone := fit(t, chain, column(slices.DeleteFunc(slices.Clone(values), math.IsNaN)...))
			want, part := forward(t, alone, column(values...))
			near(t, chain, z[j:j+1], want, 0)
			for i, d := range part {
				if !math.IsNaN(values[i]) {
					wantLogDet[i] += d
				}
			}
		}
		near(t, "log-det", column(logDet...), column(wantLogDet...), 1e-14)
		near(t, "round trip", backward(t, w, z), [][]float64{a, b}, 1e-9)
	}
}

func TestBadInputIsAnError(t *testing.T) {
	x, ctx := column(1, 2, 4), t.Context()
	w := fit(t, "log | zscore", x)
	forwardError := func(w warp.Warping, x [][]float64) error {
		_, _, err := warp.Forward(w, x)
		return err
	}
	fitError := func(w warp.Warping, x [][]float64, weights []float64) error {
		_, err := warp.Fit(ctx, w, x, weights)
		return err
	}
	for _, c := range []struct {
		err  error
		want string
	}{
		{forwardError(w, nil), "no columns"},
		{forwardError(w, [][]float64{{1}, {2}}), "takes 1 columns, and was given 2"},
		{forwardError(warp.Log(), [][]float64{{1}, {2, 3}}), "column 1 has 2 rows"},
		{forwardError(w, column(1, math.Inf(1))), "row 1, column 0: the value is infinite"},
		{forwardError(warp.YeoJohnson(warp.Exponent(2)), column(1e200)), "overflows"},
		{forwardError(warp.Spline(warp.Backbone("linear")), x), "backbone must be one of cubic, rq"},
		{forwardError(warp.Chain(), x), "at least one link"},
		{warp.ForwardTo(x, nil, w, x), "must not be the source"},
		{warp.ForwardTo([][]float64{{0, 0, 0}, x[0]}, nil, warp.Log(), [][]float64{x[0], {1, 2, 3}}), "must not be the source"},
		{warp.ForwardTo(column(0, 0, 0), []float64{0}, w, x), "logDet has room"},
		{warp.BackwardTo(column(0), w, x), "must have 1 columns of 3 rows"},
		{fitError(w, x, []float64{1, 1}), "2 weights for 3 rows"},
		{fitError(w, x, []float64{1, -1, 1}), "row 1: the weight is -1"},
		{fitError(w, x, []float64{0, 0, 0}), "no values"},
		{fitError(w, column(nan, nan), nil), "no values"},
		{fitError(w, column(3), nil), "too few rows"},
		{fitError(warp.ZScore(warp.Mean(1, 2)), x, nil), "mismatched widths"},
		{fitError(warp.Chain(warp.Log(warp.Robust()), warp.ZScore()), x, nil), `log has no option "robust"`},
		{fitError(warp.ZScore(), column(-1e308, 1e308, 0), nil), "too large"},
	} {
		wantError(t, c.err, c.want)
	}
	for _, w := range []warp.Warping{warp.NormalScore(), warp.Auto()} {
		if err := forwardError(w, x); !errors.Is(err, warp.ErrNotInitialized) {
			t.Errorf("%s: got %v", w.Spec(), err)
		}
	}
}

func TestAWarpingDoesNotChange(t *testing.T) {
	x := jura(t, "Cd")
	w := fit(t, "log | zscore | spline", x)
	want := latent(t, w, x)
	w.Spec().Links[2].Learned[0]["shares"][0] = 9
	w.Params()[2].Value[0] = 9
	_, err := warp.Fit(t.Context(), w, jura(t, "Zn"), nil)
	noError(t, err)
	loaded, err := warp.Load(w.Spec())
	noError(t, err)
	near(t, "afterwards", latent(t, loaded, x), want, 0)
}

func TestAnErrorSaysWhenItsValueIsNotTheDatas(t *testing.T) {
	_, err := warp.Fit(t.Context(), parse(t, "center | log"), column(1, 2, 6), nil)
	wantError(t, err, "row 0, column 0: after center, log cannot take -2")
}
