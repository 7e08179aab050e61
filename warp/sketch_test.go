package warp_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/anamorph/anamorph/warp"
)

func TestSketchCountsWeightedShares(t *testing.T) {
	s, err := warp.NewSketch([]float64{0, 0, 1.5, math.NaN(), 6.9, 99}, []float64{1, 2, 3, 1, 4, 0}, nil)
	noError(t, err)
	near(t, "bins", column(s.Bins.First, s.Bins.Width, s.Tied), column(0, 1, 0.4), 1e-12)
	near(t, "shares", column(s.Shares...), column(0.3, 0.3, 0, 0, 0, 0, 0.4), 1e-12)
	if s.Quantiles != nil {
		t.Errorf("four values give away the quantiles %v", s.Quantiles)
	}
}

func TestSketchQuantilesOfALognormal(t *testing.T) {
	x := make([]float64, 20_000)
	for i := range x {
		x[i] = math.Exp(distuv.UnitNormal.Quantile((float64(i) + 0.5) / float64(len(x))))
	}
	censored := make([]int8, len(x))
	for _, limit := range []float64{0, 0.5} {
		for i := range x {
			if x[i] < limit {
				x[i], censored[i] = limit, -1
			}
		}
		s, err := warp.NewSketch(x, nil, censored)
		noError(t, err)
		noError(t, s.Check())
		if len(s.Quantiles) < 20 || s.Quantiles[0] <= limit || s.Tied > 1e-4 {
			t.Fatalf("with a limit of %g: %+v", limit, s)
		}
		for k, q := range s.Quantiles {
			near(t, "log quantile", column(math.Log(q)), column(s.FirstScore+float64(k)*s.ScoreStep), 0.03)
		}
		near(t, "censored share", column(slices.Max(s.Censored)), column(distuv.UnitNormal.CDF(math.Log(limit))), 1e-4)
	}
}

func TestSketchPairsFindsTheCorrelatedOnes(t *testing.T) {
	same := func(g float64) float64 { return g }
	x := slices.Concat(draws(1, 30_000, same), draws(2, 30_000, same), draws(3, 30_000, same))
	for i := range x[2] {
		x[2][i] = -0.8*x[0][i] + 0.6*x[2][i]
	}
	pairs, err := warp.SketchPairs(x, nil, 2)
	noError(t, err)
	if len(pairs) != 2 || pairs[0].Columns != [2]int{0, 2} || pairs[0].Check(3) != nil || pairs[0].Check(2) == nil {
		t.Fatalf("got %+v", pairs)
	}
	p, alike := pairs[0], 0.0
	for k, share := range p.Shares {
		if (p.Bins[0].Edge(k%p.Bins[0].Count) < 0) == (p.Bins[1].Edge(k/p.Bins[0].Count) < 0) {
			alike += share
		}
	}
	// Sheppard's formula gives the chance of equal signs.
	near(t, "correlation, and equal signs", column(p.Correlation, alike), column(-0.8, 0.5+math.Asin(-0.8)/math.Pi), 0.015)
}
