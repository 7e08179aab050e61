package cli

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/anamorph/anamorph/table"
	"github.com/anamorph/anamorph/validate"
)

type validateCommand struct {
	Model  string `arg:"" help:"Model file that fit --coords or map wrote."`
	Test   string `xor:"method" placeholder:"FILE" help:"Table of other samples to score on, or - for standard input."`
	Groups string `xor:"method" placeholder:"COL" help:"Column of the fitted table whose groups are left out whole. The default is that of the fit."`
	JSON   bool   `help:"Print the scores as JSON."`
	givenFlags
	sampleFlags
}

func (validateCommand) Help() string {
	return `Without --test it cross-validates on the model's own samples. It leaves out whole groups or
drill holes, or else blocks that put a held-out sample as far from the rest as a map's nodes are.

Examples:

	anamorph validate model.json
	anamorph validate model.json --groups hole
	anamorph validate model.json --test later.csv --json
	anamorph validate metals.json --test later.csv --given Ni,Zn`
}

func (c *validateCommand) Run(ctx context.Context) error {
	m, err := loadSpatialModel(c.Model)
	if err != nil {
		return err
	}
	if err := c.give(m); err != nil {
		return err
	}
	var s scores
	if c.Test != "" {
		s, err = c.test(ctx, m)
	} else {
		s, err = m.crossValidate(ctx, c.Groups)
	}
	if err != nil {
		return err
	}
	if c.JSON {
		return writeJSON(os.Stdout, s)
	}
	return s.print(os.Stdout)
}

func (c *validateCommand) test(ctx context.Context, m *model) (scores, error) {
	codes := m.Codes
	codes.Negatives = codes.Negatives || c.codes().Negatives
	codes.NegativeLimits = codes.NegativeLimits || c.codes().NegativeLimits
	r, err := c.open(ctx, c.Test, slices.Concat(variables(m.Vars, codes), m.targetColumns()))
	if err != nil {
		return scores{}, err
	}
	defer r.Close()
	b, err := r.Numbers(ctx)
	if err != nil {
		return scores{}, err
	}
	targets, err := m.Spatial.targets(b, len(m.Vars))
	if err != nil {
		return scores{}, err
	}
	test := m.Spatial.samplesAt(targets)
	test.Values, test.Censored = b.Columns[:len(m.Vars)], marks(b, len(m.Vars))
	for j, column := range test.Values {
		if err := table.CheckNegatives(column); err != nil && c.Negatives == "" {
			return scores{}, b.Fault(-1, j, err)
		}
	}
	notify(r.Notices()...)
	_, stop := startProgress("Validating")
	defer stop()
	report, err := validate.Test(ctx, m.Spatial.process, test, m.given...)
	return m.scores("the test set "+c.Test, report), locatePlace(b, len(m.Vars)+len(m.Spatial.Coords), err)
}

// crossValidate leaves out the groups of a column or, for "", those of the fit.
func (m *model) crossValidate(ctx context.Context, column string) (scores, error) {
	if column == "" {
		column = m.Spatial.Groups
	}
	groups, err := m.Spatial.groups(column)
	if err != nil {
		return scores{}, err
	}
	update, stop := startProgress("Validating")
	defer stop()
	report, err := validate.CrossValidate(ctx, m.Spatial.process, validate.CrossOptions{Groups: groups, Given: m.given, Progress: update})
	if err != nil {
		return scores{}, fmt.Errorf("cannot cross-validate: %w", m.named(err))
	}
	method := report.Folds.String()
	if column != "" {
		method += " of " + column
	}
	return m.scores(method, report), nil
}

// groups returns the samples' labels in a column, or nil for "".
func (s *spatial) groups(column string) ([]int, error) {
	if labels, ok := s.Labels[column]; ok || column == "" {
		return labels, nil
	}
	names := slices.Sorted(maps.Keys(s.Labels))
	if k := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, column) }); k >= 0 {
		return s.Labels[names[k]], nil
	}
	return nil, fmt.Errorf("the model has kept the groups of the columns %q, and not %q; name it with --groups when you fit", names, column)
}

// scores is what validate prints, and map saves.
type scores struct {
	// Method says what was scored on.
	Method    string          `json:"method"`
	Folds     *validate.Folds `json:"folds,omitempty"`
	Refitted  bool            `json:"refitted"`
	Unfitted  int             `json:"unfitted,omitempty"`
	Variables []namedResult   `json:"variables"`

	report validate.Report
}

type namedResult struct {
	Name string `json:"name"`
	validate.Result
	// GrossErrors counts the model's own samples that it blames, in a cross-validation.
	GrossErrors int `json:"gross_errors,omitempty"`
}

func (m *model) scores(method string, r validate.Report) scores {
	if m.given != nil {
		method += ", given " + strings.Join(m.varNames(m.given), ", ")
	}
	s := scores{Method: method, Folds: r.Folds, Refitted: r.Refitted, Unfitted: r.Unfitted, report: r}
	for j, result := range r.Variables {
		if !slices.Contains(m.given, j) {
			named := namedResult{Name: m.Vars[j], Result: result}
			if r.Folds != nil {
				named.GrossErrors = len(m.Spatial.Outliers.blamed(named.Name))
			}
			s.Variables = append(s.Variables, named)
		}
	}
	return s
}

func (s scores) print(out io.Writer) error {
	var p page
	p.line("Scores on %s.", s.Method)
	if s.Folds != nil {
		s.printMethod(&p)
	}
	p.line("\n\tvalues\tRMSE\tMAE\tbias\tCRPS\tin 50%%\tin 90%%")
	row := func(name string, count int, s validate.Scores) {
		p.line("%s\t%d\t%.4g\t%.4g\t% .3g\t%.4g\t%.1f%%\t%.1f%%", name, count, s.RMSE, s.MAE, s.Bias, s.CRPS, 100*s.Cover50, 100*s.Cover90)
	}
	for _, v := range s.Variables {
		if v.Count == 0 {
			p.line("%s\t0\t\t\t\t\t\t", v.Name)
			continue
		}
		row(v.Name, v.Count, v.Model)
		row("  with no warping", v.Count, v.NoWarping)
	}
	p.line("\nRMSE and bias are those of the mean, and MAE that of the median. CRPS judges the whole distribution.")
	for _, v := range s.Variables {
		v.printCaveats(&p)
	}
	return p.writeTo(out)
}

func (v namedResult) printCaveats(p *page) {
	if v.From != nil {
		p.line("%s is censored, so values and predictions below %g are scored as %[2]g.", v.Name, *v.From)
	}
	if v.To != nil {
		p.line("%s is censored, so values and predictions above %g are scored as %[2]g.", v.Name, *v.To)
	}
	if v.GrossErrors > 0 {
		p.line("The held-out values of %s include %s, which no model predicts.", v.Name, plural(v.GrossErrors, "likely gross error"))
	}
}

func (s scores) printMethod(p *page) {
	if s.Refitted {
		p.line("The warping and the covariance were fitted again without each fold. Their form was not chosen again.")
	} else {
		p.line("Nothing was fitted again: with so many samples, a fold hardly moves the parameters.")
	}
	if s.Unfitted > 0 {
		p.line("Without %d of the folds, too little of a variable was left to fit. There the parameters are the model's own, which flatters it.", s.Unfitted)
	}
	if f := s.Folds; f.MapDistance > 0 {
		p.line("The nearest sample is on average %.3g from a held-out one, and %.3g from a place on the map.", f.HeldOutDistance, f.MapDistance)
	}
	p.line("Samples are weighted so that clusters do not dominate.")
}
