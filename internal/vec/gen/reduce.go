package main

import (
	"math"

	"github.com/anamorph/anamorph/internal/vec/gen/simd"
)

func init() { families["reduce"] = reduce }

// summing declares a kernel that returns a sum over the values of x. terms
// sets up, and returns the step that adds one vector's terms.
func summing(name, params string, terms func(x simd.Pointer, total simd.Var) func()) {
	simd.Kernel(name, params+" float64", func() {
		simd.Ways(4)
		total := simd.NewVar(simd.Const(0))
		simd.Each(simd.Len("x"), terms(simd.Slice("x"), total))
		simd.Return(0, total.Reduce(simd.V.Add))
	})
}

func reduce() {
	summing("sum", "(x []float64)", func(x simd.Pointer, total simd.Var) func() {
		return func() { total.Inc(x.Load()) }
	})
	summing("dot", "(x, y []float64)", func(x simd.Pointer, total simd.Var) func() {
		y := simd.Slice("y")
		return func() { total.IncMul(x.Load(), y.Load()) }
	})
	summing("dot3", "(x, y, z []float64)", func(x simd.Pointer, total simd.Var) func() {
		y, z := simd.Slice("y"), simd.Slice("z")
		return func() { total.IncMul(x.Load().Mul(y.Load()), z.Load()) }
	})
	summing("countWithin", "(x []float64, lo, hi float64)", func(x simd.Pointer, total simd.Var) func() {
		lo, hi := simd.Scalar("lo"), simd.Scalar("hi")
		return func() {
			v := x.Load()
			in := lo.LessEq(v).Keep(simd.Const(1))
			in = v.LessEq(hi).Keep(in)
			total.Inc(simd.Inside(in, simd.Const(0)))
		}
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
