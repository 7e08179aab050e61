package gp

import (
	"encoding/json"
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/anamorph/anamorph/internal/cols"
)

// A pair is two variables with one form of covariance, and stated correlations.
type pair struct{ ground, noise float64 }

const (
	pairNoise = 0.15
	pairForm  = "exponential(sill=1, range=40) + noise(0.15)"
)

// pairGround returns the ground's covariance between two places.
func pairGround(a [][]float64, i int, b [][]float64, j int) float64 {
	return math.Exp(-3 * math.Hypot(a[0][i]-b[0][j], a[1][i]-b[1][j]) / 40)
}

// draw returns measurements of both variables at n places.
func (p pair) draw(seed uint64, n int) Samples {
	rng := random(seed)
	s := Samples{Coords: scatter(rng, n, 2)}
	among := mat.NewSymDense(n, nil)
	for i := range n {
		for j := range i + 1 {
			among.SetSym(i, j, pairGround(s.Coords, i, s.Coords, j))
		}
	}
	root := rootOf(among)
	a, b := drawWith(rng, root), drawWith(rng, root)
	for i := range a {
		x, y := math.Sqrt(pairNoise)*rng.NormFloat64(), math.Sqrt(pairNoise)*rng.NormFloat64()
		b[i] = p.ground*a[i] + math.Sqrt(1-p.ground*p.ground)*b[i] + p.noise*x + math.Sqrt(1-p.noise*p.noise)*y
		a[i] += x
	}
	s.Values = [][]float64{a, b}
	return s
}

// cokrige returns the exact distribution of a new measurement of variable 0, with the
// true parameters.
func (p pair) cokrige(s Samples, targets [][]float64) Normal {
	var seen [][2]int
	var z []float64
	for j, column := range s.Values {
		for _, i := range placedRows([][]float64{column}) {
			seen, z = append(seen, [2]int{j, i}), append(z, column[i])
		}
	}
	across := func(j, k int, r float64) float64 { return [2]float64{1, r}[j^k] }
	among, with := mat.NewSymDense(len(seen), nil), mat.NewDense(len(seen), len(targets[0]), nil)
	for a, x := range seen {
		for b, y := range seen[:a+1] {
			c := across(x[0], y[0], p.ground) * pairGround(s.Coords, x[1], s.Coords, y[1])
			if x[1] == y[1] {
				c += across(x[0], y[0], p.noise) * pairNoise
			}
			among.SetSym(a, b, c)
		}
		for t := range targets[0] {
			with.Set(a, t, across(x[0], 0, p.ground)*pairGround(s.Coords, x[1], targets, t))
		}
	}
	var factor mat.Cholesky
	var weights mat.Dense
	factor.Factorize(among)
	must(0, factor.SolveTo(&weights, with))
	out := newNormal(len(targets[0]))
	for t := range out.Mean {
		w := mat.Col(nil, t, &weights)
		out.Mean[t], out.Variance[t] = floats.Dot(w, z), 1+pairNoise-floats.Dot(w, mat.Col(nil, t, with))
	}
	return out
}

// thin makes gaps where keep says no.
func thin(s Samples, keep func(variable, row int) bool) Samples {
	s = s.clone()
	for j, column := range s.Values {
		for i := range column {
			if !keep(j, i) {
				column[i] = math.NaN()
			}
		}
	}
	return s
}

// holdOut parts the first n rows from the rest.
func holdOut(s Samples, n int) (kept, held Samples) {
	rows := cols.Sequence(s.Len())
	return s.Subset(rows[:n]), s.Subset(rows[n:])
}

func meanSquare(a, b []float64) float64 {
	return math.Pow(floats.Distance(a, b, 2), 2) / float64(len(a))
}

func realizations(t *testing.T, m *Model, targets [][]float64, o SimulationOptions, first, count int) (all [][][]float64) {
	t.Helper()
	must(0, must(m.Simulate(t.Context(), targets, o)).Each(t.Context(), first, count, func(_ int, values [][]float64) error {
		all = append(all, cols.Clone(values))
		return nil
	}))
	return all
}

// atTarget returns one variable at one target, across realizations.
func atTarget(all [][][]float64, variable, target int) (values []float64) {
	for _, r := range all {
		values = append(values, r[variable][target])
	}
	return values
}

func TestCouplingTellsGroundFromNoise(t *testing.T) {
	for _, p := range []pair{{0.8, 0.8}, {0.85, 0}, {-0.6, 0.4}, {0, 0}} {
		c := fit(t, p.draw(3, 900), options("", pairForm)).Coupling()
		within(t, "ground", c.Ground[0][1], p.ground, 0.1)
		within(t, "noise", c.Noise[0][1], p.noise, 0.25)
	}
}

func TestScatteredGapsLeaveTheCorrelations(t *testing.T) {
	s, rng := pair{0.8, 0.8}.draw(3, 600), random(4)
	s.Values = slices.Repeat(s.Values, 3)
	o := options("", pairForm)
	s = thin(s, func(_, _ int) bool { return rng.Float64() > 0.25 })
	all, alone := fit(t, s, o).Coupling(), fit(t, s.Select(2, 5), o).Coupling()
	within(t, "ground", all.Ground[2][5], alone.Ground[0][1], 0.05)
	within(t, "noise", all.Noise[2][5], alone.Noise[0][1], 0.05)
}

var layouts = map[string]func(s Samples, variable, row int) bool{
	"nested":      func(_ Samples, j, i int) bool { return j == 1 || i%5 == 0 },
	"disjoint":    func(_ Samples, j, i int) bool { return j == 0 == (i%4 == 0) },
	"overlapping": func(s Samples, j, i int) bool { return j == 0 && s.Coords[0][i] < 60 || j == 1 && s.Coords[0][i] > 30 },
}

func TestBorrowingIsCloseToCokriging(t *testing.T) {
	for name, layout := range layouts {
		for _, p := range []pair{{0.9, 0.9}, {0.9, 0}} {
			var alone, ours, exact, stated float64
			for seed := range uint64(3) {
				all, held := holdOut(p.draw(seed, 450), 300)
				s, o := thin(all, func(j, i int) bool { return layout(all, j, i) }), options("", pairForm+" + mean(0)")
				got := must(fit(t, s, o).PredictLatent(t.Context(), held.Coords, Query{}))[0]
				alone += meanSquare(must(fit(t, s.Select(0), o).PredictLatent(t.Context(), held.Coords, Query{}))[0].Mean, held.Values[0])
				ours, stated = ours+meanSquare(got.Mean, held.Values[0]), stated+stat.Mean(got.Variance, nil)
				exact += meanSquare(p.cokrige(s, held.Coords).Mean, held.Values[0])
			}
			t.Logf("%s %v: mean square alone %.3f, borrowing %.3f (stated %.3f), cokriging %.3f", name, p, alone/3, ours/3, stated/3, exact/3)
			if gained := (alone - ours) / (alone - exact); gained < 0.6 {
				t.Errorf("%s %v: borrowing has %.0f%% of cokriging's gain", name, p, 100*gained)
			}
			within(t, name+": error over stated variance", ours/stated, 1, 0.2)
		}
	}
}

func TestWithoutGapsOrCorrelationNothingIsBorrowed(t *testing.T) {
	sparse := thin(pair{}.draw(1, 300), func(j, i int) bool { return j == 1 || i%3 == 0 })
	for _, s := range []Samples{pair{0.9, 0.9}.draw(1, 300), sparse} {
		targets := scatter(random(2), 50, 2)
		together, alone := predict(t, fit(t, s, Options{}), targets, Query{})[0], predict(t, fit(t, s.Select(0), Options{}), targets, Query{})[0]
		if diff := cmp.Diff(alone, together); diff != "" {
			t.Error(diff)
		}
	}
}

// errorCovariance sums, over some targets, that of two variables' errors in simple
// kriging, if both have the pair's form.
func (p pair) errorCovariance(coords, targets [][]float64) (sum float64) {
	var factor mat.Cholesky
	factor.Factorize(denseCovariance(covariance(pairForm), coords))
	k := mat.NewVecDense(len(coords[0]), nil)
	for t := range targets[0] {
		for i := range coords[0] {
			k.SetVec(i, pairGround(coords, i, targets, t))
		}
		var w mat.VecDense
		must(0, factor.SolveVecTo(&w, k))
		noisy := pairNoise * mat.Dot(&w, &w)
		sum += p.ground*(1-mat.Dot(&w, k)-noisy) + p.noise*noisy
	}
	return sum
}

func TestRealizationsKeepTheCorrelations(t *testing.T) {
	s := pair{0.85, -0.3}.draw(4, 300)
	// Its other metric would give the second variable a path of its own.
	o := Options{Covariances: []Covariance{covariance(pairForm), covariance("exponential(sill=1, range=42, minor=38, azimuth=20) + noise(0.15)")}}
	m, targets := fit(t, s, o), scatter(random(5), 200, 2)
	fitted := pair{m.Coupling().Ground[0][1], m.Coupling().Noise[0][1]}
	want := fitted.errorCovariance(s.Coords, targets) / 200
	for ground, want := range map[bool]float64{true: want, false: want + fitted.noise*pairNoise} {
		all, got := realizations(t, m, targets, SimulationOptions{Ground: ground}, 0, 200), 0.0
		for i := range targets[0] {
			got += stat.Covariance(atTarget(all, 0, i), atTarget(all, 1, i), nil) / 200
		}
		within(t, "covariance of the errors", got, want, 0.01)
	}
	first := realizations(t, m, targets, SimulationOptions{}, 0, 20)
	var correlation float64
	for _, r := range first {
		correlation += stat.Correlation(r[0], r[1], nil) / 20
	}
	within(t, "correlation in a realization", correlation, stat.Correlation(s.Values[0], s.Values[1], nil), 0.05)
	if diff := cmp.Diff(first[11], realizations(t, m, targets, SimulationOptions{}, 11, 1)[0]); diff != "" {
		t.Error("realization 11 depends on the others:", diff)
	}
}

func TestRealizationsOfABorrowerAgreeWithPredictions(t *testing.T) {
	for name, layout := range layouts {
		all := pair{0.9, 0.9}.draw(6, 400)
		m, targets := fit(t, thin(all, func(j, i int) bool { return layout(all, j, i) }), options("", pairForm)), scatter(random(7), 100, 2)
		drawn, stated := realizations(t, m, targets, SimulationOptions{Ground: true}, 0, 200), predict(t, m, targets, Query{Ground: true})
		for j, p := range stated {
			var ratio, shift float64
			for i := range p.Mean {
				mean, sd := stat.MeanStdDev(atTarget(drawn, j, i), nil)
				ratio, shift = ratio+sd/p.SD[i]/100, shift+math.Abs(mean-p.Mean[i])/p.SD[i]/100
			}
			within(t, name+": spread over the stated one", ratio, 1, 0.12)
			within(t, name+": shift of the mean", shift, 0, 0.09)
		}
	}
}

func TestCouplingIsSavedAndChecked(t *testing.T) {
	m := fit(t, thin(lognormal(1, 150, 2, 3), func(j, i int) bool { return j != 1 || i%3 == 0 }), options("log", ""))
	text, targets := must(json.Marshal(m.Spec())), scatter(random(2), 20, 2)
	reload := func(damage func(*Coupling)) (*Model, error) {
		var spec Spec
		must(0, json.Unmarshal(text, &spec))
		damage(spec.Coupling)
		return Load(spec)
	}
	if len(m.Coupling().Loans[1].From) == 0 {
		t.Fatal("nothing is borrowed")
	}
	if diff := cmp.Diff(predict(t, m, targets, Query{}), predict(t, must(reload(func(*Coupling) {})), targets, Query{})); diff != "" {
		t.Error(diff)
	}
	for k, damage := range []func(*Coupling){
		func(c *Coupling) { c.Ground[0][1], c.Ground[1][0] = 2, 2 },
		func(c *Coupling) { c.Noise[2] = nil },
		func(c *Coupling) { c.Loans = c.Loans[1:] },
		func(c *Coupling) { c.Loans[1].From[0] = 3 },
		func(c *Coupling) { c.Loans[1].Moments[0][0] = 0 },
		func(c *Coupling) { c.Whole = &Whole{Parts: []int{0, 5}, Total: 100} },
	} {
		if _, err := reload(damage); err == nil {
			t.Errorf("damage %d was not noticed", k)
		}
	}
}

// soil returns three parts of 100, and then a trace that is none.
func soil(n int) Samples {
	s := lognormal(3, n, 2, 4)
	for i := range n {
		sum := s.Values[0][i] + s.Values[1][i] + s.Values[2][i]
		for _, column := range s.Values[:3] {
			column[i] = math.Round(1000*column[i]/sum) / 10
		}
		s.Values[3][i] /= 10
	}
	return s
}

func TestFindWhole(t *testing.T) {
	s, ppm := soil(200), lognormal(1, 200, 2, 2)
	for _, column := range ppm.Values {
		floats.AddConst(35, column)
	}
	for name, c := range map[string]struct {
		Samples
		want *Whole
	}{
		"filled":    {s.Select(3, 0, 1, 2), &Whole{[]int{1, 2, 3}, 100, true}},
		"some":      {s.Select(0, 2), &Whole{[]int{0, 1}, 100, false}},
		"by chance": {ppm, nil},
	} {
		if diff := cmp.Diff(c.want, findWhole(c.Samples, c.nonNegative())); diff != "" {
			t.Error(name, diff)
		}
	}
}

func TestAWholeIsFoundDespiteInexactValues(t *testing.T) {
	for covariance, damage := range map[string]func(s Samples, row int){
		"exponential": func(s Samples, i int) {
			if s.Values[0][i] < 30 {
				s.Values[0][i], s.Censored[0][i] = 30, -1
			}
		},
		"exponential + outliers": func(s Samples, i int) {
			if i%10 == 0 {
				s.Values[i%3][i] *= 100
			}
		},
	} {
		s := soil(120).Select(0, 1, 2)
		s.Censored = [][]int8{make([]int8, s.Len()), nil, nil}
		for i := range s.Len() {
			damage(s, i)
		}
		m := fit(t, s, Options{Covariances: []Covariance{must(ParseCovariance(covariance))}})
		if diff := cmp.Diff(&Whole{[]int{0, 1, 2}, 100, true}, m.Coupling().Whole); diff != "" {
			t.Error(covariance, diff)
		}
	}
}

func TestPartsKeepToTheirTotal(t *testing.T) {
	m, targets := fit(t, soil(200), Options{}), scatter(random(1), 40, 2)
	block := Block{Size: []float64{5, 5}}
	tables := slices.Concat(realizations(t, m, targets, SimulationOptions{}, 0, 8), realizations(t, m, targets, SimulationOptions{Block: block}, 0, 2))
	sand := slices.Repeat([]float64{30}, 40)
	for _, q := range []Query{{}, {Block: block}, {Known: Known{Values: [][]float64{sand, nil, nil, nil}}}} {
		p := predict(t, m, targets, q)
		if p[0].Mean == nil {
			p[0].Mean = sand
		}
		tables = append(tables, [][]float64{p[0].Mean, p[1].Mean, p[2].Mean})
	}
	for _, x := range tables {
		for i := range targets[0] {
			if sum := x[0][i] + x[1][i] + x[2][i]; math.Abs(sum-100) > 1e-9 || min(x[0][i], x[1][i], x[2][i]) < 0 {
				t.Fatalf("the parts are %g, %g and %g", x[0][i], x[1][i], x[2][i])
			}
		}
	}
}

func TestKnownPartsLeaveRoomForTheRest(t *testing.T) {
	m, place := fit(t, soil(200), Options{}), [][]float64{{50, 50}, {50, 50}}
	q := Query{Quantiles: []float64{0.001, 0.999}, Cutoffs: []float64{4, 12}, Known: Known{Values: [][]float64{{90, 90}, {3, math.NaN()}, nil, nil}}}
	p := predict(t, m, place, q)[2]
	allWithin(t, "the last part", []float64{p.Mean[0], p.SD[0], p.Quantiles[0][0], p.Quantiles[1][0], p.Above[0][0]}, []float64{7, 0, 7, 7, 1}, 1e-12)
	if p.Quantiles[1][1] > 10 || p.Above[1][1] > 0 || p.SD[1] == 0 {
		t.Errorf("one of two parts of 10 is %+v", p)
	}
}

func TestBlocksOfABorrowerAgreeWithRealizations(t *testing.T) {
	all := pair{0.8, 0.8}.draw(6, 400)
	m, centres := fit(t, thin(all, func(j, i int) bool { return layouts["nested"](all, j, i) }), options("", pairForm)), scatter(random(7), 20, 2)
	block := Block{Size: []float64{12, 12}, Points: []int{4, 4}}
	drawn, ratio := realizations(t, m, centres, SimulationOptions{Block: block}, 0, 200), 0.0
	for i, sd := range predict(t, m, centres, Query{Block: block})[0].SD {
		ratio += sd / stat.StdDev(atTarget(drawn, 0, i), nil) / 20
	}
	within(t, "stated spread over the realizations'", ratio, 1, 0.07)
}

func TestAVariableTooSparseForAStructureTakesItsLenders(t *testing.T) {
	all, held := holdOut(pair{0.9, 0.9}.draw(1, 400), 300)
	s := thin(all, func(j, i int) bool { return j == 1 || i%12 == 0 })
	alone, m := fit(t, s.Select(0), Options{}), fit(t, s, Options{})
	if !alone.Report().Columns[0].Flat || m.Report().Columns[0].Flat || hasNotice(m, "flat") || !hasNotice(m, "borrows from") {
		t.Fatalf("alone: %+v\nborrowing: %+v", alone.Report(), m.Report())
	}
	exact := meanSquare(pair{0.9, 0.9}.cokrige(s, held.Coords).Mean, held.Values[0])
	within(t, "squared error over cokriging's", meanSquare(predict(t, m, held.Coords, Query{})[0].Mean, held.Values[0])/exact, 1, 0.2)
}

func TestOddSamplesOfSeveralVariables(t *testing.T) {
	base := lognormal(2, 80, 2, 3)
	edit := func(change func(s Samples)) Samples {
		s := base.clone()
		change(s)
		return s
	}
	const stated = "exponential(sill=1, range=30) + noise(0) + mean(1)"
	for name, c := range map[string]struct {
		Samples
		chain, cov string
	}{
		"a copy":            {edit(func(s Samples) { copy(s.Values[1], s.Values[0]) }), "log", ""},
		"a copy with gaps":  {thin(edit(func(s Samples) { copy(s.Values[1], s.Values[2]) }), func(j, i int) bool { return j > 0 || i%2 == 0 }), "", ""},
		"a constant":        {edit(func(s Samples) { copy(s.Values[1], slices.Repeat([]float64{1}, 80)) }), "", stated},
		"one sample":        {thin(base, func(j, i int) bool { return j > 0 || i == 3 }), "", stated},
		"twins":             {thin(base.Subset(slices.Concat(cols.Sequence(80), cols.Sequence(30))), func(j, i int) bool { return (i+j)%4 > 0 }), "log", "exponential + noise(0)"},
		"huge beside tiny":  {thin(edit(func(s Samples) { floats.Scale(1e30, s.Values[0]); floats.Scale(1e-30, s.Values[1]) }), func(j, i int) bool { return (i+j)%3 > 0 }), "", ""},
		"no complete row":   {thin(base, func(j, i int) bool { return (i+j)%3 > 0 }), "log | pca", ""},
		"fewer components":  {thin(base, func(j, i int) bool { return j > 0 || i%3 > 0 }), "log | pca(n_components=2)", ""},
		"a curved chain":    {thin(base, func(j, i int) bool { return j > 0 || i%9 > 0 }), "log | pca | rotation | sinharcsinh", ""},
		"a spike with gaps": {thin(edit(func(s Samples) { clear(s.Values[1][:20]) }), func(j, i int) bool { return (i+j)%5 > 0 }), "boxcox", "exponential + spike(0)"},
	} {
		t.Run(name, func(t *testing.T) {
			m, targets := fit(t, c.Samples, options(c.chain, c.cov)), cols.View(c.Coords, 0, 6)
			m = must(Load(m.Spec()))
			all := slices.Concat(realizations(t, m, targets, SimulationOptions{}, 0, 2)...)
			known := Known{Values: [][]float64{nil, c.Values[1][:6], nil}}
			for _, q := range []Query{{}, {Known: known}, {Block: Block{Size: []float64{3, 3}}}} {
				for _, p := range predict(t, m, targets, q) {
					all = append(all, p.Mean, p.SD)
				}
			}
			if values := slices.Concat(all...); slices.ContainsFunc(values, func(v float64) bool { return !(v >= 0 && v < largest) }) {
				t.Errorf("got %v", all)
			}
			for _, places := range [][][]float64{{{}, {}}, {{math.NaN()}, {1}}} {
				if p := predict(t, m, places, Query{Known: Known{Values: [][]float64{nil, places[1], nil}}})[0]; len(p.Mean) > 0 && !math.IsNaN(p.Mean[0]) {
					t.Errorf("a target without a place has %+v", p)
				}
			}
		})
	}
}
