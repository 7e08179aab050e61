package decluster

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anamorph/anamorph/internal/near"
)

const (
	probes = 1024
	// gapQuantile is high enough to fall in the sparse ground when infill covers much of the rest.
	gapQuantile = math.Pi / 4
	// maxSteps ends the searches for samples that all lie at a few places.
	maxSteps = 30
)

// CellSize returns a cell size for each axis: the spacing of the samples over
// most of the ground that they cover, which is the spacing of the sparse ones.
//
// It does not look at values. The usual choice, the cell with the least
// declustered mean, assumes that clusters lie in the highs, and biases the mean
// when they lie in lows too, or when there are none.
//
// Cells are square in plan. In 3D they are flattened as much as the samples'
// bounding box is, so that a long drill hole outweighs a short one.
func CellSize(ctx context.Context, coords [][]float64) ([]float64, error) {
	s, err := newSites(coords)
	if err != nil {
		return nil, err
	}
	return s.spacing(ctx)
}

// spacing measures how far a typical place is from the nearest sample. The
// ground is the union of occupied cells, which shrink toward the spacing so that
// empty parts of the bounding box do not count.
func (s sites) spacing(ctx context.Context) ([]float64, error) {
	size := slices.Max(s.extent)
	if size == 0 {
		return slices.Repeat([]float64{1}, len(s.x)), nil
	}
	g := ground{sites: s, aspect: s.aspect()}
	// With √n cells occupied, a few remote samples cannot take much of the weight.
	for range maxSteps {
		if g.cover(size); g.occupied*g.occupied >= len(s.rows) || ctx.Err() != nil {
			break
		}
		size /= 2
	}
	tree := g.tree()
	for range maxSteps {
		previous := size
		if size = min(size, s.spacingPerGap()*g.typicalGap(tree)); size > 0.97*previous || ctx.Err() != nil {
			break
		}
		g.cover(1.25 * size)
	}
	cell := slices.Clone(g.aspect)
	for a := range cell {
		cell[a] *= size
	}
	return cell, ctx.Err()
}

// spacingPerGap is the spacing of a grid over its typical gap. In a plane or
// among drill holes, a share π/4 of all places is within half a spacing of a node.
func (s sites) spacingPerGap() float64 {
	if floats.Count(func(extent float64) bool { return extent > 0 }, s.extent) == 1 {
		return 2 / gapQuantile
	}
	return 2
}

// aspect returns the proportions of a cell.
func (s sites) aspect() []float64 {
	aspect := slices.Repeat([]float64{1}, len(s.x))
	if len(s.x) == 3 && s.extent[2] > 0 {
		aspect[2] = min(1, s.extent[2]/max(s.extent[0], s.extent[1]))
	}
	return aspect
}

// ground is the part of the bounding box that has samples.
type ground struct {
	sites
	occupancy
	aspect []float64
	// sides is the size of the cells that cover it.
	sides []float64
}

// cover cuts the bounding box into whole cells of at most the given size.
func (g *ground) cover(size float64) {
	g.sides = slices.Clone(g.aspect)
	for a, extent := range g.extent {
		if extent > 0 {
			// The factor keeps the greatest coordinate inside the last cell.
			g.sides[a] = (1 + 1e-9) * extent / max(1, math.Ceil(extent/(size*g.aspect[a])-1e-9))
		}
	}
	g.fill(g.sites, g.sides, make([]float64, len(g.sides)))
}

// tree indexes the samples, in units that make a cell a cube.
func (g *ground) tree() *near.Tree {
	points := make([]near.Point, len(g.rows))
	for a, axis := range g.x {
		for i, x := range axis {
			points[i][a] = x / g.aspect[a]
		}
	}
	return near.New(points)
}

// typicalGap returns a quantile of the distance to the nearest sample, from places
// spread evenly over the occupied cells.
func (g *ground) typicalGap(tree *near.Tree) float64 {
	// Sorting the cells makes the result independent of the rows' order.
	corners := make([]near.Point, 0, g.occupied)
	seen := make([]bool, len(g.counts))
	for i, c := range g.cells {
		if !seen[c] {
			seen[c] = true
			var corner near.Point
			for a, axis := range g.x {
				corner[a] = math.Floor(axis[i] / g.sides[a])
			}
			corners = append(corners, corner)
		}
	}
	slices.SortFunc(corners, func(p, q near.Point) int { return slices.Compare(p[:], q[:]) })

	random := rand.New(rand.NewPCG(1, 1))
	var searcher near.Searcher
	gaps := make([]float64, probes)
	for k := range gaps {
		p := corners[k*len(corners)/probes]
		for a, side := range g.sides {
			p[a] = min(g.extent[a], (p[a]+random.Float64())*side) / g.aspect[a]
		}
		gaps[k] = searcher.Reach(tree, p, 1)
	}
	slices.Sort(gaps)
	return gaps[int(math.Round(gapQuantile*probes))]
}
