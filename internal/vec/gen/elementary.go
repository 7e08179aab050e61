package main

import "github.com/anamorph/anamorph/internal/vec/gen/simd"

func init() { families["elementary"] = elementary }

// tile is Tile in package vec.
const tile = 576

// costly declares dst = f(x), for an f that leaves the memory system idle, which
// can therefore fetch the caller's next tile meanwhile.
func costly(name, scalars string, ways int, f func(x simd.V) simd.V) {
	simd.Kernel(name, "(dst, x []float64"+scalars+")", func() {
		dst, x := simd.Slice("dst"), simd.Slice("x")
		simd.Ways(ways)
		simd.Each(simd.Len("dst"), func() {
			x.At(tile).Prefetch()
			dst.At(tile).Prefetch()
			dst.Store(f(x.Load()))
		})
	})
}

func elementary() {
	costly("exp", "", 4, simd.Exp)
	costly("expm1", "", 3, simd.Expm1)
	costly("sinh", "", 2, simd.Sinh)
	costly("log", "", 3, simd.Log)
	costly("log1p", "", 3, simd.Log1p)
	costly("asinh", "", 2, simd.Asinh)
	costly("expAffine", ", a, b float64", 4, func(x simd.V) simd.V {
		return simd.Exp(x).MulAdd(simd.Scalar("a"), simd.Scalar("b"))
	})
	costly("logShiftScale", ", shift, scale float64", 3, func(x simd.V) simd.V {
		return simd.Log(x.Add(simd.Scalar("shift")).Mul(simd.Scalar("scale")))
	})
	costly("addLog", ", b float64", 3, func(x simd.V) simd.V {
		return simd.Log(x).Add(simd.Scalar("b")).Add(simd.Slice("dst").Load())
	})
	costly("logistic", ", a, b float64", 3, func(x simd.V) simd.V {
		return simd.Logistic(x).MulAdd(simd.Scalar("a"), simd.Scalar("b"))
	})
}
