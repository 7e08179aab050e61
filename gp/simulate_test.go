package gp

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/grid"
)

// realize returns, for each variable, a matrix with a row for each realization.
func realize(t testing.TB, m *Model, targets [][]float64, o SimulationOptions, first, count int) (all []*mat.Dense) {
	t.Helper()
	for range m.samples.Values {
		all = append(all, mat.NewDense(count, len(targets[0]), nil))
	}
	err := must(m.Simulate(t.Context(), targets, o)).Each(t.Context(), first, count, func(k int, values [][]float64) error {
		for j, column := range values {
			all[j].SetRow(k-first, column)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func nodes(spec string) [][]float64 {
	g := must(grid.Parse(spec))
	return g.Nodes(0, g.Len())
}

// densePosterior returns the ground's mean and covariance at the targets, given
// all samples of a model without a warping.
func densePosterior(m *Model, targets [][]float64) (*mat.VecDense, *mat.SymDense) {
	s, l := m.samples, m.latents[0]
	c, n, count := l.Covariance, s.Len(), len(targets[0])
	cross := mat.NewDense(n, count, nil)
	cross.Apply(func(i, j int, _ float64) float64 { return c.At(lag(s.Coords, i, targets, j)...) }, cross)
	var weights, explained mat.Dense
	if err := weights.Solve(denseCovariance(c, s.Coords), cross); err != nil {
		panic(err)
	}
	explained.Mul(weights.T(), cross)
	mean, left, posterior := mat.NewVecDense(count, nil), make([]float64, count), mat.NewSymDense(count, nil)
	for i := range count {
		w := mat.Col(nil, i, &weights)
		left[i] = 1 - floats.Sum(w)
		mean.SetVec(i, floats.Dot(w, s.Values[0])+left[i]*c.Mean.value)
		for j := range i + 1 {
			posterior.SetSym(i, j, c.At(lag(targets, i, targets, j)...)-explained.At(i, j)+left[i]*left[j]*l.MeanVariance)
		}
	}
	return mean, posterior
}

// stated returns a model of Gaussian samples with their true covariance.
func stated(t *testing.T, cov string, n, dim int) *Model {
	rng := random(3)
	s := Samples{Coords: scatter(rng, n, dim)}
	s.Values = [][]float64{simulate(rng, covariance(cov), s.Coords)}
	return fit(t, s, options("", cov))
}

func TestRealizationsAgreeWithADenseSimulation(t *testing.T) {
	const count = 4000
	for _, c := range []struct {
		cov, grid    string
		samples, dim int
	}{
		{"exponential(sill=1, range=30) + noise(0.3)", "0:100:2", 9, 1},
		{"spherical(sill=1, range=60, minor=20, azimuth=30) + noise(0.2)", "30:65:5,30:65:5", 50, 2},
		{"matern52(sill=0.5, range=15) + exponential(sill=1, range=200) + noise(0.01)", "40:54:2,40:54:2", 150, 2},
		{"gaussian(sill=1, range=25) + noise(0)", "40:61:3,40:61:3", 30, 2},
		{"matern32(sill=1, range=80, vertical=20) + noise(0.1)", "20:80:20,20:80:20,40:55:5", 60, 3},
	} {
		m, targets := stated(t, c.cov, c.samples, c.dim), nodes(c.grid)
		x := realize(t, m, targets, SimulationOptions{Ground: true}, 0, count)[0]
		mean, want := densePosterior(m, targets)
		var got mat.SymDense
		stat.CovarianceMatrix(&got, x, nil)
		// In standard errors, the worst of some thousands of entries.
		worstMean, worstCovariance := 0.0, 0.0
		for i := range mean.Len() {
			worstMean = max(worstMean, math.Abs(stat.Mean(mat.Col(nil, i, x), nil)-mean.AtVec(i))/math.Sqrt(want.At(i, i)/count))
			for j := range i + 1 {
				se := math.Sqrt((want.At(i, i)*want.At(j, j) + want.At(i, j)*want.At(i, j)) / count)
				worstCovariance = max(worstCovariance, math.Abs(got.At(i, j)-want.At(i, j))/se)
			}
		}
		within(t, c.cov+": worst mean", worstMean, 0, 5)
		within(t, c.cov+": worst covariance", worstCovariance, 0, 5)
	}
}

func TestRealizationsAgreeWithPredict(t *testing.T) {
	const count = 2000
	targets := scatter(random(5), 12, 2)
	for _, chain := range []string{"boxcox", "log | pca", "log | pca | sinharcsinh"} {
		s, cov := lognormal(2, 120, 2, 2), ""
		if chain == "boxcox" {
			s.Values[1][7], cov = math.NaN(), "exponential + local(0.9)"
		}
		m := fit(t, s, options(chain, cov))
		for _, q := range []Query{{}, {Ground: true}, {Block: Block{Size: []float64{12, 8}, Points: []int{3, 2}}}} {
			q.Quantiles = []float64{0.1, 0.5, 0.9}
			all := realize(t, m, targets, SimulationOptions{Ground: q.Ground, Block: q.Block}, 0, count)
			for j, p := range predict(t, m, targets, q) {
				name, ratio := fmt.Sprint(chain, q, j), 0.0
				for i := range p.Mean {
					x := mat.Col(nil, i, all[j])
					mean, sd := stat.MeanStdDev(x, nil)
					ratio += sd / p.SD[i] / float64(len(p.Mean))
					within(t, name+" sd", sd, p.SD[i], 0.15*p.SD[i])
					within(t, name+" mean", mean, p.Mean[i], 4.5*p.SD[i]/math.Sqrt(count))
					for k, share := range q.Quantiles {
						below := floats.Count(func(v float64) bool { return v < p.Quantiles[k][i] }, x)
						within(t, name+" share below a quantile", float64(below)/count, share, 0.05)
					}
				}
				within(t, name+" ratio of sd", ratio, 1, 0.04)
			}
		}
	}
}

func TestRealizationsReproduceTheVariogram(t *testing.T) {
	const side, count = 100, 32
	for _, cov := range []string{
		"spherical(sill=1, range=20, minor=8, azimuth=90) + noise(0.2) + mean(0)",
		"gaussian(sill=1, range=12) + noise(0.01) + mean(0)",
	} {
		m, c := stated(t, cov, 20, 2), covariance(cov)
		x := realize(t, m, nodes("1:100:1,1:100:1"), SimulationOptions{}, 0, count)[0]
		for _, h := range [][2]int{{1, 0}, {0, 1}, {4, 0}, {0, 4}, {10, 0}, {3, 3}, {25, 0}} {
			var squares []float64
			for k := range count {
				for i := range side * (side - h[1]) {
					if i%side+h[0] < side {
						squares = append(squares, math.Pow(x.At(k, i)-x.At(k, i+h[0]+side*h[1]), 2))
					}
				}
			}
			want := c.TotalSill() - c.At(float64(h[0]), float64(h[1]))
			within(t, fmt.Sprint(cov, " at ", h), stat.Mean(squares, nil)/2, want, 0.06*want)
		}
	}
}

func TestARealizationDependsOnTheSeedAndItsNumberAlone(t *testing.T) {
	m, targets := fit(t, lognormal(1, 80, 2, 2), options("log", "")), nodes("1:100:2,1:100:2")
	o := SimulationOptions{Seed: 7}
	all := realize(t, m, targets, o, 0, 27)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	for _, span := range [][2]int{{0, 1}, {5, 3}, {13, 14}} {
		for j, some := range realize(t, m, targets, o, span[0], span[1]) {
			if !mat.Equal(some, all[j].Slice(span[0], span[0]+span[1], 0, len(targets[0]))) {
				t.Errorf("%d realizations from %d on differ from those of a longer run", span[1], span[0])
			}
		}
	}
	other := realize(t, m, targets, SimulationOptions{Seed: 8}, 0, 1)[0].RawRowView(0)
	if slices.Equal(other, all[0].RawRowView(0)) || slices.Equal(other, all[0].RawRowView(1)) {
		t.Error("another seed repeats a realization")
	}
}

func TestRealizationsKeepTheirBoundsAndCorrelations(t *testing.T) {
	s, targets := lognormal(4, 150, 2, 2), nodes("1:100:3,1:100:3")
	for _, chain := range []string{"", "yeojohnson", "pca"} {
		for _, x := range realize(t, fit(t, s, options(chain, "")), targets, SimulationOptions{}, 0, 8) {
			if least := mat.Min(x); least != 0 && (chain != "yeojohnson" || !(least > 0)) {
				t.Errorf("%q: the least value is %g", chain, least)
			}
		}
	}
	all := realize(t, fit(t, s, options("log | pca", "")), targets, SimulationOptions{}, 0, 16)
	logCorrelation := func(x, y []float64) float64 { return stat.Correlation(mapped(x, math.Log), mapped(y, math.Log), nil) }
	within(t, "correlation", logCorrelation(all[0].RawMatrix().Data, all[1].RawMatrix().Data), logCorrelation(s.Values[0], s.Values[1]), 0.06)
}

func TestSimulatingOddTargetsAndModels(t *testing.T) {
	s := lognormal(1, 40, 2, 1)
	targets := [][]float64{{10, math.NaN(), 10, s.Coords[0][0]}, {20, 5, 20, s.Coords[1][0]}}
	m := fit(t, s, options("log", "exponential + noise(0)"))
	x := realize(t, m, targets, SimulationOptions{}, 0, 3)[0].RawRowView(2)
	within(t, "a twin target", x[2], x[0], 1e-3)
	within(t, "a sample without noise", x[3], s.Values[0][0], 1e-3)
	if !math.IsNaN(x[1]) || !math.IsNaN(realize(t, m, cols.View(targets, 1, 2), SimulationOptions{}, 0, 1)[0].At(0, 0)) {
		t.Error("a target with a gap has a value")
	}

	flat := fit(t, s, options("", "exponential(sill=0, range=10) + noise(0.01) + mean(5)"))
	within(t, "sd of pure noise", stat.StdDev(mat.Col(nil, 0, realize(t, flat, targets, SimulationOptions{}, 0, 1000)[0]), nil), 0.1, 0.01)
	p := predict(t, flat, targets, Query{Block: Block{Size: []float64{5, 5}}, Quantiles: []float64{0.9}})[0]
	allWithin(t, "a block of pure noise", []float64{p.Mean[0], p.SD[0], p.Quantiles[0][0]}, []float64{5, 0, 5}, 1e-9)
	if !math.IsNaN(p.Mean[1]) || !math.IsNaN(p.Quantiles[0][1]) {
		t.Error("a block with a gap has a value")
	}

	if _, err := m.Simulate(t.Context(), [][]float64{{1e6}, {0}}, SimulationOptions{}); !errors.Is(err, ErrFar) {
		t.Errorf("a far target gave %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	simulation := must(m.Simulate(ctx, targets, SimulationOptions{}))
	cancel()
	if err := simulation.Each(ctx, 0, 1, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled simulation gave %v", err)
	}
}

func TestBlocksAgreeWithDenseBlockKriging(t *testing.T) {
	for _, c := range []struct {
		samples int
		block   Block
		points  string
		// With more samples than neighbours, the points' own means are not the dense ones.
		tolerance float64
	}{
		{50, Block{[]float64{20, 10}, []int{5, 2}}, "42:58:4,47.5:52.5:5", 1e-6},
		{400, Block{[]float64{60, 60}, []int{6, 6}}, "25:75:10,25:75:10", 0.2},
		{40, Block{[]float64{30, 30, 9}, []int{3, 3, 3}}, "40:60:10,40:60:10,47:53:3", 1e-6},
	} {
		dim := len(c.block.Size)
		m := stated(t,
			[]string{"spherical(sill=1, range=50, minor=25, azimuth=60)", "exponential(sill=1, range=60, vertical=20)"}[dim-2]+" + noise(0.2)", c.samples, dim)
		means, covariances := densePosterior(m, nodes(c.points))
		n := float64(means.Len())
		mean, sd := mat.Sum(means)/n, math.Sqrt(mat.Sum(covariances))/n
		p := predict(t, m, slices.Repeat([][]float64{{50}}, dim), Query{Block: c.block, Quantiles: []float64{0.9}, Cutoffs: []float64{mean + sd}})[0]
		within(t, c.points+": mean", p.Mean[0], mean, c.tolerance*sd)
		within(t, c.points+": sd", p.SD[0], sd, 0.03*sd)
		within(t, c.points+": P90", p.Quantiles[0][0], mean+1.28155*sd, (0.03+c.tolerance)*sd)
		within(t, c.points+": chance above", p.Above[0][0], 0.1587, 0.01+c.tolerance/4)
	}
}

func TestBlocksTakeFewerNeighboursOnlyWhereTheyScreen(t *testing.T) {
	for form, want := range map[string]int{"exponential(sill=1, range=30) + noise(0.05)": 16, "spherical(sill=0.3, range=90) + noise(0.7)": 64} {
		k := stated(t, form, 400, 2).parts[0].krigers[0]
		if got := must(k.neighborsToScreen(t.Context(), scatter(random(1), 50, 2), 64)); got != want {
			t.Errorf("%s: %d neighbours, want %d", form, got, want)
		}
	}
}

func TestABlockIsAveragedAfterTheBackTransform(t *testing.T) {
	m, q := fit(t, lognormal(1, 80, 2, 1), options("log", "")), Query{Block: Block{[]float64{20, 20}, []int{2, 2}}, Quantiles: []float64{0.5}}
	centres := nodes("10:90:20,10:90:20")
	all, alone := predict(t, m, centres, q)[0], predict(t, m, cols.View(centres, 12, 13), q)[0]
	within(t, "mean", alone.Mean[0], stat.Mean(predict(t, m, nodes("45:55:10,45:55:10"), Query{})[0].Mean, nil), 1e-7)
	if !reflect.DeepEqual(all.rows(12, 13), alone) {
		t.Errorf("a block is %v among others, and %v alone", all.rows(12, 13), alone)
	}
}

func TestDiscretize(t *testing.T) {
	m := stated(t, "spherical(sill=1, range=80, minor=8, azimuth=0) + noise(0.1)", 10, 2)
	if got := must(m.Discretize(Block{Size: []float64{9.5, 10}})).Points; !slices.Equal(got, []int{10, 4}) {
		t.Errorf("the points are %v", got)
	}
	square := []float64{1, 1}
	for _, b := range []Block{{Size: []float64{1}}, {Size: []float64{1, 0}}, {Size: []float64{1, math.NaN()}}, {Points: []int{2, 2}}, {square, []int{2, 0}}, {square, []int{30, 30}}} {
		if _, err := m.Predict(t.Context(), [][]float64{{0}, {0}}, Query{Block: b}); err == nil {
			t.Errorf("%v is accepted", b)
		}
	}
}

func TestGradeTonnage(t *testing.T) {
	g := must(NewGradeTonnage([]float64{0, 2, 9}, []float64{10, 20, 0, 5}))
	for _, grades := range [][]float64{{1, 2, 50, math.NaN()}, {4, 1, 50, math.NaN()}} {
		if err := g.Add(grades); err != nil {
			t.Fatal(err)
		}
	}
	tonnage, grade, metal := g.Bands()
	allWithin(t, "tonnage", slices.Concat(tonnage.Mean, tonnage.P10, tonnage.P90), []float64{30, 5, 0, 30, 0, 0, 30, 10, 0}, 0)
	allWithin(t, "metal", slices.Concat(metal.Mean, metal.P50), []float64{55, 20, 0, 55, 20, 0}, 0)
	allWithin(t, "grade", slices.Concat(grade.Mean[:2], grade.P10[:2]), []float64{55.0 / 30, 4, 50.0 / 30, 4}, 1e-15)
	if !math.IsNaN(grade.Mean[2]) || !math.IsNaN(grade.P50[2]) {
		t.Error("no tonnage has a grade")
	}
}

func BenchmarkSimulate(b *testing.B) {
	m, targets := fit(b, waves(500), options("boxcox", "")), nodes("0:100:0.4,0:100:0.4")
	for b.Loop() {
		realize(b, m, targets, SimulationOptions{}, 0, 48)
	}
}

func BenchmarkPredictBlocks(b *testing.B) {
	m, centres := fit(b, lognormal(1, 500, 3, 1), options("boxcox", "")), nodes("5:95:10,5:95:10,5:95:10")
	for b.Loop() {
		predict(b, m, centres, Query{Block: Block{[]float64{10, 10, 10}, []int{5, 5, 4}}, Quantiles: []float64{0.1, 0.5, 0.9}})
	}
}

func TestABlockThatOverflowsIsAnError(t *testing.T) {
	m := fit(t, lognormal(1, 150, 2, 1), options("log", "gaussian(range=50) + noise(0)"))
	centres, block := nodes("10:130:20,10:130:20"), Block{Size: []float64{10, 10}}
	_, predictErr := m.Predict(t.Context(), centres, Query{Block: block})
	s := must(m.Simulate(t.Context(), centres, SimulationOptions{Block: block}))
	simulateErr := s.Each(t.Context(), 0, 50, func(int, [][]float64) error { return nil })
	if !errors.Is(predictErr, errBlockOverflow) || !errors.Is(simulateErr, errBlockOverflow) {
		t.Errorf("got %v and %v", predictErr, simulateErr)
	}
}
