package gp

import (
	"fmt"
	"slices"
)

// Given returns the model conditioned on other samples of the same variables,
// with nothing refitted. Its report is still that of the fit.
func (m *Model) Given(samples Samples) (*Model, error) {
	if err := m.checkAlike(samples); err != nil {
		return nil, err
	}
	given := *m
	given.samples = samples.clone()
	return given.conditioned()
}

// WithLocal returns the model with another [Covariance.Local] in every latent
// column. That needs no new fit.
func (m *Model) WithLocal(share float64) (*Model, error) {
	changed := *m
	changed.latents = cloneLatents(m.latents)
	for k := range changed.latents {
		c := &changed.latents[k].Covariance
		c.Local = Fixed(share)
		if err := c.check(len(m.samples.Coords)); err != nil {
			return nil, err
		}
	}
	return changed.conditioned()
}

// Options returns those with which [Fit] fits the same form to other samples:
// the warping afresh, and the covariances from their present values.
func (m *Model) Options() Options {
	o := Options{
		Warping: m.warping, NoTrain: m.settings.noTrain, Covariances: m.Covariances(),
		Neighbors: m.settings.neighbors, Signed: !slices.Contains(m.settings.nonNegative, true),
	}
	for k, column := range m.report.Columns {
		if column.Flat {
			o.Covariances[k].forgetStarts()
		}
	}
	return o
}

// CheckTest returns an error unless the model can be scored on the samples: they
// must have its coordinates and variables, and none may be far from its own.
func (m *Model) CheckTest(samples Samples) error {
	if err := m.checkAlike(samples); err != nil {
		return err
	}
	return m.checkNear(samples.Targets())
}

func (m *Model) checkAlike(samples Samples) error {
	if len(samples.Coords) != len(m.samples.Coords) || len(samples.Values) != len(m.samples.Values) {
		return fmt.Errorf("the model has %d coordinates and %d variables, and the samples have %d and %d",
			len(m.samples.Coords), len(m.samples.Values), len(samples.Coords), len(samples.Values))
	}
	if samples.LonLat != m.samples.LonLat || !slices.EqualFunc(samples.Covariates, m.samples.Covariates,
		func(a, b Covariate) bool { return slices.Equal(a.Categories, b.Categories) }) {
		return errOtherCovariates
	}
	return samples.Check()
}
