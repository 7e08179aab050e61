package report

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/anamorph/anamorph/gp"
	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/draw"
	"github.com/anamorph/anamorph/internal/round"
	"github.com/anamorph/anamorph/internal/weighted"
)

// A plane is a slice through the samples, cut into cells.
type plane struct {
	// across and up are its axes, which are the same in 1D.
	across, up int
	// through is a place in it, and normal the axis that it cuts, or -1.
	through       []float64
	normal        int
	frame         draw.Frame
	columns, rows int
}

// planes returns a line, a map or, in 3D, some levels and a section.
func (s *study) planes() (planes []plane) {
	const fewVariables = 6
	axes, places := s.axes(), cols.PickRows(s.places, s.all.rows)
	add := func(across, up, normal int, share float64) {
		p := plane{across: across, up: up, normal: normal, frame: s.frame(across, up)}
		for _, column := range places {
			p.through = append(p.through, column[0])
		}
		if normal >= 0 {
			span := s.span(normal)
			step := round.Step((span.To - span.From) / 40)
			at := weighted.Quantiles(places[normal], slices.Repeat([]float64{1}, len(places[normal])), share)[0]
			p.through[normal] = math.Round(at/step) * step
		}
		if !slices.ContainsFunc(planes, func(q plane) bool { return q.normal == normal && slices.Equal(q.through, p.through) }) {
			planes = append(planes, p)
		}
	}
	switch {
	case len(axes) < 3:
		add(axes[0], axes[len(axes)-1], -1, 0)
	case len(s.byVar) > fewVariables:
		add(0, 1, vertical, 0.5)
	default:
		add(0, 1, vertical, 0.75)
		add(0, 1, vertical, 0.25)
		add(s.longer(), vertical, 1-s.longer(), 0.5)
	}
	// Dense samples get finer cells, and many maps get coarser ones.
	cells := min(max(len(s.all.rows), 12_000), 60_000, max(2500, 150_000/(len(s.byVar)*len(planes))))
	for k := range planes {
		planes[k].cut(float64(cells))
	}
	return planes
}

func (p *plane) cut(cells float64) {
	const most = 900 // the page's width
	if p.across == p.up {
		p.columns, p.rows, p.frame.Aspect = most/2, 1, 0
		return
	}
	f := p.frame
	shape := f.Aspect * (f.Y.To - f.Y.From) / (f.X.To - f.X.From)
	if f.Upright {
		shape = max(shape, 0.4)
	}
	p.columns, p.rows = int(min(max(math.Sqrt(cells/shape), 1), most)), int(min(max(math.Sqrt(cells*shape), 1), most))
}

// centres returns the places of the cells, as columns.
func (p plane) centres() [][]float64 {
	f, table := p.frame, make([][]float64, len(p.through))
	for a, v := range p.through {
		table[a] = slices.Repeat([]float64{v}, p.columns*p.rows)
	}
	for i := range p.columns * p.rows {
		table[p.up][i] = f.Y.From + (f.Y.To-f.Y.From)*(float64(i/p.columns)+0.5)/float64(p.rows)
		table[p.across][i] = f.X.From + (f.X.To-f.X.From)*(float64(i%p.columns)+0.5)/float64(p.columns)
	}
	return table
}

func (s *study) addMaps(ctx context.Context, r *Page) error {
	typical, note := s.typicalCovariates()
	r.MapNote = note
	for _, p := range s.planes() {
		centres := p.centres()
		shown, cells := s.footprints(centres)
		targets, q := cols.PickRows(centres, cells), gp.Query{Extrapolate: true}
		for _, v := range typical {
			targets = append(targets, slices.Repeat([]float64{v}, len(cells)))
		}
		if p.across == p.up {
			q.Quantiles = []float64{0.05, 0.95}
		}
		predictions, err := s.model.Predict(ctx, targets, q)
		if err != nil {
			return err
		}
		for j, prediction := range predictions {
			v, mask := &r.Variables[j], shown[s.byVar[j]]
			slice := draw.Slice{
				View: s.viewOf(p, j, v.Survey), Columns: p.columns, Mean: spread(prediction.Mean, cells, mask), SD: spread(prediction.SD, cells, mask),
			}
			if q.Quantiles != nil {
				slice.Lower, slice.Upper = spread(prediction.Quantiles[0], cells, mask), spread(prediction.Quantiles[1], cells, mask)
			}
			if slices.Contains(mask, true) {
				v.Maps = append(v.Maps, slice)
			}
		}
	}
	return nil
}

// footprints says which cells each variable's samples speak for, and lists those
// that any does.
func (s *study) footprints(centres [][]float64) (shown map[*campaign][]bool, cells []int) {
	shown = map[*campaign][]bool{}
	anywhere := make([]bool, len(centres[0]))
	for _, c := range s.byVar {
		if shown[c] == nil {
			shown[c] = c.footprint.Contains(centres)
			for i, inside := range shown[c] {
				anywhere[i] = anywhere[i] || inside
			}
		}
	}
	for i, inside := range anywhere {
		if inside {
			cells = append(cells, i)
		}
	}
	return shown, cells
}

// spread puts values in their cells, and NaN wherever the mask is not set.
func spread(values []float64, cells []int, mask []bool) []float64 {
	all := slices.Repeat([]float64{math.NaN()}, len(mask))
	for k, i := range cells {
		if mask[i] {
			all[i] = values[k]
		}
	}
	return all
}

// viewOf returns a plane's frame, and the samples within a quarter of a spacing of it.
func (s *study) viewOf(p plane, j int, survey *draw.Survey) draw.View {
	if p.normal < 0 {
		return draw.View{Frame: p.frame, Points: survey.Views[0].Points}
	}
	c, at := s.byVar[j], p.through[p.normal]
	rows := slices.DeleteFunc(slices.Clone(c.rows), func(i int) bool { return math.Abs(s.places[p.normal][i]-at) > c.footprint.Spacing[p.normal]/4 })
	return draw.View{
		Title: fmt.Sprintf(" at %s = %.10g", s.names.Coords[p.normal], at), Frame: p.frame,
		Points: draw.Points{X: cols.Pick(s.places[p.across], rows), Y: cols.Pick(s.places[p.up], rows)},
	}
}

// typicalCovariates returns the median of each number and the commonest of each
// set of categories, and a note that says so.
func (s *study) typicalCovariates() (typical []float64, note string) {
	var parts []string
	for k, c := range s.samples.Covariates {
		values, weights := cols.Pick(c.Values, s.all.rows), cols.Pick(s.all.weights, s.all.rows)
		v := weighted.Quantiles(values, weights, 0.5)[0]
		text := draw.Number(v, 4)
		if c.Categories != nil {
			distinct, totals := weighted.Distinct(values, weights)
			v = distinct[floats.MaxIdx(totals)]
			text = c.Categories[int(v)]
		}
		typical, parts = append(typical, v), append(parts, s.names.Covariates[k]+" = "+text)
	}
	if parts != nil {
		note = "The covariates are not known between the samples, so the maps on this page take them as typical everywhere: " + strings.Join(parts, ", ") +
			". They are not the maps to act on. The verdict is for predictions that are given the true covariates."
	}
	return typical, note
}
