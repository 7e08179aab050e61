package validate

import (
	"math"
	"slices"
	"testing"

	"github.com/anamorph/anamorph/gp"
	"github.com/anamorph/anamorph/internal/cols"
)

func TestAutoFindsGrossErrors(t *testing.T) {
	rng := random(1)
	all := field(rng, scatter(rng, 1300), 30, 30, func(z float64) float64 { return math.Exp(z / 2) })
	clean, dirty, test := all.Subset(cols.Sequence(300)), all.Subset(cols.Sequence(300)), all.Subset(cols.Sequence(1300)[300:])
	wrong := []int{5, 70, 71, 150, 222, 299}
	for _, i := range wrong {
		dirty.Values[0][i] *= 50
	}
	m, rankings := auto(t, dirty, Options{})
	if trial := rankings[0].Outliers; trial == nil || !trial.Adopted {
		t.Fatalf("the trial is %+v", trial)
	}
	chances := m.Outliers()[0]
	if got := slices.DeleteFunc(cols.Sequence(300), func(i int) bool { return chances[i] < 0.5 }); !slices.Equal(got, wrong) {
		t.Errorf("flagged %v, want %v", got, wrong)
	}
	sound, _ := auto(t, clean, Options{})
	crps := func(m *gp.Model) float64 { return must(Test(t.Context(), m, test)).Variables[0].Model.CRPS }
	within(t, "CRPS over the clean fit's", crps(m)/crps(sound), 1, 0.05)

	if m, _ = auto(t, dirty, Options{Covariance: gp.Covariance{Outliers: gp.Fixed(0)}}); m.Outliers()[0] != nil {
		t.Error("outliers(0) was overruled")
	}
}

// firstRound chooses the chain, a spike and mixture noise as the defaults do, and spares
// the search for a covariance that follows.
var firstRound = Options{Covariance: shaped(gp.Covariance{}, shapes[0])}

func TestAutoKeepsALongTail(t *testing.T) {
	pareto := func(z float64) float64 { return math.Pow(math.Erfc(z/math.Sqrt2)/2, -0.6) }
	screened := 0
	for seed := range uint64(5) {
		rng := random(seed)
		s := field(rng, scatter(rng, 300), 30, 30, pareto)
		if len(s.Suspects(0)) == 0 {
			continue
		}
		screened++
		if m, _ := auto(t, s, firstRound); m.Outliers()[0] != nil {
			t.Errorf("seed %d: real values were taken for gross errors", seed)
		}
	}
	if screened == 0 {
		t.Error("no field came to a trial")
	}
}

func TestValuesThatAWarpingExplainsFarBetterAreKept(t *testing.T) {
	for gain, want := range map[float64]bool{-2: true, -20: false} {
		if trial := (Trial{Blamed: 9, With: 0.9, Without: 1, Apart: 4.5, Supported: -2, Gain: gain}); trial.validates() != want {
			t.Errorf("%+v validates: %v", trial, !want)
		}
	}
}

func TestADecisiveGainOutweighsTheNeighbours(t *testing.T) {
	for gain, want := range map[float64]bool{12: true, 5: false} {
		if trial := (Trial{Blamed: 9, With: 0.9, Without: 1, Apart: 3.5, Supported: 2, Gain: gain}); trial.validates() != want {
			t.Errorf("%+v validates: %v", trial, !want)
		}
	}
}
