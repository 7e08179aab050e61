package main

import "github.com/anamorph/anamorph/internal/vec/gen/simd"

func init() { families["cubic"] = cubic }

// horner returns the cubic's value at t and as many as asked of its slope and
// half its curvature.
func horner(c [4]simd.V, t simd.V, derivatives int) [4]simd.V {
	for order := range derivatives + 1 {
		for j := 2; j >= order; j-- {
			c[j] = c[j+1].MulAdd(t, c[j])
		}
	}
	return c
}

func cubic() {
	simd.Kernel("cubic", "(value []float64, pieces [][4]float64, index []int32, t []float64)", func() {
		value, pieces, index, t := simd.Slice("value"), simd.NewRows("pieces"), simd.Slice("index"), simd.Slice("t")
		simd.Ways(2)
		simd.Each(simd.Len("t"), func() {
			value.Store(horner(pieces.Lookup(index), t.Load(), 0)[0])
		})
	})
	simd.Kernel("cubicSlope", "(value, slope []float64, pieces [][4]float64, index []int32, t []float64)", func() {
		value, slope := simd.Slice("value"), simd.Slice("slope")
		pieces, index, t := simd.NewRows("pieces"), simd.Slice("index"), simd.Slice("t")
		simd.Ways(2)
		simd.Each(simd.Len("t"), func() {
			d := horner(pieces.Lookup(index), t.Load(), 1)
			value.Store(d[0])
			slope.Store(d[1])
		})
	})
	simd.Kernel("cubicRoot", "(t []float64, pieces [][4]float64, index []int32, y []float64)", func() {
		t, pieces, index, y := simd.Slice("t"), simd.NewRows("pieces"), simd.Slice("index"), simd.Slice("y")
		simd.Ways(3)
		simd.Each(simd.Len("y"), func() { t.Store(cubicRoot(pieces.Lookup(index), y)) })
	})
}

// cubicRoot follows cubicRootGo in package vec, which explains the method.
func cubicRoot(p [4]simd.V, y simd.Pointer) simd.V {
	zero, half, one := simd.Const(0), simd.Const(0.5), simd.Const(1)
	rise := y.Load().Sub(p[0]).Stashed()
	scale := one.Div(p[1].Add(p[2]).Add(p[3]))
	a, b, c := p[1].Mul(scale), p[2].Mul(scale), p[3].Mul(scale).Stashed()
	share := rise.Mul(scale).Stashed()
	bend := b.Abs().Add(c.Abs()).Stashed()

	end := half.Less(share).Keep(one)
	b2 := c.MulAdd(end, b)
	a = b2.MulAdd(end, a)
	b2 = c.MulAdd(end, b2)
	a = b2.MulAdd(end, a).AtLeast(simd.Const(1e-30)).Stashed()
	b = c.MulAdd(end, b2).Stashed()
	minusU := end.Sub(share.AtLeast(zero).AtMost(one))

	parabola := c.MulAdd(half.Sub(end), b)
	end = end.Stashed()
	root := parabola.Mul(simd.Const(-4)).MulAdd(minusU, a.Mul(a)).Abs().Sqrt()
	t := minusU.Mul(simd.Const(-2)).Div(root.Add(a))
	minusU = minusU.Stashed()
	for range 3 {
		d := horner([4]simd.V{minusU, a, b, c}, t, 2)
		t = t.Sub(d[0].Mul(d[1]).Div(d[1].Mul(d[1]).SubMul(d[0], d[2])))
	}
	return bend.Equal(zero).Select(share, t.Add(end))
}
