package gp

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/warp"
)

func knowing(second []float64, sides []int8) Query {
	return Query{Quantiles: []float64{0.5, 0.9}, Cutoffs: []float64{1}, Known: Known{[][]float64{nil, second}, [][]int8{nil, sides}}}
}

// With one form of covariance, a known value leaves 1 − ρ² of the kriging variance.
func TestAKnownValueExplainsItsShare(t *testing.T) {
	all, held := holdOut(pair{0.8, 0.8}.draw(1, 700), 300)
	for _, chain := range []string{"", "pca"} {
		m := fit(t, all, options(chain, ""))
		alone, got := predict(t, m, held.Coords, Query{})[0], predict(t, m, held.Coords, knowing(held.Values[1], nil))
		errs := meanSquare(got[0].Mean, held.Values[0])
		within(t, chain+": share left", errs/meanSquare(alone.Mean, held.Values[0]), 1-0.8*0.8, 0.06)
		within(t, chain+": error over stated variance", errs/meanSquare(got[0].SD, make([]float64, held.Len())), 1, 0.2)
		for i, mean := range got[0].Mean {
			normal := distuv.Normal{Mu: mean, Sigma: got[0].SD[i]}
			within(t, chain+": P90", got[0].Quantiles[1][i], normal.Quantile(0.9), 0.02)
			within(t, chain+": chance", got[0].Above[0][i], normal.Survival(1), 0.01)
		}
		if got[1].Mean != nil {
			t.Error("the known variable was predicted")
		}
	}
}

func TestARelationFollowsABend(t *testing.T) {
	s, rng := pair{}.draw(2, 500), random(3)
	for i, x := range s.Values[1] {
		s.Values[0][i] = 0.2*s.Values[0][i] + math.Abs(x) + 0.05*rng.NormFloat64()
	}
	all, held := holdOut(s, 300)
	m := fit(t, all, Options{})
	alone, got := predict(t, m, held.Coords, Query{})[0], predict(t, m, held.Coords, knowing(held.Values[1], nil))[0]
	if left := meanSquare(got.Mean, held.Values[0]) / meanSquare(alone.Mean, held.Values[0]); left > 0.3 {
		t.Errorf("%.2f of the squared error is left", left)
	}
}

func TestKnownGapsLimitsAndOtherTargets(t *testing.T) {
	all, held := holdOut(lognormal(1, 203, 2, 2), 200)
	for _, chain := range []string{"log", "log | pca"} {
		m := fit(t, all, options(chain, ""))
		values, sides := []float64{math.NaN(), 0.8, 0.8}, []int8{0, 0, -1}
		got := predict(t, m, held.Coords, knowing(values, sides))[0]
		within(t, chain+": at a gap", got.Mean[0], predict(t, m, held.Coords, Query{})[0].Mean[0], 1e-9)
		for i := range values {
			one := predict(t, m, cols.View(held.Coords, i, i+1), knowing(values[i:i+1], sides[i:i+1]))[0]
			if diff := cmp.Diff(got.rows(i, i+1), one); diff != "" {
				t.Errorf("%s: target %d depends on the others: %s", chain, i, diff)
			}
		}
		// The two sides of a limit, weighted by their chances, make up the whole.
		place := cols.View(held.Coords, 0, 1)
		plain := predict(t, m, place, Query{Quantiles: []float64{0.3}})
		side := func(side int8) float64 {
			return predict(t, m, place, knowing(plain[1].Quantiles[0], []int8{side}))[0].Mean[0] / plain[0].Mean[0]
		}
		if within(t, chain+": both sides", 0.3*side(-1)+0.7*side(1), 1, 0.01); side(-1) > 0.9 {
			t.Errorf("%s: a low limit leaves %.2f of the mean", chain, side(-1))
		}
		if zero := predict(t, m, place, knowing([]float64{0}, nil))[0].Mean[0]; zero < floats.Min(all.Values[0])/10 {
			t.Errorf("%s: a zero gives %g", chain, zero)
		}
	}
}

// The sparse variable's large error is mostly its own, so the dense one's small error
// must not be scaled up to it.
func TestKnownValuesHelpABorrower(t *testing.T) {
	var alone, errs, stated [2]float64
	for seed := range uint64(4) {
		all, held := holdOut(pair{0.8, 0.8}.draw(seed, 500), 400)
		m := fit(t, thin(all, func(j, i int) bool { return j == 1 || i%5 == 0 }), options("", pairForm))
		for j, p := range predict(t, m, held.Coords, Query{}) {
			q := Query{Known: Known{Values: make([][]float64, 2)}}
			q.Known.Values[1-j] = held.Values[1-j]
			got := predict(t, m, held.Coords, q)[j]
			alone[j], errs[j] = alone[j]+meanSquare(p.Mean, held.Values[j]), errs[j]+meanSquare(got.Mean, held.Values[j])
			stated[j] += math.Pow(stat.Mean(got.SD, nil), 2)
		}
	}
	for j := range 2 {
		within(t, "share left", errs[j]/alone[j], 0.5, 0.15)
		within(t, "error over stated variance", errs[j]/stated[j], 1, 0.25)
	}
}

func TestKnownErrors(t *testing.T) {
	m, place, one := fit(t, lognormal(1, 60, 2, 2), options("log", "")), [][]float64{{50}, {50}}, []float64{1}
	for want, q := range map[string]Query{
		"an entry for each": {Known: Known{Values: [][]float64{one}}},
		"left to predict":   {Known: Known{Values: [][]float64{one, one}}},
		"has 2 rows":        knowing([]float64{1, 2}, nil),
		"needs -1, 0 or 1":  knowing(one, []int8{2}),
		"a block":           {Known: Known{Values: [][]float64{nil, one}}, Block: Block{Size: []float64{1, 1}}},
	} {
		if _, err := m.Predict(t.Context(), place, q); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	_, err := m.Predict(t.Context(), place, knowing([]float64{-999}, nil))
	if e, ok := errors.AsType[*warp.DataError](err); !ok || e.Row != 0 || e.Column != 1 {
		t.Errorf("a negative value gives %v", err)
	}
}

func TestAKnownGrossErrorCountsAsAGap(t *testing.T) {
	all, held := holdOut(lognormal(1, 204, 2, 2), 200)
	all.Values[1][7] *= 1000
	m := fit(t, all, options("log", "exponential + outliers"))
	usual := predict(t, m, held.Coords, Query{Quantiles: []float64{0.9}})
	high := usual[1].Quantiles[0]
	values := []float64{1000 * high[0], high[1], math.NaN(), 0.01}
	got := predict(t, m, held.Coords, knowing(values, []int8{0, 0, 0, -1}))[0].Mean
	floats.Div(got, usual[0].Mean)
	within(t, "given an error", got[0], 1, 1e-9)
	within(t, "given a gap", got[2], 1, 1e-9)
	if got[1] < 1.05 || got[3] > 0.95 || math.IsNaN(values[0]) {
		t.Errorf("the values %v change the means by factors of %v", values, got)
	}
}
