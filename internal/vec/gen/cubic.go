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
const rootBlock = 256

// cubicRoot follows cubicRootGo in package vec, which explains the method. It is
// cut into short loops because one long one would wait on its own divisions.
func cubicRoot() {
	t, n := simd.Slice("t"), simd.Len("t")
	origin := simd.Local(rootBlock)
	var local [4]simd.Pointer // The cubic about the origin, less its target.
	for j := range local {
		local[j] = simd.Local(rootBlock)
	}
	step := func(from simd.V) simd.V {
		return halley([4]simd.V{local[0].Lazy(), local[1].Lazy(), local[2].Lazy(), local[3].Lazy()}, from)
	}

	pieces, index, y := simd.NewRows("pieces"), simd.Slice("index"), simd.Slice("y")
	simd.Ways(2)
	simd.Each(n, func() {
		p := pieces.Lookup(index)
		scale := simd.Const(1).Div(p[1].Add(p[2]).Add(p[3]))
		local[0].Store(y.Load().Sub(p[0]).Mul(scale))
		for j := 1; j < 4; j++ {
			local[j].Store(p[j].Mul(scale))
		}
	})
	simd.Each(n, func() { t.Store(startNearerEnd(origin, local)) })
	simd.Ways(3)
	simd.Each(n, func() { t.Store(step(t.Load())) })
	simd.Each(n, func() { t.Store(step(t.Load())) })
	simd.Each(n, func() { t.Store(step(t.Load()).Add(origin.Load())) })
}

// startNearerEnd takes u, a, b and c in local, for at + bt² + ct³ = u. It moves
// the origin to the nearer end, and returns the start from there. A straight
// piece gets its root as the origin, and nothing left to solve.
func startNearerEnd(origin simd.Pointer, local [4]simd.Pointer) simd.V {
	zero, half, one := simd.Const(0), simd.Const(0.5), simd.Const(1)
	u, b, c := local[0].Load(), local[2].Load(), local[3].Lazy()
	straight := b.Or(c).Equal(zero)
	end := half.Less(u).Keep(one)
	held := u.AtLeast(zero).AtMost(one)
	origin.Store(straight.Select(u, end))
	local[0].Store(straight.Select(zero, end.Sub(held)))

	shift := c.Mul(end).Mul(simd.Const(3))
	a := b.Add(b).Add(shift).MulAdd(end, local[1].Load()).AtLeast(simd.Const(1e-30))
	b = b.Add(shift)
	local[1].Store(a)
	local[2].Store(b)

	parabola, minusU := c.MulAdd(half.Sub(end), b), local[0].Load()
	root := roughSqrt(a.Mul(a).SubMul(parabola.Mul(simd.Const(4)), minusU).Abs())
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
