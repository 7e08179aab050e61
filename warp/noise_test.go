package warp_test

import (
	"math"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/anamorph/anamorph/warp"
	"github.com/anamorph/anamorph/warp/warptest"
)

func moments(t *testing.T, w warp.Warping, z, noise [][]float64) (mean, variance [][]float64) {
	t.Helper()
	mean, variance, err := warp.BackwardMoments(w, z, noise)
	noError(t, err)
	return mean, variance
}

// wantMoments demands a mean and a standard deviation within a share of the true deviation.
func wantMoments(t *testing.T, what string, mean, variance, trueMean, trueVariance, share float64) {
	t.Helper()
	std := math.Sqrt(trueVariance)
	if miss := max(math.Abs(mean-trueMean), math.Abs(math.Sqrt(variance)-std)) / std; !(miss <= share) {
		t.Errorf("%s: got mean %v and variance %v, want %v and %v", what, mean, variance, trueMean, trueVariance)
	}
}

func TestLognormalMoments(t *testing.T) {
	z, noise := column(0, 3, -2, 1), column(1, 0.04, 4, 1e-16)
	mean, variance := moments(t, parse(t, "log(shift=0)"), z, noise)
	near(t, "N(0, 1)", column(mean[0][0], variance[0][0]), column(1.648721, 4.670774), 1e-6)
	for i, v := range noise[0] {
		want := math.Exp(z[0][i] + v/2)
		wantMoments(t, "lognormal", mean[0][i], variance[0][i], want, want*want*math.Expm1(v), 1e-4)
	}
}

// At λ = 1 Box-Cox's backward is max(1 + z, 0), a censored normal variable.
func TestMomentsAcrossBoxCoxFloor(t *testing.T) {
	for a := -1.5; a < 3; a += 0.07 {
		mean, variance := moments(t, parse(t, "boxcox(shift=0, exponent=1)"), column(a-1), column(1))
		above, density := distuv.UnitNormal.CDF(a), distuv.UnitNormal.Prob(a)
		want := a*above + density
		wantMoments(t, "censored", mean[0][0], variance[0][0], want, (a*a+1)*above+a*density-want*want, 0.002)
	}
}

func TestMomentsAgreeWithMonteCarlo(t *testing.T) {
	const count = 400_000
	for _, c := range []struct {
		chain string
		x     [][]float64
		share float64
	}{
		{"log | zscore | spline", warptest.Skewed(500, 1), 0.001},
		{"yeojohnson", warptest.Signed(500, 1), 0.001},
		{"pca(2)", warptest.Signed(500, 3), 0.01},
		{"boxcox | pca | rotation", warptest.Skewed(500, 3), 0.01},
		{"log | pca | rotation | spline", warptest.Skewed(500, 3), 0.01},
		{"clr | pca", warptest.Parts(500, 6, 100), 0.01},
	} {
		w := fit(t, c.chain, c.x)
		var z, noise, sampled [][]float64
		for j := range w.Shape().Out {
			centre, variance := 0.7-0.5*float64(j), 0.8/float64(1+j)
			z, noise = append(z, []float64{centre}), append(noise, []float64{variance})
			// A Latin hypercube, since plain draws could not resolve 0.1%.
			values := make([]float64, count)
			for i, stratum := range seeded(uint64(j)).Perm(count) {
				values[i] = centre + math.Sqrt(variance)*distuv.UnitNormal.Quantile((float64(stratum)+0.5)/count)
			}
			sampled = append(sampled, values)
		}
		mean, variance := moments(t, w, z, noise)
		for j, x := range backward(t, w, sampled) {
			trueMean, trueVariance := stat.PopMeanVariance(x, nil)
			wantMoments(t, c.chain, mean[j][0], variance[j][0], trueMean, trueVariance, c.share)
		}
	}
}

// A counted warping calls itself costly, and counts the rows that it takes back.
type counted struct {
	warp.Warping
	rows *int
}

func (c counted) Shape() warp.Shape { return warp.Shape{In: 3, Out: 3, Costly: true} }

func (c counted) Backward(t warp.Tile, s *warp.Scratch) error {
	*c.rows += t.Rows()
	return c.Warping.Backward(t, s)
}

func TestCostlyMomentsStopEarlyOnlyWhereSmooth(t *testing.T) {
	z, noise := rowOf(0.5, -1, 0), rowOf(0.5, 0.3, 0.8)
	for chain, smooth := range map[string]bool{"log | pca": true, "identity(lower=0) | pca": false} {
		exact, rows := fit(t, chain, warptest.Skewed(500, 3)), 0
		mean, variance := moments(t, counted{exact, &rows}, z, noise)
		trueMean, trueVariance := moments(t, exact, z, noise)
		for j := range mean {
			wantMoments(t, chain, mean[j][0], variance[j][0], trueMean[j][0], trueVariance[j][0], 0.002)
		}
		if rows < 2048 != smooth {
			t.Errorf("%s took %d values", chain, rows)
		}
	}
}

func TestMomentsOfARowStandAlone(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	for _, chain := range []string{"boxcox", "log | pca", "ilr"} {
		w := fit(t, chain, warptest.Skewed(100, 2))
		z, noise := warptest.Signed(600, 2), warptest.Fractions(600, 2)
		z[0][1], noise[0][2], noise[0][3], noise[1][3], noise[0][4] = nan, nan, 0, 0, 1e300
		mean, variance := moments(t, w, z, noise)
		for _, i := range []int{0, 1, 2, 4, 599} {
			m, v := moments(t, w, row(z, i), row(noise, i))
			near(t, chain, slices.Concat(m, v), row(slices.Concat(mean, variance), i), 0)
		}
		near(t, chain+" without noise", row(slices.Concat(mean, variance), 3), append(backward(t, w, row(z, 3)), rowOf(0, 0)...), 0)
		for _, i := range []int{1, 2} {
			if !math.IsNaN(mean[0][i]) || math.IsNaN(variance[1][i]) == w.Shape().Elementwise {
				t.Errorf("%s: a gap gives means %v and variances %v", chain, row(mean, i), row(variance, i))
			}
		}
	}
}

func TestMomentsRefuseBadInput(t *testing.T) {
	w := fit(t, "pca", warptest.Signed(50, 2))
	for message, tables := range map[string][2][][]float64{
		"row 0, column 1: the noise variance is -1": {rowOf(0, 0), rowOf(1, -1)},
		"row 0, column 1: the value is infinite":    {rowOf(0, 0), rowOf(1, math.Inf(1))},
		"takes 2 columns, and was given 1":          {rowOf(0, 0), rowOf(1)},
		"takes 2 columns, and was given 3":          {rowOf(0, 0, 0), rowOf(1, 1, 1)},
		"noise has 2 rows, and z has 1":             {rowOf(0, 0), {{1, 1}, {1, 1}}},
	} {
		_, _, err := warp.BackwardMoments(w, tables[0], tables[1])
		wantError(t, err, message)
	}
	_, _, err := warp.BackwardMoments(warp.PCA(), rowOf(0, 0), rowOf(1, 1))
	wantError(t, err, "not been initialized")
}
