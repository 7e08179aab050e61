package draw

import (
	"html/template"
	"math"
	"strconv"
)

// Lengths are in the pixels of a page 960 wide.
const (
	third, half, whole = 304.0, 468.0, 960.0

	plotHeight  = 176
	topMargin   = 8
	rightMargin = 16
	axisHeight  = 40
	letterWidth = 6.8
)

// A chart is one figure. The page's template writes it as SVG, in the order of
// its fields, and the style sheet says how each class looks.
type chart struct {
	Title, Caption string
	// Size is the class that sets its share of a row.
	Size          string
	Width, Height float64
	Grid          path
	Images        []picture
	Marks         []mark
	Labels        []label
	Keys          []key
	// Table, unless nil, stands in place of a plot.
	Table *Table

	x, y scale
	area box
}

type box struct{ Left, Top, Width, Height float64 }

func (b box) bottom() float64 { return b.Top + b.Height }

type picture struct {
	box
	Source template.URL
}

type mark struct {
	Class, Colour string
	Path          path
}

type label struct {
	Class, Text string
	// X and Y are turned with an upright label.
	X, Y int
}

// A key explains a class of marks.
type key struct{ Class, Text string }

// A path is the text of an SVG path.
type path []byte

func (p path) String() string { return string(p) }

// to appends a command and its numbers, to a tenth of a pixel.
func (p path) to(command byte, numbers ...float64) path {
	p = append(p, command)
	for k, v := range numbers {
		if k > 0 {
			p = append(p, ' ')
		}
		p = strconv.AppendFloat(p, math.Round(10*v)/10, 'f', -1, 32)
	}
	return p
}

func (p path) rectangle(b box) path {
	return p.to('M', b.Left, b.Top).to('h', b.Width).to('v', b.Height).to('h', -b.Width).to('z')
}

// newChart returns a plot with light grid lines, as wide as it can be.
func newChart(title string, width float64, x, y scale) *chart {
	c := blankChart(title, width, x, y)
	c.area.Height = plotHeight
	c.addAxes(true)
	return c
}

func blankChart(title string, width float64, x, y scale) *chart {
	left := math.Round(max(44, 28+labelWidth(y.ticks(0.15))))
	return &chart{
		Title: title, Size: sizeClass(width), Width: width,
		x: x, y: y, area: box{Left: left, Top: topMargin, Width: width - left - rightMargin},
	}
}

func sizeClass(width float64) string {
	return map[float64]string{third: "third", half: "half", whole: "whole"}[width]
}

// aside returns a small table that stands in a row of plots.
func aside(width float64, header []string, rows ...[]string) *chart {
	t := &Table{Header: header, TextColumns: 1}
	for _, cells := range rows {
		t.Rows = append(t.Rows, Row{Cells: cells})
	}
	return &chart{Size: sizeClass(width), Table: t}
}

// addAxes frames the area, and numbers and names its sides.
func (c *chart) addAxes(gridded bool) {
	a := c.area
	frame := path{}.rectangle(a)
	for _, t := range c.x.ticksAcross(a.Width) {
		at := a.Left + t.share*a.Width
		frame = frame.to('M', at, a.bottom()).to('v', 4)
		if c.write("", t.label, at, a.bottom()+17); gridded {
			c.Grid = c.Grid.to('M', at, a.Top).to('v', a.Height)
		}
	}
	apart := 55.0
	if gridded {
		apart = 38
	}
	ticks := c.y.ticks(apart / a.Height)
	for _, t := range ticks {
		at := a.bottom() - t.share*a.Height
		frame = frame.to('M', a.Left, at).to('h', -4)
		if c.write("end", t.label, a.Left-7, at+4); gridded {
			c.Grid = c.Grid.to('M', a.Left, at).to('h', a.Width)
		}
	}
	c.add("frame", frame)
	c.write("name", shorten(c.x.name, c.Width-40), a.Left+a.Width/2, a.bottom()+34)
	c.write("name upright", shorten(c.y.name, max(a.Height, 100)+20), -a.Top-a.Height/2, max(11, a.Left-labelWidth(ticks)-17))
	c.Height = a.bottom() + axisHeight
}

// shorten cuts the middle out of a name that is too long for a width.
func shorten(name string, width float64) string {
	letters, room := []rune(name), int(width/letterWidth)
	if len(letters) <= room {
		return name
	}
	return string(letters[:room/2]) + "…" + string(letters[len(letters)-room/2+1:])
}

func (c *chart) write(class, text string, x, y float64) {
	c.Labels = append(c.Labels, label{class, text, int(math.Round(x)), int(math.Round(y))})
}

func (c *chart) add(class string, p path) {
	if len(p) > 0 {
		c.Marks = append(c.Marks, mark{Class: class, Path: p})
	}
}

func (c *chart) explain(class, text string) { c.Keys = append(c.Keys, key{class, text}) }

// at returns where a point is drawn. One beyond the scales is put on the frame.
func (c *chart) at(x, y float64) (left, top float64) {
	return c.area.Left + c.x.share(x)*c.area.Width, c.area.bottom() - c.y.share(y)*c.area.Height
}

// line joins the points, and breaks at gaps.
func (c *chart) line(class string, x, y []float64) {
	var p path
	command := byte('M')
	for i := range x {
		if math.IsNaN(x[i] + y[i]) {
			command = 'M'
			continue
		}
		left, top := c.at(x[i], y[i])
		p, command = p.to(command, left, top), 'L'
	}
	c.add(class, p)
}

// dots draws each point as a stroke of no length, whose round cap is the dot.
func (c *chart) dots(class string, x, y []float64) {
	var p path
	for i := range x {
		p = c.dot(p, x[i], y[i])
	}
	c.add("dot "+class, p)
}

func (c *chart) dot(p path, x, y float64) path {
	left, top := c.at(x, y)
	return append(p.to('M', left, top), "h0"...)
}

func (c *chart) diagonal() {
	ends := []float64{c.x.lo, c.x.hi}
	c.line("ideal", ends, ends)
}

// steps returns n + 1 even values from lo to hi.
func steps(lo, hi float64, n int) []float64 {
	values := make([]float64, n+1)
	for k := range values {
		values[k] = lo + (hi-lo)*float64(k)/float64(n)
	}
	return values
}
