package validate

import (
	"context"
	"errors"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/anamorph/anamorph/gp"
	"github.com/anamorph/anamorph/warp"
)

func auto(t *testing.T, s gp.Samples, o Options) (*gp.Model, []Ranking) {
	t.Helper()
	m, rankings, err := Auto(t.Context(), s, o)
	if err != nil {
		t.Fatal(err)
	}
	return m, rankings
}

func chosen(r Ranking) Candidate {
	return r.Candidates[slices.IndexFunc(r.Candidates, func(c Candidate) bool { return c.Chosen })]
}

func TestAutoFindsWhatWasPlanted(t *testing.T) {
	rng := random(1)
	coords := scatter(rng, 300)
	s := field(rng, coords, 30, 30, math.Exp)
	s.Values = append(s.Values, field(rng, coords, 100, 12, signed).Values...)
	m, rankings := auto(t, s, Options{})
	if got := chosen(rankings[0]); got.Warping != "log | zscore" || got.Parameters != 4 {
		t.Errorf("for an isotropic lognormal field, got %+v", got)
	}
	if got := chosen(rankings[1]); got.Warping != "identity" || !strings.Contains(got.Covariance, "minor") {
		t.Errorf("for an anisotropic Gaussian field, got %+v", got)
	}
	within(t, "azimuth", m.Covariances()[1].Structures[0].Azimuth.Value(), 90, 10)
}

func TestAutoHonoursWhatIsStated(t *testing.T) {
	s := lognormal(2, 120)
	for _, c := range []struct {
		chain, covariance string
		kept              func(Candidate) bool
	}{
		{"arcsinh", "mean(free)", func(c Candidate) bool { return c.Warping == "arcsinh" }},
		{"auto", "gaussian(range=20)", func(c Candidate) bool { return c.Covariance == "gaussian(range=20)" }},
		{"auto", "noise(0.25)", func(c Candidate) bool { return strings.Contains(c.Covariance, "noise(0.25)") }},
	} {
		_, rankings := auto(t, s, Options{Warping: must(warp.Parse(c.chain)), Covariance: must(gp.ParseCovariance(c.covariance))})
		if all := rankings[0].Candidates; len(all) < 2 || len(slices.DeleteFunc(slices.Clone(all), c.kept)) > 0 {
			t.Errorf("%s with %s: tried %+v", c.chain, c.covariance, all)
		}
	}
	m, rankings := auto(t, s, Options{Warping: warp.Log(), Covariance: must(gp.ParseCovariance("spherical"))})
	if diff := cmp.Diff(fit(t, s, "log", "spherical").Report(), m.Report()); diff != "" || len(rankings) > 0 {
		t.Errorf("with all stated, got %v and %s", rankings, diff)
	}
}

func TestAutoChoosesOneCovarianceUnderAMixingChain(t *testing.T) {
	s := lognormal(3, 80)
	s.Values = append(s.Values, field(random(4), s.Coords, 30, 30, math.Exp).Values...)
	m, rankings := auto(t, s, Options{Warping: must(warp.Parse("log | pca"))})
	if len(rankings) != 1 || rankings[0].Variable != -1 || m.Warping().Shape().Elementwise {
		t.Errorf("got %+v", rankings)
	}
	if r := must(CrossValidate(t.Context(), m, CrossOptions{})); r.Variables[1].Count != 80 {
		t.Errorf("got %+v", r)
	}
}

func TestAutoIsTheSameOnAnyNumberOfThreads(t *testing.T) {
	s := lognormal(5, 100)
	_, want := auto(t, s, Options{})
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	if _, got := auto(t, s, Options{}); !cmp.Equal(got, want) {
		t.Error(cmp.Diff(want, got))
	}
}

func TestAutoOnAwkwardSamples(t *testing.T) {
	if m, rankings := auto(t, lognormal(6, 12), Options{}); len(rankings) > 0 || isWarped(m) {
		t.Errorf("12 samples: chose %v", m.Warping().Spec())
	}
	line := lognormal(7, 60)
	copy(line.Coords[1], line.Coords[0])
	if _, rankings := auto(t, line, Options{}); len(rankings) != 1 {
		t.Error("collinear samples gave no ranking")
	}
	constant := lognormal(8, 60)
	constant.Values = append(constant.Values, make([]float64, 60))
	_, _, err := Auto(t.Context(), constant, Options{})
	if e, ok := errors.AsType[*warp.DataError](err); !ok || e.Column != 1 || !errors.Is(err, warp.ErrConstant) {
		t.Errorf("a constant second column: %v", err)
	}
}

func TestAutoStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	_, _, err := Auto(ctx, lognormal(9, 100), Options{Progress: func(done, _ int) {
		if done > 0 {
			cancel()
		}
	}})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestPatchesKeepShortDistancesAndTheExtent(t *testing.T) {
	all := gp.Samples{Coords: scatter(random(1), 20_000)}
	some := newSurvey(all.Subset(newSurvey(all.Coords).patches(2000)).Coords)
	var nearest []float64
	for _, p := range some.points {
		nearest = append(nearest, some.search.Reach(some.tree, p, 2))
	}
	within(t, "the median distance to a neighbour", median(nearest), 100*math.Sqrt(math.Ln2/math.Pi/20_000), 0.05)
	within(t, "the extent", min(some.span[0], some.span[1]), 100, 15)
}

func TestSimplicityWinsOnlyWithinNoise(t *testing.T) {
	at := func(parameters int, logLikelihood float64, losses ...float64) *entry {
		return &entry{parameters: parameters, logLikelihood: logLikelihood, losses: losses, score: losses[0] + losses[1]}
	}
	plain := at(4, 0, 50, 50)
	for name, c := range map[string]struct {
		rival *entry
		wins  bool
	}{
		"a small, unsteady lead":               {at(6, 9, 51, 48.5), false},
		"a small, steady lead":                 {at(6, 9, 49.7, 49.8), true},
		"a large, unsteady lead":               {at(6, 9, 57, 40), true},
		"a lead that the likelihood disowns":   {at(6, 3, 49, 49), false},
		"a lead with too many parameters":      {at(30, 99, 45, 45), false},
		"a large lead on a few blocks alone":   {at(6, 3, 57, 33), false},
		"a slight lead of decisive likelihood": {at(6, 99, 51, 48.5), true},
		"a lead too large to be due to chance": {at(6, 3, 45, 45), true},
	} {
		if got := simplestGood(earning([]*entry{plain, c.rival}, 300)) == c.rival; got != c.wins {
			t.Errorf("%s: won %v", name, got)
		}
	}
}

func TestLargeDataAreChosenOnASubsetAndFittedWhole(t *testing.T) {
	const n = maxFitted + 200
	m, rankings := auto(t, lognormal(10, n), Options{Covariance: must(gp.ParseCovariance("exponential(range=30)"))})
	if r := rankings[0]; r.Fitted > maxFitted || chosen(r).Warping != "log | zscore" || m.Report().Columns[0].Samples != n {
		t.Errorf("got %+v and %+v", r, m.Report())
	}
	r := must(CrossValidate(t.Context(), m, CrossOptions{}))
	if within(t, "90% coverage", r.Variables[0].Model.Cover90, 0.9, 0.02); r.Refitted {
		t.Error("every fold was fitted again")
	}
}

func TestAutoLetsTheVarianceFollowUnevenGround(t *testing.T) {
	rng := random(11)
	s := field(rng, scatter(rng, 400), 30, 30, signed)
	for i, east := range s.Coords[0] {
		s.Values[0][i] *= math.Exp(east / 30)
	}
	for covariance, local := range map[string]bool{"mean(free)": true, "local(0)": false, "exponential": false} {
		m, _ := auto(t, s, Options{Warping: warp.Identity(), Covariance: must(gp.ParseCovariance(covariance))})
		if got := m.Covariances()[0]; (got.Local.Value() > 0) != local {
			t.Errorf("%s became %v", covariance, got)
		}
	}
}
