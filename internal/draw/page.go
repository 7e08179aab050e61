package draw

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/anamorph/anamorph/internal/par"
	"github.com/anamorph/anamorph/validate"
)

var (
	//go:embed page.html
	layout string
	//go:embed page.css
	style string
)

// A page is what the template shows.
type page struct {
	*Report
	Title, Subtitle, Question string
	Answers                   []answer
	Overview                  []overview
	Chapters                  []chapter
	Style                     template.CSS
}

// An answer names the columns that got one grade.
type answer struct {
	Grade validate.Grade
	Text  string
}

// An overview is a column's row in the opening table.
type overview struct {
	Name, Reason string
	Grade        validate.Grade
	Figures      []string
	Chapter      int
}

type chapter struct {
	Title    string
	Verdict  validate.Verdict
	Sections []section
}

type section struct {
	Title, Text, Code, Note string
	Charts                  []*chart
	Tables                  []Table
	// Long lets a printed page end within it.
	Long bool
}

// WriteHTML writes the page.
func (r *Report) WriteHTML(w io.Writer) error {
	t, err := template.New("page").Funcs(template.FuncMap{
		"class": func(g validate.Grade) string { return [...]string{"pass", "caution", "fail"}[g] },
		"word":  func(g validate.Grade) string { return [...]string{"Yes", "With care", "No"}[g] },
		"sign":  func(g validate.Grade) string { return [...]string{"✓", "!", "✕"}[g] },
	}).Parse(layout)
	if err != nil {
		return err
	}
	p := page{Report: r, Style: template.CSS(style), Chapters: r.chapters()}
	p.open()
	return t.Execute(w, p)
}

// open writes the title and the verdict.
func (p *page) open() {
	var names []string
	for j, v := range p.Variables {
		names = append(names, v.Name)
		p.addOverview(j, v.Name, v.Verdict, v.figures())
	}
	if p.Mixed != nil {
		for _, l := range p.Mixed.Latents {
			p.addOverview(len(p.Variables), l.Name, l.Verdict, l.figures())
		}
	}
	subject := list(names, 8)
	if len(names) > 8 {
		subject = Count(len(names)) + " variables"
	}
	p.Title, p.Subtitle = "Warping of "+subject, Count(p.Rows)+" samples"
	p.Question = "Can the warped values be treated as Gaussian?"
	if p.Coords != nil {
		p.Title, p.Subtitle, p.Question = "Map of "+subject, p.Subtitle+", located by "+list(p.Coords, 3), "Can the map be trusted?"
		if len(names) > 1 {
			p.Title, p.Question = "Maps of "+subject, "Can the maps be trusted?"
		}
	}
	for _, grade := range []validate.Grade{validate.Fail, validate.Caution, validate.Pass} {
		var graded []string
		for _, o := range p.Overview {
			if o.Grade == grade {
				graded = append(graded, o.Name)
			}
		}
		switch {
		case graded == nil:
		case len(p.Overview) == 1:
			p.Answers = append(p.Answers, answer{grade, p.Overview[0].Reason})
		case len(graded) == len(p.Overview) && len(graded) > 3:
			p.Answers = append(p.Answers, answer{grade, "for all " + Count(len(graded)) + "."})
		default:
			p.Answers = append(p.Answers, answer{grade, "for " + list(graded, 12) + "."})
		}
	}
}

func (p *page) addOverview(chapter int, name string, v validate.Verdict, figures []string) {
	if v.Checks == nil {
		return
	}
	var reasons []string
	for _, c := range v.Checks {
		if c.Grade == v.Grade() {
			reasons = append(reasons, c.Finding)
		}
	}
	if v.Grade() == validate.Pass {
		reasons = []string{"It passed every check."}
	}
	p.Overview = append(p.Overview, overview{name, strings.Join(reasons, " "), v.Grade(), figures, chapter})
}

// figures returns those of the opening table.
func (v Variable) figures() []string {
	switch {
	case v.Test != nil:
		return []string{Count(v.Test.Count), percent(v.Verdict.Skill), percent(v.Test.Model.Cover90), Number(v.Test.Model.Bias, 2)}
	case v.Survey != nil:
		return []string{"0", "–", "–", "–"}
	case v.Latent != nil && !v.isCensored():
		return v.Latent.figures()
	}
	return []string{Count(v.Count), "–", "–", "–"}
}

func (l *Latent) figures() []string {
	return []string{Count(l.Count), fmt.Sprintf("%.4f", l.QQ), toPlace(l.Skewness, 0.01), toPlace(l.Kurtosis, 0.01)}
}

// list joins names in a phrase, and only counts those past a number.
func list(names []string, most int) string {
	if len(names) > most {
		return fmt.Sprintf("%s and %d others", strings.Join(names[:most-2], ", "), len(names)-most+2)
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return strings.Join(names, "")
}

func (r *Report) chapters() []chapter {
	// A point takes 15 to 30 bytes, in each of three charts.
	p := painter{mostMarks: max(100, min(1500, 15_000/max(1, len(r.Variables))))}
	chapters := make([]chapter, len(r.Variables))
	_ = par.For(len(chapters), func(j int) error {
		chapters[j] = p.variable(r, r.Variables[j])
		return nil
	})
	if r.Mixed != nil {
		chapters = append(chapters, r.mixed())
	}
	if r.Pairs != nil {
		s := section{Title: "Latent scatter plots", Text: "These are the most strongly correlated pairs. Independent Gaussian columns would give round clouds."}
		for _, pair := range r.Pairs {
			s.Charts = append(s.Charts, p.pairPlot(pair))
		}
		chapters = append(chapters, chapter{Title: "The variables together", Sections: append([]section{s}, tableSections(r.Tables)...)})
	}
	for _, c := range chapters {
		for k := range c.Sections {
			c.Sections[k].Charts = slices.DeleteFunc(c.Sections[k].Charts, func(c *chart) bool { return c == nil })
		}
	}
	return chapters
}

func (p painter) variable(r *Report, v Variable) chapter {
	c := chapter{Title: v.Name, Verdict: v.Verdict}
	if v.Survey != nil {
		c.Sections = append(c.Sections, section{Title: "Samples", Charts: slices.Insert(p.survey(v), 1, aside(half, nil, v.Survey.Facts...))})
		if maps := p.maps(v); maps != nil {
			c.Sections = append(c.Sections, section{Title: "Map", Charts: maps, Note: r.MapNote, Long: len(maps) > 2})
		}
		if v.Test != nil {
			c.Sections = append(c.Sections, section{Title: "Cross-validation", Charts: p.testPlots(v), Note: v.Test.Note})
		}
	}
	c.Sections = append(c.Sections, v.warping())
	if l := v.Latent; l != nil && r.Coords != nil {
		width := half
		if len(r.Coords) == 3 {
			width = third
		}
		c.Sections = append(c.Sections, section{
			Title: "Spatial continuity", Code: l.Covariance.Text(3), Note: l.VariogramNote,
			Charts: append(variogramPlots(l, r.RangeUnit, width), covarianceTable(l.Covariance, len(r.Coords), r.RangeUnit, width)),
		})
	}
	c.Sections = append(c.Sections, tableSections(v.Tables)...)
	return c
}

func tableSections(tables []Table) (sections []section) {
	for _, t := range tables {
		sections = append(sections, section{Title: t.Title, Tables: []Table{t}})
	}
	return sections
}

const noSketch = "The model file keeps no histograms. Fit the model again to see them."

func (v Variable) warping() section {
	s := section{Title: "Distribution and warping", Code: v.Chain}
	switch l := v.Latent; {
	case v.Curve.X == nil:
		if s.Charts = append(v.plots(""), shapeTable(nil, v.Distribution)); l == nil {
			s.Title = "Distribution"
		} else {
			s.Code, s.Text = "", "The values are not warped, so their distribution keeps its shape."
		}
	case v.Sketch == nil:
		s.Charts = []*chart{curvePlot(v), shapeTable([]string{"", "Before", "After"}, v.Distribution, l.Distribution)}
	default:
		before, after := v.plots(" before"), l.plots(" after")
		s.Charts = []*chart{before[0], after[0], curvePlot(v), before[1], after[1], shapeTable([]string{"", "Before", "After"}, v.Distribution, l.Distribution)}
	}
	if v.Sketch == nil {
		s.Note = noSketch
	} else if !v.isCensored() {
		s.Note = "Dashes show the Gaussian with the same mean and variance."
	}
	return s
}

// plots returns a histogram and a Q-Q plot. Either may be nil.
func (d Distribution) plots(when string) []*chart {
	if d.Sketch == nil {
		return make([]*chart, 2)
	}
	return []*chart{histogram("Histogram"+when, d), quantilePlot("Q-Q plot"+when, d)}
}

func (r *Report) mixed() chapter {
	c := chapter{Title: "The joint warping", Sections: []section{{Text: "One chain takes all variables to these latent columns. Their histograms leave out any row with a gap or a limit.", Code: r.Mixed.Chain}}}
	for _, l := range r.Mixed.Latents {
		s := section{Title: l.Name, Charts: l.plots(""), Note: l.VariogramNote}
		if r.Coords != nil {
			s.Code, s.Charts = l.Covariance.Text(3), append(s.Charts, variogramPlots(&l, r.RangeUnit, third)...)
		} else {
			s.Charts = append(s.Charts, shapeTable(nil, l.Distribution))
		}
		c.Sections = append(c.Sections, s)
	}
	c.Sections = append(c.Sections, tableSections(r.Mixed.Tables)...)
	return c
}
