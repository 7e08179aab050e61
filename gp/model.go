package gp

import (
	"context"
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
	// groundwork is found by the first call of [Model.Refit].
	groundwork func() ([]groundwork, error)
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
	rows        []int   // of the model's samples
	// inferred holds each latent column's readings, if any row is not known exactly.
	inferred []readings
	// Under mixture noise, chances holds that of a gross error at each of the rows.
	chances []float64
	// borrower is there if the model has a coupling, and borrows says whether
	// predictions need it.
	borrower func() (*borrower, error)
	borrows  bool
}

// conditioned completes a model whose parameters are known.
func (m *Model) conditioned() (*Model, error) {
	return m.conditionedFrom(func(int, group) []readings { return nil })
}

// conditionedFrom takes the readings from which the k-th group's are inferred, or nil.
func (m *Model) conditionedFrom(starts func(k int, g group) []readings) (*Model, error) {
	groups, latents := m.samples.groups(m.warping.Shape().Elementwise), m.latents
	if w := m.warping; m.shortcuts == nil {
		m.shortcuts = sync.OnceValue(func() warp.Warping { return withShortcuts(w) })
	}
	m.parts, m.groundwork = nil, sync.OnceValues(m.layGroundwork)
	for k, g := range groups {
		if g.Len() == 0 {
			return nil, g.blame(errNoRows)
		}
		p := part{rows: g.rows, nonNegative: cols.Pick(m.settings.nonNegative, g.variables), warping: groupWarping(m.warping, k, len(groups)), shortcuts: m.shortcuts}
		z, suspicion, err := g.read(context.Background(), p.warping, latents, starts(k, g), false)
		if err != nil {
			return nil, g.locate(err)
		}
		if len(z) > quad.MaxDimensions {
			return nil, fmt.Errorf("the warping mixes %d latent columns, and the limit is %d", len(z), quad.MaxDimensions)
		}
		if z[0].extra != nil {
			p.inferred = z
		}
		if suspicion != nil {
			p.chances = make([]float64, g.Len())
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

func cloneLatents(latents []Latent) []Latent {
	latents = slices.Clone(latents)
	for k := range latents {
		latents[k].Covariance, latents[k].Trend = latents[k].Covariance.clone(), latents[k].Trend.clone()
	}
	return latents
}
