package gp

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/anamorph/anamorph/internal/cols"
)

type foldCase struct {
	samples Samples
	options Options
}

// foldCases have a gap, a row without a place and a repeated row, which shift the rows of each part.
func foldCases() map[string]foldCase {
	s := lognormal(3, 300, 2, 2).Subset(append([]int{7}, cols.Sequence(300)...))
	s.Values[0][3], s.Coords[1][5] = math.NaN(), math.NaN()
	spoilt := s.Select(0).clone()
	spoilt.Values[0][20] *= 1000
	return map[string]foldCase{
		"elementwise": {s, options("boxcox", "")},
		"mixing":      {s, options("log|pca", "")},
		"limits":      {censor(s.Select(0), 0.7, 4), options("log", "")},
		"outliers":    {spoilt, options("log", "exponential + outliers")},
	}
}

func allButFifths(n int) []int {
	return slices.DeleteFunc(cols.Sequence(n), func(i int) bool { return i%5 == 4 })
}

func predictAlike(t *testing.T, got, want *Model, tolerance float64) {
	t.Helper()
	targets := scatter(random(9), 50, 2)
	for j, p := range predict(t, want, targets, Query{}) {
		allWithin(t, "log of the mean", mapped(predict(t, got, targets, Query{})[j].Mean, math.Log), mapped(p.Mean, math.Log), tolerance)
	}
}

func TestSubsetAndRefitAgreeWithAFreshStart(t *testing.T) {
	for name, c := range foldCases() {
		t.Run(name, func(t *testing.T) {
			m, rows := fit(t, c.samples, c.options), allButFifths(c.samples.Len())
			predictAlike(t, must(m.Subset(rows)), must(m.Given(c.samples.Subset(rows))), 0.01)
			predictAlike(t, must(m.Refit(t.Context(), rows)), fit(t, c.samples.Subset(rows), m.Options()), 0.04)
		})
	}
}

func TestRefitIsBlindToTheOtherValues(t *testing.T) {
	for name, c := range foldCases() {
		m, other := fit(t, c.samples, c.options), c.samples.clone()
		for i := 4; i < other.Len(); i += 5 {
			other.Values[0][i] *= 3
		}
		rows := allButFifths(other.Len())
		a, b := must(m.Refit(t.Context(), rows)), must(must(m.Given(other)).Refit(t.Context(), rows))
		if !reflect.DeepEqual(a.latents, b.latents) || !reflect.DeepEqual(a.warping.Spec(), b.warping.Spec()) {
			t.Errorf("%s: the left-out values moved %v to %v", name, a.latents, b.latents)
		}
	}
}

// The left-out half has twenty times the noise, and the start that it gave must leave no trace.
func TestRefitForgetsItsStart(t *testing.T) {
	s, rng := lognormal(4, 400, 2, 1), random(5)
	for i := 200; i < 400; i++ {
		s.Values[0][i] *= math.Exp(rng.NormFloat64())
	}
	o, rows := options("log", ""), cols.Sequence(200)
	got, want := must(fit(t, s, o).Refit(t.Context(), rows)).Covariances()[0], fit(t, s.Subset(rows), o).Covariances()[0]
	withinFactor(t, "noise", got.Noise.value, want.Noise.value, 1.25)
	withinFactor(t, "range", got.Structures[0].Range.value, want.Structures[0].Range.value, 1.25)
}

func TestRowsOfAFoldAreChecked(t *testing.T) {
	m := fit(t, lognormal(1, 30, 2, 1), Options{})
	for _, rows := range [][]int{nil, {-1, 2}, {2, 30}, {3, 2}, {2, 2}} {
		_, subsetErr := m.Subset(rows)
		if _, err := m.Refit(t.Context(), rows); err == nil || subsetErr == nil {
			t.Errorf("rows %v give the errors %v and %v", rows, subsetErr, err)
		}
	}
}
