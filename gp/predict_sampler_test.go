package gp

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/warp"
)

// monteCarlo returns sorted draws of each variable at one target. For the ground,
// each is the mean of many measurements that differ in their noise.
func monteCarlo(t *testing.T, m *Model, target [][]float64, ground bool) [][]float64 {
	draws, repeats := 40000, 1
	if ground {
		draws, repeats = 4000, 40
	}
	rng, latent := random(1), must(m.PredictLatent(t.Context(), target, Query{Ground: true}))
	z := cols.New(len(latent), 0)
	for k, l := range latent {
		for range draws {
			signal := l.Mean[0] + math.Sqrt(l.Variance[0])*rng.NormFloat64()
			noise := 0.0
			for r := range repeats {
				if noise = -noise; r%2 == 0 {
					noise = math.Sqrt(m.latents[k].Covariance.Noise.value) * rng.NormFloat64()
				}
				z[k] = append(z[k], signal+noise)
			}
		}
	}
	x := must(warp.Backward(m.Warping(), z))
	for j, column := range x {
		for i := range draws {
			column[i] = stat.Mean(column[i*repeats:][:repeats], nil)
		}
		x[j] = column[:draws]
		slices.Sort(x[j])
	}
	return x
}

func TestBackTransformAgreesWithMonteCarlo(t *testing.T) {
	s, target := lognormal(1, 120, 2, 2), [][]float64{{40}, {60}}
	for _, chain := range []string{"boxcox", "log | pca", "log | pca | sinharcsinh", "boxcox | zscore | rotation | spline"} {
		m := fit(t, s, options(chain, "noise(0.15)"))
		for _, ground := range []bool{false, true} {
			draws := monteCarlo(t, m, target, ground)
			q := Query{Quantiles: []float64{0.9, 0.1, 0.5}, Cutoffs: []float64{stat.Mean(draws[0], nil)}, Ground: ground}
			for j, p := range predict(t, m, target, q) {
				mean, sd := stat.MeanStdDev(draws[j], nil)
				within(t, chain+" mean", p.Mean[0], mean, 0.05*sd)
				within(t, chain+" sd", p.SD[0], sd, 0.05*sd)
				for k, probability := range q.Quantiles {
					within(t, chain+" quantile", stat.CDF(p.Quantiles[k][0], stat.Empirical, draws[j], nil), probability, 0.025)
				}
				within(t, chain+" above", p.Above[0][0], 1-stat.CDF(q.Cutoffs[0], stat.Empirical, draws[j], nil), 0.025)
			}
		}
	}
}

func TestMixingGainsFromCorrelation(t *testing.T) {
	s := lognormal(1, 200, 2, 3)
	s.Values[2][5] = math.NaN()
	mixed := fit(t, s, options("boxcox | zscore | rotation | sinharcsinh", "")).Report()
	apart := fit(t, s.group([]int{0, 1, 2}).Samples, options("boxcox", "")).Report()
	if mixed.LogLikelihood < apart.LogLikelihood+30 || mixed.Columns[0].Samples != 200 || !mixed.Converged() {
		t.Errorf("mixed: %+v\napart: %+v", mixed, apart)
	}
}

func TestCompositionsKeepTheirTotal(t *testing.T) {
	s := lognormal(1, 100, 2, 3)
	for i := range s.Len() {
		total := s.Values[0][i] + s.Values[1][i] + s.Values[2][i]
		for _, column := range s.Values {
			column[i] *= 100 / total
		}
	}
	m, totals := fit(t, s, options("clr | pca", "")), make([]float64, 5)
	for _, p := range predict(t, must(Load(m.Spec())), scatter(random(2), len(totals), 2), fullQuery) {
		floats.Add(totals, p.Mean)
	}
	allWithin(t, "total", totals, slices.Repeat([]float64{100}, len(totals)), 1e-9)
}

func TestSampleQuantiles(t *testing.T) {
	rng := random(1)
	for _, coarseness := range []float64{1e-9, 10, 1000} {
		sample := mapped(scatter(rng, 100, 1)[0], func(v float64) float64 { return math.Round(v / coarseness) })
		sorted, got := slices.Sorted(slices.Values(sample)), cols.New(4, 1)
		newSampleQuantiles([]float64{0.5, 1e-9, 0.205, 0.9999}, len(sample)).write(got, 0, sample)
		allWithin(t, "quantiles", slices.Concat(got...), []float64{(sorted[49] + sorted[50]) / 2, sorted[0], sorted[20], sorted[99]}, 1e-3)
	}
}
