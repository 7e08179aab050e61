package validate

import (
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
