package main

import (
	"math"

	"github.com/anamorph/anamorph/internal/vec/gen/simd"
)

func init() { families["radial"] = radial }

// These are as in package vec.
const (
	farDecay     = 100
	nearDistance = 1e-100
)

// decaySeries is 2ˣ on |x| ≤ ½, to the last digit and exactly 1 at 0.
var decaySeries = []float64{
	1, 0.6931471805599453, 0.24022650695910097, 0.0555041086648216, 0.009618129107606888, 0.0013333558146416936,
	0.0001540353044173605, 1.525273382983612e-05, 1.321544258792169e-06, 1.0178062445845774e-07,
	7.072585949269223e-09, 4.4549605981865186e-10,
}

// decay is e⁻ᵗ for t up to farDecay, where it drops to 0. These kernels wait on their
// longest chain of steps, which base 2 shortens. It errs by less than t's own rounding does.
func decay(t simd.V) simd.V {
	rounder, toBase2 := simd.Const(0x1.8p52+1023), simd.Const(-math.Log2E)
	rounded := t.MulAdd(toBase2, rounder)
	rest := t.MulAdd(toBase2, rounder.Sub(rounded))
	power := t.Less(simd.Const(farDecay)).Keep(rounded.ShiftLeft(52))
	return rest.Polynomial(decaySeries...).Mul(power)
}

// radialPair declares a kernel without a slope and one with. formula stores the
// value, and returns what works out the slope.
func radialPair(name, scalars, slopeScalars string, formula func(value simd.Pointer, squared simd.V) (slope func() simd.V)) {
	simd.Kernel(name, "(value, squared []float64, "+scalars+" float64)", func() {
		value, squared := simd.Slice("value"), simd.Slice("squared")
		simd.Ways(3)
		simd.Each(simd.Len("value"), func() { formula(value, squared.Load()) })
	})
	simd.Kernel(name+"Slope", "(value, slope, squared []float64, "+scalars+slopeScalars+" float64)", func() {
		value, slope, squared := simd.Slice("value"), simd.Slice("slope"), simd.Slice("squared")
		simd.Ways(3)
		simd.Each(simd.Len("value"), func() { slope.Store(formula(value, squared.Load())()) })
	})
}

func radial() {
	radialPair("matern", "rate, c0, c1, c2", ", d0, d1, d2", func(value simd.Pointer, squared simd.V) func() simd.V {
		t := squared.Sqrt().Mul(simd.Scalar("rate")).AtMost(simd.Const(farDecay))
		e := decay(t)
		value.Store(t.MulAdd(simd.Scalar("c2"), simd.Scalar("c1")).MulAdd(t, simd.Scalar("c0")).Mul(e))
		return func() simd.V {
			pole := simd.Scalar("d0").Div(t.AtLeast(simd.Const(nearDistance)))
			return t.MulAdd(simd.Scalar("d2"), pole.Add(simd.Scalar("d1"))).Mul(e)
		}
	})
	radialPair("spherical", "height", "", func(value simd.Pointer, squared simd.V) func() simd.V {
		squared = squared.AtMost(simd.Const(1))
		h, height := squared.Sqrt(), simd.Scalar("height")
		value.Store(squared.Polynomial(-1.5, 0.5).MulAdd(h, simd.Const(1)).Mul(height))
		return func() simd.V {
			return squared.Polynomial(-0.75, 0.75).Mul(height).Div(h.AtLeast(simd.Const(nearDistance)))
		}
	})
	simd.Kernel("bell", "(value, squared []float64, rate, height float64)", func() {
		value, squared := simd.Slice("value"), simd.Slice("squared")
		simd.Ways(3)
		simd.Each(simd.Len("value"), func() {
			t := squared.Load().Mul(simd.Scalar("rate")).AtMost(simd.Const(farDecay))
			value.Store(decay(t).Mul(simd.Scalar("height")))
		})
	})
}
