// Package linear has the second-order statistics of a weighted table, and the
// tiles in which its rows meet small matrices.
//
// A table is a slice of columns. Weights are not negative, and only their ratios
// matter.
package linear

import (
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/anamorph/anamorph/internal/par"
	"github.com/anamorph/anamorph/internal/vec"
)

const (
	// Columns of 256 rows would compete for the same places in the cache.
	tileRows = 240
	taskRows = 32 * tileRows
)

// A Tile is a run of a table's rows.
type Tile struct {
	// First is the number of the first row, and Rows their count.
	First, Rows int
	// Panel holds the centred columns, one after another.
	Panel []float64
	// Spare is the visitor's own room.
	Spare []float64
}

// Column returns column j of a panel with the tile's number of rows.
func (t Tile) Column(panel []float64, j int) []float64 { return panel[j*t.Rows:][:t.Rows] }

// A Sweep is a pass over a table, tile by tile and on all cores.
type Sweep struct {
	X      [][]float64
	Centre []float64
	// Spare counts the spare columns of each tile, and Sums the totals to gather.
	Spare, Sums int
}

var buffers = sync.Pool{New: func() any { return new([]float64) }}

// Run calls visit for each tile, and returns the totals of what it adds to sums.
// They do not depend on the number of threads.
func (s Sweep) Run(visit func(t Tile, sums []float64)) []float64 {
	width, rows := len(s.X), len(s.X[0])
	partial := make([][]float64, par.Count(rows, taskRows))
	_ = par.Spans(rows, taskRows, func(task, lo, hi int) error {
		buffer := buffers.Get().(*[]float64)
		defer buffers.Put(buffer)
		if size := (width + s.Spare) * tileRows; len(*buffer) < size {
			*buffer = make([]float64, size)
		}
		partial[task] = make([]float64, s.Sums)
		for ; lo < hi; lo += tileRows {
			n := min(tileRows, hi-lo)
			t := Tile{lo, n, (*buffer)[:width*n], (*buffer)[width*n:][:s.Spare*n]}
			for j, column := range s.X {
				vec.ShiftScale(t.Column(t.Panel, j), column[lo:lo+n], -s.Centre[j], 1)
			}
			visit(t, partial[task])
		}
		return nil
	})
	for _, sums := range partial[1:] {
		floats.Add(partial[0], sums)
	}
	return partial[0]
}

// Moments returns the weighted mean and population covariance.
func Moments(x [][]float64, weights []float64) (mean []float64, covariance *mat.SymDense) {
	width, total := len(x), vec.Sum(weights)
	mean = make([]float64, width)
	_ = par.Spans(width, par.Count(16*taskRows, len(weights)), func(_, lo, hi int) error {
		for j := lo; j < hi; j++ {
			mean[j] = vec.Dot(x[j], weights) / total
		}
		return nil
	})
	// The upper triangle is summed in bands of rows, each from its first diagonal entry on.
	const band = 2
	sums := Sweep{X: x, Centre: mean, Spare: band, Sums: width * width}.Run(func(t Tile, sums []float64) {
		for first := 0; first < width; first += band {
			rows, rest := min(band, width-first), t.Panel[first*t.Rows:]
			for j := range rows {
				vec.Mul(t.Column(t.Spare, j), t.Column(rest, j), weights[t.First:][:t.Rows])
			}
			vec.AddDots(sums[first*width:][:rows*(width-first)], t.Spare[:rows*t.Rows], rest, t.Rows)
		}
	})
	covariance = mat.NewSymDense(width, nil)
	for j := range width {
		first := j - j%band
		for k := j; k < width; k++ {
			covariance.SetSym(j, k, sums[j*width+k-(j-first+1)*first]/total)
		}
	}
	return mean, covariance
}

// View returns a matrix without gaps between its rows as the kernels take it.
func View(a *mat.Dense) vec.Matrix {
	raw := a.RawMatrix()
	return vec.Dense(raw.Data, raw.Rows, raw.Cols)
}
