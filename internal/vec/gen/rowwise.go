package main

import "github.com/anamorph/anamorph/internal/vec/gen/simd"

func init() { families["rowwise"] = rowwise }

func rowwise() {
	pair := []string{"x", "y"}
	binary("greater", func(x, y simd.V) simd.V { return x.Less(y).Select(y, x) })
	binary("lesser", func(x, y simd.V) simd.V { return y.Less(x).Select(y, x) })
	mapping("mulScale", "(dst, x, y []float64, a float64)", 4, pair, func(in []simd.V) simd.V {
		return in[0].Mul(in[1]).Mul(simd.Scalar("a"))
	})
	mapping("expSub", "(dst, x, y []float64)", 4, pair, func(in []simd.V) simd.V { return simd.Exp(in[0].Sub(in[1])) })
}
