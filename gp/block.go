package gp

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/anamorph/anamorph/internal/cols"
)

// A Block is a box around each target, with its sides along the axes. Its value
// is the mean of the ground, in the data's units, at the centres of equal
// sub-blocks. The zero value is a point.
type Block struct {
	// Size holds the length of each side, in the coordinates' units. Any
	// covariates are those of the target, throughout its block.
	Size []float64
	// Points holds the number of sub-blocks along each axis, or is nil for the
	// default of [Model.Discretize].
	Points []int
}

// MaxBlockPoints is the most points that a block may have.
const MaxBlockPoints = 512

// Discretize checks a block, and returns it with its points stated. By default
// they are an eighth of the shortest range along each axis apart, but there are
// 4 to 64 on a line, 4 to 16 a side in 2D, and 3 to 6 a side in 3D.
func (m *Model) Discretize(b Block) (Block, error) {
	dim := len(m.samples.Coords)
	switch {
	case b.isPoint():
		return Block{}, nil
	case len(b.Size) != dim || b.Points != nil && len(b.Points) != dim:
		return b, fmt.Errorf("a block needs a size, and a number of points if any, for each of the model's %d coordinates", dim)
	case slices.ContainsFunc(b.Size, func(side float64) bool { return !(side > 0 && side <= largest) }):
		return b, errors.New("a block's sides must be positive and finite")
	case slices.ContainsFunc(b.Points, func(n int) bool { return n < 1 || n > MaxBlockPoints }) || b.count() > MaxBlockPoints:
		return b, fmt.Errorf("a block needs at least one point along each axis, and at most %d in all", MaxBlockPoints)
	}
	for a := len(b.Points); a < dim; a++ {
		least, most := []float64{4, 4, 3}[dim-1], []float64{64, 16, 6}[dim-1]
		b.Points = append(b.Points, int(min(max(math.Ceil(8*b.Size[a]*m.parts[0].krigers[0].sites.unitLength(a)/m.shortestRange(a)), least), most)))
	}
	return b, nil
}

// shortestRange returns that of any structure along an axis.
func (m *Model) shortestRange(axis int) float64 {
	shortest := math.Inf(1)
	for _, l := range m.latents {
		for _, s := range l.Covariance.Structures {
			if h := s.metric(len(m.samples.Coords)); s.Sill.value > 0 {
				shortest = min(shortest, 1/math.Hypot(math.Hypot(h[0][axis], h[1][axis]), h[2][axis]))
			}
		}
	}
	return shortest
}

func (b Block) isPoint() bool { return len(b.Size)+len(b.Points) == 0 }

func (b Block) count() int {
	n := 1
	for _, along := range b.Points {
		n *= along
	}
	return n
}

// offsets returns the points of a block around the origin, as dim columns.
func (b Block) offsets(dim int) [][]float64 {
	offsets, stride := cols.New(dim, b.count()), 1
	for a, n := range b.Points {
		for i := range offsets[a] {
			offsets[a][i] = b.Size[a] * ((float64(i/stride%n)+0.5)/float64(n) - 0.5)
		}
		stride *= n
	}
	return offsets
}

// points returns those of the blocks at some rows of centres, block after block.
func (b Block) points(centres [][]float64, rows []int) [][]float64 {
	points := cols.New(len(centres), len(rows)*b.count())
	for a, offsets := range b.offsets(len(centres)) {
		for i, row := range rows {
			for j, offset := range offsets {
				points[a][i*len(offsets)+j] = centres[a][row] + offset
			}
		}
	}
	return points
}
