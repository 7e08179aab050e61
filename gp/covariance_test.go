package gp

import (
	"math"
	"reflect"
	"strings"
	"testing"
)

func TestCovarianceAtALag(t *testing.T) {
	const ellipsoid = "spherical(sill=1, range=100, minor=20, vertical=10, "
	root3 := math.Sqrt(3)
	for _, c := range []struct {
		text string
		lag  []float64
		want float64
	}{
		{"exponential(sill=1, range=100)", []float64{100}, 0.049787},
		{"gaussian(sill=2, range=100)", []float64{30, 40}, 2 * math.Exp(-0.75)},
		{"matern32(sill=1, range=100)", []float64{0, 100}, 0.049787},
		{"matern52(sill=1, range=100)", []float64{0, 0, 100}, 0.049787},
		{"spherical(sill=1, range=100) + exponential(sill=2, range=50) + noise(5)", []float64{50}, 0.3125 + 2*0.049787},
		{"spherical(sill=1, range=100, minor=20, azimuth=30)", []float64{25, 43.30127}, 0.3125},
		{"spherical(sill=1, range=100, minor=20, azimuth=30)", []float64{43.30127, 25}, 0},
		// Pointing east, a negative dip goes down.
		{ellipsoid + "azimuth=90, dip=-30)", []float64{25 * root3, 0, -25}, 0.3125},
		{ellipsoid + "azimuth=90, dip=-30)", []float64{25 * root3, 0, 25}, 0},
		// Pointing north, a positive rake raises the west end of the minor axis.
		{ellipsoid + "azimuth=0, rake=30)", []float64{-5 * root3, 0, 5}, 0.3125},
		{ellipsoid + "azimuth=0, rake=30)", []float64{2.5, 0, 2.5 * root3}, 0.3125},
	} {
		within(t, c.text, covariance(c.text).At(c.lag...), c.want, 1e-6)
	}
}

func TestParseCovariance(t *testing.T) {
	for text, want := range map[string]Covariance{
		" Spherical ( sill = 1e+3, range=~100, minor=free ) + nugget(0.1)+mean(-2)": {
			Structures: []Structure{{Kind: Spherical, Sill: Fixed(1000), Range: From(100), Minor: Free()}},
			Noise:      Fixed(0.1), Mean: Fixed(-2),
		},
		"gaussian(isotropic) + matern32(anisotropic, dip=0.30000000000000004)": {Structures: []Structure{
			{Kind: Gaussian, Minor: Tied(), Vertical: Tied()}, {Kind: Matern32, Minor: Free(), Dip: Fixed(0.30000000000000004)},
		}},
		"exponential": {Structures: []Structure{{}}},
	} {
		if got := covariance(text); !reflect.DeepEqual(got, want) || !reflect.DeepEqual(covariance(got.String()), want) {
			t.Errorf("%q gave %v", text, got)
		}
	}
	if got := covariance("gaussian(sill=~52345.6, range=0.012345)").Text(3); got != "gaussian(sill=~52300, range=0.0123)" {
		t.Errorf("rounded to %q", got)
	}
}

func TestParseCovarianceErrors(t *testing.T) {
	for text, want := range map[string]string{
		"":                                "should be",
		"spherical +":                     "should be",
		"spherical(range=1":               "should be",
		"cubic":                           `"cubic" is unknown`,
		"spherical(100)":                  "name=value",
		"spherical(noise=1)":              "name=value",
		"spherical(range=far)":            "must be a number",
		"spherical(range=nan)":            "must be a number",
		"spherical(range=0)":              "must be positive",
		"spherical(sill=range)":           "cannot be tied",
		"spherical(range=1, range=2)":     "given twice",
		"noise(-1)":                       "cannot be negative",
		"spherical(sill=0) + noise(0)":    "both be 0",
		"gaussian + gaussian + spherical": "limit is 2",
	} {
		if _, err := ParseCovariance(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestTidyKeepsTheCovariance(t *testing.T) {
	for _, text := range []string{
		"gaussian(sill=1, range=~10, minor=~30, vertical=~20, azimuth=~-250)",
		"gaussian(sill=1, range=~10, minor=~30, azimuth=~20)",
		"gaussian(sill=1, range=~10, minor=~30, vertical=~20, azimuth=~-20, dip=~300, rake=~200)",
	} {
		c := covariance(text)
		want := c.At(3, 4, 5)
		c.Structures[0].tidy(3)
		within(t, text, c.At(3, 4, 5), want, 1e-12)
	}
}
