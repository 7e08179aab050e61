package cli

import (
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/anamorph/anamorph/warp"
)

type showCommand struct {
	Model string `arg:"" help:"Model file that fit wrote."`
	JSON  bool   `help:"Print it as JSON, with every learned number."`
}

func (showCommand) Help() string {
	return `Examples:

	anamorph show model.json
	anamorph show model.json --json | jq .summary.latent`
}

func (c *showCommand) Run() error {
	m, err := loadModel(c.Model)
	if err != nil {
		return err
	}
	if c.JSON {
		return writeJSON(os.Stdout, m)
	}
	return m.print(os.Stdout)
}

// A page collects lines of text, whose tabs it aligns.
type page struct{ text []byte }

func (p *page) line(format string, args ...any) { p.text = fmt.Appendf(p.text, format+"\n", args...) }

func (p *page) writeTo(out io.Writer) error {
	aligned := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if _, err := aligned.Write(p.text); err != nil {
		return err
	}
	return aligned.Flush()
}

// print describes the model, and repeats the notices of its fit.
func (m *model) print(out io.Writer) error {
	var p page
	p.line("%s", m.origin())
	m.printLinks(&p)
	if m.Spatial != nil {
		m.printCovariances(&p)
		m.printCoupling(&p)
		m.printCandidates(&p)
	}
	m.printRankings(&p)
	m.printNormality(&p)
	err := p.writeTo(out)
	notify(m.Summary.Notices...)
	return err
}

// origin says what was fitted, and to how much.
func (m *model) origin() string {
	how := "Fitted"
	if !m.Summary.Trained {
		how = "Initialized"
	}
	weights := ""
	if m.Summary.Weights != "" {
		weights = ", weighted by " + m.Summary.Weights
	}
	return fmt.Sprintf("%s %s on %s%s.", how, m.Chain, plural(m.Summary.Rows, "row"), weights)
}

func (m *model) printLinks(p *page) {
	if !m.warping.Shape().Elementwise {
		p.line("\n%s", strings.Join(m.Vars, ", "))
		p.links(m.Warping, "  ", m.Vars)
		return
	}
	for j, name := range m.Vars {
		p.line("\n%s", name)
		p.links(warp.Column(m.warping, j).Spec(), "  ", nil)
	}
}

// links prints a line for each link, with what it learned. The names of the
// columns that reach it are nil if unknown.
func (p *page) links(spec warp.Spec, indent string, names []string) {
	for j, link := range spec.Links {
		switch {
		case spec.Kind != "percolumn":
			p.links(link, indent, names)
			names = nil
		case names != nil:
			p.links(link, indent+names[j]+": ", nil)
		default:
			p.links(link, fmt.Sprintf("%scolumn %d: ", indent, j+1), nil)
		}
	}
	if len(spec.Links) > 0 {
		return
	}
	learned := make(warp.Values)
	for _, values := range spec.Learned {
		for name, value := range values {
			learned[name] = append(learned[name], value...)
		}
	}
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(learned)) {
		parts = append(parts, name+" "+formatValues(learned[name]))
	}
	p.line("%s%s\t%s", indent, spec, strings.Join(parts, ", "))
}

// formatValues lists a few numbers, and only counts many.
func formatValues(values []float64) string {
	const few = 10
	if len(values) > few {
		return fmt.Sprintf("(%d numbers)", len(values))
	}
	return strings.Trim(fmt.Sprintf("%.4g", values), "[]")
}

func (m *model) printRankings(p *page) {
	for j, ranking := range m.Summary.Rankings {
		if len(ranking) > 0 {
			p.line("\nCandidates for %s\theld-out log density\t± against the best", m.Vars[j])
		}
		for _, c := range ranking {
			mark := " "
			if c.Chosen {
				mark = "*"
			}
			p.line("%s %s\t%.4f\t%.4f", mark, c.Name, c.LogDensity, c.StdError)
		}
	}
	if len(m.Summary.Rankings) > 0 {
		p.line("\n* is the simplest chain that is as good as the best, within chance.")
	}
}

func (m *model) printNormality(p *page) {
	p.line("\nHow Gaussian\tvalues\tskewness\texcess kurtosis\tQ-Q correlation")
	rows := func(names []string, d warp.Diagnosis) {
		for j, c := range d.Columns {
			p.line("  %s\t%d\t% .3f\t% .3f\t%.4f", names[j], c.Count, c.Skewness, c.Kurtosis, c.QQ)
		}
	}
	rows(m.Vars, m.Summary.Data)
	rows(m.latentNames(), m.Summary.Latent)
	p.line("  a Gaussian\t\t 0\t 0\t1")
	if len(m.Vars) > 1 {
		p.line("\nStrongest correlation: %.2f before, %.2f after.", m.Summary.Data.Correlation, m.Summary.Latent.Correlation)
	}
}
