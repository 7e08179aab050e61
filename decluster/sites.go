package decluster

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anamorph/anamorph/internal/cols"
)

// sites holds the samples that have all their coordinates.
type sites struct {
	// x is measured from the least coordinate on each axis, and reaches extent.
	x      [][]float64
	extent []float64
	// rows holds the samples' places in the input.
	rows []int
}

func newSites(coords [][]float64) (sites, error) {
	var s sites
	if len(coords) < 1 || len(coords) > 3 {
		return s, fmt.Errorf("declustering takes 1 to 3 coordinates, not %d", len(coords))
	}
	if !floats.EqualLengths(coords...) {
		return s, errors.New("the coordinate columns differ in length")
	}
	s.rows = make([]int, 0, len(coords[0]))
	for i := range coords[0] {
		if !cols.HasGap(coords, i) {
			s.rows = append(s.rows, i)
		}
	}
	if len(s.rows) == 0 {
		return s, errors.New("there is no sample with all its coordinates")
	}
	for _, axis := range coords {
		x := make([]float64, len(s.rows))
		for k, i := range s.rows {
			x[k] = axis[i]
		}
		least := floats.Min(x)
		extent := floats.Max(x) - least
		if math.IsInf(extent, 0) || math.IsNaN(extent) {
			return s, errors.New("a coordinate is infinite")
		}
		floats.AddConst(-least, x)
		s.x, s.extent = append(s.x, x), append(s.extent, extent)
	}
	return s, nil
}

// An occupancy says how the samples fall into the cells of a grid.
type occupancy struct {
	// cells numbers each sample's cell, and counts holds the samples in each cell.
	cells, counts []int32
	occupied      int
}

// fill counts on the grid whose corner is offset below the least coordinates.
func (g *occupancy) fill(s sites, cell, offset []float64) {
	n, total := len(s.rows), 1.0
	widths := make([]float64, len(cell))
	for a, size := range cell {
		widths[a] = math.Floor((s.extent[a]+offset[a])/size) + 1
		total *= widths[a]
	}
	g.cells = zeros(g.cells, n)
	if total <= min(float64(8*n+1024), math.MaxInt32) {
		for a, axis := range s.x {
			width, size, shift := int32(widths[a]), cell[a], offset[a]
			for i, x := range axis {
				g.cells[i] = g.cells[i]*width + int32((x+shift)/size)
			}
		}
	} else {
		total = float64(g.numberOccupied(s, cell, offset))
	}
	g.counts, g.occupied = zeros(g.counts, int(total)), 0
	for _, c := range g.cells {
		if g.counts[c]++; g.counts[c] == 1 {
			g.occupied++
		}
	}
}

// numberOccupied numbers only the cells that have samples, for a grid that is
// mostly empty. It returns how many there are.
func (g *occupancy) numberOccupied(s sites, cell, offset []float64) int {
	numbers := make(map[[3]uint64]int32)
	for i := range g.cells {
		var key [3]uint64
		for a, axis := range s.x {
			key[a] = math.Float64bits(math.Floor((axis[i] + offset[a]) / cell[a]))
		}
		number, seen := numbers[key]
		if !seen {
			number = int32(len(numbers))
			numbers[key] = number
		}
		g.cells[i] = number
	}
	return len(numbers)
}

func zeros(reuse []int32, n int) []int32 {
	reuse = slices.Grow(reuse[:0], n)[:n]
	clear(reuse)
	return reuse
}
