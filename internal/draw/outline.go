package draw

import (
	"image"
	"math"
	"slices"
)

// cells are the values of a slice, with NaN where it is blank.
type cells struct {
	values        []float64
	columns, rows int
}

func (c cells) has(p image.Point) bool {
	return p.In(image.Rect(0, 0, c.columns, c.rows)) && !math.IsNaN(c.values[p.X+c.columns*p.Y])
}

// grown gives each blank cell the value of a neighbour that has one, so that the
// colours reach a smoothed outline.
func (c cells) grown() []float64 {
	grown := slices.Clone(c.values)
	for i := range grown {
		for k := 0; k < len(headings) && math.IsNaN(grown[i]); k++ {
			if p := image.Pt(i%c.columns, i/c.columns).Add(headings[k]); c.has(p) {
				grown[i] = c.values[p.X+c.columns*p.Y]
			}
		}
	}
	return grown
}

// A cell's k-th side starts at its k-th corner, and runs anticlockwise along the
// k-th heading.
var (
	headings = [4]image.Point{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}
	corners  = [4]image.Point{{0, 0}, {1, 0}, {1, 1}, {0, 1}}
)

// outlines returns the corners along each closed edge of the cells that have values.
func (c cells) outlines() (loops [][]image.Point) {
	walked := make([][4]bool, len(c.values))
	for i := range c.values {
		for first := range 4 {
			cell, side := image.Pt(i%c.columns, i/c.columns), first
			var loop []image.Point
			for c.has(cell) && !c.has(cell.Add(headings[(side+3)%4])) && !walked[cell.X+c.columns*cell.Y][side] {
				walked[cell.X+c.columns*cell.Y][side], loop = true, append(loop, cell.Add(corners[side]))
				ahead := cell.Add(headings[side])
				switch right := ahead.Add(headings[(side+3)%4]); {
				case !c.has(ahead):
					side = (side + 1) % 4
				case c.has(right):
					cell, side = right, (side+3)%4
				default:
					cell = ahead
				}
			}
			if loop != nil {
				loops = append(loops, loop)
			}
		}
	}
	return loops
}

// veil returns the blank part of an area, with the cells' steps smoothed away.
func (c cells) veil(area box) path {
	p := path{}.rectangle(area)
	for _, loop := range c.outlines() {
		n, reach, command := len(loop), min(2, len(loop)/12), byte('M')
		for k, corner := range loop {
			sum, count := corner, 1
			across, along := corner.X%c.columns == 0, corner.Y%c.rows == 0
			switch {
			case across && along:
			case across || along: // On the frame, only the ends of a stretch matter.
				if loop[(k+1)%n].Add(loop[(k+n-1)%n]) == corner.Mul(2) {
					continue
				}
			case k%2 == 1 && reach > 1:
				continue
			default:
				for d := 1; d <= reach; d++ {
					sum, count = sum.Add(loop[(k+d)%n]).Add(loop[(k+n-d)%n]), count+2
				}
			}
			left, up := float64(sum.X)/float64(count*c.columns), float64(sum.Y)/float64(count*c.rows)
			p, command = p.to(command, area.Left+left*area.Width, area.bottom()-up*area.Height), ' '
		}
	}
	return p
}
