package draw

import (
	"fmt"
	"math"
	"slices"

	"github.com/anamorph/anamorph/internal/round"
)

// These heights let a variable's samples and maps share a printed page.
const tallestSurvey, tallestMap = 280, 350

// shape returns the frame's height over its width.
func (f Frame) shape() float64 {
	x, y := f.X.scale(), f.Y.scale()
	return f.Aspect * (y.hi - y.lo) / (x.hi - x.lo)
}

// fitting returns the width that suits a frame: a long, low one takes the page's.
func (f Frame) fitting(width float64) float64 {
	if !f.Upright && f.shape() < 0.3 {
		return whole
	}
	return width
}

// newMap returns a chart with one scale for both axes, or a stated exaggeration.
func newMap(title string, width, tallest float64, f Frame) *chart {
	c, shape := blankChart(title, width, f.X.scale(), f.Y.scale()), f.shape()
	if times := round.Step(190 / width / shape); f.Upright && times > 1 {
		shape, c.Caption = shape*times, fmt.Sprintf("Heights are exaggerated %s times.", toPlace(times, 1))
	}
	a := &c.area
	a.Height = math.Round(max(1, min(a.Width*shape, tallest)))
	across := math.Round(max(1, min(a.Width, a.Height/shape)))
	a.Left, a.Width = a.Left+math.Round((a.Width-across)/2), across
	c.addAxes(false)
	return c
}

func (s *Survey) legend(name string) legend {
	return legend{spanning(name, []float64{s.Low, s.High}).centredOn(s.Median, 0.3), viridis}
}

func (p painter) survey(v Variable) (charts []*chart) {
	colours := v.Survey.legend(v.Name)
	for k, view := range v.Survey.Views {
		if view.Aspect == 0 {
			c := newChart(view.Title, half, view.Frame.X.scale(), spanning(v.Name, view.Points.Y).padded())
			p.scatter(c, view.Points)
			return []*chart{c}
		}
		c := newMap(view.Title, view.fitting([]float64{half, whole}[min(k, 1)]), tallestSurvey, view.Frame)
		if view.Values == nil {
			c.locate(view.Points)
		} else {
			p.coloured(c, view.Points, colours)
			c.addLegend(colours)
		}
		charts = append(charts, c)
	}
	return charts
}

// locate marks the distinct places of samples, unless they would hide the map.
func (c *chart) locate(points Points) {
	var dots path
	seen := map[[2]int]bool{}
	for i := range points.X {
		left, top := c.at(points.X[i], points.Y[i])
		if place := [2]int{int(left / 2), int(top / 2)}; !seen[place] {
			seen[place], dots = true, c.dot(dots, points.X[i], points.Y[i])
		}
		if float64(len(seen)) > c.area.Width*c.area.Height/40 {
			return
		}
	}
	if c.add("dot place", dots); dots != nil {
		c.explain("place", "sample")
	}
}

// maps draws the mean beside the standard deviation, for each slice.
func (p painter) maps(v Variable) (charts []*chart) {
	var spreads []float64
	for _, s := range v.Maps {
		if s.Aspect == 0 {
			return []*chart{p.profile(v.Name, s)}
		}
		// A few hundred cells are enough to set a scale.
		for i := 0; i < len(s.SD); i += 1 + len(s.SD)/997 {
			if !math.IsNaN(s.SD[i]) {
				spreads = append(spreads, s.SD[i])
			}
		}
	}
	if spreads == nil {
		return nil
	}
	slices.Sort(spreads)
	n := len(spreads)
	means := v.Survey.legend(v.Name)
	spread := legend{spanning("Standard deviation of "+v.Name, spreads[n/50:n-n/200]).centredOn(spreads[n/2], 0.25), embers}
	for _, s := range v.Maps {
		mean, sd := newSliceMap("Predicted mean", s, means, s.Mean), newSliceMap("Uncertainty", s, spread, s.SD)
		if len(s.Points.X) <= 2*p.mostMarks {
			sd.locate(s.Points)
		}
		charts = append(charts, mean, sd)
	}
	return charts
}

func newSliceMap(title string, s Slice, l legend, values []float64) *chart {
	c, grid := newMap(title+s.Title, s.fitting(half), tallestMap, s.Frame), cells{values, s.Columns, len(values) / s.Columns}
	c.fill(l, grid.grown(), s.Columns)
	c.Marks = slices.Insert(c.Marks, 0, mark{Class: "veil", Path: grid.veil(c.area)})
	c.addLegend(l)
	return c
}

// profile draws the predictions along a line.
func (p painter) profile(name string, s Slice) *chart {
	c := blankChart("Predicted mean and uncertainty", whole, s.Frame.X.scale(), spanning(name, s.Lower, s.Upper, s.Mean, s.Points.Y).padded())
	c.area.Height = 280
	c.addAxes(true)
	cell := (c.x.hi - c.x.lo) / float64(s.Columns)
	x := steps(c.x.lo+cell/2, c.x.hi-cell/2, s.Columns-1)
	var band path
	for first := 0; first < len(x); first++ {
		count := slices.IndexFunc(slices.Concat(s.Mean[first:], []float64{math.NaN()}), math.IsNaN)
		for k := range 2 * count {
			i, edge, command := first+k, s.Upper, byte('L')
			if k == 0 {
				command = 'M'
			} else if k >= count {
				i, edge = first+2*count-1-k, s.Lower
			}
			left, top := c.at(x[i], edge[i])
			band = band.to(command, left, top)
		}
		first += count
	}
	c.add("band", band)
	p.scatter(c, s.Points)
	c.line("line second", x, s.Mean)
	c.explain("line second", "mean")
	c.explain("band", "90% interval of a new sample")
	return c
}
