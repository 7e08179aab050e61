package main

import (
	"math"

	"github.com/anamorph/anamorph/internal/vec/gen/simd"
)

func init() { families["reduce"] = reduce }

// summing declares a kernel that returns a sum over the values of x. terms
// sets up, and returns the step that adds one vector's terms.
func summing(name, params string, ways int, terms func(x simd.Pointer, total simd.Var) func()) {
	simd.Kernel(name, params+" float64", func() {
		simd.Ways(ways)
		total := simd.NewVar(simd.Const(0))
		simd.Each(simd.Len("x"), terms(simd.Slice("x"), total))
		simd.Return(0, total.Reduce(simd.V.Add))
	})
}

func reduce() {
	summing("sum", "(x []float64)", 8, func(x simd.Pointer, total simd.Var) func() {
		return func() { total.Inc(x.Load()) }
	})
	summing("dot", "(x, y []float64)", 4, func(x simd.Pointer, total simd.Var) func() {
		y := simd.Slice("y")
		return func() { total.IncMul(x.Load(), y.Load()) }
	})
	summing("dot3", "(x, y, z []float64)", 4, func(x simd.Pointer, total simd.Var) func() {
		y, z := simd.Slice("y"), simd.Slice("z")
		return func() { total.IncMul(x.Load().Mul(y.Load()), z.Load()) }
	})
	simd.Kernel("countWithin", "(x []float64, lo, hi float64) float64", func() {
		x, lo, hi := simd.Slice("x"), simd.Scalar("lo").Held(), simd.Scalar("hi").Held()
		simd.Ways(16 / simd.Lanes) // AVX-512 has too few masks for four.
		count := simd.NewVar(simd.Bits(0))
		simd.Each(simd.Len("x"), func() {
			v := simd.Inside(x.Load(), simd.Const(math.NaN()))
			count.Count(lo.LessEq(v).And(v.LessEq(hi)))
		})
		simd.Return(0, count.Reduce(simd.V.AddBits).ToFloat())
	})
	simd.Kernel("minMax", "(x []float64) (lo, hi float64)", func() {
		x := simd.Slice("x")
		simd.Ways(4)
		lo, hi := simd.NewVar(simd.Const(math.Inf(1))), simd.NewVar(simd.Const(math.Inf(-1)))
		simd.Each(simd.Len("x"), func() {
			v := simd.Inside(x.Load(), simd.Const(math.NaN()))
			lo.Set(lo.AtMost(v))
			hi.Set(hi.AtLeast(v))
		})
		simd.Return(0, lo.Reduce(simd.V.AtMost))
		simd.Return(1, hi.Reduce(simd.V.AtLeast))
	})
}
