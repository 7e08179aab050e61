package main

import (
	"slices"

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

// zeros returns n sums that start at zero.
func zeros(n int) []simd.Var {
	sums := make([]simd.Var, n)
	for i := range sums {
		sums[i] = simd.NewVar(simd.Const(0))
	}
	return sums
}

// strided visits count pointers, which start at p and move by step.
func strided(count int, p simd.Pointer, step simd.Int, visit func(i int, p simd.Pointer)) {
	for i := range count {
		if i > 0 {
			p = p.Plus(step)
		}
		visit(i, p)
	}
}

// combine takes a block of the matrix's rows at a time: they share each load from x.
func combine(finish func(sums []simd.Var, dst simd.Pointer, n simd.Int)) {
	dst, a := simd.Slice("dst"), simd.Slice("a")
	n, rowStep, colStep := simd.IntArg("n"), simd.IntArg("rowStep"), simd.IntArg("colStep")
	simd.Ways(8 / simd.Lanes)
	simd.InBlocks(simd.IntArg("rows"), 4, func(size int) {
		simd.Each(n, func() {
			sums, a, x := zeros(size), a.Copy(), simd.Slice("x")
			simd.Repeat(simd.IntArg("cols"), func(simd.Int) {
				v := x.Load()
				strided(size, a, rowStep, func(i int, a simd.Pointer) { sums[i].IncMul(v, a.Broadcast()) })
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
	strided(len(sums), dst, n, func(i int, dst simd.Pointer) { dst.Store(sums[i].V) })
}

// storeExp2 parks the powers of two in dst, which frees the registers to run two
// sums' polynomials side by side.
func storeExp2(sums []simd.Var, dst simd.Pointer, n simd.Int) {
	strided(len(sums), dst, n, func(i int, dst simd.Pointer) {
		power, rest := splitExp2(sums[i].V)
		dst.Store(power)
		sums[i].Set(rest)
	})
	for pair := range slices.Chunk(sums, 2) {
		exp2Near0(pair)
	}
	strided(len(sums), dst, n, func(i int, dst simd.Pointer) { dst.Store(sums[i].Mul(dst.Load())) })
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

// addDots takes a block of y's columns against two of x's at a time, so that each
// load serves several products.
func addDots() {
	dst, y, n := simd.Slice("dst"), simd.Slice("y"), simd.IntArg("n")
	simd.InBlocks(simd.IntArg("cols"), 4, func(cols int) {
		row, x := dst.Copy(), simd.Slice("x")
		simd.InBlocks(simd.IntArg("rows"), 2, func(rows int) {
			simd.Ways(max(1, 8/simd.Lanes/rows))
			sums := zeros(cols * rows)
			simd.Each(n, func() {
				v := make([]simd.V, rows)
				strided(rows, x, n, func(i int, x simd.Pointer) { v[i] = x.Load() })
				strided(cols, y, n, func(j int, y simd.Pointer) {
					w := y.Load()
					for i := range v {
						sums[i*cols+j].IncMul(v[i], w)
					}
				})
			})
			for sums := range slices.Chunk(sums, cols) {
				for j, sum := range sums {
					row.At(j).StoreFirst(sum.Reduce(simd.V.Add).Add(row.At(j).Broadcast()))
				}
				row.Advance(simd.IntArg("cols"))
				x.Advance(n)
			}
		})
		dst.Skip(cols)
		y.Advance(n.Times(cols))
	})
}
