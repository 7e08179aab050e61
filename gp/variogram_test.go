package gp

import (
	"math"
	"slices"
	"testing"

	"github.com/anamorph/anamorph/internal/shared"
)

func variogramsOf(t *testing.T, s Samples, text string) []Variogram {
	t.Helper()
	return must(fit(t, s, options("", text)).Variograms(t.Context()))[0]
}

// The file is made by testdata/variogram.R.
func TestVariogramsAgreeWithGstat(t *testing.T) {
	const file = "testdata/gstat_samples.csv"
	s := Samples{Coords: shared.Columns(t, file, "x", "y"), Values: shared.Columns(t, file, "value")}
	got := make([][]float64, 4)
	for k, v := range slices.Concat(
		variogramsOf(t, s, "spherical(sill=1, range=20) + noise(0.1)"),
		variogramsOf(t, s, "spherical(sill=1, range=20, minor=10, azimuth=30) + noise(0.1)"),
	) {
		for _, lag := range v.Lags {
			for j, value := range []float64{float64(k), lag.Distance, lag.Semivariance, float64(lag.Pairs)} {
				got[j] = append(got[j], value)
			}
		}
		// At half its range a spherical structure has 11/16 of its sill.
		within(t, v.Direction+" model", v.Model[variogramSteps/4], 0.1+11.0/16, 1e-12)
	}
	names := []string{"case", "distance", "semivariance", "pairs"}
	for j, want := range shared.Columns(t, "testdata/gstat_variogram.csv", names...) {
		allWithin(t, names[j], got[j], want, 1e-9)
	}
}

// A plane of slope 1 has the semivariance h²/4 in 2D, averaged over all directions.
func TestVariogramOfThinnedPairs(t *testing.T) {
	coords := scatter(random(1), 8000, 2)
	s := Samples{Coords: coords, Values: coords[:1]}
	v, pairs := variogramsOf(t, s, "exponential(sill=1, range=10) + noise(0.1) + mean(0)")[0], 0
	for _, lag := range v.Lags[2:] {
		within(t, "semivariance over h²/4", 4*lag.Semivariance/(lag.Distance*lag.Distance), 1, 0.04)
		pairs += lag.Pairs
	}
	if pairs > variogramPairs {
		t.Errorf("it took %d pairs", pairs)
	}
}

func TestVariogramOfPureNoiseIgnoresTheRange(t *testing.T) {
	coords := scatter(random(3), 200, 2)
	v := variogramsOf(t, Samples{Coords: coords, Values: coords[:1]}, "exponential(sill=0, range=0.1) + noise(1)")[0]
	if extent := slices.Max(coords[0]) - slices.Min(coords[0]); v.Reach < 0.4*extent {
		t.Errorf("it reaches %v of %v", v.Reach, extent)
	}
}

func TestVerticalVariogram(t *testing.T) {
	coords := scatter(random(2), 400, 3)
	all := variogramsOf(t, Samples{Coords: coords, Values: coords[2:]}, "exponential(sill=1, range=40, vertical=4) + noise(0.1)")
	if len(all) != 2 || all[0].Direction != "horizontal" || all[1].Direction != "vertical" {
		t.Fatalf("got %+v", all)
	}
	// Within 22.5° of the vertical, cos²θ is from 0.85 to 1.
	for _, lag := range all[1].Lags[5:] {
		within(t, "semivariance over h²/2", 2*lag.Semivariance/(lag.Distance*lag.Distance), 0.93, 0.08)
	}
}

// Limits taken as values would leave under half of the variance.
func TestVariogramSeesThroughCensoring(t *testing.T) {
	const text = "exponential(sill=0.8, range=20) + noise(0.2) + mean(0)"
	s := planted(5, 500, covariance(text), same)
	whole, censored := variogramsOf(t, s, text)[0], variogramsOf(t, censor(s, -0.1, math.Inf(1)), text)[0]
	for k, lag := range whole.Lags {
		within(t, "semivariance", censored.Lags[k].Semivariance, lag.Semivariance, 0.17)
	}
}
