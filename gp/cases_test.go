package gp

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/anamorph/anamorph/internal/cols"
)

var origin = [][]float64{{0}, {0}}

func TestTwinSamples(t *testing.T) {
	twins := Samples{Coords: [][]float64{{0, 0}, {0, 0}}, Values: [][]float64{{1, 3}}}
	p := predict(t, fit(t, twins, options("", "exponential(sill=1, range=10) + noise(0.1) + mean(0)")), origin, Query{Ground: true})[0]
	within(t, "mean", p.Mean[0], 1.904762, 1e-6)
	within(t, "variance", p.SD[0]*p.SD[0], 0.047619, 1e-6)

	p = predict(t, fit(t, twins, options("", "gaussian(sill=1, range=10) + noise(0) + mean(0)")), origin, Query{})[0]
	within(t, "mean without noise", p.Mean[0], 2, 1e-5)
}

func TestRepeatedRowsDoNotHideTheNoise(t *testing.T) {
	s := lognormal(1, 150, 2, 1)
	want := fit(t, s, options("log", ""))
	got := fit(t, s.Subset(slices.Repeat(cols.Sequence(s.Len()), 2)), options("log", ""))
	if got.Covariances()[0].String() != want.Covariances()[0].String() || !hasNotice(got, "repeat an earlier") {
		t.Errorf("got %v, want %v; %v", got.Covariances(), want.Covariances(), got.Report())
	}
}

func TestRepeatedRowsOfSeveralVariablesChangeNoParameter(t *testing.T) {
	s := thin(lognormal(1, 150, 2, 2), func(variable, row int) bool { return row%5 != variable })
	twice := s.Subset(slices.Repeat(cols.Sequence(s.Len()), 2))
	for _, chain := range []string{"log", "log | pca"} {
		got, want := fit(t, twice, options(chain, "")), fit(t, s, options(chain, ""))
		if !reflect.DeepEqual(got.Covariances(), want.Covariances()) || !reflect.DeepEqual(got.Coupling(), want.Coupling()) {
			t.Errorf("%s: got %v and %v, want %v and %v", chain, got.Covariances(), got.Coupling(), want.Covariances(), want.Coupling())
		}
		if n := got.Samples().Len(); n != twice.Len() {
			t.Errorf("%s: the model keeps %d rows", chain, n)
		}
	}
}

// Wells that are sampled again and again mostly read the same limit.
func TestReplicatesThatAgreeAllCount(t *testing.T) {
	const places, visits, limit = 60, 10, 0.7
	rng := random(5)
	s := planted(5, places, covariance("exponential(sill=0.2, range=10) + noise(0) + mean(0)"), same)
	s = s.Subset(slices.Repeat(cols.Sequence(places), visits))
	for i := range s.Values[0] {
		s.Values[0][i] += rng.NormFloat64()
	}
	c := fit(t, censor(s, limit, math.Inf(1)), Options{}).Covariances()[0]
	within(t, "mean", c.Mean.Value(), 0, 0.25)
	within(t, "noise", c.Noise.Value(), 1, 0.3)
}

func TestOneSample(t *testing.T) {
	m := fit(t, Samples{Coords: origin, Values: [][]float64{{1}}}, options("", "spherical(sill=0.8, range=10) + noise(0.2) + mean(0)"))
	for ground, variance := range map[bool]float64{true: 0.16, false: 0.36} {
		p := predict(t, m, origin, Query{Ground: ground})[0]
		within(t, "mean", p.Mean[0], 0.8, 1e-9)
		within(t, "variance", p.SD[0]*p.SD[0], variance, 1e-9)
		within(t, "latent variance", must(m.PredictLatent(t.Context(), origin, Query{Ground: ground}))[0].Variance[0], variance, 1e-9)
	}
}

func TestDistanceAtUTMCoordinates(t *testing.T) {
	s := Samples{Coords: [][]float64{{512345.67}, {7456789.01}}, Values: [][]float64{{1}}}
	m := fit(t, s, options("", "exponential(sill=1, range=3) + noise(0) + mean(0)"))
	p := predict(t, m, [][]float64{{512345.70}, {7456789.05}}, Query{})[0]
	within(t, "distance", -math.Log(p.Mean[0]), 0.05, 1e-8)
}

func TestOriginAndUnitChangeNothing(t *testing.T) {
	// On a grid, many neighbours are equally near.
	coords, targets := cols.New(2, 400), cols.New(2, 150)
	for i := range 400 {
		coords[0][i], coords[1][i] = float64(i%20*5), float64(i/20*5)
		targets[0][i%150], targets[1][i%150] = float64(i%37)*2.5, float64(i%31)*2.5
	}
	values := [][]float64{mapped(simulate(random(1), covariance("spherical(sill=0.3, range=50) + noise(0.05)"), coords), math.Exp)}
	for _, cov := range []string{"exponential", "matern32(anisotropic)"} {
		run := func(scale, east, north float64) Prediction {
			move := func(c [][]float64) [][]float64 {
				return [][]float64{
					mapped(c[0], func(v float64) float64 { return v*scale + east }),
					mapped(c[1], func(v float64) float64 { return v*scale + north }),
				}
			}
			return predict(t, fit(t, Samples{Coords: move(coords), Values: values}, options("boxcox", cov)), move(targets), Query{})[0]
		}
		want := run(1, 0, 0)
		for _, got := range []Prediction{run(1, 512345.67, 7456789.01), run(0.3048e-3, -91.2, 29.5)} {
			allWithin(t, "mean", got.Mean, want.Mean, 1e-6)
			allWithin(t, "sd", got.SD, want.SD, 1e-6)
		}
	}
}

func TestSmoothFieldWithoutNoise(t *testing.T) {
	s, targets := Samples{Coords: cols.New(1, 20)}, cols.New(1, 0)
	for i := range 20 {
		s.Coords[0][i], targets[0] = float64(i), append(targets[0], float64(i), float64(i)+1e-6, float64(i)+0.5)
	}
	wave := func(x float64) float64 { return math.Sin(x/10 - 1) }
	s.Values = [][]float64{mapped(s.Coords[0], wave)}
	m := fit(t, s, options("", "gaussian(sill=1, range=50) + noise(0)"))
	p := must(m.PredictLatent(t.Context(), targets, Query{}))[0]
	allWithin(t, "mean", p.Mean, mapped(targets[0], wave), 1e-3)
	allWithin(t, "sd", mapped(p.Variance, math.Sqrt), make([]float64, len(p.Variance)), 1e-3)
}

func TestLognormalBackTransform(t *testing.T) {
	s := Samples{Coords: [][]float64{{0}}, Values: [][]float64{{2}}}
	m := fit(t, s, options("log(shift=0)", "spherical(sill=0.75, range=1) + noise(0.25) + mean(0)"))
	q := Query{Quantiles: []float64{0.1, 0.5, 0.9}, Cutoffs: []float64{2, 0, -1}}
	q.Extrapolate = true
	flat := func(q Query) []float64 {
		p := predict(t, m, [][]float64{{3}}, q)[0]
		return slices.Concat(p.Mean, []float64{p.SD[0] * p.SD[0]}, slices.Concat(p.Quantiles...), slices.Concat(p.Above...))
	}
	allWithin(t, "measurement", flat(q), []float64{1.648721, 4.670774, 0.277606, 1, 3.602224, 0.244109, 1, 1}, 1e-6)

	// The ground is exp(f + 0.25/2), with f of variance 0.75.
	q.Ground = true
	sd := math.Sqrt(0.75)
	allWithin(t, "ground", flat(q), []float64{
		1.648721, math.E * math.Expm1(0.75), math.Exp(0.125 - 1.2815516*sd), math.Exp(0.125), math.Exp(0.125 + 1.2815516*sd),
		math.Erfc((math.Ln2-0.125)/sd/math.Sqrt2) / 2, 1, 1,
	}, 1e-6)
}

func TestDirectionsThatCannotBeLearned(t *testing.T) {
	line, plane := lognormal(1, 150, 1, 1), lognormal(1, 150, 2, 1)
	along := func(column []float64, step float64) []float64 {
		return mapped(column, func(v float64) float64 { return 7000 + v*step })
	}
	x, u, v := line.Coords[0], plane.Coords[0], plane.Coords[1]
	for want, s := range map[string]Samples{
		"one line (azimuth 37°)":             {Coords: [][]float64{along(x, 0.6), along(x, 0.8)}, Values: line.Values},
		"one line (azimuth 90°)":             {Coords: [][]float64{x, along(x, 0)}, Values: line.Values},
		"one line (vertical)":                {Coords: [][]float64{along(x, 0), along(x, 0), x}, Values: line.Values},
		"one line (azimuth 90°, dip -53°)":   {Coords: [][]float64{along(x, 0.6), along(x, 0), along(x, -0.8)}, Values: line.Values},
		"single elevation":                   {Coords: [][]float64{u, v, along(u, 0)}, Values: plane.Values},
		"angles to it (azimuth 127°, dip 0°": {Coords: [][]float64{along(u, 0.6), along(u, 0.8), v}, Values: plane.Values},
	} {
		m := fit(t, s, options("log", "exponential(anisotropic)"))
		if !hasNotice(m, want) || !m.Report().Converged() {
			t.Errorf("%s: %+v", want, m.Report())
		}
		beside := slices.Clone(s.Coords)
		for a := range beside {
			beside[a] = mapped(beside[a], func(v float64) float64 { return v + 0.1 })
		}
		if r := stat.Correlation(predict(t, m, beside, Query{})[0].Mean, s.Values[0], nil); !(r > 0.8) {
			t.Errorf("%s: predictions beside the samples have correlation %g with them", want, r)
		}
	}
}

func TestPureNoise(t *testing.T) {
	for seed := range uint64(4) {
		rng := random(seed)
		s := Samples{Coords: scatter(rng, 300, 2)}
		s.Values = [][]float64{mapped(s.Coords[0], func(float64) float64 { return rng.NormFloat64() })}
		m := fit(t, s, Options{})
		p := predict(t, m, s.Coords, Query{})[0]
		allWithin(t, "mean", p.Mean, slices.Repeat([]float64{stat.Mean(s.Values[0], nil)}, s.Len()), 1e-12)
		within(t, "sd", p.SD[0], stat.StdDev(s.Values[0], nil), 1e-4)
		if again := fit(t, s, m.Options()); !hasNotice(m, "no spatial structure") || !hasNotice(again, "no spatial structure") {
			t.Errorf("seed %d: %+v", seed, m.Report())
		}
	}
}

func TestSpikeOfZeros(t *testing.T) {
	all := lognormal(1, 500, 2, 1)
	all.Values[0] = mapped(all.Values[0], func(v float64) float64 { return max(0, v-0.8) })
	train, test := all.Subset(cols.Sequence(500)[:300]), all.Subset(cols.Sequence(500)[300:])
	for _, chain := range []string{"", "zscore", "log", "boxcox", "yeojohnson", "normalscore", "boxcox | zscore | spline", "zscore | spline"} {
		m := fit(t, train, options(chain, ""))
		p := predict(t, m, test.Coords, Query{Quantiles: []float64{0.001, 0.5}})[0]
		if least := min(slices.Min(p.Mean), slices.Min(p.Quantiles[0])); least != 0 {
			t.Errorf("%q: the least prediction is %g", chain, least)
		}
		if r := stat.RSquaredFrom(p.Quantiles[1], test.Values[0], nil); !(r > 0.15) {
			t.Errorf("%q: the median explains %g of the variance", chain, r)
		}
		if hasNotice(m, "tied at 0") == m.Warping().Shape().Affine {
			t.Errorf("%q: %v", chain, m.Report().Notices)
		}
	}
}
