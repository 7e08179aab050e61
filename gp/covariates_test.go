package gp

import (
	"encoding/json"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

var rockEffects = []float64{0, 1.5, -0.7}

// withCovariates returns a field plus 0.02 for each metre from a river, and an
// effect of three rock types. The fourth has no sample.
func withCovariates(seed uint64, n int, cov string) Samples {
	rng := random(seed)
	s := Samples{Coords: scatter(rng, n, 2)}
	z, river, rock := simulate(rng, covariance(cov), s.Coords), make([]float64, n), make([]float64, n)
	for i := range z {
		river[i], rock[i] = 5000+math.Abs(s.Coords[0][i]-30)+20*rng.Float64(), float64(rng.IntN(3))
		z[i] += 0.02*(river[i]-5000) + rockEffects[int(rock[i])]
	}
	s.Values, s.Covariates = [][]float64{z}, []Covariate{{Values: river}, {rock, []string{"chalk", "clay", "marl", "peat"}}}
	return s
}

// denseWithCovariates conditions a process whose covariance includes the effects'
// prior, and a constant of huge variance.
func denseWithCovariates(c Covariance, s Samples, targets [][]float64) (mean []float64, cov *mat.Dense) {
	samples, prior := s.Targets(), stat.PopVariance(s.Values[0], nil)
	centre, riverVariance := stat.PopMeanVariance(samples[2], nil)
	between := func(a, b [][]float64) *mat.Dense {
		k := mat.NewDense(len(a[0]), len(b[0]), nil)
		k.Apply(func(i, j int, _ float64) float64 {
			v := c.At(lag(a[:2], i, b, j)...) + 1e7 + prior*(a[2][i]-centre)*(b[2][j]-centre)/riverVariance
			if a[3][i] == b[3][j] {
				v += prior
			}
			return v
		}, k)
		return k
	}
	k, cross := between(samples, samples), between(samples, targets)
	for i := range s.Len() {
		k.Set(i, i, k.At(i, i)+c.Noise.value)
	}
	var weights, explained, means mat.Dense
	if err := weights.Solve(k, cross); err != nil {
		panic(err)
	}
	means.Mul(mat.NewDense(1, s.Len(), s.Values[0]), &weights)
	explained.Mul(cross.T(), &weights)
	cov = between(targets, targets)
	cov.Sub(cov, &explained)
	return means.RawRowView(0), cov
}

func TestCovariatesAgreeWithADenseSolve(t *testing.T) {
	const cov = "exponential(sill=0.5, range=30) + noise(0.1)"
	s, o := withCovariates(1, 40, cov), options("", cov)
	o.Neighbors, o.Signed = 39, true
	m, targets := fit(t, s, o), withCovariates(2, 12, cov).Targets()
	targets[3][0], targets[3][1], targets[2][2] = 3, 3, 5200
	mean, want := denseWithCovariates(covariance(cov), s, targets)
	p := predict(t, m, targets, Query{Ground: true})[0]
	allWithin(t, "mean", p.Mean, mean, 1e-5)
	for i, sd := range p.SD {
		within(t, "variance", sd*sd, want.At(i, i), 1e-5)
	}

	var got mat.SymDense
	stat.CovarianceMatrix(&got, realize(t, m, targets, SimulationOptions{Seed: 1, Ground: true}, 0, 8000)[0], nil)
	for i := range mean {
		for j := range i + 1 {
			within(t, "simulated covariance", got.At(i, j), want.At(i, j), 0.06*math.Sqrt(want.At(i, i)*want.At(j, j)))
		}
	}

	block := Block{Size: []float64{10, 10}, Points: []int{3, 3}}
	mean, want = denseWithCovariates(covariance(cov), s, block.points(targets, []int{0}))
	p = predict(t, m, targets, Query{Block: block})[0]
	within(t, "block mean", p.Mean[0], stat.Mean(mean, nil), 1e-5)
	within(t, "block sd", p.SD[0], math.Sqrt(mat.Sum(want))/9, 0.01*p.SD[0])
}

func TestPlantedEffectsAreFoundThroughAWarping(t *testing.T) {
	s := withCovariates(3, 800, "exponential(sill=0.2, range=30) + noise(0.02)")
	latentSD := stat.PopStdDev(s.Values[0], nil)
	s.Values[0] = mapped(s.Values[0], math.Exp)
	m := fit(t, s, options("boxcox", ""))
	for _, c := range []struct {
		weights []float64
		want    float64
	}{{[]float64{1, 0, 0, 0, 0}, 0.02}, {[]float64{0, -1, 1, 0, 0}, 1.5}, {[]float64{0, -1, 0, 1, 0}, -0.7}} {
		got, stdError := m.Trends()[0].Contrast(c.weights)
		within(t, "effect", got*latentSD, c.want, 3*stdError*latentSD+0.02*math.Abs(c.want))
		within(t, "relative standard error", stdError/got, 0, 0.1)
	}
	within(t, "range", m.Covariances()[0].Structures[0].Range.value, 30, 15)

	var spec Spec
	if err := json.Unmarshal(must(json.Marshal(m.Spec())), &spec); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(predict(t, m, s.Targets(), Query{}), predict(t, must(Load(spec)), s.Targets(), Query{})); diff != "" {
		t.Errorf("the loaded model predicts otherwise:\n%s", diff)
	}
	spec.Latents[0].Trend.Errors[1] = nil
	if _, err := Load(spec); err == nil {
		t.Error("a damaged trend loads")
	}
}

func TestCovariatesThatExplainEverything(t *testing.T) {
	s := withCovariates(4, 200, "exponential(sill=1e-9, range=30) + noise(0.01)")
	s.Covariates = append(s.Covariates, s.Covariates[0], Covariate{Values: slices.Repeat([]float64{7}, 200)})
	m := fit(t, s, Options{Signed: true})
	if !hasNotice(m, "beyond the covariates") {
		t.Errorf("notices: %v", m.Report().Notices)
	}
	p := predict(t, m, [][]float64{{50}, {50}, {5050}, {1}, {5050}, {7}}, Query{})[0]
	within(t, "mean", p.Mean[0], 2.5, 0.05)
	within(t, "sd", p.SD[0], 0.1, 0.02)
}

func TestBadCovariatesAtTargets(t *testing.T) {
	m := fit(t, withCovariates(5, 60, "exponential(sill=0.5, range=30) + noise(0.1)"), Options{})
	for _, bad := range [][2]float64{{5010, 4}, {5010, 0.5}, {5010, -1}, {5.01, 0}, {math.Inf(1), 0}} {
		_, err := m.Predict(t.Context(), [][]float64{{1, 1}, {1, 1}, {5010, bad[0]}, {0, bad[1]}}, Query{})
		if e, ok := errors.AsType[*CovariateError](err); !ok || e.Row != 1 {
			t.Errorf("%v: error %v", bad, err)
		}
	}
	if p := predict(t, m, [][]float64{{1}, {1}, {5010}, {math.NaN()}}, Query{})[0]; !math.IsNaN(p.Mean[0]) {
		t.Errorf("a gap gives %g", p.Mean[0])
	}
	if _, err := m.Predict(t.Context(), [][]float64{{1}, {1}}, Query{}); err == nil {
		t.Error("targets without covariates pass")
	}
}
