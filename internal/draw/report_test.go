package draw

import (
	"bytes"
	"encoding/base64"
	"image/color"
	"image/png"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestNumber(t *testing.T) {
	for v, want := range map[float64]string{
		0: "0", 1528.4: "1528", -0.012345: "−0.0123", 7456789.01: "7456789", 0.001: "0.00100", 2.5e-9: "2.5e−09", 3.14159e12: "3.14e+12",
	} {
		if got := Number(v, 3); got != want {
			t.Errorf("%g is written %s, want %s", v, got, want)
		}
	}
	if got := Count(1_105_569); got != "1,105,569" {
		t.Errorf("got %s", got)
	}
}

func TestTicksStandWhereTheirLabelsSay(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		span := math.Pow(10, rapid.Float64Range(-12, 12).Draw(t, "size"))
		lo := span * rapid.Float64Range(-1e4, 1e4).Draw(t, "offset")
		s := scale{lo: lo, hi: lo + span}.centredOn(lo+span*rapid.Float64Range(0, 1).Draw(t, "middle"), 0.3)
		ticks := s.ticksAcross(400)
		if len(ticks) < 2 {
			t.Fatalf("%+v has the ticks %v", s, ticks)
		}
		for k, tick := range ticks {
			v, err := strconv.ParseFloat(strings.ReplaceAll(tick.label, "−", "-"), 64)
			if err != nil || math.Abs(s.share(v)-tick.share) > 1e-6 || k > 0 && tick.share <= ticks[k-1].share {
				t.Fatalf("%+v has the ticks %v", s, ticks)
			}
		}
	})
}

func TestMapsKeepTheirAspect(t *testing.T) {
	for _, height := range []float64{20, 100, 700} {
		c := newMap("", half, tallestMap, Frame{X: Span{"x", 1000, 1100}, Y: Span{"y", 0, height / 2}, Aspect: 2})
		if got := c.area.Height / c.area.Width; math.Abs(got/(height/100)-1) > 0.02 || c.Caption != "" {
			t.Errorf("ground of shape %g is drawn as %g", height/100, got)
		}
	}
	c := newMap("", half, tallestMap, Frame{X: Span{"x", 0, 1000}, Y: Span{"z", 0, 20}, Aspect: 1, Upright: true})
	if got := c.area.Height / c.area.Width; math.Abs(got-0.4) > 0.01 || !strings.Contains(c.Caption, "20 times") {
		t.Errorf("a section has the shape %g and the caption %q", got, c.Caption)
	}
}

func TestNorthIsUp(t *testing.T) {
	c := newMap("", half, tallestMap, Frame{X: Span{"x", 0, 2}, Y: Span{"y", 0, 2}, Aspect: 1})
	c.fill(legend{scale{hi: 1}, viridis}, []float64{0, 0, math.NaN(), 1}, 2)
	_, text, _ := strings.Cut(string(c.Images[0].Source), ",")
	img, err := png.Decode(base64.NewDecoder(base64.StdEncoding, bytes.NewBufferString(text)))
	if err != nil {
		t.Fatal(err)
	}
	got := []color.Color{color.NRGBAModel.Convert(img.At(0, 0)), color.NRGBAModel.Convert(img.At(1, 0)), color.NRGBAModel.Convert(img.At(0, 1))}
	if want := []color.Color{color.NRGBA{}, viridis.at(1), viridis.at(0)}; !slices.Equal(got, want) {
		t.Errorf("the north-west, north-east and south-west are %v, want %v", got, want)
	}
	if left, top := c.at(2, 2); left != c.area.Left+c.area.Width || top != c.area.Top {
		t.Errorf("the north-east corner is at %g, %g", left, top)
	}
}

// The shoelace formula gives the area within the outlines, with holes taken off.
func TestOutlinesEncloseTheCellsWithValues(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := cells{rapid.SliceOfN(rapid.SampledFrom([]float64{1, math.NaN()}), 35, 35).Draw(t, "values"), 7, 5}
		twice := 0
		for _, loop := range c.outlines() {
			for k, p := range loop {
				q := loop[(k+1)%len(loop)]
				twice += p.X*q.Y - p.Y*q.X
			}
		}
		if want := len(slices.DeleteFunc(c.values, math.IsNaN)); twice != 2*want {
			t.Fatalf("the area is %d/2, want %d", twice, want)
		}
	})
}

// The weights are those of luminance for normal sight, and roughly for protanopes
// and deuteranopes, who lack the red or the green cone.
func TestRampsRunOneWayInLightness(t *testing.T) {
	for _, r := range []ramp{viridis, embers, blues} {
		for _, w := range [][3]float64{{0.2126, 0.7152, 0.0722}, {0.11, 0.8, 0.09}, {0.29, 0.67, 0.04}} {
			var lights []float64
			for _, share := range steps(0, 1, 16) {
				c := r.at(share)
				lights = append(lights, w[0]*math.Pow(float64(c.R), 2.2)+w[1]*math.Pow(float64(c.G), 2.2)+w[2]*math.Pow(float64(c.B), 2.2))
			}
			if lights[0] > lights[16] {
				slices.Reverse(lights)
			}
			if !slices.IsSorted(lights) {
				t.Errorf("%06x has the lightness %.0f", r, lights)
			}
		}
	}
}

func TestLimitsAreNeverDrawnAsValues(t *testing.T) {
	points := Points{X: []float64{1, 2, 3}, Y: []float64{1, 2, 3}, Values: []float64{0, 1, 0}, Censored: []int8{-1, 0, 1}}
	p := painter{mostMarks: 10}
	for _, draw := range []func(*chart){
		func(c *chart) { p.scatter(c, points) },
		func(c *chart) { p.coloured(c, points, legend{scale{hi: 1}, viridis}) },
	} {
		c := newChart("", third, scale{hi: 4}, scale{hi: 4})
		draw(c)
		for _, m := range c.Marks {
			if count := bytes.Count(m.Path, []byte("M")); strings.HasPrefix(m.Class, "dot") && count != 1 || m.Class == "limit" && count != 2 {
				t.Errorf("%s has %d marks", m.Class, count)
			}
		}
		if len(c.Keys) != 2 {
			t.Errorf("the keys are %v", c.Keys)
		}
	}
}
