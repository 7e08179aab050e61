package warp_test

import (
	"testing"

	"github.com/anamorph/anamorph/warp"
)

func TestOptionsAreThoseOfTheSyntax(t *testing.T) {
	for text, w := range map[string]warp.Warping{
		"sinharcsinh(skewness=0.5, tailweight=2, fixed=true)": warp.SinhArcsinh(warp.Skewness(0.5), warp.TailWeight(2), warp.Fixed()),
		"sinharcsinh(skewness=0, fixed=skewness)":             warp.SinhArcsinh(warp.Skewness(0), warp.FixedParam("skewness")),
		"ilr(total=100, remainder=false)":                     warp.IsometricLogRatio(warp.Total(100), warp.Remainder(false)),
		"ppmt(max_sweeps=3)":                                  warp.PPMT(warp.MaxSweeps(3)),
		"robustpca(support_fraction=0.9)":                     warp.RobustPCA(warp.SupportFraction(0.9)),
	} {
		if got, want := w.Spec().String(), parse(t, text).Spec().String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
