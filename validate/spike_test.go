package validate

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/anamorph/anamorph/gp"
	"github.com/anamorph/anamorph/internal/cols"
)

func TestAMapOfMostlyZerosKeepsItsMetal(t *testing.T) {
	for seed := range uint64(4) {
		rng := random(seed)
		s := field(rng, scatter(rng, 300), 30, 30, func(z float64) float64 {
			if z < 1 {
				return 0
			}
			return math.Exp(z)
		})
		o := firstRound
		if seed == 0 {
			o = Options{}
		}
		m, _ := auto(t, s, o)
		mapped := must(m.Predict(t.Context(), scatter(rng, 2000), gp.Query{}))[0].Mean
		within(t, "the map's mean over the samples'", stat.Mean(mapped, nil)/stat.Mean(s.Values[0], nil), 1, 0.2)
	}
}

func TestASpikeIsAnIntervalWithTheRightChance(t *testing.T) {
	rng := random(1)
	all := field(rng, scatter(rng, 2400), 30, 30, func(z float64) float64 { return math.Pow(max(0, z+0.2), 2) })
	m, _ := auto(t, all.Subset(cols.Sequence(400)), Options{})
	if got := m.Covariances()[0].Spike; got != gp.Fixed(0) {
		t.Fatalf("the spike is %v", got)
	}
	rest := all.Subset(cols.Sequence(2400)[400:])
	p := must(m.Predict(t.Context(), rest.Coords, gp.Query{Cutoffs: []float64{0}}))[0]
	_, zeros := rest.Spike(0)
	within(t, "the chance of zero", 1-stat.Mean(p.Above[0], nil), zeros, 0.04)
	within(t, "the map's mean over the truth's", stat.Mean(p.Mean, nil)/stat.Mean(rest.Values[0], nil), 1, 0.12)
}

// A laboratory reports <1, 1, 2, … A spike at 1 would keep every prediction above the limit.
func TestRoundedValuesAboveALimitAreNoSpike(t *testing.T) {
	all := lognormal(2, 1300)
	s, rest := all.Subset(cols.Sequence(300)), all.Subset(cols.Sequence(1300)[300:])
	limit := stat.Quantile(0.4, stat.Empirical, slices.Sorted(slices.Values(s.Values[0])), nil)
	s.Censored = [][]int8{make([]int8, s.Len())}
	for i, v := range s.Values[0] {
		if s.Values[0][i] = limit * max(1, math.Round(v/limit)); v < limit {
			s.Censored[0][i] = -1
		}
	}
	m, _ := auto(t, s, firstRound)
	above := must(m.Predict(t.Context(), rest.Coords, gp.Query{Cutoffs: []float64{0.99 * limit}}))[0].Above[0]
	lower := slices.DeleteFunc(rest.Values[0], func(v float64) bool { return v >= limit })
	within(t, "the chance of being under the limit", 1-stat.Mean(above, nil), float64(len(lower))/1000, 0.1)

	// One limit among many that were written as numbers does not rule out the spike.
	clear(s.Censored[0][slices.Index(s.Censored[0], -1)+1:])
	if _, share := s.Spike(0); share < 0.4 {
		t.Errorf("the spike has a share of %g", share)
	}
}
