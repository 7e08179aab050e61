package gp

import (
	"context"
	"errors"
	"math"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/anamorph/anamorph/decluster"
	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/warp"
)

func withinFactor(t *testing.T, name string, got, want, factor float64) {
	t.Helper()
	if !(got > want/factor && got < want*factor) {
		t.Errorf("%s = %g, want %g within a factor of %g", name, got, want, factor)
	}
}

func TestRecoversEachKind(t *testing.T) {
	for _, kind := range kindNames() {
		truth, coords := covariance(kind+"(sill=2, range=24, minor=8, azimuth=125) + noise(0.2) + mean(5)"), scatter(random(1), 700, 2)
		m := fit(t, Samples{Coords: coords, Values: [][]float64{simulate(random(2), truth, coords)}}, options("", kind+"(anisotropic)"))
		c := m.Covariances()[0]
		s := c.Structures[0]
		withinFactor(t, kind+" sill", s.Sill.value, 2, 1.4)
		withinFactor(t, kind+" range", s.Range.value, 24, 1.4)
		withinFactor(t, kind+" minor", s.Minor.value, 8, 1.4)
		within(t, kind+" azimuth", s.Azimuth.value, 125, 7)
		within(t, kind+" noise", c.Noise.value, 0.2, 0.12)
		within(t, kind+" mean", c.Mean.value, 5, 0.6)
		if r := m.Report(); !r.Converged() || len(r.Notices) > 0 {
			t.Errorf("%s: %+v", kind, r)
		}
	}
}

func TestRecoversNestedStructures(t *testing.T) {
	truth, coords := covariance("gaussian(sill=1, range=0.5) + matern52(sill=3, range=8) + noise(0.1)"), scatter(random(1), 700, 1)
	c := fit(t, Samples{Coords: coords, Values: [][]float64{simulate(random(2), truth, coords)}}, options("", "gaussian + matern52")).Covariances()[0]
	for k, s := range c.Structures {
		withinFactor(t, "sill", s.Sill.value, truth.Structures[k].Sill.value, 1.7)
		withinFactor(t, "range", s.Range.value, truth.Structures[k].Range.value, 1.5)
	}
}

func TestRecoversLayeringFromDrillHoles(t *testing.T) {
	collars, coords := scatter(random(1), 40, 2), cols.New(3, 800)
	for i := range 800 {
		coords[0][i], coords[1][i], coords[2][i] = collars[0][i/20], collars[1][i/20], -0.3*float64(i%20)
	}
	z := simulate(random(2), covariance("exponential(sill=1, range=60, vertical=2) + noise(0.05)"), coords)
	for _, depthUnit := range []float64{1, 1000} {
		deep := [][]float64{coords[0], coords[1], mapped(coords[2], func(v float64) float64 { return v * depthUnit })}
		s := fit(t, Samples{Coords: deep, Values: [][]float64{z}}, Options{}).Covariances()[0].Structures[0]
		withinFactor(t, "range", s.Range.value, 60, 1.5)
		withinFactor(t, "vertical", s.Vertical.value, 2*depthUnit, 1.5)
	}
}

func TestRecoversADippingBody(t *testing.T) {
	truth := covariance("matern32(sill=1, range=120, minor=50, vertical=20, azimuth=60, dip=-25, rake=20) + noise(0.02)")
	coords := scatter(random(1), 600, 3)
	m := fit(t, Samples{Coords: coords, Values: [][]float64{simulate(random(2), truth, coords)}}, options("", "matern32(anisotropic, dip=free, rake=free)"))
	c := m.Covariances()[0]
	for axis, direction := range truth.Structures[0].axes() {
		half := mapped(direction[:], func(v float64) float64 { return v * truth.Structures[0].Ranges()[axis] / 2 })
		within(t, "correlation at half the range", c.At(half...)/c.PartialSill(), truth.At(half...), 0.12)
	}
}

func exponent(m *Model) float64 {
	params := m.Warping().Params()
	return params[slices.IndexFunc(params, func(p warp.Param) bool { return p.Name == "exponent" })].Value[0]
}

// With a long range the histogram says little about the exponent, and the
// differences between neighbours a lot.
func TestRecoversTheWarpingThatTheHistogramHides(t *testing.T) {
	const draws = 6
	var trained, started float64
	for seed := range uint64(draws) {
		coords := scatter(random(seed), 300, 2)
		z := simulate(random(draws+seed), covariance("matern32(sill=2, range=120) + noise(0.002) + mean(3)"), coords)
		s := Samples{Coords: coords, Values: [][]float64{mapped(z, func(v float64) float64 { return math.Pow(1+0.4*v, 1/0.4) })}}
		o := options("boxcox", "matern32")
		trained += math.Abs(exponent(fit(t, s, o))-0.4) / draws
		o.NoTrain = true
		started += math.Abs(exponent(fit(t, s, o))-0.4) / draws
	}
	if trained > 0.1 || trained > started/2 {
		t.Errorf("the exponent is off by %g after training, and by %g at the start", trained, started)
	}
}

func TestWeightsSetTheWarpingsStart(t *testing.T) {
	s := walkerLake(t)
	centre := func() float64 {
		return must(warp.Backward(fit(t, s, options("zscore", "")).Warping(), cols.New(1, 1)))[0][0]
	}
	within(t, "declustered mean", centre(), stat.Mean(s.Values[0], must(decluster.Weights(t.Context(), s.Coords, decluster.Options{}))), 1e-9)
	s.Weights = slices.Repeat([]float64{2}, s.Len())
	within(t, "mean with equal weights", centre(), stat.Mean(s.Values[0], nil), 1e-9)
}

func TestStatedParametersStay(t *testing.T) {
	c := fit(t, lognormal(1, 150, 2, 1), options("boxcox", "spherical(range=35, azimuth=10) + noise(0.125)")).Covariances()[0]
	s := c.Structures[0]
	if s.Range != Fixed(35) || s.Azimuth != Fixed(10) || c.Noise != Fixed(0.125) || !s.Minor.IsFitted() || !s.Sill.IsFitted() {
		t.Errorf("got %v", c)
	}
}

func TestACovarianceOnTheWrongScaleGetsANotice(t *testing.T) {
	for cov, want := range map[string]bool{"exponential(sill=90000, range=40) + noise(10000)": true, "exponential(sill=0.9, range=40) + noise(0.1)": false} {
		if m := fit(t, lognormal(1, 100, 2, 1), options("boxcox", cov)); hasNotice(m, "latent scale") != want {
			t.Errorf("%s: %+v", cov, m.Report())
		}
	}
}

func TestEachVariableKeepsItsOwnRows(t *testing.T) {
	s := lognormal(1, 150, 2, 2)
	for i := range 40 {
		s.Values[i%2][i] = math.NaN()
	}
	s.Coords[1][50] = math.NaN()
	m := fit(t, s, options("boxcox", ""))
	for j, got := range m.Covariances() {
		want := fit(t, s.group([]int{j}).Samples, options("boxcox", "")).Covariances()[0]
		if !reflect.DeepEqual(got, want) || m.Report().Columns[j].Samples != 129 || !hasNotice(m, "gaps leave out 21 of the 150") {
			t.Errorf("variable %d: got %v, want %v; %+v", j, got, want, m.Report())
		}
	}
}

func TestAModelsOptionsReachTheSameOptimumSooner(t *testing.T) {
	s, o := lognormal(1, 300, 2, 1), options("boxcox", "exponential(anisotropic)")
	fewer := s.Subset(cols.Sequence(240))
	warm, cold := fit(t, fewer, fit(t, s, o).Options()).Report(), fit(t, fewer, o).Report()
	within(t, "log-likelihood", warm.LogLikelihood, cold.LogLikelihood, 0.3)
	if warm.Columns[0].Passes >= cold.Columns[0].Passes {
		t.Errorf("%d passes from a warm start, and %d from a cold one", warm.Columns[0].Passes, cold.Columns[0].Passes)
	}
}

func TestThreadsChangeNothing(t *testing.T) {
	s, targets := waves(pilotSize+500), scatter(random(2), 2000, 2)
	run := func(threads int) []any {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threads))
		o := options("boxcox", "")
		o.Neighbors = 7
		m := fit(t, s, o)
		if n := m.Report().Columns[0].Samples; n != s.Len() {
			t.Errorf("the fit used %d samples", n)
		}
		return []any{m.Spec(), predict(t, m, targets, Query{Quantiles: []float64{0.3}, Neighbors: 16})}
	}
	if !reflect.DeepEqual(run(1), run(5)) {
		t.Error("the results differ")
	}
}

func TestCancellation(t *testing.T) {
	s, o := lognormal(1, 100, 2, 1), options("boxcox", "")
	m := fit(t, s, o)
	for stopAt := 1; stopAt <= m.Report().Columns[0].Passes; stopAt++ {
		ctx, cancel := context.WithCancel(t.Context())
		o.Progress = func(passes int) {
			if passes == stopAt {
				cancel()
			} else if passes > stopAt {
				t.Errorf("pass %d began after the cancellation", passes)
			}
		}
		_, fitErr := Fit(ctx, s, o)
		_, predictErr := m.Predict(ctx, s.Coords, Query{})
		if cancel(); !errors.Is(fitErr, context.Canceled) || !errors.Is(predictErr, context.Canceled) {
			t.Errorf("at pass %d: %v and %v", stopAt, fitErr, predictErr)
		}
	}
}

func TestFitErrors(t *testing.T) {
	for want, spoil := range map[string]func(*Samples, *Options){
		"at least 8, and there are 5":        func(s *Samples, _ *Options) { *s = s.Subset(cols.Sequence(5)) },
		"column 0: too few samples":          func(s *Samples, _ *Options) { *s = s.Subset(nil) },
		"all are at one place":               func(s *Samples, _ *Options) { s.Coords = cols.New(2, s.Len()) },
		"column 1: the column is constant":   func(s *Samples, _ *Options) { clear(s.Values[1]) },
		"row 3: the coordinate +Inf":         func(s *Samples, _ *Options) { s.Coords[1][3] = math.Inf(1) },
		"row 3, column 1: the value -Inf":    func(s *Samples, _ *Options) { s.Values[1][3] = math.Inf(-1) },
		"row 2: the weight is -1":            func(s *Samples, _ *Options) { s.Weights = make([]float64, s.Len()); s.Weights[2] = -1 },
		"not 4":                              func(s *Samples, _ *Options) { s.Coords = cols.New(4, s.Len()) },
		"variable 1 has 9 rows":              func(s *Samples, _ *Options) { s.Values[1] = s.Values[1][:9] },
		"no variable":                        func(s *Samples, _ *Options) { s.Values = nil },
		"dip needs 3 coordinates":            func(_ *Samples, o *Options) { *o = options("", "spherical(dip=10)") },
		"3 covariances for 2 latent columns": func(_ *Samples, o *Options) { o.Covariances = make([]Covariance, 3) },
		"number of neighbours":               func(_ *Samples, o *Options) { o.Neighbors = -1 },
		"row 7, column 1: ": func(s *Samples, o *Options) {
			*o = options("log", "")
			s.Values[1][2], s.Values[1][7] = math.NaN(), -1
		},
	} {
		s, o := lognormal(1, 30, 2, 2), Options{}
		spoil(&s, &o)
		if _, err := Fit(t.Context(), s, o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
