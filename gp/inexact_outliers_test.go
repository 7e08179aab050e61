package gp

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/stat"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/warp"
)

func blamedRows(m *Model) []int {
	chances := m.Outliers()[0]
	return slices.DeleteFunc(cols.Sequence(len(chances)), func(i int) bool { return !(chances[i] > 0.5) })
}

func TestTheWideComponentIsADensity(t *testing.T) {
	wide := wideDensity([]float64{3, 1, 4, 1, 5, 9, 2, 6})
	total := quad.Fixed(func(t float64) float64 { return math.Exp(wide(4+math.Sinh(t))) * math.Cosh(t) }, -40, 40, 400, nil, 0)
	within(t, "integral", total, 1, 1e-4)
}

// The truth sums over every way to tell sound values from gross errors.
func TestChancesAgreeWithTheFullSum(t *testing.T) {
	const text, share, n = "exponential(sill=1, range=150) + noise(0.05) + mean(0)", 0.05, 12
	c := covariance(text)
	s := planted(1, n, c, same)
	x := s.Values[0]
	x[2], x[7] = x[2]+30, x[7]+2
	wide, want, total := wideDensity(x), make([]float64, n), 0.0
	for wrong := range 1<<n - 1 {
		sound, p := slices.DeleteFunc(cols.Sequence(n), func(i int) bool { return wrong>>i&1 == 1 }), 1.0
		for i := range n {
			if !slices.Contains(sound, i) {
				p *= share * math.Exp(wide(x[i]))
			}
		}
		p *= math.Pow(1-share, float64(len(sound))) * math.Exp(denseLogLikelihood(c, cols.PickRows(s.Coords, sound), cols.Pick(x, sound)))
		total += p
		for i := range n {
			want[i] += p * float64(wrong>>i&1)
		}
	}
	floats.Scale(1/total, want)
	m := fit(t, s, options("", text+" + outliers(0.05)"))
	allWithin(t, "chance", m.Outliers()[0], want, 0.08)
	within(t, "log-likelihood", m.Report().LogLikelihood, math.Log(total), 0.15)
}

func TestGrossErrorsDragNeitherTheWarpingNorTheMap(t *testing.T) {
	s := planted(1, 400, covariance("exponential(sill=0.9, range=40) + noise(0.1) + mean(0)"), func(z float64) float64 { return math.Pow(3+0.5*z, 2) })
	dirty, wrong := s.clone(), []int{3, 50, 51, 120, 200, 333, 398}
	for k, i := range wrong {
		dirty.Values[0][i] *= []float64{50, 50, 1000, 50, -1, 10, 1e6}[k]
	}
	clean, robust := fit(t, s, options("boxcox", "")), fit(t, dirty, options("boxcox", "outliers"))
	if got := blamedRows(robust); !slices.Equal(got, wrong) {
		t.Errorf("blamed %v, want %v", got, wrong)
	}
	within(t, "share", robust.Covariances()[0].Outliers.value, 7.0/400, 0.01)
	within(t, "exponent", robust.Warping().Params()[0].Value[0], clean.Warping().Params()[0].Value[0], 0.1)
	targets := scatter(random(2), 500, 2)
	a, b := predict(t, clean, targets, Query{})[0], predict(t, robust, targets, Query{})[0]
	within(t, "mean shift in sd", floats.Distance(a.Mean, b.Mean, 1)/floats.Sum(a.SD), 0, 0.05)
}

func TestRealHighGradesAreNotTrimmed(t *testing.T) {
	c, ratio := covariance("exponential(sill=1.5, range=30) + noise(0.5) + mean(0)"), 0.0
	for seed := range uint64(6) {
		s, targets := planted(seed, 300, c, math.Exp), scatter(random(seed), 500, 2)
		mean := func(cov string) float64 {
			return stat.Mean(predict(t, fit(t, s, options("boxcox", cov)), targets, Query{})[0].Mean, nil)
		}
		ratio += mean("outliers") / mean("") / 6
	}
	within(t, "the map's mean over that without mixture noise", ratio, 1, 0.02)
}

func TestTwinsThatDisagreeAreToldApart(t *testing.T) {
	s := lognormal(1, 200, 2, 1)
	s = s.Subset(append(cols.Sequence(200), 17))
	s.Values[0][200] *= 40
	if got := blamedRows(fit(t, s, options("log", "outliers"))); !slices.Equal(got, []int{200}) {
		t.Errorf("blamed %v", got)
	}
}

func TestAMixingChainRefusesOutliersAndSpikes(t *testing.T) {
	for _, text := range []string{"outliers", "spike"} {
		if _, err := Fit(t.Context(), lognormal(1, 50, 2, 2), Options{Warping: warp.PCA(), Covariances: []Covariance{covariance(text)}}); err == nil {
			t.Errorf("%s was taken", text)
		}
	}
}
