package cli

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/anamorph/anamorph/gp"
	"github.com/anamorph/anamorph/internal/cols"
)

// blockFlags turn targets into the centres of blocks.
type blockFlags struct {
	Block  numberList `group:"Blocks" placeholder:"DX,DY[,DZ]" help:"Give the mean of the ground over a block of this size around each target."`
	Points []int      `group:"Blocks" placeholder:"NX,NY[,NZ]" help:"Points along each side of a block. The default follows the ranges, and is printed."`
}

// block returns that of the flags, in which a lone number stands for every axis.
func (f blockFlags) block(dim int) gp.Block {
	return gp.Block{Size: eachAxis(f.Block, dim), Points: eachAxis(f.Points, dim)}
}

func eachAxis[T any](numbers []T, dim int) []T {
	if len(numbers) == 1 {
		return slices.Repeat(numbers, dim)
	}
	return numbers
}

// discretize checks the block, and states its points.
func (f blockFlags) discretize(m *model) (gp.Block, error) {
	if f.Block == nil && f.Points != nil {
		return gp.Block{}, usagef("--points needs --block")
	}
	block, err := m.Spatial.process.Discretize(f.block(len(m.Spatial.Coords)))
	if err != nil {
		return block, usageError{err}
	}
	if f.Block != nil && f.Points == nil {
		notify("each block is the mean of " + strings.ReplaceAll(strings.Trim(fmt.Sprint(block.Points), "[]"), " ", " × ") + " points")
	}
	return block, nil
}

// checkApart refuses a table whose blocks plainly overlap, since their ground would be
// weighed twice: rows are repeated, or the stated size is not the table's. Centres that
// share a cell of 0.6 of the size are that close, and those of a rotated model are not.
func (t *targets) checkApart(size, shares []float64) error {
	const pitch, rounding = 0.6, 0.02
	if t.rows == nil {
		return nil
	}
	filled := make(map[[3]float64]float64)
	for i, share := range shares {
		if cols.HasGap(t.coords, i) {
			continue
		}
		var cell [3]float64
		for a, side := range size {
			cell[a] = math.Floor(t.coords[a][i] / (pitch * side))
		}
		if filled[cell] += share; filled[cell] > 1+rounding {
			return t.rows.Fault(i, -1, errors.New("this block overlaps an earlier one, so its tonnes would count twice; check --block, or give each row's share with --mask"))
		}
	}
	return nil
}
