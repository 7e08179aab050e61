package warp_test

import (
	"testing"

	"github.com/anamorph/anamorph/warp"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]warp.Warping{
		"Log|ZScore | SPLINE( knots_per_arm = 4, backbone='rq' )": warp.Chain(
			warp.Log(), warp.ZScore(), warp.Spline(warp.KnotsPerArm(4), warp.Backbone("rq"))),
		"zscore(mean=[1,-2.5], robust=True)":    warp.ZScore(warp.Mean(1, -2.5), warp.Robust()),
		"ZScore(mean=None, std=2) | PCA(None)":  warp.Chain(warp.ZScore(warp.Std(2)), warp.PCA()),
		"sigmoid(0, 100)":                       warp.Sigmoid(warp.Lower(0), warp.Upper(100)),
		"ChainedWarping(softplus(), scale)":     warp.Chain(warp.Softplus(), warp.Scale()),
		"percolumn(log | center, arcsinh(2.5))": warp.PerColumn(warp.Chain(warp.Log(), warp.Center()), warp.Arcsinh(warp.ScaleBy(2.5))),
	} {
		if got := parse(t, text).Spec().String(); got != want.Spec().String() {
			t.Errorf("%s: got %s, want %s", text, got, want.Spec())
		}
	}
}

func TestParseErrors(t *testing.T) {
	for text, want := range map[string]string{
		"":                                  "ends where a warping's name",
		"log |":                             "ends where a warping's name",
		"log, zscore":                       `"," where "|" between links`,
		"lgo":                               `unknown warping "lgo"`,
		"log(":                              "ends where an option",
		"log(shift=1":                       `ends where "," or ")"`,
		"log(shift=)":                       "a value of shift",
		"log(shift=x)":                      "shift must be a number",
		"log(shift=nan)":                    "shift must be a number",
		"log(shift=[])":                     "shift must be a number",
		"log(shift=-1)":                     "must not be negative",
		"ChainedWarping(Log(1), ZScore(1))": "as in shift=1",
		"flow(step=0.01)":                   "leave out step",
		"log(shif=None)":                    "no option",
		"log(0.1, shift=2)":                 "given twice",
		"log(0.1, 2)":                       "its options are shift",
		"zscore(size=2)":                    "widths are inferred",
		"zscore(std=0)":                     "std must be positive",
		"zscore(robust=maybe)":              "one of false, true",
		"zscore([1, 2], [1, 2, 3])":         "3 values for 2 columns",
		"center([1, 2]) | scale([1, 2, 3])": "mismatched widths",
		"boxcox(exponent=-1)":               "[0, 2]",
		"spline(1e9)":                       "whole number from 1 to 1000",
		"sigmoid(5, 5)":                     "lower must be below upper",
	} {
		_, err := warp.Parse(text)
		wantError(t, err, want)
	}
}

func TestLoadRefusesDamage(t *testing.T) {
	w := fit(t, "normalscore | zscore | spline", jura(t, "Cd"))
	for want, damage := range map[string]func(links []warp.Spec){
		"unknown warping":       func(links []warp.Spec) { links[0].Kind = "future" },
		"must increase":         func(links []warp.Spec) { links[0].Learned[0]["values"][3] = 99 },
		"std is missing":        func(links []warp.Spec) { delete(links[1].Learned[0], "std") },
		"std must be positive":  func(links []warp.Spec) { links[1].Learned[0]["std"][0] = -1 },
		"mismatched widths":     func(links []warp.Spec) { links[1].Learned = append(links[1].Learned, links[1].Learned[0]) },
		"sum to 1":              func(links []warp.Spec) { links[2].Learned[0]["shares"][0] *= 2 },
		"has 10 values, not 14": func(links []warp.Spec) { links[2].Options = map[string]string{"knots_per_arm": "7"} },
	} {
		spec := w.Spec()
		damage(spec.Links)
		_, err := warp.Load(spec)
		wantError(t, err, want)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("log | zscore(mean=[1, 2]) | spline(knots_per_arm=4, backbone=rq)")
	f.Add("percolumn(chain(log, scale), sigmoid(0, 100))")
	f.Fuzz(func(t *testing.T, text string) {
		if w, err := warp.Parse(text); err == nil {
			if again := parse(t, w.Spec().String()); again.Spec().String() != w.Spec().String() {
				t.Errorf("%q prints as %s, which reads as %s", text, w.Spec(), again.Spec())
			}
		}
	})
}
