package validate

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/anamorph/anamorph/gp"
)

func TestALimitGetsTheThresholdWeightedCRPS(t *testing.T) {
	const limit = 0.4
	normal := distuv.UnitNormal
	p := gp.Prediction{Mean: make([]float64, 3)}
	for _, level := range levels {
		q := normal.Quantile(level)
		p.Quantiles = append(p.Quantiles, []float64{q, q, q})
	}
	got := make([]outcome, 3)
	window{limit, math.Inf(1)}.judge(got, p, []float64{limit, -1, 2}, func(i int) int8 { return []int8{-1, 0, -1}[i] })
	want := quad.Fixed(func(x float64) float64 { return math.Pow(normal.Survival(x), 2) }, limit, 10, 100, nil, 0)
	for _, o := range got[:2] {
		within(t, "CRPS", o.crps, want, 0.01*want)
		within(t, "error of the mean", o.meanError, normal.Prob(limit)-limit*normal.Survival(limit), 0.002)
		within(t, "chance within the 50% interval", o.in50, (normal.CDF(limit)-0.25)/normal.CDF(limit), 0.002)
	}
	if !got[2].isGap() {
		t.Error("a limit inside the window was scored")
	}
}

func TestCensoredSamplesCrossValidateHonestly(t *testing.T) {
	s := lognormal(1, 400)
	s.Censored = [][]int8{make([]int8, s.Len())}
	for i, v := range s.Values[0] {
		if limit := []float64{0.5, 0.8}[i%2]; v < limit {
			s.Values[0][i], s.Censored[0][i] = limit, -1
		}
	}
	s.Values[0][0], s.Censored[0][0] = 50, -1
	m, _ := auto(t, s, Options{})
	r := must(CrossValidate(t.Context(), m, CrossOptions{})).Variables[0]
	if r.From == nil || *r.From != 0.8 || r.To != nil || r.Count != s.Len()-1 {
		t.Fatalf("scored %d values from %v to %v", r.Count, r.From, r.To)
	}
	within(t, "50% coverage", r.Model.Cover50, 0.5, 0.06)
	within(t, "90% coverage", r.Model.Cover90, 0.9, 0.04)
}

func TestAWildMeanCannotHideBehindItsStandardError(t *testing.T) {
	sound := &entry{parameters: 9, score: 1, losses: []float64{0.5, 0.5, 0}, squaredError: 2}
	wild := &entry{parameters: 7, score: 1e15, losses: []float64{0, 0, 1e15}, squaredError: math.Inf(1)}
	if s := (search{fitted: lognormal(1, 300)}); s.choose([]*entry{wild, sound}) != sound {
		t.Error("the wild entry was chosen")
	}
}

func TestAChainThatPilesLimitsAtZeroMustClearlyLead(t *testing.T) {
	s := search{samples: gp.Samples{Values: [][]float64{{1, 2}}, Censored: [][]int8{{-1, 0}}}}
	sound := &entry{score: 1, losses: []float64{0.4, 0.6}, outcomes: []outcome{{value: 1}, {value: 2}}}
	for lead, want := range map[[2]float64]int{{0.45, 0.5}: 1, {0.3, 0.5}: 2} {
		piled := &entry{score: lead[0] + lead[1], losses: lead[:], outcomes: []outcome{{value: 1, atZero: 0.5}, {value: 2}}}
		if got := s.plausible([]*entry{sound, piled}); len(got) != want || got[0] != sound {
			t.Errorf("with losses %v, %d entries are left, want %d", lead, len(got), want)
		}
	}
}
