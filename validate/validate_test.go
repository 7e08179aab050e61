package validate

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"gonum.org/v1/gonum/stat"

	"github.com/anamorph/anamorph/gp"
	"github.com/anamorph/anamorph/internal/cols"
)

// One field's coverage has a standard error near 0.025, so several are averaged.
func TestATrueModelIsCalibratedAndBeatsNoWarping(t *testing.T) {
	const fields = 8
	var tested, crossed Result
	add := func(mean *Result, r Result) {
		mean.Model.Cover50 += r.Model.Cover50 / fields
		mean.Model.Cover90 += r.Model.Cover90 / fields
		mean.Model.CRPS += r.Model.CRPS / fields
		mean.NoWarping.CRPS += r.NoWarping.CRPS / fields
	}
	for seed := range uint64(fields) {
		all := lognormal(seed+1, 2400)
		m := fit(t, all.Subset(cols.Sequence(400)), "log", "exponential")
		test := must(Test(t.Context(), m, all.Subset(cols.Sequence(2400)[400:])))
		cross := must(CrossValidate(t.Context(), m, CrossOptions{}))
		if test.Folds != nil || !cross.Refitted || test.Variables[0].Count != 2000 || cross.Variables[0].Count != 400 {
			t.Errorf("got %+v and %+v", test, cross)
		}
		add(&tested, test.Variables[0])
		add(&crossed, cross.Variables[0])
	}
	for _, r := range []Result{tested, crossed} {
		within(t, "50% coverage", r.Model.Cover50, 0.5, 0.03)
		within(t, "90% coverage", r.Model.Cover90, 0.9, 0.02)
		if r.Model.CRPS > 0.95*r.NoWarping.CRPS {
			t.Errorf("the CRPS is %g, and %g with no warping", r.Model.CRPS, r.NoWarping.CRPS)
		}
	}
	within(t, "the cross-validated CRPS over the test's", crossed.Model.CRPS/tested.Model.CRPS, 1, 0.2)
}

func TestNoWarpingIsAFitToTheRawValues(t *testing.T) {
	all := lognormal(2, 300)
	train, test := all.Subset(cols.Sequence(200)), all.Subset(cols.Sequence(300)[200:])
	warped := must(Test(t.Context(), fit(t, train, "log", "spherical(sill=0.9, range=30)"), test)).Variables[0]
	plain := must(Test(t.Context(), fit(t, train, "identity", "spherical(range=30)"), test)).Variables[0]
	within(t, "CRPS", warped.NoWarping.CRPS, plain.Model.CRPS, 0.002*plain.Model.CRPS)
	if plain.NoWarping != plain.Model {
		t.Errorf("an unwarped model differs from itself: %+v", plain)
	}
}

// Each hole has a level of its own, which only its own samples could reveal.
func TestNothingLeaksFromALeftOutHole(t *testing.T) {
	rng := random(3)
	coords, labels := drill(rng, 36, 0.5)
	values, level := make([]float64, len(labels)), 0.0
	for i := range values {
		if i%10 == 0 {
			level = rng.NormFloat64()
		}
		values[i] = level + 0.05*rng.NormFloat64()
	}
	m := fit(t, gp.Samples{Coords: coords, Values: [][]float64{values}}, "identity", "exponential")
	for _, groups := range [][]int{nil, labels} {
		within(t, "RMSE", must(CrossValidate(t.Context(), m, CrossOptions{Groups: groups})).Variables[0].Model.RMSE, stat.StdDev(values, nil), 0.3)
	}
}

func TestGapsAreNotScored(t *testing.T) {
	s := lognormal(4, 100)
	s.Values = append(s.Values, slices.Clone(s.Values[0]))
	s.Coords[0][0], s.Values[1][1], s.Values[1][2] = math.NaN(), math.NaN(), math.NaN()
	m := fit(t, s, "log", "exponential")
	for _, r := range []Report{must(Test(t.Context(), m, s)), must(CrossValidate(t.Context(), m, CrossOptions{}))} {
		if a, b := r.Variables[0], r.Variables[1]; a.Count != 99 || b.Count != 97 || !(b.Model.CRPS > 0) {
			t.Errorf("got %+v", r.Variables)
		}
	}
}

func TestBadRequests(t *testing.T) {
	s := lognormal(5, 15)
	m := fit(t, s, "log", "exponential")
	if _, err := CrossValidate(t.Context(), m, CrossOptions{}); !errors.Is(err, gp.ErrTooFew) {
		t.Errorf("15 samples: %v", err)
	}
	if _, err := CrossValidate(t.Context(), m, CrossOptions{Groups: []int{1}}); err == nil {
		t.Error("one label served 15 samples")
	}
	if _, err := Test(t.Context(), m, gp.Samples{Coords: s.Coords[:1], Values: s.Values}); err == nil {
		t.Error("a test set lacked a coordinate")
	}
	s.Coords[0][3] = 1e6
	if _, err := Test(t.Context(), m, s); !errors.Is(err, gp.ErrFar) {
		t.Errorf("a far sample: %v", err)
	}
}

// A table of normal scores holds every value that it was made from.
func TestAFoldsWarpingForgetsTheHeldOutValues(t *testing.T) {
	s := lognormal(6, 100)
	kept := s.Subset(cols.Sequence(60))
	again := must(gp.Fit(t.Context(), kept, fit(t, s, "normalscore", "exponential").Options()))
	if diff := cmp.Diff(fit(t, kept, "normalscore", "exponential").Warping().Spec(), again.Warping().Spec()); diff != "" {
		t.Error(diff)
	}
}
