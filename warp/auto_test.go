package warp_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/anamorph/anamorph/warp"
)

func TestAutoFindsThePlantedChain(t *testing.T) {
	planted := []struct {
		want string
		from func(g float64) float64
	}{
		{"no warping", func(g float64) float64 { return 3 * g }},
		{"no warping", func(g float64) float64 { return 50 + 3*g }},
		{"log | zscore", math.Exp},
		{"boxcox | zscore", func(g float64) float64 { return math.Pow(3.5+g, 2) }},
		{"arcsinh | zscore", func(g float64) float64 { return math.Sinh(1 + 2*g) }},
		{"sigmoid(lower=0, upper=100) | zscore", func(g float64) float64 { return 100 / (1 + math.Exp(-1-g)) }},
		{"boxcox | zscore | spline | zscore", func(g float64) float64 { return math.Exp(0.4*g + math.Tanh(4*g-5) + 0.1*math.Sinh(g)) }},
	}
	var x [][]float64
	for _, p := range planted {
		values := make([]float64, 600) // exact quantiles, so that no accident of sampling is there to be found
		for i := range values {
			values[i] = p.from(distuv.UnitNormal.Quantile((float64(i) + 0.5) / 600))
		}
		x = append(x, values)
	}
	_, report := train(t, "auto", x, nil)
	for j, ranking := range report.Rankings {
		chosen := ranking[slices.IndexFunc(ranking, func(c warp.Candidate) bool { return c.Chosen })]
		if chosen.Name != planted[j].want {
			t.Errorf("column %d: chose %s, want %s; %+v", j, chosen.Name, planted[j].want, ranking)
		}
		if !slices.ContainsFunc(ranking, func(c warp.Candidate) bool { return c.Name == "no warping" }) {
			t.Errorf("column %d: the ranking lacks no warping", j)
		}
	}
}

func TestAutoScoresHeldOutDensity(t *testing.T) {
	_, report := train(t, "auto", draws(6, 4000, math.Exp), nil)
	entropy := 0.5 * math.Log(2*math.Pi*math.E)
	near(t, "best log density", column(report.Rankings[0][0].LogDensity), column(-entropy), 0.03)
}

func TestAutoIsNotFooledByASpike(t *testing.T) {
	x := draws(7, 500, func(g float64) float64 { return max(g+1, 0) })
	w, report := train(t, "auto", x, nil)
	if best := report.Rankings[0][0]; strings.HasPrefix(best.Name, "log") || best.LogDensity > 0 {
		t.Errorf("ranking: %+v", report.Rankings[0])
	}
	near(t, "far below the zeros", backward(t, w, column(-50)), column(0), 0)
}

func TestAutoIgnoresRowOrderAndUnits(t *testing.T) {
	x := jura(t, "Pb")
	want := latent(t, fit(t, "auto", x), x)
	sorted := scaled(column(slices.Sorted(slices.Values(x[0]))...), 1e4)
	near(t, "latent values", latent(t, fit(t, "auto", sorted), scaled(x, 1e4)), want, 1e-4)
}

func TestDiagnose(t *testing.T) {
	normal, lognormal := draws(8, 50_000, func(g float64) float64 { return g }), draws(8, 50_000, func(g float64) float64 { return math.Exp(g / 4) })
	d, err := warp.Diagnose([][]float64{draws(9, 50_000, math.Abs)[0], normal[0], lognormal[0]}, nil)
	noError(t, err)
	e := math.Exp(1.0 / 16)
	correlation := 0.25 / math.Sqrt(e-1)
	got := d.Columns[2]
	near(t, "lognormal", column(got.Skewness, got.Kurtosis), column((e+2)*math.Sqrt(e-1), e*e*(e*e+2*e+3)-6), 0.1)
	near(t, "correlations", column(d.Columns[1].QQ, got.QQ, d.Correlation), column(1, correlation, correlation), 1e-3)
	if d.Pair != [2]int{1, 2} || !d.Correlated() {
		t.Errorf("got %+v", d)
	}
	if d, _ := warp.Diagnose([][]float64{draws(1, 50, math.Exp)[0], draws(2, 50, math.Exp)[0]}, nil); d.Correlated() {
		t.Errorf("independent columns: %+v", d)
	}
}
