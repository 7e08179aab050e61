package validate

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/anamorph/anamorph/gp"
	"github.com/anamorph/anamorph/internal/shared"
)

// A flexible chain bends to a few extremes and wins on CRPS. Its tail would give the
// map over twice the samples' metal.
func TestAutoPassesOverATailThatInventsMetal(t *testing.T) {
	jura := shared.Columns(t, "../examples/jura_train.csv", "Xloc", "Yloc", "Cu")
	s, o := gp.Samples{Coords: jura[:2], Values: jura[2:]}, firstRound
	for _, i := range []int{138, 164, 219, 160, 62} {
		s.Values[0][i] *= 50
	}
	o.Covariance.Outliers = gp.Fixed(0)
	m, rankings := auto(t, s, o)
	between := [][]float64{slices.Clone(jura[0]), jura[1]}
	for i := range between[0] {
		between[0][i] += 0.12
	}
	mapped := must(m.Predict(t.Context(), between, gp.Query{}))[0].Mean
	within(t, "the map's mean over the samples'", stat.Mean(mapped, nil)/stat.Mean(jura[2], nil), 1, 0.3)
	if !slices.ContainsFunc(rankings[0].Candidates, func(c Candidate) bool { return c.Biased }) {
		t.Errorf("none is marked in %+v", rankings[0].Candidates)
	}
}

func TestAutoPassesOverATailThatOvershoots(t *testing.T) {
	overshot := 0
	for _, seed := range []uint64{3, 4, 5, 13} {
		rng := random(seed)
		s := field(rng, scatter(rng, 200), 40, 40, func(z float64) float64 { return 10 + z + 4*math.Pow(max(0, z-1.2), 2) })
		for i := range s.Values[0] {
			s.Values[0][i] *= math.Exp(0.1 * rng.NormFloat64())
		}
		reach := func(m *gp.Model) float64 {
			return slices.Max(must(m.Predict(t.Context(), s.Coords, gp.Query{}))[0].Mean) / slices.Max(s.Values[0])
		}
		flexible := must(gp.Fit(t.Context(), s, gp.Options{Warping: chains(s.Values[0])[3]}))
		if must(flexible.Overshoots(t.Context(), 0)) != (reach(flexible) > 1.3) {
			t.Errorf("seed %d: the highest mean is %g times the highest sample", seed, reach(flexible))
		}
		if reach(flexible) > 1.3 {
			overshot++
			m, _ := auto(t, s, firstRound)
			within(t, "the chosen model's highest mean over the highest sample", reach(m), 0.9, 0.4)
		}
	}
	if overshot == 0 {
		t.Error("no field had a wild tail")
	}
}
