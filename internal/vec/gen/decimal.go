package main

import (
	"math"

	"github.com/anamorph/anamorph/internal/vec/gen/simd"
)

func init() { families["decimal"] = decimal }

// decimal follows the Go twins, but holds the 17 digits in two floats, as
// 10⁸·upper + lower. Every sum and product that is kept is exact.
func decimal() {
	simd.Kernel("shortest", "(upper, lower, decimals, x, powersOfTen []float64)", func() {
		upper, lower, decimals := simd.Slice("upper"), simd.Slice("lower"), simd.Slice("decimals")
		x, powersOfTen := simd.Slice("x"), simd.Slice("powersOfTen")
		simd.Ways(3)
		simd.Each(simd.Len("x"), func() {
			size := simd.Const(1e-4).AtLeast(x.Load().Abs()).AtMost(simd.Const(1e12))
			k := size.ShiftRight(52).ToFloat().MulAdd(simd.Const(-1233.0/4096), simd.Const(1075*1233.0/4096+1)).Floor()
			decimals.Store(k)
			scale := powersOfTen.Gather(toInteger(k))
			halfStep := size.And(simd.Const(math.Inf(1))).Mul(scale).Mul(simd.Const(0x1p-53)).Stashed()
			product := size.Mul(scale)
			lost := size.MulSub(scale, product).Stashed()
			wholeHigh, wholeLow := divide(size.Floor().Mul(scale), 1e8)
			high, low := divide(product, 1e8)
			high = wholeHigh.MulAdd(simd.Const(9), high).Stashed()
			_, units := divide(low, 10)
			low = wholeLow.MulAdd(simd.Const(9), low).Sub(units)

			units = units.Add(lost)
			round := nearest(units.Mul(simd.Const(0.1))).Mul(simd.Const(10))
			carry, low := divide(low.Add(units.Sub(round).Abs().Less(halfStep).Select(round, nearest(units))), 1e8)
			upper.Store(high.Add(carry))
			lower.Store(low)
		})
	})
	simd.Kernel("spell", "(first, second, third []uint64, upper, lower, decimals, x []float64)", func() {
		first, second, third := simd.Slice("first"), simd.Slice("second"), simd.Slice("third")
		upper, lower, decimals, x := simd.Slice("upper"), simd.Slice("lower"), simd.Slice("decimals").Lazy(), simd.Slice("x").Lazy()
		simd.Ways(3)
		simd.Each(simd.Len("x"), func() {
			top, rest := divide(upper.Load(), 1e8)
			middle, low := digitBytes(rest).Stashed(), digitBytes(lower.Load()).Stashed()
			tens, units := divide(top, 10)
			head := toInteger(units.MulAdd(simd.Const(256), tens)).ShiftLeft(48).Stashed()
			width := tens.AtMost(simd.Const(1)).Add(simd.Const(15)).AtLeast(decimals) // less 2
			minus := x.Less(simd.Const(0)).Keep(simd.Const(1)).Stashed()
			width = width.Add(minus).Stashed()

			// As one float, the 16 bytes have an exponent that tells the last that is not 0.
			both := wordToFloat(low).MulAdd(simd.Const(0x1p64), wordToFloat(middle)).MulAdd(simd.Const(0x1p9), simd.Const(2))
			trailing := simd.Const(144).Sub(both.ShiftRight(55).ToFloat())
			trailing = trailing.Less(decimals).Select(trailing, decimals.Add(simd.Const(1)))
			length := toInteger(width.Sub(trailing).Add(simd.Const(2))).ShiftLeft(56)
			length = simd.Const(1e-4).LessEq(x.Abs()).And(x.Abs().Less(simd.Const(1e12))).Keep(length).Stashed()

			down := toInteger(width.MulAdd(simd.Const(-8), simd.Const(8*22)))
			up := simd.Bits(64).SubBits(down)
			point := toInteger(width.Sub(decimals).MulAdd(simd.Const(8), simd.Const(8)))
			zeros, mark := simd.Bits(0x3030303030303030), simd.Bits('0'-'.')
			characters := func(word, next, point simd.V) simd.V {
				word = word.Apply(simd.Asm.VPSRLVQ, down).Or(next.Apply(simd.Asm.VPSLLVQ, up))
				return word.Or(zeros).SubBits(mark.Apply(simd.Asm.VPSLLVQ, point))
			}
			first.Store(characters(head, middle, point).SubBits(toInteger(minus.Mul(simd.Const('0' - '-')))))
			second.Store(characters(middle, low, point.SubBits(simd.Bits(64))))
			third.Store(low.Apply(simd.Asm.VPSRLVQ, down).Or(simd.Bits(0x30303030303030)).Or(length))
		})
	})
}

// divide returns the quotient and the remainder of a whole n. Beyond 10¹⁵ the
// quotient may be off by one, for which the remainder makes up.
func divide(n simd.V, by float64) (quotient, remainder simd.V) {
	quotient = n.MulAdd(simd.Const(1/by), simd.Const(0.5/by)).Floor()
	return quotient, n.SubMul(quotient, simd.Const(by))
}

// nearest rounds a small number, and a tie to the even one.
func nearest(x simd.V) simd.V { return x.Add(simd.Const(0x1.8p52)).Sub(simd.Const(0x1.8p52)) }

func toInteger(n simd.V) simd.V { return n.Add(simd.Const(0x1p52)).Xor(simd.Const(0x1p52)) }

func wordToFloat(word simd.V) simd.V {
	return word.ShiftRight(32).ToFloat().MulAdd(simd.Const(0x1p32), word.And(simd.Bits(1<<32-1)).ToFloat())
}

// digitBytes halves the groups of digits in turn, within the two 32-bit halves of a lane.
func digitBytes(n simd.V) simd.V {
	halve := func(groups simd.V, by, inverse uint32, shift uint8, mask uint64, bits uint8) simd.V {
		high := timesHalves(groups, inverse).ShiftRight(shift).And(simd.Bits(mask))
		return groups.ShiftLeft(bits).Apply(simd.Asm.VPADDD, timesHalves(high, 1-by<<bits))
	}
	high, low := divide(n, 1e4)
	fours := toInteger(low.MulAdd(simd.Const(0x1p32), high))
	return halve(halve(fours, 100, 10486, 20, 0x7f_0000007f, 16), 10, 103, 10, 0x000f_000f_000f_000f, 8)
}

// timesHalves multiplies each 32-bit half of a lane, and keeps the low bits.
func timesHalves(v simd.V, c uint32) simd.V {
	return v.Apply(simd.Asm.VPMULLD, simd.Bits(uint64(c)*(1<<32+1)))
}
