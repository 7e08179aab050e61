package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"

	"github.com/anamorph/anamorph/internal/vec/gen/simd"
)

func init() { families["panel"] = panel }

func panel() {
	simd.Kernel("combine", "(dst, a, x []float64, rows, cols, rowStep, colStep, n int)", combine)
	simd.Kernel("addDots", "(dst, x, y []float64, rows, cols, n int)", addDots)
}

// inBlocks covers the count in the named argument with blocks of four, and then
// one smaller block. It emits body once for each size.
func inBlocks(count string, body func(size int)) {
	left := simd.Asm.Load(simd.Asm.Param(count), simd.Asm.GP64())
	for size := 4; size > 0; size-- {
		top, done := fmt.Sprint("block", size), fmt.Sprint("smaller", size)
		simd.Asm.Label(top)
		simd.Asm.CMPQ(left, operand.I8(size))
		simd.Asm.JLT(operand.LabelRef(done))
		body(size)
		simd.Asm.SUBQ(operand.I8(size), left)
		simd.Asm.JMP(operand.LabelRef(top))
		simd.Asm.Label(done)
	}
}

// zeros returns n sums that start at zero.
func zeros(n int) []simd.Var {
	sums := make([]simd.Var, n)
	for i := range sums {
		sums[i] = simd.NewVar(simd.Const(0))
	}
	return sums
}

// strided visits each of the sums with a pointer that starts at p and moves by step.
func strided(sums []simd.Var, p simd.Pointer, step simd.Int, visit func(simd.Var, simd.Pointer)) {
	for i, sum := range sums {
		if i > 0 {
			p = p.Plus(step)
		}
		visit(sum, p)
	}
}

// combine takes a block of the matrix's rows at a time: they share each load from x.
func combine() {
	dst, a := simd.Slice("dst"), simd.Slice("a")
	n, rowStep, colStep := simd.IntArg("n"), simd.IntArg("rowStep"), simd.IntArg("colStep")
	simd.Ways(8 / simd.Lanes)
	inBlocks("rows", func(size int) {
		simd.Each(n, func() {
			sums, a, x := zeros(size), a.Copy(), simd.Slice("x")
			simd.Repeat(simd.IntArg("cols"), func(simd.Int) {
				v := x.Load()
				strided(sums, a, rowStep, func(sum simd.Var, a simd.Pointer) { sum.IncMul(v, a.Broadcast()) })
				a.Advance(colStep)
				x.Advance(n)
			})
			strided(sums, dst, n, func(sum simd.Var, dst simd.Pointer) { dst.Store(sum.V) })
		})
		a.Advance(rowStep.Times(size))
		dst.Advance(n.Times(size))
	})
}

// addDots takes a block of y's columns at a time, against each column of x.
func addDots() {
	dst, y, n := simd.Slice("dst"), simd.Slice("y"), simd.IntArg("n")
	simd.Ways(8 / simd.Lanes)
	inBlocks("cols", func(size int) {
		row, x := dst.Copy(), simd.Slice("x")
		simd.Repeat(simd.IntArg("rows"), func(simd.Int) {
			sums := zeros(size)
			simd.Each(n, func() {
				v := x.Load()
				strided(sums, y, n, func(sum simd.Var, y simd.Pointer) { sum.IncMul(v, y.Load()) })
			})
			for j, sum := range sums {
				row.At(j).StoreFirst(sum.Reduce(simd.V.Add).Add(row.At(j).Broadcast()))
			}
			row.Advance(simd.IntArg("cols"))
			x.Advance(n)
		})
		dst.Skip(size)
		y.Advance(n.Times(size))
	})
}
