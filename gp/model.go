package gp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/quad"
	"github.com/anamorph/anamorph/warp"
)

// A Model is a fitted warping and covariances, with the samples that
// predictions are conditioned on. It is immutable.
type Model struct {
	samples  Samples
	settings settings
	warping  warp.Warping
	latents  []Latent
	report   Report
	coupling *Coupling

	parts []part
	// shortcuts is [withShortcuts] of the warping, which models of other samples share.
	shortcuts func() warp.Warping
	// These are nil without a coupling.
	pool      func() *pool
	relations *relations
}

// settings are the choices that outlast a fit.
type settings struct {
	neighbors   int
	noTrain     bool
	nonNegative []bool // by variable
}

// A Latent is what was fitted to one latent column.
type Latent struct {
	Covariance Covariance `json:"covariance"`
	// MeanVariance is the uncertainty of a fitted mean. Predictions carry it, as
	// those of ordinary kriging do.
	MeanVariance float64 `json:"mean_variance"`
	// Trend is nil without covariates.
	Trend *Trend `json:"trend,omitempty"`
}

// A part predicts one group of variables.
type part struct {
	nonNegative []bool // by variable
	warping     warp.Warping
	shortcuts   func() warp.Warping // as in the model
	krigers     []*kriger
	slacks      []slack // one for each of the last krigers
	// Under mixture noise, chances holds that of a gross error at each of the rows.
	rows    []int
	chances []float64
	// borrower is there if the model has a coupling, and borrows says whether
	// predictions need it.
	borrower func() (*borrower, error)
	borrows  bool
}

// conditioned completes a model whose parameters are known.
func (m *Model) conditioned() (*Model, error) {
	groups, latents := m.samples.groups(m.warping.Shape().Elementwise), m.latents
	if w := m.warping; m.shortcuts == nil {
		m.shortcuts = sync.OnceValue(func() warp.Warping { return withShortcuts(w) })
	}
	m.parts = nil
	for k, g := range groups {
		if g.Len() == 0 {
			return nil, g.blame(errNoRows)
		}
		p := part{nonNegative: cols.Pick(m.settings.nonNegative, g.variables), warping: groupWarping(m.warping, k, len(groups)), shortcuts: m.shortcuts}
		z, suspicion, err := g.read(context.Background(), p.warping, latents, false)
		if err != nil {
			return nil, g.locate(err)
		}
		if len(z) > quad.MaxDimensions {
			return nil, fmt.Errorf("the warping mixes %d latent columns, and the limit is %d", len(z), quad.MaxDimensions)
		}
		if suspicion != nil {
			p.rows, p.chances = g.rows, make([]float64, g.Len())
			for k, i := range suspicion.rows {
				p.chances[i] = suspicion.chances[k]
			}
		}
		where := g.sites()
		for c, column := range z {
			p.krigers = append(p.krigers, newKriger(where, g.Samples, latents[c], column))
		}
		if err := p.slacken(context.Background(), g, z); err != nil {
			return nil, err
		}
		m.parts, latents = append(m.parts, p), latents[len(z):]
	}
	m.tie()
	return m, nil
}

// Samples returns a copy of the samples, with every row that was given.
func (m *Model) Samples() Samples { return m.samples.clone() }

// Warping returns the fitted warping, which is the identity if there was none.
func (m *Model) Warping() warp.Warping { return m.warping }

// Covariances returns that of each latent column, on the latent scale.
func (m *Model) Covariances() []Covariance {
	covariances := make([]Covariance, len(m.latents))
	for k, l := range m.latents {
		covariances[k] = l.Covariance.clone()
	}
	return covariances
}

// Report says how the fit went.
func (m *Model) Report() Report { return m.report.clone() }

// A Spec describes a model exactly. It is plain data, fit for encoding/json.
type Spec struct {
	Warping warp.Spec `json:"warping"`
	Latents []Latent  `json:"latents"`
	// NonNegative says of each variable whether predictions stop at zero.
	NonNegative []bool `json:"non_negative"`
	// Neighbors and NoTrain are as in [Options].
	Neighbors int    `json:"neighbors"`
	NoTrain   bool   `json:"no_train,omitempty"`
	Report    Report `json:"report"`
	// Without a coupling, the variables of an elementwise warping are independent.
	Coupling *Coupling `json:"coupling,omitempty"`

	Coords  []Column `json:"coords"`
	Values  []Column `json:"values"`
	Weights Column   `json:"weights,omitempty"`
	// Censored is nil, or has an entry for each variable.
	Censored []Limits `json:"censored,omitempty"`

	LonLat     bool        `json:"lonlat,omitempty"`
	Covariates []Covariate `json:"covariates,omitempty"`
}

// Spec returns what [Load] needs to rebuild the model.
func (m *Model) Spec() Spec {
	s := m.Samples()
	return Spec{
		Warping: m.warping.Spec(), Latents: cloneLatents(m.latents), Report: m.Report(), Coupling: m.Coupling(),
		NonNegative: slices.Clone(m.settings.nonNegative), Neighbors: m.settings.neighbors, NoTrain: m.settings.noTrain,
		Coords: retype[Column](s.Coords), Values: retype[Column](s.Values), Weights: s.Weights, Censored: s.limits(),
		LonLat: s.LonLat, Covariates: s.Covariates,
	}
}

func cloneLatents(latents []Latent) []Latent {
	latents = slices.Clone(latents)
	for k := range latents {
		latents[k].Covariance, latents[k].Trend = latents[k].Covariance.clone(), latents[k].Trend.clone()
	}
	return latents
}

func retype[To, From ~[]float64](table []From) []To {
	converted := make([]To, len(table))
	for j, column := range table {
		converted[j] = To(column)
	}
	return converted
}

// Load builds the model that a spec describes.
func Load(spec Spec) (*Model, error) {
	w, err := warp.Load(spec.Warping)
	if err != nil {
		return nil, err
	}
	samples := Samples{
		Coords: retype[[]float64](spec.Coords), Values: retype[[]float64](spec.Values), Weights: spec.Weights,
		LonLat: spec.LonLat, Covariates: spec.Covariates,
	}
	if err := cmp.Or(samples.setLimits(spec.Censored), samples.check(), checkNeighbors(spec.Neighbors), spec.check(w.Shape())); err != nil {
		return nil, fmt.Errorf("the saved model is damaged: %w", err)
	}
	return (&Model{
		samples: samples.clone(), warping: w, latents: cloneLatents(spec.Latents), report: spec.Report.clone(), coupling: spec.Coupling.clone(),
		settings: settings{cmp.Or(spec.Neighbors, defaultFitNeighbors), spec.NoTrain, slices.Clone(spec.NonNegative)},
	}).conditioned()
}

func (s *Spec) check(shape warp.Shape) error {
	variables := len(s.Values)
	if columns := cmp.Or(shape.Out, variables); cmp.Or(shape.In, variables) != variables || len(s.NonNegative) != variables ||
		len(s.Latents) != columns || len(s.Report.Columns) != columns {
		return errors.New("its warping, covariances and samples differ in width")
	}
	for _, l := range s.Latents {
		c := l.Covariance
		if err := cmp.Or(c.check(len(s.Coords)), checkUnmixed(shape, variables, c), l.Trend.check(Samples{Covariates: s.Covariates}.design().terms())); err != nil {
			return err
		}
		incomplete := slices.ContainsFunc(c.slots(), func(at slot) bool {
			p := c.param(at)
			return p.role == free || !p.hasValue() && (at.term <= rangeTerm || at.term >= structureTerms)
		})
		if incomplete || c.Outliers.role == free || c.Spike.role == free || len(c.Structures) == 0 || c.TotalSill() == 0 || !(l.MeanVariance >= 0 && isFinite(l.MeanVariance)) {
			return fmt.Errorf("the covariance %v lacks a value", c)
		}
	}
	return s.Coupling.check(variables, shape.Elementwise)
}
