package gp

import (
	"encoding/json"
	"errors"
	"math"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distmv"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/anamorph/anamorph/internal/cols"
)

// censor replaces the first variable's values outside lo and hi by those limits.
func censor(s Samples, lo, hi float64) Samples {
	s = s.clone()
	s.Censored = make([][]int8, len(s.Values))
	s.Censored[0] = make([]int8, s.Len())
	for i, v := range s.Values[0] {
		if v < lo {
			s.Values[0][i], s.Censored[0][i] = lo, -1
		} else if v > hi {
			s.Values[0][i], s.Censored[0][i] = hi, 1
		}
	}
	return s
}

func planted(seed uint64, n int, c Covariance, f func(z float64) float64) Samples {
	rng := random(seed)
	coords := scatter(rng, n, 2)
	return Samples{Coords: coords, Values: [][]float64{mapped(simulate(rng, c, coords), f)}}
}

func same(z float64) float64 { return z }

// The truth is rejection sampling of the dense normal, given the exact values.
func TestIntervalsAgreeWithADenseTruncatedNormal(t *testing.T) {
	const text, n = "exponential(sill=1, range=120) + noise(0.1) + mean(0)", 16
	c := covariance(text)
	all := censor(planted(3, n+1, c, same), -0.5, 0.4)
	s, target := all.Subset(cols.Sequence(n)), cols.View(all.Coords, n, n+1)
	rows := s.censoredRows()
	exact := slices.DeleteFunc(cols.Sequence(n), func(i int) bool { return s.Side(0, i) != 0 })
	if len(rows) < 6 {
		t.Fatalf("only %d values are censored", len(rows))
	}
	joint, _ := distmv.NewNormal(make([]float64, n+1), denseCovariance(c, all.Coords), nil)
	given, _ := joint.ConditionNormal(exact, cols.Pick(s.Values[0], exact), random(4))
	const draws = 400_000
	var kept []float64
	for range draws {
		z, inside := given.Rand(nil), true
		for k, i := range rows {
			inside = inside && float64(s.Side(0, i))*(z[k]-s.Values[0][i]) > 0
		}
		if inside {
			kept = append(kept, z[len(rows)])
		}
	}
	m := fit(t, s, options("", text))
	within(t, "log-likelihood", m.Report().LogLikelihood,
		denseLogLikelihood(c, cols.PickRows(s.Coords, exact), cols.Pick(s.Values[0], exact))+math.Log(float64(len(kept))/draws), 0.1)
	mean, sd := stat.MeanStdDev(kept, nil)
	p, tolerance := predict(t, m, target, Query{})[0], 0.01+3*sd/math.Sqrt(float64(len(kept)))
	within(t, "mean", p.Mean[0], mean, tolerance)
	within(t, "sd", p.SD[0], sd, tolerance)
}

func TestCensoringLeavesPlantedParametersInPlace(t *testing.T) {
	c := covariance("exponential(sill=0.8, range=25) + noise(0.2) + mean(0)")
	s := planted(1, 900, c, func(z float64) float64 { return math.Pow(1+0.2*z, 5) })
	clean, cut := fit(t, s, options("boxcox", "")), fit(t, censor(s, 0.8, 5), options("boxcox", ""))
	if !cut.Report().Converged() {
		t.Error("the fit did not converge")
	}
	within(t, "exponent", cut.Warping().Params()[0].Value[0], 0.2, 0.15)
	a, b := clean.Covariances()[0], cut.Covariances()[0]
	within(t, "range", b.Structures[0].Range.value/a.Structures[0].Range.value, 1, 0.2)
	within(t, "noise share", b.Noise.value/b.TotalSill(), a.Noise.value/a.TotalSill(), 0.06)
}

func TestTheCensoredFitIsAMaximumOfItsLikelihood(t *testing.T) {
	s := censor(planted(2, 300, covariance("exponential(sill=1, range=30) + noise(0.2) + mean(0)"), math.Exp), 1, math.Inf(1))
	m := fit(t, s, options("log", ""))
	for _, at := range m.latents[0].Covariance.fittedSlots() {
		for _, step := range []float64{-0.2, 0.2} {
			c := moved(m.Covariances()[0], []slot{at}, []float64{step})
			for _, at := range c.fittedSlots() {
				c.param(at).role = fixed
			}
			o := options("log", "")
			o.Covariances = []Covariance{c}
			if gain := fit(t, s, o).Report().LogLikelihood - m.Report().LogLikelihood; gain > 0.05 {
				t.Errorf("moving the %v by %g gains %g", at.term, step, gain)
			}
		}
	}
}

func TestASpikeIsPredictedWithItsProbability(t *testing.T) {
	c := covariance("exponential(sill=1, range=40) + noise(0.1) + mean(0)")
	s := planted(5, 400, c, func(z float64) float64 { return 2 + max(z, 0.3) })
	m, targets := fit(t, s, options("", "spike")), scatter(random(6), 300, 2)
	within(t, "spike", m.Covariances()[0].Spike.value, 2.3, 1e-12)
	within(t, "total sill", m.Covariances()[0].TotalSill(), 1.1, 0.4)
	p, latent := predict(t, m, targets, Query{Cutoffs: []float64{2.3}})[0], must(m.PredictLatent(t.Context(), targets, Query{}))[0]
	for i, mean := range latent.Mean {
		sd := math.Sqrt(latent.Variance[i])
		a := (mean - 2.3) / sd
		within(t, "chance above", p.Above[0][i], distuv.UnitNormal.CDF(a), 1e-9)
		within(t, "mean", p.Mean[i], 2.3+sd*(a*distuv.UnitNormal.CDF(a)+distuv.UnitNormal.Prob(a)), 0.02*sd)
	}
	const count = 200
	above := 0.0
	err := must(m.Simulate(t.Context(), targets, SimulationOptions{})).Each(t.Context(), 0, count, func(_ int, values [][]float64) error {
		for _, v := range values[0] {
			if v < 2.3 {
				return errors.New("a realization is under the spike")
			} else if v > 2.3 {
				above += 1.0 / count / 300
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	within(t, "share of realizations above", above, stat.Mean(p.Above[0], nil), 0.01)
}

func TestSoftModelsReloadAndRepeatBitForBit(t *testing.T) {
	s := censor(lognormal(1, 300, 2, 1), 0.7, 3)
	s.Values[0][slices.Index(s.Censored[0], 0)] = 500
	o, targets := options("boxcox", "outliers"), scatter(random(2), 20, 2)
	m := fit(t, s, o)
	var spec Spec
	if err := json.Unmarshal(must(json.Marshal(m.Spec())), &spec); err != nil {
		t.Fatal(err)
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	want := predict(t, m, targets, Query{})[0].Mean
	allWithin(t, "reloaded", predict(t, must(Load(spec)), targets, Query{})[0].Mean, want, 0)
	allWithin(t, "on one thread", predict(t, fit(t, s, o), targets, Query{})[0].Mean, want, 0)

	spec.Censored[0].Below[0] = s.Len()
	if _, err := Load(spec); err == nil {
		t.Error("a censored row out of range was loaded")
	}
}

func TestAFitNeedsSomeExactValues(t *testing.T) {
	s := censor(lognormal(1, 50, 2, 1), 100, 200)
	if _, err := Fit(t.Context(), s, Options{}); !errors.Is(err, ErrTooFew) {
		t.Errorf("all values censored: %v", err)
	}
	m := fit(t, s, options("", "exponential(sill=100, range=30) + noise(10) + mean(100)"))
	if mean := stat.Mean(predict(t, m, s.Coords, Query{})[0].Mean, nil); !(mean < 95) {
		t.Errorf("under a stated covariance, values below 100 give a mean of %g", mean)
	}
}

func TestTheTrainedExponentIsAMaximumOfTheCensoredLikelihood(t *testing.T) {
	c := covariance("exponential(sill=0.8, range=40) + noise(0.2) + mean(0)")
	s := censor(planted(3, 400, c, func(z float64) float64 { return math.Pow(max(0, 1+0.4*z), 1.5) }), 0.7, math.Inf(1))
	m := fit(t, s, options("boxcox", ""))
	for _, step := range []float64{-0.25, 0, 0.25} {
		exponent := m.Warping().Params()[0].Value[0] + step
		powered := s.clone()
		powered.Values[0] = mapped(s.Values[0], func(x float64) float64 { return math.Pow(x, exponent) / exponent })
		logLikelihood := fit(t, powered, Options{}).Report().LogLikelihood
		for i, x := range s.Values[0] {
			if s.Side(0, i) == 0 {
				logLikelihood += (exponent - 1) * math.Log(x)
			}
		}
		if gain := logLikelihood - m.Report().LogLikelihood; gain > 0.1 || step == 0 && gain < -0.1 {
			t.Errorf("moving the exponent by %g gains %g", step, gain)
		}
	}
}

func TestMixingChainsTakeLimits(t *testing.T) {
	parts := lognormal(2, 500, 2, 3)
	whole := parts.clone()
	for i := range whole.Len() {
		total := whole.Values[0][i] + whole.Values[1][i] + whole.Values[2][i]
		for _, column := range whole.Values {
			column[i] *= 100 / total
		}
	}
	for chain, all := range map[string]Samples{"log | pca": parts, "clr(remainder=false) | pca": whole} {
		s, targets := all.Subset(cols.Sequence(200)), cols.View(all.Coords, 200, 500)
		limit := slices.Sorted(slices.Values(s.Values[0]))[70]
		cut := censor(s, limit, math.Inf(1))
		naive := cut
		naive.Censored = nil
		want := predict(t, fit(t, s, options(chain, "")), targets, Query{})[0].Mean
		miss := func(s Samples) float64 {
			return floats.Distance(predict(t, fit(t, s, options(chain, "")), targets, Query{})[0].Mean, want, 1) / floats.Sum(want)
		}
		if got := miss(cut); got > 0.05 || chain == "log | pca" && got > miss(naive)/2 {
			t.Errorf("%s: the map is off the uncensored one by a share of %.3f", chain, got)
		}
	}
}

func TestLimitsAndCovariatesGoTogether(t *testing.T) {
	s := planted(1, 400, covariance("exponential(sill=0.5, range=30) + noise(0.1) + mean(0)"), same)
	depth := scatter(random(2), 400, 1)[0]
	floats.AddScaled(s.Values[0], 0.03, depth)
	s.Covariates = []Covariate{{Values: depth}}
	within(t, "effect", fit(t, censor(s, 1.5, math.Inf(1)), Options{}).Trends()[0].Effects[0], 0.03, 0.003)
}
