package warp_test

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/anamorph/anamorph/internal/normal"
	"github.com/anamorph/anamorph/warp"
	"github.com/anamorph/anamorph/warp/warptest"
)

// oneRow returns a table of one row.
func oneRow[T any](values ...T) (table [][]T) {
	for _, v := range values {
		table = append(table, []T{v})
	}
	return table
}

// lognormals returns columns whose logarithms are standard normal, with correlation 0.8.
func lognormals(seed uint64, width, rows int) [][]float64 {
	rng, x := rand.New(rand.NewPCG(seed, 0)), make([][]float64, width)
	for range rows {
		common := rng.NormFloat64()
		for j := range x {
			x[j] = append(x[j], math.Exp(math.Sqrt(0.8)*common+math.Sqrt(0.2)*rng.NormFloat64()))
		}
	}
	return x
}

func TestCompletionUnderPCAIsAConditionalGaussian(t *testing.T) {
	x := warptest.Signed(300, 2)
	w := initialize(t, "pca", x, nil)
	m0, s0 := stat.PopMeanStdDev(x[0], nil)
	m1, s1 := stat.PopMeanStdDev(x[1], nil)
	r := stat.Correlation(x[0], x[1], nil)
	mean, std := m1+r*s1*(2-m0)/s0, s1*math.Sqrt(1-r*r)
	slope := floats.Distance(slices.Concat(latent(t, w, oneRow(0., 1))...), slices.Concat(latent(t, w, oneRow(0., 0))...), 2)
	for _, limit := range []float64{-30, 0.5, nan} {
		hi := (limit - mean) / std
		if math.IsNaN(limit) {
			hi = math.Inf(1)
		}
		logMass, shift, variance := normal.Truncated(math.Inf(-1), hi)
		done := complete(t, w, oneRow(2, limit), oneRow[int8](0, -1), warp.Prior{})
		near(t, "value", done.Value, oneRow(2, mean+std*shift), 1e-6)
		near(t, "mean", done.Mean, latent(t, w, done.Value), 1e-9)
		near(t, "variance", column(done.Variance[0][0]+done.Variance[1][0]), column(slope*slope*std*std*variance), 1e-6)
		near(t, "log probability", column(done.LogProb...), column(logMass+normal.LogPDF((2-m0)/s0)-math.Log(s0)), 1e-6)
	}
}

// onGrid integrates a row's unknown values by the midpoint rule. Place gives the row at
// a point of the unit square, and the volume there.
func onGrid(t *testing.T, w warp.Warping, prior warp.Prior, steps [2]int, place func(a, b float64) ([]float64, float64)) (want warp.Completion) {
	x, weights := make([][]float64, w.Shape().In), []float64(nil)
	for a := range steps[0] {
		for b := range steps[1] {
			row, volume := place((float64(a)+0.5)/float64(steps[0]), (float64(b)+0.5)/float64(steps[1]))
			for j, v := range row {
				x[j] = append(x[j], v)
			}
			weights = append(weights, volume/float64(steps[0]*steps[1]))
		}
	}
	z, logDet := forward(t, w, x)
	for i := range weights {
		for j := range z {
			std := math.Sqrt(prior.Variance[j][0])
			logDet[i] += normal.LogPDF((z[j][i]-prior.Mean[j][0])/std) - math.Log(std)
		}
		weights[i] *= math.Exp(logDet[i])
	}
	for j := range z {
		mean, variance := stat.PopMeanVariance(z[j], weights)
		want.Mean, want.Variance = append(want.Mean, []float64{mean}), append(want.Variance, []float64{variance})
	}
	want.LogProb = []float64{math.Log(floats.Sum(weights))}
	return want
}

func TestMixingCompletionMatchesAGrid(t *testing.T) {
	parts, line, square := warptest.Parts(300, 4, 100), [2]int{5000, 1}, [2]int{200, 200}
	for _, c := range []struct {
		chain    string
		data     [][]float64
		row      []float64
		censored []int8
		steps    [2]int
		place    func(a, b float64) ([]float64, float64)
		closed   bool
	}{
		{"log | pca", lognormals(1, 3, 300), []float64{0.8, 1, 0.5}, []int8{-1, 0, -1}, square,
			func(a, b float64) ([]float64, float64) { return []float64{0.8 * a, 1, 0.5 * b}, 0.4 }, false},
		{"ilr | pca", parts[:3], []float64{2, 20, 30}, []int8{-1, 0, 0}, line,
			func(a, _ float64) ([]float64, float64) { return []float64{2 * a, 20, 30}, 2 }, false},
		{"clr | pca", parts[:3], []float64{2, nan, 30}, []int8{-1, 0, 0}, square,
			func(a, b float64) ([]float64, float64) { return []float64{2 * a, b * (70 - 2*a), 30}, 2 * (70 - 2*a) }, false},
		{"scaledsimplex | pca", parts[:3], []float64{4, 20, 50}, []int8{0, 0, 1}, line,
			func(a, _ float64) ([]float64, float64) { return []float64{4, 20, 50 + 26*a}, 26 }, false},
		{"ilr | pca", parts, []float64{3, 20, nan, 40}, []int8{-1, 0, 0, 0}, line,
			func(a, _ float64) ([]float64, float64) { return []float64{3 * a, 20, 40 - 3*a, 40}, 1 }, true},
		// Only ratios count here, so the sum may be anything.
		{"ilr(remainder=false) | pca", parts, []float64{30, 60, 90, 120}, []int8{-1, 0, 0, 0}, line,
			func(a, _ float64) ([]float64, float64) { return []float64{30 * a, 60, 90, 120}, math.Pow(270+30*a, -4) }, true},
		// Both arms of the parabola fit the second value.
		{"sigmoid(0, [1, 7]) | ppmt", warptest.Curved(600), []float64{nan, 2.5}, []int8{0, 0}, line,
			func(a, _ float64) ([]float64, float64) { return []float64{a, 2.5}, 1 }, false},
		{"ilr | ppmt", parts[:3], []float64{3, 15, 30}, []int8{-1, -1, 0}, square,
			func(a, b float64) ([]float64, float64) { return []float64{3 * a, 15 * b, 30}, 45 }, false},
	} {
		w := initialize(t, c.chain, c.data, nil)
		width := w.Shape().Out
		standard := warp.Prior{Mean: oneRow(make([]float64, width)...), Variance: oneRow(slices.Repeat([]float64{1}, width)...)}
		kriged := warp.Prior{Mean: oneRow([]float64{0.5, -0.7, 0.2}[:width]...), Variance: oneRow([]float64{0.3, 0.6, 0.15}[:width]...)}
		for k, prior := range []warp.Prior{{}, kriged} {
			got, want := complete(t, w, oneRow(c.row...), oneRow(c.censored...), prior), onGrid(t, w, []warp.Prior{standard, kriged}[k], c.steps, c.place)
			near(t, c.chain+" mean", got.Mean, want.Mean, 0.02)
			near(t, c.chain+" variance", got.Variance, want.Variance, 0.03)
			if !c.closed {
				near(t, c.chain+" log probability", column(got.LogProb[0]-want.LogProb[0]), column(0), 0.02)
			}
			latent(t, w, got.Value) // it is a valid row
		}
	}
}

func TestCompletionDependsOnNoOtherRowOrThread(t *testing.T) {
	parts := warptest.Parts(300, 4, 100)[:3]
	w := initialize(t, "ilr | pca", parts, nil)
	x, censored := censor(parts, func(j, _ int) (lo, hi float64) { return []float64{3, 15, 0}[j], 60 })
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(3))
	all := complete(t, w, x, censored, warp.Prior{})
	runtime.GOMAXPROCS(1)
	for j := range x {
		x[j], censored[j], all.Mean[j] = x[j][137:], censored[j][137:], all.Mean[j][137:]
	}
	near(t, "later rows alone", complete(t, w, x, censored, warp.Prior{}).Mean, all.Mean, 0)
}

// A fit to damaged rows must give fresh rows nearly the density that the intact rows' fit does.
func TestMixingChainsLearnFromLimitsAndGaps(t *testing.T) {
	const rows = 500
	closed := func(x [][]float64) [][]float64 {
		for i := range x[0] {
			x[0][i] /= 1000 // a trace
			total := x[0][i] + x[1][i] + x[2][i]
			for j := range x {
				x[j][i] *= 100 / total
			}
		}
		return x
	}
	for _, c := range []struct {
		chain string
		shape func([][]float64) [][]float64
	}{
		{"log | pca", slices.Clone[[][]float64]},
		{"auto | robustpca", slices.Clone[[][]float64]},
		{"ppmt(max_sweeps=2)", slices.Clone[[][]float64]},
		{"ilr(total=1000) | pca", slices.Clone[[][]float64]},
		{"clr | pca", closed},
		{"ilr | pca | yeojohnson", closed},
	} {
		intact, fresh := c.shape(lognormals(1, 3, rows)), c.shape(lognormals(2, 3, 2000))
		limit := slices.Sorted(slices.Values(intact[0]))[rows*2/5]
		x, censored := censor(intact, func(j, _ int) (lo, hi float64) { return []float64{limit, 0, 0}[j], math.Inf(1) })
		for i := range rows * 2 / 3 {
			x[1+i%2][i] = nan
		}
		w, _ := trainCensored(t, c.chain, x, censored, nil)
		got, want := meanLogDensity(t, w, fresh), meanLogDensity(t, fit(t, c.chain, intact), fresh)
		substituted := meanLogDensity(t, fit(t, c.chain, withHalfLimits(x, censored)), fresh)
		t.Logf("%s: %.3f, intact %.3f, substituted %.3f", c.chain, got, want, substituted)
		if got < want-0.05 || got < substituted {
			t.Errorf("%s: log density %.3f; intact rows give %.3f, and half the limit %.3f", c.chain, got, want, substituted)
		}
	}
}

func withHalfLimits(x [][]float64, censored [][]int8) [][]float64 {
	x = scaled(x, 1)
	for i, side := range censored[0] {
		if side < 0 {
			x[0][i] /= 2
		}
	}
	return x
}

func TestMixingChainsNeedNoCompleteRow(t *testing.T) {
	x := lognormals(3, 3, 900)
	for i := range x[0] {
		x[i%3][i] = nan
	}
	w, _ := trainCensored(t, "log | pca", x, nil, nil)
	near(t, "the components' spread", column(warp.Links(w)[1].Spec().Learned[0]["std"]...), column(math.Sqrt(2.6), math.Sqrt(0.2), math.Sqrt(0.2)), 0.06)
}

func TestFewerComponentsAndFlatTablesTakeIncompleteRows(t *testing.T) {
	x, censored := censor(lognormals(4, 4, 400), func(_, _ int) (lo, hi float64) { return 0.6, math.Inf(1) })
	w, _ := trainCensored(t, "log | pca(n_components=1)", x, censored, nil)
	got, want := complete(t, w, x, censored, warp.Prior{}).Mean, latent(t, w, lognormals(4, 4, 400))
	if r := stat.Correlation(got[0], want[0], nil); r < 0.97 {
		t.Errorf("the first component has correlation %.3f with that of the true values", r)
	}
	parts := warptest.Parts(100, 3, 100)
	parts[1][7] = nan
	if w, _ = trainCensored(t, "pca", parts, nil, nil); w.Shape().Out != 2 {
		t.Errorf("three parts with a gap give %d components", w.Shape().Out)
	}
}
