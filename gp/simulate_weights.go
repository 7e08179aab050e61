package gp

import (
	"context"
	"math"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/vec"
)

// weights are those of kriging at some points, kept to be applied again.
type weights struct {
	mean []float64
	// scale takes a simulated error to the variance that the prediction states.
	scale []float32
	// Each point has neighbors values, and shares the positions of their samples
	// with its cell. Blanks have weight 0.
	values    []float32
	members   []*[defaultNeighbors]int32
	neighbors int
}

// newWeights takes a multiple of 4 neighbours, up to the default.
func newWeights(ctx context.Context, k *kriger, points [][]float64, most int) (w *weights, err error) {
	n, neighbors := len(points[0]), min(most, roundUp(len(k.sites.points)))
	w = &weights{make([]float64, n), make([]float32, n), make([]float32, n*neighbors), make([]*[defaultNeighbors]int32, n), neighbors}
	for first := 0; first < n && err == nil; first += krigingPiece {
		end := min(n, first+krigingPiece)
		piece := kriged{Normal: newNormal(end - first), plain: make([]float64, end-first)}
		job := k.start(piece.Normal, cols.View(points, first, end), neighbors)
		job.plain, job.keep = piece.plain, func(v []vec.Lanes, b *batch, cells []cell, t int) { w.keep(first, v, b, cells, t) }
		err = job.run(ctx)
		w.state(first, piece)
	}
	return w, err
}

// state takes on the prediction at the points from first on.
func (w *weights) state(first int, k kriged) {
	copy(w.mean[first:], k.Mean)
	for i, plain := range k.plain {
		if w.scale[first+i] = 0; plain > 0 {
			w.scale[first+i] = float32(math.Sqrt(k.Variance[i] / plain))
		}
	}
}

// solveWeights returns the weights L⁻ᵀv, in the spare vector.
func (b *batch) solveWeights(v []vec.Lanes) []vec.Lanes {
	solved := b.vector(spareVector)
	copy(solved, v)
	vec.BatchSolveTransposed(solved, b.parts[0])
	return solved
}

// keep stores the weights of each cell's t-th target, in a piece that starts at first.
func (w *weights) keep(first int, v []vec.Lanes, b *batch, cells []cell, t int) {
	solved := b.solveWeights(v)
	for lane, cell := range cells {
		if t >= len(cell.targets) {
			continue
		}
		i := first + int(cell.targets[t])
		if w.members[i] = w.members[first+int(cell.targets[0])]; t == 0 {
			w.members[i] = new([defaultNeighbors]int32)
			for j := range w.neighbors {
				w.members[i][j] = b.members[j*vec.Batch+lane]
			}
		}
		values := w.values[i*w.neighbors:][:w.neighbors]
		for j := range values {
			values[j] = float32(solved[j][lane])
		}
	}
}

// apply kriges point i in each lane, from samples that go by position.
func (w *weights) apply(dst *vec.Lanes, samples []vec.Lanes, i int) {
	vec.BatchWeightedSum(dst, samples, w.members[i][:w.neighbors], w.values[i*w.neighbors:][:w.neighbors])
}
