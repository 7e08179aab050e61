package main

import "github.com/anamorph/anamorph/internal/vec/gen/simd"

func init() { families["arith"] = arith }

// mapping declares a kernel that fills dst, value by value, with a formula of
// the named input slices.
func mapping(name, signature string, ways int, inputs []string, formula func(in []simd.V) simd.V) {
	simd.Kernel(name, signature, func() {
		dst := simd.Slice("dst")
		var sources []simd.Pointer
		for _, input := range inputs {
			sources = append(sources, simd.Slice(input))
		}
		simd.Ways(ways)
		simd.Each(simd.Len("dst"), func() {
			var in []simd.V
			for _, source := range sources {
				in = append(in, source.Load())
			}
			dst.Store(formula(in))
		})
	})
}

func unary(name string, ways int, f func(x simd.V) simd.V) {
	mapping(name, "(dst, x []float64)", ways, []string{"x"}, func(in []simd.V) simd.V { return f(in[0]) })
}

func binary(name string, f func(x, y simd.V) simd.V) {
	mapping(name, "(dst, x, y []float64)", 4, []string{"x", "y"}, func(in []simd.V) simd.V { return f(in[0], in[1]) })
}

// withScalars is unary for a formula that also reads the listed float64 arguments.
func withScalars(name, scalars string, f func(x simd.V) simd.V) {
	mapping(name, "(dst, x []float64, "+scalars+" float64)", 4, []string{"x"}, func(in []simd.V) simd.V { return f(in[0]) })
}

func arith() {
	arg := simd.Scalar
	unary("sqrt", 4, simd.V.Sqrt)
	unary("abs", 4, simd.V.Abs)
	binary("add", simd.V.Add)
	binary("sub", simd.V.Sub)
	binary("mul", simd.V.Mul)
	binary("div", simd.V.Div)
	binary("copySign", func(x, y simd.V) simd.V { return x.Abs().Or(y.Sign()) })
	withScalars("affine", "a, b", func(x simd.V) simd.V { return x.MulAdd(arg("a"), arg("b")) })
	withScalars("shiftScale", "shift, scale", func(x simd.V) simd.V { return x.Add(arg("shift")).Mul(arg("scale")) })
	withScalars("clamp", "lo, hi", func(x simd.V) simd.V { return x.AtLeast(arg("lo")).AtMost(arg("hi")) })
	withScalars("snap", "lo, nearLo, nearHi, hi", func(x simd.V) simd.V {
		upper := arg("nearHi").Less(x).Select(arg("hi"), x)
		return x.Less(arg("nearLo")).Select(arg("lo"), upper)
	})
	withScalars("step", "threshold, below, otherwise", func(x simd.V) simd.V {
		return x.Less(arg("threshold")).Select(arg("below"), arg("otherwise"))
	})
	withScalars("zeroBelow", "threshold", func(x simd.V) simd.V {
		return x.Less(arg("threshold")).Select(simd.Const(0), x)
	})
	mapping("fill", "(dst []float64, v float64)", 4, nil, func([]simd.V) simd.V { return arg("v") })
	mapping("addAffine", "(dst, x []float64, a, b float64)", 4, []string{"dst", "x"}, func(in []simd.V) simd.V {
		return in[0].Add(in[1].MulAdd(arg("a"), arg("b")))
	})
	mapping("addMul", "(dst, x, y []float64)", 4, []string{"dst", "x", "y"}, func(in []simd.V) simd.V {
		return in[1].MulAdd(in[2], in[0])
	})
	mapping("where", "(dst, x []float64, threshold float64, below, otherwise []float64)", 4,
		[]string{"x", "below", "otherwise"}, func(in []simd.V) simd.V {
			return in[0].Less(arg("threshold")).Select(in[1], in[2])
		})
}
