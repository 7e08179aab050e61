package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/anamorph/anamorph/gp"
	"github.com/anamorph/anamorph/internal/draw"
	"github.com/anamorph/anamorph/report"
	"github.com/anamorph/anamorph/table"
	"github.com/anamorph/anamorph/validate"
	"github.com/anamorph/anamorph/warp"
)

type reportCommand struct {
	Model  string `arg:"" help:"Model file that fit or map wrote."`
	Output string `short:"o" required:"" placeholder:"FILE" help:"HTML file to write, or - for standard output."`
}

func (reportCommand) Help() string {
	return `The page opens with a verdict, works offline, and prints on A4 or Letter. A spatial model is
cross-validated for it, as by validate.

Example:

	anamorph report model.json -o report.html`
}

func (c *reportCommand) Run(ctx context.Context) error {
	if !slices.Contains([]string{"", ".html", ".htm"}, strings.ToLower(filepath.Ext(c.Output))) {
		return usagef("the report is HTML, so end the name in .html; a browser can print it to PDF")
	}
	m, err := loadModel(c.Model)
	if err != nil {
		return err
	}
	out, err := table.NewOutput(c.Output, c.Model)
	if err != nil {
		return err
	}
	var s scores
	if m.Spatial != nil {
		if s, err = m.crossValidate(ctx, ""); errors.Is(err, gp.ErrTooFew) {
			m.Summary.Notices = append(m.Summary.Notices, err.Error()) // The verdict is then no.
		} else if err != nil {
			return err
		}
	}
	r, err := m.report(ctx, s)
	if err != nil {
		return err
	}
	return out.Write(ctx, r.WriteHTML)
}

// report gathers the page of a model, given any cross-validation.
func (m *model) report(ctx context.Context, s scores) (r *report.Page, err error) {
	_, stop := startProgress("Drawing")
	defer stop()
	names := report.Names{Vars: m.Vars, Latents: m.latentNames()}
	if m.Spatial == nil {
		r, err = report.Warping(m.warping, names, m.Summary.Data.Columns, m.Summary.Latent.Columns, m.Summary.Sketches)
	} else {
		names.Coords, names.Covariates = m.Spatial.Coords, m.Spatial.Covariates
		if m.Spatial.Outliers != nil {
			names.Lines = m.Spatial.Outliers.Lines
		}
		r, err = report.Spatial(ctx, m.Spatial.process, names, s.report)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot draw the report: %w", m.named(err))
	}
	r.Program, r.Rows, r.Notices, r.Method = "anamorph "+version(), cmp.Or(r.Rows, m.Summary.Rows), m.Summary.Notices, m.method(s)
	if names.Covariates != nil {
		m.addEffects(r, names.Latents)
	}
	m.addRankings(r)
	return r, nil
}

func (m *model) method(s scores) []string {
	if m.Spatial == nil {
		text := "The warping was trained by maximum likelihood, without coordinates."
		if !m.Summary.Trained {
			text = "The warping was started from the data, and not trained."
		}
		if m.Summary.Weights != "" {
			text += " The samples are weighted by " + m.Summary.Weights + "."
		}
		return []string{text}
	}
	paragraphs := []string{"The values are warped to a Gaussian scale and kriged there, and the predictions are taken back to the data’s units. " +
		"The warping and the covariance are fitted together, by maximum likelihood. Histograms are weighted so that clusters do not dominate."}
	if s.Folds != nil {
		var p page
		p.line("The scores are from cross-validation on %s.", s.Method)
		s.printMethod(&p)
		paragraphs = append(paragraphs, string(p.text))
	}
	return paragraphs
}

func (m *model) addRankings(r *report.Page) {
	for j, ranking := range m.Summary.Rankings {
		if len(ranking) > 0 {
			r.Variables[j].Tables = append(r.Variables[j].Tables, chainTable(ranking))
		}
	}
	if m.Spatial == nil {
		return
	}
	for _, ranking := range m.Spatial.Rankings {
		if j := ranking.Variable; j >= 0 {
			r.Variables[j].Tables = append(r.Variables[j].Tables, modelTable(ranking))
		} else if r.Mixed != nil {
			r.Mixed.Tables = append(r.Mixed.Tables, modelTable(ranking))
		}
	}
}

func chainTable(ranking []warp.Candidate) draw.Table {
	t := draw.Table{
		Title: "Candidates", Header: []string{"Warping", "Held-out log density", "± against the best"}, TextColumns: 1,
		Note: "Higher is better. The marked chain was chosen: it is the simplest that is as good as the best, within chance.",
	}
	for _, c := range ranking {
		t.Rows = append(t.Rows, draw.Row{Cells: []string{c.Name, draw.Number(c.LogDensity, 4), draw.Number(c.StdError, 2)}, Marked: c.Chosen})
	}
	return t
}

func modelTable(ranking validate.Ranking) draw.Table {
	t := draw.Table{
		Title: "Candidates", Header: []string{"Warping", "Covariance", "Parameters", "CRPS", "± against the best", "Log-likelihood"}, TextColumns: 2,
		Note: "The marked model was chosen: it is the simplest that is as good as the best, within chance. " +
			"Each was fitted only once, so these scores differ from those of the cross-validation.",
	}
	for _, c := range ranking.Candidates {
		if c.Warping == "identity" {
			c.Warping = "none"
		}
		if c.Biased {
			c.Warping += " (passed over as biased)"
		}
		t.Rows = append(t.Rows, draw.Row{Marked: c.Chosen, Cells: []string{
			c.Warping, c.Covariance, strconv.Itoa(c.Parameters), draw.Number(c.CRPS, 4), draw.Number(c.StdError, 2), draw.Number(c.LogLikelihood, 5),
		}})
	}
	return t
}

func (m *model) addEffects(r *report.Page, names []string) {
	terms := m.Spatial.effects()
	for k, trend := range m.Spatial.process.Trends() {
		t := draw.Table{
			Title: "Effects of the covariates on " + names[k], Header: []string{"", "Effect", "Standard error"}, TextColumns: 1,
			Note: "They are on the latent scale. Those that are marked are over twice their standard error.",
		}
		for _, term := range terms {
			effect, stdError := trend.Contrast(term.weights)
			t.Rows = append(t.Rows, draw.Row{Cells: []string{term.label, draw.Number(effect, 3), draw.Number(stdError, 2)}, Marked: math.Abs(effect) > 2*stdError})
		}
		if r.Mixed != nil {
			r.Mixed.Tables = append(r.Mixed.Tables, t)
		} else {
			r.Variables[k].Tables = append(r.Variables[k].Tables, t)
		}
	}
}
