package draw

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"html/template"
	"image"
	"image/color"
	"image/png"
	"math"
)

// A ramp is colours at even steps. The lightness of each runs one way, so it reads
// the same with any colour blindness, and in grey.
type ramp []uint32

var (
	// viridis is Smith and van der Walt's, which is in the public domain.
	viridis = ramp{0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c, 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725}
	embers  = ramp{0xfdf3d0, 0xf8cf82, 0xee9c48, 0xcf6430, 0x93372c, 0x4d1c26}
	blues   = ramp{0xc9dcee, 0x7facd6, 0x3473b0, 0x0d3161}
)

// An image's pixel is blank, one of a ramp's shades, or the grey of a limit.
const (
	shades     = 64
	limitShade = shades + 1
)

func (r ramp) at(share float64) color.NRGBA {
	position := share * float64(len(r)-1)
	k := min(int(position), len(r)-2)
	channel := func(shift int) uint8 {
		from, to := float64(r[k]>>shift&0xff), float64(r[k+1]>>shift&0xff)
		return uint8(math.Round(from + (to-from)*(position-float64(k))))
	}
	return color.NRGBA{channel(16), channel(8), channel(0), 0xff}
}

func (r ramp) text(shade uint8) string {
	c := r.at(float64(shade-1) / (shades - 1))
	return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B)
}

func shadeAt(share float64) uint8 {
	if math.IsNaN(share) {
		return 0
	}
	return 1 + uint8(math.Round(share*(shades-1)))
}

func (r ramp) newImage(width, height int) *image.Paletted {
	palette := color.Palette{color.NRGBA{}}
	for k := range shades {
		palette = append(palette, r.at(float64(k)/(shades-1)))
	}
	return image.NewPaletted(image.Rect(0, 0, width, height), append(palette, color.NRGBA{0xb4, 0xb9, 0xc0, 0xff}))
}

// A legend gives values their colours.
type legend struct {
	scale
	ramp ramp
}

func (l legend) shade(v float64) uint8 { return shadeAt(l.share(v)) }

// place stretches an image over the area.
func (c *chart) place(img image.Image) {
	var file bytes.Buffer
	_ = png.Encode(&file, img) // It fails only on an empty image, or a failing writer.
	c.Images = append(c.Images, picture{c.area, template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(file.Bytes()))})
}

// fill colours the area with values on equal cells, from the bottom left.
func (c *chart) fill(l legend, values []float64, columns int) {
	rows := len(values) / columns
	img := l.ramp.newImage(columns, rows)
	for i, v := range values {
		img.SetColorIndex(i%columns, rows-1-i/columns, l.shade(v))
	}
	c.place(img)
}

// addLegend puts a colour bar under the chart.
func (c *chart) addLegend(l legend) {
	width := min(c.Width-70, 340)
	bar := box{math.Round(min(c.area.Left+(c.area.Width-width)/2, c.Width-width-20)), c.Height + 4, width, 10}
	const cells = 32
	for k := range cells {
		// Each cell runs to the bar's end, so that no seam shows.
		from := width * float64(k) / cells
		c.Marks = append(c.Marks, mark{"solid", l.ramp.text(shadeAt((float64(k) + 0.5) / cells)), path{}.rectangle(box{bar.Left + from, bar.Top, width - from, bar.Height})})
	}
	frame := path{}.rectangle(bar)
	for _, t := range l.ticksAcross(width) {
		frame = frame.to('M', bar.Left+t.share*width, bar.bottom()).to('v', 3)
		c.write("", t.label, bar.Left+t.share*width, bar.bottom()+16)
	}
	c.add("frame", frame)
	c.write("name", shorten(l.name, width), bar.Left+width/2, bar.bottom()+32)
	c.Height = bar.bottom() + 38
}
