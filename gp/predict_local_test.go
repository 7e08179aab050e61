package gp

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// Midway between two samples the weights are equal, and all has a closed form.
func TestLocalVarianceBetweenTwoSamples(t *testing.T) {
	const text, share = "exponential(sill=0.8, range=30) + noise(0.2) + mean(0)", 0.6
	k := 0.8 * math.Exp(-0.5)
	weight := k / (1 + 0.8*math.Exp(-1))
	explained := 2 * weight * k
	for _, v := range []float64{0, 1, 50} {
		m := fit(t, Samples{Coords: [][]float64{{-5, 5}}, Values: [][]float64{{-v, v}}}, options("", text+" + local(0.6)"))
		got := must(m.PredictLatent(t.Context(), [][]float64{{0, 3000}}, Query{Ground: true, Extrapolate: true}))[0]
		roughness := min(v*v/(1-2*k+explained), maxRoughness)
		allWithin(t, "variance", got.Variance, []float64{(0.8 - explained) * (1 + share*2*weight*(roughness-1)), 0.8}, 1e-8)
	}
}

func TestLocalVarianceIsKrigingsOnAverage(t *testing.T) {
	const text = "exponential(sill=0.9, range=10) + noise(0.1) + mean(0)"
	s, targets := Samples{Coords: scatter(random(1), 800, 2)}, scatter(random(2), 2000, 2)
	s.Values = [][]float64{simulate(random(3), covariance(text), s.Coords)}
	m := fit(t, s, options("", text))
	plain := must(m.PredictLatent(t.Context(), targets, Query{Ground: true}))[0]
	local := must(must(m.WithLocal(1)).PredictLatent(t.Context(), targets, Query{Ground: true}))[0]
	allWithin(t, "mean", local.Mean, plain.Mean, 0)
	floats.Div(local.Variance, plain.Variance)
	within(t, "the mean factor", stat.Mean(local.Variance, nil), 1, 0.1)
}

func TestLocalShareIsAStatedFraction(t *testing.T) {
	for _, text := range []string{"local(1.1)", "local(-0.1)", "local(nan)", "local(~0.5)", "local(free)"} {
		if _, err := ParseCovariance(text); err == nil {
			t.Errorf("%s was taken", text)
		}
	}
	if text := "spherical + local(0.35)"; covariance(text).String() != text {
		t.Errorf("%s became %v", text, covariance(text))
	}
}

func TestRealizationsHaveTheLocalVariance(t *testing.T) {
	o := Options{Signed: true, Covariances: []Covariance{covariance("local(1)")}}
	m, targets := fit(t, lognormal(2, 120, 2, 1), o), scatter(random(5), 12, 2)
	all := realize(t, m, targets, SimulationOptions{Ground: true}, 0, 2000)[0]
	for i, sd := range predict(t, m, targets, Query{Ground: true})[0].SD {
		within(t, "the ratio of sd", stat.StdDev(mat.Col(nil, i, all), nil)/sd, 1, 0.07)
	}
}
