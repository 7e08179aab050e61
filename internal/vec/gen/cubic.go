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
	simd.Kernel("cubicRoot", "(t []float64, pieces [][4]float64, index []int32, y []float64)", cubicRoot)
	simd.Kernel("rationalRoot", "(t []float64, pieces [][4]float64, index []int32, y []float64)", rationalRoot)
}

// rootBlock is the most values that cubicRoot takes, as in package vec.
const rootBlock = tile / 2

// cubicRoot follows cubicRootGo in package vec, which explains the method. It is
// cut into short loops because one long one would wait on its own divisions.
func cubicRoot() {
	t, n := simd.Slice("t"), simd.Len("t")
	origin := simd.Local(rootBlock)
	var local [4]simd.Pointer // The cubic about the origin, less its target.
	for j := range local {
		local[j] = simd.Local(rootBlock)
	}
	c := [4]simd.V{local[0].Lazy(), local[1].Lazy(), local[2].Lazy(), local[3].Lazy()}

	pieces, index, y := simd.NewRows("pieces"), simd.Slice("index"), simd.Slice("y")
	simd.Ways(2)
	simd.Each(n, func() { expandAtNearerEnd(origin, local, pieces.Lookup(index), y.Load()) })
	simd.Each(n, func() { t.Store(start(local)) })
	simd.Ways(3)
	simd.Each(n, func() { t.Store(halley(c, t.Load())) })
	simd.Each(n, func() { t.Store(halley(c, t.Load())) })
	simd.Each(n, func() { t.Store(halley(c, t.Load()).Add(origin.Load())) })
}

// expandAtNearerEnd moves the origin to the end of a piece that is nearer to y. A
// straight piece gets its root as the origin, and nothing left to solve.
func expandAtNearerEnd(origin simd.Pointer, local [4]simd.Pointer, p [4]simd.V, y simd.V) {
	zero, one := simd.Const(0), simd.Const(1)
	u := y.Sub(p[0]).Mul(p[1])
	upper := simd.Const(0.5).Less(u)
	a, c := upper.Select(p[3], p[2]), p[2].Add(p[3]).Sub(simd.Const(2))
	b := one.Sub(a).Sub(c)
	local[1].Store(a.AtLeast(simd.Const(1e-30)))
	local[2].Store(b.Xor(upper.Keep(simd.Bits(1 << 63))))
	local[3].Store(c)
	straight, end := b.Or(c).Equal(zero), upper.Keep(one)
	origin.Store(straight.Select(u, end))
	local[0].Store(straight.Select(zero, end.Sub(u.AtLeast(zero).AtMost(one))))
}

// start solves the parabola that has the cubic's slope at the origin, and its value in the middle.
func start(local [4]simd.Pointer) simd.V {
	minusU, a := local[0].Load(), local[1].Load()
	bend := local[2].Load().Mul(minusU).SubMul(local[3].Load(), minusU.Abs().Mul(simd.Const(0.5)))
	root := roughSqrt(a.Mul(a).SubMul(bend, simd.Const(4)).Abs())
	return minusU.Mul(simd.Const(-2)).Div(root.Add(a))
}

// roughSqrt is √x to 4%, by halving the exponent.
func roughSqrt(x simd.V) simd.V { return x.ShiftRight(1).AddBits(simd.Bits(0x1ff7a3c000000000)) }

func halley(c [4]simd.V, t simd.V) simd.V {
	d := horner(c, t, 2)
	return t.Sub(d[0].Mul(d[1]).Div(d[1].Mul(d[1]).SubMul(d[0], d[2])))
}

// rationalRoot follows rationalRootGo in package vec.
func rationalRoot() {
	t, pieces, index, y := simd.Slice("t"), simd.NewRows("pieces"), simd.Slice("index"), simd.Slice("y")
	simd.Ways(3)
	simd.Each(simd.Len("t"), func() {
		p := pieces.Lookup(index)
		share := y.Load().Sub(p[0]).Mul(p[1])
		held := share.AtLeast(simd.Const(0)).AtMost(simd.Const(1))
		e := held.MulAdd(p[3], p[2]).Mul(simd.Const(0.5))
		root := e.MulAdd(e, simd.Const(1).Sub(held).Mul(held)).Sqrt()
		t.Store(share.Div(root.Add(e).Add(held)))
	})
}
