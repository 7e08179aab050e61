package grid

import (
	"math"

	"github.com/anamorph/anamorph/internal/round"
	"github.com/anamorph/anamorph/internal/vec"
)

// Around returns a grid with round steps over the bounding box of some samples.
// Its cells are square in plan, and in three dimensions it has about 20 levels.
// It aims at 25 nodes for each sample, but from 20,000 to 500,000 in all.
func Around(coords [][]float64) Grid {
	const levels, longestAxis = 20, 2000
	nodes := min(max(25*float64(len(coords[0])), 20_000), 500_000)
	var lo, hi [3]float64
	for a, column := range coords {
		lo[a], hi[a] = vec.MinMax(column)
	}
	east, north, up := hi[0]-lo[0], hi[1]-lo[1], hi[2]-lo[2]
	if up > 0 {
		nodes /= levels
	}
	inPlan := round.Step(max(math.Sqrt(east*north/nodes), max(east, north)/min(longestAxis, nodes)))
	g := make(Grid, len(coords))
	for a, step := range []float64{inPlan, inPlan, round.Step(up / levels)}[:len(g)] {
		if g[a] = (Axis{lo[a], 1, 1}); hi[a] > lo[a] {
			first := math.Floor(lo[a] / step)
			g[a] = Axis{Axis{Step: step}.nodes()(int(first)), step, int(math.Ceil(hi[a]/step)-first) + 1}
		}
	}
	return g
}
