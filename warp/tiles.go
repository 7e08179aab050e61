package warp

import (
	"github.com/anamorph/anamorph/internal/par"
	"github.com/anamorph/anamorph/internal/vec"
)

// A tiling cuts rows into tiles, and tiles into tasks for the threads. It depends
// on the warping and the rows alone, so sums over tasks do not depend on the thread count.
type tiling struct{ tileRows, taskRows int }

func tilingFor(shape Shape, rows int) tiling {
	if shape.Costly {
		// A flow is faster on more rows at once, but a short table still needs several tasks.
		// Columns of 256 rows would compete for the same places in the cache.
		size := min(max(rows/8&^7, 64), 248)
		return tiling{tileRows: size, taskRows: size}
	}
	size := vec.Tile
	if shape.Elementwise && shape.Affine {
		size *= 3 // a copy needs no scratch, and would spend a third of its time between tiles
	}
	// A task is long enough to repay waking a thread.
	return tiling{tileRows: size, taskRows: size * max(1, 16384/max(shape.In, 1)/size)}
}

func (t tiling) tasks(rows int) int { return par.Count(rows, t.taskRows) }

// A tileFunc works on rows lo to hi. The row of its error counts from lo.
type tileFunc func(task, lo, hi int, s *Scratch) error

// run calls visit for every tile, on all cores.
func (t tiling) run(rows int, visit tileFunc) error {
	return par.Spans(rows, t.taskRows, func(task, lo, hi int) error { return t.runTask(task, lo, hi, visit) })
}

func (t tiling) runTask(task, lo, hi int, visit tileFunc) error {
	s := scratchPool.Get().(*Scratch)
	defer scratchPool.Put(s)
	for ; lo < hi; lo += t.tileRows {
		s.Release(Mark{})
		if err := visit(task, lo, min(hi, lo+t.tileRows), s); err != nil {
			return inRows(err, func(row int) int { return lo + row })
		}
	}
	return nil
}
