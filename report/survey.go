package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/draw"
	"github.com/anamorph/anamorph/internal/sphere"
	"github.com/anamorph/anamorph/internal/vec"
	"github.com/anamorph/anamorph/internal/weighted"
	"github.com/anamorph/anamorph/validate"
)

const vertical = 2

// axes lists the coordinates along which the samples differ, or else the first.
func (s *study) axes() (axes []int) {
	for a, column := range s.places {
		if lo, hi := vec.MinMax(cols.Pick(column, s.all.rows)); lo < hi {
			axes = append(axes, a)
		}
	}
	if axes == nil {
		return []int{0}
	}
	return axes
}

// span reaches a little past the samples along an axis.
func (s *study) span(a int) draw.Span {
	lo, hi := vec.MinMax(cols.Pick(s.places[a], s.all.rows))
	margin := min(max(s.all.footprint.Spacing[a]/2, (hi-lo)/200), (hi-lo)/20)
	if lo, hi = lo-margin, hi+margin; s.samples.LonLat && a < vertical {
		limit := []float64{360, 90}[a]
		lo, hi = max(lo, -limit), min(hi, limit)
	}
	return draw.Span{Name: s.names.Coords[a], From: lo, To: hi}
}

func (s *study) frame(across, up int) draw.Frame {
	f := draw.Frame{X: s.span(across), Y: s.span(up), Aspect: 1, Upright: up == vertical}
	if s.samples.LonLat {
		latitudes := s.span(1)
		kilometres := []float64{sphere.Degree * math.Cos((latitudes.From+latitudes.To)/2*math.Pi/180), sphere.Degree, 1e-3}
		f.Aspect = kilometres[up] / kilometres[across]
	}
	return f
}

// longer returns the horizontal axis along which the samples spread further.
func (s *study) longer() int {
	if f := s.frame(0, 1); f.Aspect*(f.Y.To-f.Y.From) > f.X.To-f.X.From {
		return 1
	}
	return 0
}

func (s *study) survey(j int, d draw.Distribution) *draw.Survey {
	rows := s.byVar[j].rows
	values, sides := cols.Pick(s.samples.Values[j], rows), cols.Pick(sidesOf(s.samples.Censored, j), rows)
	trusted := slices.DeleteFunc(s.trusted(j), math.IsNaN)
	q := weighted.Quantiles(trusted, slices.Repeat([]float64{1}, len(trusted)), 0.01, 0.5, 0.99)
	survey := &draw.Survey{Low: q[0], Median: q[1], High: q[2], Facts: s.facts(j, d, trusted, sides, q[1])}
	if survey.Low == survey.High {
		survey.Low, survey.High = vec.MinMax(values)
	}
	var ringed []int
	for _, i := range s.suspects(j) {
		k, _ := slices.BinarySearch(rows, i)
		ringed = append(ringed, k)
	}
	view := func(title string, across, up int) draw.View {
		return draw.View{Title: title, Frame: s.frame(across, up), Points: draw.Points{
			X: cols.Pick(s.places[across], rows), Y: cols.Pick(s.places[up], rows), Values: values, Censored: sides, Ringed: ringed,
		}}
	}
	switch axes := s.axes(); len(axes) {
	case 1:
		line := view("Measured values", axes[0], axes[0])
		line.Aspect, line.Points.Y, line.Values = 0, values, nil
		survey.Views = []draw.View{line}
	case 2:
		survey.Views = []draw.View{view("Measured values", axes[0], axes[1])}
	default:
		plan := view("Places, from above", 0, 1)
		plan.Values = nil
		survey.Views = []draw.View{plan, view("Measured values, from the side", s.longer(), vertical)}
	}
	return survey
}

// facts leaves out those that censoring hides.
func (s *study) facts(j int, d draw.Distribution, values []float64, sides []int8, median float64) (facts [][]string) {
	add := func(name string, v float64) { facts = append(facts, []string{name, draw.Number(v, 4)}) }
	count := func(name string, n int) {
		if n > 0 {
			facts = append(facts, []string{name, draw.Count(n)})
		}
	}
	count("Values", len(s.byVar[j].rows))
	count("Samples without one", len(s.all.rows)-len(s.byVar[j].rows))
	count("Suspected gross errors, left out below", len(s.suspects(j)))
	if sides != nil {
		var bySide [3]int
		for _, side := range sides {
			bySide[side+1]++
		}
		count("Below a limit", bySide[0])
		count("Above a limit", bySide[2])
		if lo, hi := vec.MinMax(cols.WithoutLimits([][]float64{s.trusted(j)}, s.samples.Censored[j:j+1])[0]); lo <= hi {
			add("Least exact value", lo)
			add("Greatest exact value", hi)
		}
		return facts
	}
	how := "declustered"
	if s.samples.Weights != nil {
		how = "weighted"
	}
	add("Least", slices.Min(values))
	add("Median", median)
	add("Greatest", slices.Max(values))
	add("Mean", stat.Mean(values, nil))
	add("Mean, "+how, d.Mean)
	add("Standard deviation, "+how, d.Std)
	return facts
}

func (s *study) suspects(j int) []int { return validate.Suspects(s.suspect[j]) }

func (s *study) suspectTable(j int) []draw.Table {
	const most = 20
	rows, chances := s.suspects(j), s.suspect[j]
	if rows == nil {
		return nil
	}
	t := draw.Table{
		Title: "Suspected gross errors", Header: slices.Concat([]string{"Line"}, s.names.Coords, []string{s.names.Vars[j], "Chance"}),
		Note: "The map gives these values little weight, and the histograms leave them out. " +
			"Check them against the laboratory’s records: a real hot spot looks the same.",
	}
	if slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(chances[b], chances[a]) }); len(rows) > most {
		t.Note += fmt.Sprintf(" These are the likeliest %d of %d.", most, len(rows))
	}
	for _, i := range rows[:min(most, len(rows))] {
		cells := []string{strconv.Itoa(i + 1)}
		if s.names.Lines != nil {
			cells[0] = strconv.Itoa(s.names.Lines[i])
		}
		for _, column := range slices.Concat(s.samples.Coords, s.samples.Values[j:j+1]) {
			cells = append(cells, strconv.FormatFloat(column[i], 'g', 10, 64))
		}
		t.Rows = append(t.Rows, draw.Row{Cells: append(cells, fmt.Sprintf("%.0f%%", 100*chances[i]))})
	}
	return []draw.Table{t}
}
