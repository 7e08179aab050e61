package gp

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distmv"

	"github.com/anamorph/anamorph/internal/cols"
)

// unevenCase has extra noise, from slight to overwhelming, at every third sample.
func unevenCase() (Covariance, [][]float64, readings) {
	c, coords := covariance(everyForm[3].text), scatter(random(1), 30, 2)
	r := readings{simulate(random(2), c, coords), make([]float64, 30)}
	for i := 0; i < 30; i += 3 {
		r.extra[i] = 0.01 * math.Pow(2, float64(i))
	}
	return c, coords, r
}

func unevenNormal(c Covariance, coords [][]float64, extra []float64) *distmv.Normal {
	k := denseCovariance(c, coords)
	for i, e := range extra {
		k.SetSym(i, i, k.At(i, i)+e)
	}
	normal, _ := distmv.NewNormal(slices.Repeat([]float64{c.Mean.value}, k.SymmetricDim()), k, nil)
	return normal
}

// conditionalOn returns the mean and variance of entry i, given the rest of z.
func conditionalOn(normal *distmv.Normal, z []float64, i int) (mean, variance float64) {
	others := slices.Delete(cols.Sequence(normal.Dim()), i, i+1)
	given, _ := normal.ConditionNormal(others, cols.Pick(z, others), nil)
	var v mat.SymDense
	given.CovarianceMatrix(&v)
	return given.Mean(nil)[0], v.At(0, 0)
}

func TestExtraNoiseEntersTheLikelihood(t *testing.T) {
	c, coords, r := unevenCase()
	f, slots := testField(t, c, coords, r.z, len(r.z)), c.fittedSlots()
	f.extra = r.extra
	s := must(f.evaluate(t.Context(), c, slots))
	within(t, "log-likelihood", s.logLikelihood(), unevenNormal(c, coords, r.extra).LogProb(r.z), 1e-6)
	allWithin(t, "gradient", s.gradient, fd.Gradient(nil, func(steps []float64) float64 {
		return unevenNormal(moved(c, slots, steps), coords, r.extra).LogProb(r.z)
	}, make([]float64, len(slots)), &fd.Settings{Formula: fd.Central}), 1e-5)
}

func TestCavitiesAreDenseConditionals(t *testing.T) {
	c, coords, r := unevenCase()
	rows := []int{27, 0, 4, 12, 13, 14, 15, 16, 29}
	got := must(must(newSites(coords).index(&c).cavities(t.Context(), rows, 100)).predict(t.Context(), c, r))
	for k, i := range rows {
		extra := slices.Clone(r.extra)
		extra[i] = 0
		mean, variance := conditionalOn(unevenNormal(c, coords, extra), r.z, i)
		within(t, "mean", got.Mean[k], mean, 1e-7)
		within(t, "variance", got.Variance[k], variance, 1e-7)
	}
}

func TestExtraNoiseEntersKriging(t *testing.T) {
	c, coords, r := unevenCase()
	s, last := Samples{Coords: cols.View(coords, 0, 29)}, 29
	k := newKriger(s.sites(), s, Latent{Covariance: c}, readings{r.z[:last], r.extra[:last]})
	got := Normal{make([]float64, 1), make([]float64, 1)}
	if err := k.start(got, cols.View(coords, last, last+1), defaultNeighbors).run(t.Context()); err != nil {
		t.Fatal(err)
	}
	mean, variance := conditionalOn(unevenNormal(c, coords, r.extra), r.z, last)
	within(t, "mean", got.Mean[0], mean, 1e-7)
	within(t, "variance", got.Variance[0]+c.Noise.value, variance, 1e-7)
}
