package main

import (
	"fmt"
	"slices"

	"github.com/mmcloughlin/avo/operand"

	"github.com/anamorph/anamorph/internal/vec/gen/simd"
)

func init() { families["panel"] = panel }

func panel() {
	const combining = "(dst, a, x []float64, rows, cols, rowStep, colStep, n int)"
	simd.Kernel("combine", combining, func() { combine(store) })
	simd.Kernel("combineExp2", combining, func() { combine(storeExp2) })
	simd.Kernel("bells", "(dst, x []float64, count int, first, step, rate, decay float64)", bells)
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
func combine(finish func(sums []simd.Var, dst simd.Pointer, n simd.Int)) {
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
			finish(sums, dst, n)
		})
		a.Advance(rowStep.Times(size))
		dst.Advance(n.Times(size))
	})
}

// store is the plain end of combine.
func store(sums []simd.Var, dst simd.Pointer, n simd.Int) {
	strided(sums, dst, n, func(sum simd.Var, dst simd.Pointer) { dst.Store(sum.V) })
}

// storeExp2 parks the powers of two in dst, which frees the registers to run two
// sums' polynomials side by side.
func storeExp2(sums []simd.Var, dst simd.Pointer, n simd.Int) {
	strided(sums, dst, n, func(sum simd.Var, dst simd.Pointer) {
		power, rest := splitExp2(sum.V)
		dst.Store(power)
		sum.Set(rest)
	})
	for pair := range slices.Chunk(sums, 2) {
		exp2Near0(pair)
	}
	strided(sums, dst, n, func(sum simd.Var, dst simd.Pointer) { dst.Store(sum.Mul(dst.Load())) })
}

// splitExp2 writes 2ˣ as power·2^rest with |rest| ≤ ½, for x ≤ 1023. The power 2⁻¹⁰²³
// has no bits set, which flushes the smallest results to 0.
func splitExp2(x simd.V) (power, rest simd.V) {
	rounder := simd.Const(0x1.8p52 + 1023)
	x = x.AtLeast(simd.Const(-1023))
	rounded := x.Add(rounder)
	rest = x.Sub(rounded.Sub(rounder))
	return rounded.ShiftLeft(52), rest
}

// exp2Series is 2ˣ, interpolated at Chebyshev nodes on |x| ≤ ½.
var exp2Series = []float64{
	1.0000000000000135, 0.6931471805599462, 0.2402265069564034, 0.05550410866465167, 0.009618129193934313,
	0.0013333558200794592, 0.0001540343375125101, 1.5252672924850737e-05, 1.325964524488711e-06, 1.0205905413765595e-07,
}

// exp2Near0 sets each x to exp2Series at x, taking Horner's steps for all in turn.
func exp2Near0(xs []simd.Var) {
	last := len(exp2Series) - 1
	values := slices.Repeat([]simd.V{simd.Const(exp2Series[last])}, len(xs))
	for _, c := range slices.Backward(exp2Series[:last]) {
		held := simd.Const(c).Held()
		for i, x := range xs {
			values[i] = values[i].MulAdd(x.V, held)
		}
	}
	for i, x := range xs {
		x.Set(values[i])
	}
}

func bells() {
	dst, x, n := simd.Slice("dst"), simd.Slice("x"), simd.Len("x")
	simd.Ways(8 / simd.Lanes)
	simd.Each(n, func() {
		v := x.Load().Sub(simd.Scalar("first"))
		rate, step := simd.Scalar("rate"), simd.Scalar("step")
		bellPower, bellRest := splitExp2(v.Mul(v).Mul(rate).Neg())
		ratioPower, ratioRest := splitExp2(v.Add(v).Sub(step).Mul(step).Mul(rate).AtMost(simd.Const(1022)))
		bell, ratio := simd.NewVar(bellRest), simd.NewVar(ratioRest)
		exp2Near0([]simd.Var{bell, ratio})
		bell.Set(bell.Mul(bellPower))
		ratio.Set(ratio.Mul(ratioPower))
		column, decay := dst.Copy(), simd.Scalar("decay").Held()
		simd.Repeat(simd.IntArg("count"), func(simd.Int) {
			column.Store(bell.V)
			bell.Set(bell.Mul(ratio.V))
			ratio.Set(ratio.Mul(decay))
			column.Advance(n)
		})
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
