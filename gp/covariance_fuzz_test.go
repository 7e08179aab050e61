package gp_test

import (
	"testing"

	"github.com/anamorph/anamorph/gp"
)

// A covariance that parses must be saved as text that gives the same one.
func FuzzParseCovariance(f *testing.F) {
	for _, text := range []string{
		"spherical(sill=0.8, range=100, minor=20, azimuth=30) + noise(0.2) + mean(0)",
		"exponential(anisotropic, range=~1e+3) + gaussian(isotropic) + nugget(free)",
		"spherical(minor=range, vertical=free, dip=-10) + local(0.5) + outliers(~0.02) + spike(0)",
		"noise",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		c, err := gp.ParseCovariance(text)
		if err != nil {
			return
		}
		if again, err := gp.ParseCovariance(c.String()); err != nil || again.String() != c.String() {
			t.Fatalf("%q is saved as %q, which gives %q (%v)", text, c, again, err)
		}
	})
}
