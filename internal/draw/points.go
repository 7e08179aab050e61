package draw

import (
	"math"
	"slices"
)

// A painter draws the charts of one page.
type painter struct {
	// mostMarks is how many points a chart may draw one by one. More become an image.
	mostMarks int
}

func (p Points) side(i int) int8 {
	if p.Censored == nil {
		return 0
	}
	return p.Censored[i]
}

func (p Points) isGap(i int) bool { return math.IsNaN(p.X[i] + p.Y[i]) }

// scatter draws points in one colour or, if there are many, shaded by their density.
func (p painter) scatter(c *chart, points Points) {
	if len(points.X) > p.mostMarks {
		c.density(points)
	} else {
		// Overlaps within one path do not darken, so the points are dealt to several.
		var layers [4]path
		for i := range points.X {
			if !points.isGap(i) && points.side(i) == 0 {
				layers[i%len(layers)] = c.dot(layers[i%len(layers)], points.X[i], points.Y[i])
			}
		}
		for _, layer := range layers {
			c.add("dot faint", layer)
		}
	}
	c.markLimits(points, p.mostMarks)
	c.ring(points)
}

func (c *chart) density(points Points) {
	const cell = 2.5
	columns, rows := int(c.area.Width/cell), int(c.area.Height/cell)
	counts := make([]float64, columns*rows)
	for i := range points.X {
		if !points.isGap(i) && points.side(i) == 0 {
			counts[cellAt(c.x.share(points.X[i]), columns)+columns*cellAt(c.y.share(points.Y[i]), rows)]++
		}
	}
	for k, count := range counts {
		if counts[k] = math.Log(count); count == 0 {
			counts[k] = math.NaN()
		}
	}
	c.fill(legend{scale{lo: -0.7, hi: max(spanning("", counts).hi, 1)}, blues}, counts, columns)
	c.explain("bar", "darker where there are more")
}

func cellAt(share float64, cells int) int { return min(int(share*float64(cells)), cells-1) }

// markLimits draws censored points as open triangles that point to the true value.
// Of more than a number, it draws an even share.
func (c *chart) markLimits(points Points, most int) {
	var rows []int
	for i, side := range points.Censored {
		if side != 0 && !points.isGap(i) {
			rows = append(rows, i)
		}
	}
	var triangles path
	for k := 0; k < len(rows); k += 1 + len(rows)/most {
		left, top := c.at(points.X[rows[k]], points.Y[rows[k]])
		up := float64(points.Censored[rows[k]])
		triangles = triangles.to('M', left-3, top+2*up).to('h', 6).to('l', -3, -5.5*up).to('z')
	}
	c.add("limit", triangles)
	if slices.Contains(points.Censored, -1) {
		c.explain("below", "below a limit")
	}
	if slices.Contains(points.Censored, 1) {
		c.explain("above", "above a limit")
	}
}

func (c *chart) ring(points Points) {
	var rings path
	for _, i := range points.Ringed {
		left, top := c.at(points.X[i], points.Y[i])
		rings = append(rings.to('M', left-7, top), "a7 7 0 1 0 0-.1"...)
	}
	if c.add("ring", rings); rings != nil {
		c.explain("ring", "suspected gross error")
	}
}

// coloured draws points in the colours of their values.
func (p painter) coloured(c *chart, points Points, l legend) {
	defer c.ring(points)
	if len(points.X) > p.mostMarks {
		c.splat(points, l)
		return
	}
	var all path
	var byShade [shades + 1]path
	for i, v := range points.Values {
		if points.side(i) == 0 {
			shade := (l.shade(v) - 1) | 1 // Half the shades are enough for dots.
			all, byShade[shade] = c.dot(all, points.X[i], points.Y[i]), c.dot(byShade[shade], points.X[i], points.Y[i])
		}
	}
	size := "large"
	if len(points.X) > 600 {
		size = "medium"
	}
	c.add("dot rim "+size, all)
	for shade, dots := range byShade {
		if dots != nil {
			c.Marks = append(c.Marks, mark{"dot shaded " + size, l.ramp.text(uint8(shade)), dots})
		}
	}
	c.markLimits(points, p.mostMarks)
}

// splat draws many points as an image. A pixel has the mean shade of the exact
// values on it, and is grey if most of its samples are limits.
func (c *chart) splat(points Points, l legend) {
	columns, rows := max(1, int(c.area.Width)), max(1, int(c.area.Height))
	radius := min(int(math.Sqrt(float64(columns*rows)/float64(len(points.X)))/3+0.7), 3)
	type pixel struct{ shades, exact, limits float32 }
	pixels := make([]pixel, columns*rows)
	for i, v := range points.Values {
		column, row, share := cellAt(c.x.share(points.X[i]), columns), cellAt(1-c.y.share(points.Y[i]), rows), float32(l.share(v))
		for y := max(0, row-radius); y <= min(rows-1, row+radius); y++ {
			for x := max(0, column-radius); x <= min(columns-1, column+radius); x++ {
				switch p := &pixels[x+columns*y]; {
				case (x-column)*(x-column)+(y-row)*(y-row) > radius*(radius+1):
				case points.side(i) != 0:
					p.limits++
				default:
					p.shades, p.exact = p.shades+share, p.exact+1
				}
			}
		}
	}
	img := l.ramp.newImage(columns, rows)
	for k, p := range pixels {
		if img.Pix[k] = shadeAt(float64(p.shades / p.exact)); p.limits > p.exact {
			img.Pix[k] = limitShade
		}
	}
	c.place(img)
	if slices.ContainsFunc(points.Censored, func(side int8) bool { return side != 0 }) {
		c.explain("grey", "beyond a limit")
	}
}
