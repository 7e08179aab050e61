package validate

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/warp"
)

// A forecaster sees a signal of variance 1 − noise², and predicts it plus a
// shift, with its sd times a factor.
type forecaster struct {
	n                    int
	noise, shift, factor float64
}

func (f forecaster) report(seed uint64) Report {
	rng, held := random(seed), make([]HeldOut, f.n)
	var s Scores
	for i := range held {
		signal := 20 + math.Sqrt(1-f.noise*f.noise)*rng.NormFloat64()
		y, mean, sd := signal+f.noise*rng.NormFloat64(), signal+f.shift, f.factor*f.noise
		z := (y - mean) / sd
		p := distuv.UnitNormal.CDF(z)
		crps := sd * (z*(2*p-1) + 2*distuv.UnitNormal.Prob(z) - 1/math.SqrtPi)
		held[i] = HeldOut{Row: i, Block: i / 2, Weight: 1, Value: y, Mean: mean, CRPS: crps, Below: p, AtOrBelow: p}
		s.RMSE = math.Hypot(s.RMSE, (mean-y)/math.Sqrt(float64(f.n)))
	}
	s.Cover90 = Coverage(held, 0.9)
	return Report{Folds: &Folds{Unit: blockUnit}, Variables: []Result{{Count: f.n, Model: s}}, HeldOut: [][]HeldOut{held}}
}

func TestVerdictFindsPlantedFaults(t *testing.T) {
	for _, c := range []struct {
		forecaster
		grade   Grade
		finding string
	}{
		{forecaster{1000, 0.5, 0, 1}, Pass, "pattern is real"},
		{forecaster{1000, 1, 0, 1}, Fail, "no better than a guess"},
		{forecaster{4000, 0.94, 0, 1}, Caution, "broad tendencies"},
		{forecaster{1000, 0.5, 0, 0.6}, Fail, "far less certain"},
		{forecaster{4000, 0.5, 0, 0.83}, Caution, "is less certain"},
		{forecaster{1000, 0.3, 0, 2}, Caution, "overstates"},
		{forecaster{1000, 0.4, -0.4, 1.4}, Fail, "far too low"},
		{forecaster{1000, 0.5, 0.18, 1.05}, Caution, "run high"},
		{forecaster{40, 0.2, 0, 1}, Caution, "too small"},
		{forecaster{19, 0.2, 0, 1}, Fail, "could not be tested"},
	} {
		v := c.report(1).Verdict(0)
		if v.Grade() != c.grade || !slices.ContainsFunc(v.Checks, func(k Check) bool { return k.Grade == c.grade && strings.Contains(k.Finding, c.finding) }) {
			t.Errorf("%+v got %+v", c, v)
		}
	}
	if (Report{}).Verdict(0).Grade() != Fail {
		t.Error("no cross-validation is trusted")
	}
}

func TestVerdictFindsOneWildMean(t *testing.T) {
	r := forecaster{1000, 0.5, 0, 1}.report(1)
	r.HeldOut[0][7].Mean, r.Variables[0].Model.RMSE = 1000, 31
	if v := r.Verdict(0); v.Checks[0].Grade != Fail {
		t.Errorf("got %+v", v)
	}
}

func TestVerdictSeldomBlamesChance(t *testing.T) {
	var counts [Fail + 1]int
	for seed := range uint64(200) {
		counts[forecaster{100, 0.5, 0, 1}.report(seed).Verdict(0).Grade()]++
	}
	if counts[Pass] < 180 || counts[Fail] > 2 {
		t.Errorf("an honest forecaster got the grades %v", counts)
	}
}

// A Gaussian's CRPS is in proportion to its sd, and intervals that are too
// narrow by a factor f hold 2Φ(f·z) − 1.
func TestSkillAndCoverageHaveTheirClosedForms(t *testing.T) {
	within(t, "skill", forecaster{20_000, 0.6, 0, 1}.report(2).Verdict(0).Skill, 0.4, 0.01)
	held := forecaster{20_000, 0.6, 0, 0.5}.report(2).HeldOut[0]
	for _, p := range []float64{0.2, 0.5, 0.9} {
		within(t, "coverage", Coverage(held, p), 2*distuv.UnitNormal.CDF(0.5*distuv.UnitNormal.Quantile((1+p)/2))-1, 0.01)
	}
	within(t, "coverage on a spike", Coverage([]HeldOut{{Weight: 1, AtOrBelow: 0.4}}, 0.5), 0.15/0.4, 1e-12)
}

func TestVerdictsOfFittedModels(t *testing.T) {
	noise := lognormal(3, 300)
	random(3).Shuffle(300, func(i, j int) { noise.Values[0][i], noise.Values[0][j] = noise.Values[0][j], noise.Values[0][i] })
	if v := must(CrossValidate(t.Context(), fit(t, noise, "log", "exponential"), CrossOptions{})).Verdict(0); v.Checks[0].Grade != Fail {
		t.Errorf("pure noise got %+v", v)
	}
	s := lognormal(3, 400)
	r := must(CrossValidate(t.Context(), fit(t, s, "log", "exponential"), CrossOptions{}))
	if v := r.Verdict(0); v.Grade() != Pass {
		t.Errorf("the true form got %+v", v)
	}
	within(t, "coverage from ranks", Coverage(r.HeldOut[0], 0.5), r.Variables[0].Model.Cover50, 0.005)
	for _, h := range r.HeldOut[0] {
		within(t, "held-out value", h.Value, s.Values[0][h.Row], 0)
	}
	overconfident := fit(t, s, "log", "exponential(sill=0.2, range=30) + noise(0.02)")
	if v := must(CrossValidate(t.Context(), overconfident, CrossOptions{})).Verdict(0); v.Checks[1].Grade != Fail {
		t.Errorf("a fifth of the true sill got %+v", v)
	}
}

func TestSwath(t *testing.T) {
	held := []HeldOut{{Row: 0, Weight: 3, Value: 1, Mean: 2}, {Row: 2, Weight: 1, Value: 5, Mean: 10}, {Row: 9, Weight: 2, Value: 7, Mean: 8}}
	got := Swath(held, 3, func(h HeldOut) float64 { return float64(h.Row) })
	if want := []Band{{0.5, 2, 4, 2}, {9, 7, 8, 1}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestGaussianVerdict(t *testing.T) {
	for name, c := range map[string]struct {
		n     int
		shape func(float64) float64
		limit float64
		want  Grade
	}{
		"Gaussian":           {500, signed, -9, Pass},
		"lognormal":          {500, math.Exp, -9, Fail},
		"two values":         {500, func(z float64) float64 { return math.Copysign(1, z) }, -9, Fail},
		"few":                {20, signed, -9, Caution},
		"censored":           {500, signed, 0, Pass},
		"censored lognormal": {500, math.Exp, 1, Fail},
	} {
		rng, x := random(4), make([]float64, c.n)
		sides := make([]int8, c.n)
		for i := range x {
			if x[i] = c.shape(rng.NormFloat64()); x[i] < c.limit {
				x[i], sides[i] = c.limit, -1
			}
		}
		if !slices.Contains(sides, -1) {
			sides = nil
		}
		sketch := must(warp.NewSketch(x, nil, sides))
		if v := GaussianVerdict(must(warp.Diagnose([][]float64{x}, nil)).Columns[0], &sketch); v.Grade() != c.want {
			t.Errorf("%s got %+v", name, v)
		}
	}
}

// The samples are a grid of spacing 1 in the shape of an L, with a hole in one arm.
func TestFootprint(t *testing.T) {
	coords := make([][]float64, 2)
	for i := range 1600 {
		if x, y := float64(i%40), float64(i/40); min(x, y) < 12 && math.Hypot(x-25, y-6) > 2.5 {
			coords[0], coords[1] = append(coords[0], 5000+x), append(coords[1], y)
		}
	}
	got := must(NewFootprint(t.Context(), coords)).Contains([][]float64{{5005.5, 5025, 4999.5, 4997, 5022}, {5.5, 6, 20, 20, 22}})
	if want := []bool{true, true, true, false, false}; !slices.Equal(got, want) {
		t.Errorf("among the samples, in the hole, beside them, outside, and between the arms: got %v", got)
	}
}

// Two dense strips have seven tenths of the area between them.
func TestVerdictNamesAnUntestedGap(t *testing.T) {
	rng := random(6)
	coords := scatter(rng, 600)
	for i, x := range coords[0] {
		coords[0][i] = 0.15*x + 85*float64(i%2)
	}
	m := fit(t, field(rng, coords, 30, 30, signed), "identity", "exponential")
	r := must(CrossValidate(t.Context(), m, CrossOptions{Groups: cols.Sequence(600)}))
	within(t, "untested share", r.Folds.Untested, 0.62, 0.05)
	if v := r.Verdict(0); v.Checks[3].Grade != Caution {
		t.Errorf("got %+v", v)
	}
}
