package gp

import (
	"math"
	"testing"
)

func TestPriorGradientAgreesWithFiniteDifferences(t *testing.T) {
	c := covariance("spherical(sill=~1, range=~90, minor=~20, azimuth=~30) + exponential(sill=1, range=10, minor=~14, azimuth=0) + noise(~0.1)")
	slots := c.fittedSlots()
	gradient := make([]float64, len(slots))
	c.addPrior(gradient, make([]float64, len(slots)*len(slots)), slots)
	for i, at := range slots {
		const step = 1e-5
		ahead, behind := c.clone(), c.clone()
		at.move(&ahead, step)
		at.move(&behind, -step)
		within(t, at.term.String(), gradient[i], (ahead.logPrior()-behind.logPrior())/(2*step), 1e-7)
	}
}

func TestPriorKeepsChanceAnisotropySmallAndRealAnisotropyLarge(t *testing.T) {
	meanLogRatio := func(truth string, n int) (mean float64) {
		const fields = 8
		for seed := range uint64(fields) {
			m := fit(t, planted(seed, n, covariance(truth+" + noise(0.2) + mean(0)"), same), options("", "exponential(anisotropic)"))
			mean += m.Covariances()[0].Structures[0].logRatio() / fields
		}
		return mean
	}
	if got := meanLogRatio("exponential(sill=1, range=30)", 80); got > math.Log(1.4) {
		t.Errorf("isotropic fields get a ratio of %.2f", math.Exp(got))
	}
	within(t, "log of a ratio of 6", meanLogRatio("exponential(sill=1, range=60, minor=10, azimuth=40)", 400), math.Log(6), 0.3)
}
