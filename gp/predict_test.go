package gp

import (
	"encoding/json"
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/anamorph/anamorph/internal/cols"
)

var fullQuery = Query{Quantiles: []float64{0.05, 0.5, 0.95}, Cutoffs: []float64{1.5}}

func columnsOf(p Prediction) [][]float64 {
	return slices.Concat([][]float64{p.Mean, p.SD}, p.Quantiles, p.Above)
}

// denseKriging is simple kriging of the ground from all samples.
func denseKriging(c Covariance, s Samples, targets [][]float64) (out Normal) {
	var factor mat.Cholesky
	factor.Factorize(denseCovariance(c, s.Coords))
	residual := mat.NewVecDense(s.Len(), mapped(s.Values[0], func(v float64) float64 { return v - c.Mean.value }))
	for i := range targets[0] {
		k, weights := mat.NewVecDense(s.Len(), nil), new(mat.VecDense)
		for j := range s.Len() {
			k.SetVec(j, c.At(lag(targets, i, s.Coords, j)...))
		}
		if err := factor.SolveVecTo(weights, k); err != nil {
			panic(err)
		}
		out.Mean, out.Variance = append(out.Mean, c.Mean.value+mat.Dot(weights, residual)), append(out.Variance, c.PartialSill()-mat.Dot(weights, k))
	}
	return out
}

func TestKrigingAgreesWithADenseSolve(t *testing.T) {
	for _, form := range everyForm {
		text := strings.ReplaceAll(form.text, "~", "")
		c, s := covariance(text), Samples{Coords: scatter(random(1), 201, form.dim)}
		s.Values = [][]float64{simulate(random(2), c, s.Coords)}
		if form.dim == 3 {
			text = strings.Replace(text, "range=60", "range=60, isotropic", 1)
		}
		m, targets := fit(t, s, options("", text)), scatter(random(3), 40, form.dim)
		want := denseKriging(c, s, targets)
		got := must(m.PredictLatent(t.Context(), targets, Query{Ground: true, Neighbors: s.Len()}))[0]
		allWithin(t, text+" mean", got.Mean, want.Mean, 1e-7)
		allWithin(t, text+" variance", got.Variance, want.Variance, 1e-7)

		// The default neighbourhood adds under 1% to a measurement's squared error.
		got = must(m.PredictLatent(t.Context(), targets, Query{}))[0]
		within(t, text+" added error", math.Pow(floats.Distance(got.Mean, want.Mean, 2), 2)/floats.Sum(got.Variance), 0, 0.01)
	}
}

func TestATargetDoesNotDependOnTheOthers(t *testing.T) {
	s, targets := lognormal(1, 200, 2, 2), scatter(random(2), 1500, 2)
	targets[0][7] = math.NaN()
	for _, chain := range []string{"boxcox", "log | pca", "log | pca | spline"} {
		m := fit(t, s, options(chain, ""))
		all := columnsOf(predict(t, m, targets, fullQuery)[1])
		for _, i := range []int{0, 6, 8, 1234, 1499} {
			if alone := columnsOf(predict(t, m, cols.PickRows(targets, []int{i}), fullQuery)[1]); !reflect.DeepEqual(alone, cols.PickRows(all, []int{i})) {
				t.Errorf("%s, target %d: %v alone, and %v with the others", chain, i, alone, cols.PickRows(all, []int{i}))
			}
		}
		if gap := slices.Concat(cols.PickRows(all, []int{7})...); slices.ContainsFunc(gap, isFinite) {
			t.Errorf("%s: a target with a gap got %v", chain, gap)
		}
	}
}

func TestInterpolant(t *testing.T) {
	f := must(newInterpolant(func(y, x []float64) error { copy(y, mapped(x, math.Sin)); return nil }, -3, 5))
	x, y := []float64{-40, -3, 0.123, 4.9999, 5, 7}, make([]float64, 6)
	if err := f.at(y, x); err != nil {
		t.Fatal(err)
	}
	allWithin(t, "sine", y, mapped(x, math.Sin), 1e-9)
}

func TestHeldOutIntervalsCover(t *testing.T) {
	all := waves(3000)
	test := all.Subset(cols.Sequence(3000)[1000:])
	p := predict(t, must(fit(t, all, options("boxcox", "")).Given(all.Subset(cols.Sequence(1000)))), test.Coords, fullQuery)[0]
	var covered, above float64
	for i, v := range test.Values[0] {
		if v > p.Quantiles[0][i] && v < p.Quantiles[2][i] {
			covered++
		}
		if v > fullQuery.Cutoffs[0] {
			above++
		}
	}
	within(t, "coverage", covered/2000, 0.9, 0.03)
	within(t, "share above the cut-off", stat.Mean(p.Above[0], nil), above/2000, 0.02)
}

func TestGivenIsTheModelOfThoseSamples(t *testing.T) {
	s, o, rows := lognormal(1, 150, 2, 1), options("log(shift=0)", "spherical(sill=1, range=30) + noise(0.1) + mean(0)"), cols.Sequence(150)[40:]
	m := fit(t, s, o)
	if !reflect.DeepEqual(predict(t, must(m.Given(s.Subset(rows))), s.Coords, fullQuery), predict(t, fit(t, s.Subset(rows), o), s.Coords, fullQuery)) {
		t.Error("the predictions differ")
	}
	if _, err := m.Given(s.Subset(nil)); !errors.Is(err, ErrTooFew) {
		t.Errorf("no rows: %v", err)
	}
	if _, err := m.Given(Samples{Coords: s.Coords[:1], Values: s.Values}); err == nil {
		t.Error("samples that lack a coordinate were taken")
	}
}

func TestSignedValuesMayGoBelowZero(t *testing.T) {
	s, o := lognormal(1, 100, 2, 1), Options{Signed: true}
	if least := slices.Min(predict(t, fit(t, s, o), s.Coords, fullQuery)[0].Quantiles[0]); least >= 0 {
		t.Errorf("the least quantile is %g", least)
	}
}

func TestPredictErrors(t *testing.T) {
	m, far := fit(t, lognormal(1, 100, 2, 1), Options{}), [][]float64{{50, 512345}, {50, 50}}
	_, err := m.Predict(t.Context(), far, Query{})
	if place, ok := errors.AsType[*PlaceError](err); !ok || place.Row != 1 || !errors.Is(err, ErrFar) {
		t.Errorf("a far target: %v", err)
	}
	within(t, "far away", predict(t, m, far, Query{Extrapolate: true})[0].Mean[1], m.Covariances()[0].Mean.Value(), 1e-12)
	for want, q := range map[string]Query{
		"strictly between": {Quantiles: []float64{1}}, "cut-off": {Cutoffs: []float64{math.NaN()}}, "neighbours": {Neighbors: 5000},
	} {
		if _, err := m.Predict(t.Context(), origin, q); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := m.Predict(t.Context(), origin[:1], Query{}); err == nil {
		t.Error("a target with one coordinate was taken")
	}
	if p := predict(t, m, cols.New(2, 0), fullQuery); len(p[0].Mean) > 0 {
		t.Errorf("no targets gave %v", p)
	}
}

func TestSavedModelIsExact(t *testing.T) {
	s := lognormal(1, 120, 3, 2)
	s.Values[1][3], s.Coords[0][4] = math.NaN(), math.NaN()
	targets := scatter(random(2), 30, 3)
	for _, chain := range []string{"", "boxcox | zscore | spline", "log | pca | sinharcsinh"} {
		m := fit(t, s, options(chain, "spherical(anisotropic) + exponential(isotropic)"))
		text := must(json.Marshal(m.Spec()))
		var spec Spec
		if err := json.Unmarshal(text, &spec); err != nil {
			t.Fatal(err)
		}
		loaded := must(Load(spec))
		if !reflect.DeepEqual(predict(t, loaded, targets, fullQuery), predict(t, m, targets, fullQuery)) || !slices.Equal(must(json.Marshal(loaded.Spec())), text) {
			t.Errorf("%q changed on the way", chain)
		}
	}
}

func TestLoadRefusesADamagedModel(t *testing.T) {
	m := fit(t, lognormal(1, 60, 2, 2), options("log", ""))
	for name, spoil := range map[string]func(*Spec){
		"nothing":         func(s *Spec) { *s = Spec{} },
		"a latent column": func(s *Spec) { s.Latents = s.Latents[:1] },
		"a variable":      func(s *Spec) { s.Values = s.Values[:1] },
		"a row":           func(s *Spec) { s.Coords[1] = s.Coords[1][1:] },
		"a range":         func(s *Spec) { s.Latents[0].Covariance.Structures[0].Range = Param{} },
		"the structures":  func(s *Spec) { s.Latents[0].Covariance.Structures = nil },
		"a value":         func(s *Spec) { s.Values[0][0] = -1 },
	} {
		spec := m.Spec()
		spoil(&spec)
		if _, err := Load(spec); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
	must(Load(m.Spec()))
}

// The floor at zero is a kink, which a coarse quadrature would miss.
func TestWithoutNoiseTheGroundIsAMeasurement(t *testing.T) {
	s, targets := lognormal(1, 60, 2, 1), scatter(random(2), 200, 2)
	m := fit(t, s, options("boxcox(exponent=1, fixed=true)", "exponential + noise(0)"))
	allWithin(t, "sd", predict(t, m, targets, Query{Ground: true})[0].SD, predict(t, m, targets, Query{})[0].SD, 2e-4)
}
