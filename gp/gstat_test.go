package gp

import (
	"testing"

	"github.com/anamorph/anamorph/internal/shared"
)

// The files are made by testdata/gstat.R. A fitted mean is ordinary kriging,
// and a stated one simple kriging.
func TestAgreesWithGstat(t *testing.T) {
	const samplesFile, targetsFile = "testdata/gstat_samples.csv", "testdata/gstat_targets.csv"
	for name, text := range map[string]string{
		"spherical2":   "spherical(sill=0.9, range=80, minor=32, azimuth=30)",
		"gaussian2":    "gaussian(sill=0.9, range=50, minor=25, azimuth=120)",
		"simple2":      "matern52(sill=0.9, range=60, minor=30, azimuth=75) + mean(0.5)",
		"exponential3": "exponential(sill=0.9, range=120, minor=60, vertical=24, azimuth=40, dip=-20, rake=25)",
		"nested3": "spherical(sill=0.3, range=50, vertical=10) + " +
			"matern32(sill=0.6, range=150, minor=90, vertical=45, azimuth=250, dip=15, rake=-40)",
	} {
		axes := []string{"x", "y", "z"}[:name[len(name)-1]-'0']
		s := Samples{Coords: shared.Columns(t, samplesFile, axes...), Values: shared.Columns(t, samplesFile, "value")}
		o := options("", text+" + noise(0.1)")
		o.Neighbors = s.Len()
		got := predict(t, fit(t, s, o), shared.Columns(t, targetsFile, axes...), Query{})[0]
		want := shared.Columns(t, targetsFile, name+"_mean", name+"_variance")
		allWithin(t, name+" mean", got.Mean, want[0], 1e-6)
		allWithin(t, name+" variance", mapped(got.SD, func(sd float64) float64 { return sd * sd }), want[1], 1e-6)
	}
}
