package cli

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/anamorph/anamorph/gp"
	"github.com/anamorph/anamorph/table"
)

// A name in --covariates may end in one of these, to say what its column holds.
const (
	categorySuffix = ":category"
	numberSuffix   = ":number"
)

// covariateNames returns the columns of --covariates.
func (f spatialFlags) covariateNames() (names []string) {
	for _, word := range f.Covariates {
		names = append(names, strings.TrimSuffix(strings.TrimSuffix(word, categorySuffix), numberSuffix))
	}
	return names
}

func (f spatialFlags) covariateColumns() (wanted []table.Column) {
	for c, name := range f.covariateNames() {
		wanted = append(wanted, table.Column{Name: name, Text: !strings.HasSuffix(f.Covariates[c], numberSuffix)})
	}
	return wanted
}

// takeCovariates takes them from a batch's columns, from first on.
func (s *samples) takeCovariates(f spatialFlags, first int) error {
	for c, name := range f.covariateNames() {
		j := first + c
		covariate, err := newCovariate(s.batch, j, f.Covariates[c])
		if err != nil {
			return err
		}
		s.leaveOut("without a value of "+name, func(i int) bool { return math.IsNaN(covariate.Values[i]) })
		known := slices.DeleteFunc(slices.Clone(covariate.Values), math.IsNaN)
		if len(known) == 0 || slices.Min(known) == slices.Max(known) {
			return s.batch.Fault(-1, j, errors.New("a covariate needs at least two different values; take it out of --covariates"))
		}
		s.covariates = append(s.covariates, covariate)
	}
	return nil
}

// newCovariate reads a column as numbers if all its cells are, and otherwise as
// categories. Where it could be either, the word in --covariates must say.
func newCovariate(b *table.Batch, j int, word string) (gp.Covariate, error) {
	numeric := gp.Covariate{Values: b.Columns[j]}
	if strings.HasSuffix(word, numberSuffix) {
		return numeric, nil
	}
	var categories []string
	firstText, whole := -1, true
	for i, v := range b.Columns[j] {
		if label := category(b, j, i); label != "" && len(categories) <= gp.MaxTerms && !slices.Contains(categories, label) {
			categories = append(categories, label)
		}
		if firstText < 0 && math.IsNaN(v) && b.Text[j][i] != "" {
			firstText = i
		}
		whole = whole && (v == math.Floor(v) || math.IsNaN(v))
	}
	const mostCodes, leastRepeats = 30, 4
	switch count := len(categories); {
	case strings.HasSuffix(word, categorySuffix):
	case firstText < 0 && whole && count > 2 && count <= min(mostCodes, b.Rows()/leastRepeats):
		return numeric, b.Fault(-1, j, fmt.Errorf("its %d whole numbers could be codes or amounts; write %s or %s in --covariates", count, word+categorySuffix, word+numberSuffix))
	case firstText < 0 && table.CheckNegatives(numeric.Values) != nil:
		return numeric, b.Fault(-1, j, fmt.Errorf("its negative values look like codes for gaps; add them to --missing, or write %s in --covariates if they are real", word+numberSuffix))
	case firstText < 0:
		return numeric, nil
	case !whole || count > mostCodes && 2*countGaps(b.Columns[j]) < b.Rows():
		return numeric, b.Fault(firstText, j, fmt.Errorf("%q is not a number, as other cells are; correct it, add it to --missing, or write %s in --covariates", b.Text[j][firstText], word+categorySuffix))
	}
	if len(categories) > gp.MaxTerms {
		return numeric, b.Fault(-1, j, fmt.Errorf("it has over %d categories, which is the limit; put them in fewer groups", gp.MaxTerms))
	}
	slices.Sort(categories)
	values, err := positions(b, j, categories)
	return gp.Covariate{Values: values, Categories: categories}, err
}

// category returns a cell's text, with a number in one spelling, so that 3.0 is 3.
func category(b *table.Batch, j, row int) string {
	if v := b.Columns[j][row]; !math.IsNaN(v) {
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
	return b.Text[j][row]
}

// positions returns where each cell of a column is among some categories.
func positions(b *table.Batch, j int, categories []string) ([]float64, error) {
	values := make([]float64, b.Rows())
	for i := range values {
		label := category(b, j, i)
		switch at := slices.Index(categories, label); {
		case label == "":
			values[i] = math.NaN()
		case at < 0:
			return nil, b.Fault(i, j, fmt.Errorf("no sample has the category %q; change it to one of %q, or add it to --missing to leave such rows empty", label, categories))
		default:
			values[i] = float64(at)
		}
	}
	return values, nil
}

// targetColumns asks a table for the model's coordinates, and then its covariates.
func (m *model) targetColumns() []table.Column {
	wanted := columns(m.Spatial.Coords, table.Codes{})
	for c, name := range m.Spatial.Covariates {
		wanted = append(wanted, table.Column{Name: name, Codes: table.Codes{Missing: m.Codes.Missing}, Text: m.Spatial.Process.Covariates[c].Categories != nil})
	}
	return wanted
}

// targets returns those in a batch that has [model.targetColumns] from column
// first on, as package gp takes them.
func (s *spatial) targets(b *table.Batch, first int) (targets [][]float64, err error) {
	targets = slices.Clone(b.Columns[first:][:len(s.Coords)+len(s.Covariates)])
	for c, covariate := range s.Process.Covariates {
		if j := len(s.Coords) + c; covariate.Categories != nil && err == nil {
			targets[j], err = positions(b, first+j, covariate.Categories)
		}
	}
	return targets, err
}

// samplesAt returns samples without values, at such targets.
func (s *spatial) samplesAt(targets [][]float64) gp.Samples {
	samples := gp.Samples{Coords: targets[:len(s.Coords)], LonLat: s.Process.LonLat}
	for c, values := range targets[len(s.Coords):] {
		samples.Covariates = append(samples.Covariates, gp.Covariate{Values: values, Categories: s.Process.Covariates[c].Categories})
	}
	return samples
}

// A gapCount counts the targets that have a gap, and so get no result.
type gapCount struct {
	rows  int
	first *table.Error // says where the first is
}

// add takes a batch, and its targets.
func (g *gapCount) add(b *table.Batch, targets [][]float64) {
	if g.rows += countGaps(targets...); g.rows == 0 {
		return
	}
	for i := 0; g.first == nil; i++ {
		if j := slices.IndexFunc(targets, func(column []float64) bool { return math.IsNaN(column[i]) }); j >= 0 {
			g.first, _ = errors.AsType[*table.Error](b.Fault(i, j, nil))
		}
	}
}

func (g *gapCount) notify(s *spatial) {
	lack := "a coordinate"
	if s.Covariates != nil {
		lack += " or a covariate"
	}
	if g.rows > 0 {
		notify(fmt.Sprintf("left the new columns empty in %s without %s; the first lacks %s, on line %d",
			plural(g.rows, "row"), lack, g.first.Column, g.first.Line))
	}
}

func errGridLacks(covariates []string) error {
	return usagef("the covariates %s have no values on a grid; give a table of places that has them, with --at; places on a grid can still be written as a raster", strings.Join(covariates, ", "))
}

// printEffects gives each category's effect against the first category's.
func (m *model) printEffects(p *page, names []string) {
	if m.Spatial.Covariates == nil {
		return
	}
	p.line("\nEffects of the covariates, on the latent scale, with their standard errors")
	p.line("  \t%s", strings.Join(names, "\t"))
	trends := m.Spatial.process.Trends()
	for _, e := range m.Spatial.effects() {
		for _, t := range trends {
			value, stdError := t.Contrast(e.weights)
			e.label += fmt.Sprintf("\t% .3g ± %.2g", value, stdError)
		}
		p.line("  %s", e.label)
	}
}

// An effect is a contrast of a trend's terms that a user can read.
type effect struct {
	label   string
	weights []float64
}

func (s *spatial) effects() (all []effect) {
	terms, term := len(s.process.Trends()[0].Effects), 0
	add := func(label string, plus, minus int) {
		weights := make([]float64, terms)
		if weights[plus] = 1; minus >= 0 {
			weights[minus] = -1
		}
		all = append(all, effect{label, weights})
	}
	for c, name := range s.Covariates {
		categories := s.Process.Covariates[c].Categories
		if categories == nil {
			add(name+", for each unit", term, -1)
		}
		for k := 1; k < len(categories); k++ {
			add(fmt.Sprintf("%s %q, against %q", name, categories[k], categories[0]), term+k, term)
		}
		term += max(1, len(categories))
	}
	return all
}
