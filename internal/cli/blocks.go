package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/anamorph/anamorph/gp"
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
