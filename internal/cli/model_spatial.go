package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/anamorph/anamorph/gp"
	"github.com/anamorph/anamorph/validate"
	"github.com/anamorph/anamorph/warp"
)

// spatial is what a model file holds if it was fitted with coordinates.
type spatial struct {
	Coords     []string `json:"coords"`
	Covariates []string `json:"covariates,omitempty"`
	// Covariance and Groups are the text of their flags.
	Covariance string `json:"covariance"`
	Groups     string `json:"groups,omitempty"`
	// Labels numbers each sample's group, for each column that could serve as
	// --groups. The columns' own text is not kept.
	Labels   map[string][]int   `json:"labels,omitempty"`
	Rankings []validate.Ranking `json:"rankings,omitempty"`
	Outliers *grossErrors       `json:"outliers,omitempty"`
	Process  gp.Spec            `json:"process"`

	process *gp.Model
}

// load rebuilds the process of a decoded model of so many variables.
func (s *spatial) load(variables int) (err error) {
	if s.process, err = gp.Load(s.Process); err != nil {
		return err
	}
	if len(s.Coords) != len(s.Process.Coords) || len(s.Covariates) != len(s.Process.Covariates) || variables != len(s.Process.Values) ||
		slices.ContainsFunc(s.Rankings, func(r validate.Ranking) bool { return r.Variable >= variables }) {
		return errors.New("its names do not match its samples")
	}
	return s.Outliers.check(len(s.Process.Coords[0]))
}

func loadSpatialModel(path string) (*model, error) {
	m, err := loadModel(path)
	if err == nil && m.Spatial == nil {
		return nil, fmt.Errorf("%s is a warping alone; fit it again with --coords", path)
	}
	return m, err
}

// variableName names variable j, or all variables for -1.
func (m *model) variableName(j int) string {
	if j < 0 {
		return strings.Join(m.Vars, ", ")
	}
	return m.Vars[j]
}

// named puts the variable's name in an error about the model's own samples.
func (m *model) named(err error) error {
	if e, ok := errors.AsType[*warp.DataError](err); ok {
		before, after, _ := strings.Cut(err.Error(), e.Error())
		return fmt.Errorf("%s%s: %w%s", before, m.variableName(e.Column), e.Err, after)
	}
	return err
}

func (m *model) printCovariances(p *page) {
	names := m.Vars
	if !m.warping.Shape().Elementwise {
		names = m.latentNames()
	}
	p.line("\nCovariance in %s, on the latent scale", strings.Join(m.Spatial.Coords, ", "))
	for k, c := range m.Spatial.process.Covariances() {
		p.line("  %s\t%s", names[k], c.Text(4))
		p.line("  \tpartial sill %.4g, total sill %.4g", c.PartialSill(), c.TotalSill())
	}
	unit := ""
	if m.Spatial.Process.LonLat {
		unit = " in kilometres on the sphere"
	}
	p.line("\nRanges are practical ranges%s, and ~ marks a fitted number.", unit)
	m.printEffects(p, names)
}

func (m *model) printCandidates(p *page) {
	anyBiased := false
	for _, r := range m.Spatial.Rankings {
		p.line("\nCandidates for %s, on %v, each fitted once to %s", m.variableName(r.Variable), r.Folds, plural(r.Fitted, "sample"))
		p.line("  warping\tcovariance\tparameters\tCRPS\t± against the best\tlog-likelihood")
		for _, c := range r.Candidates {
			mark := " "
			if c.Chosen {
				mark = "*"
			} else if c.Biased {
				mark, anyBiased = "!", true
			}
			p.line("%s %s\t%s\t%d\t%.5g\t%.2g\t%.1f", mark, c.Warping, c.Covariance, c.Parameters, c.CRPS, c.StdError, c.LogLikelihood)
		}
	}
	if len(m.Spatial.Rankings) > 0 {
		p.line("\n* is the simplest model that is as good as the best, within chance. identity is no warping.")
	}
	if anyBiased {
		p.line("! was passed over, since its means are biased.")
	}
	m.printGrossErrors(p)
}
