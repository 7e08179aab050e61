package vec

import (
	"math"
	"math/bits"
)

// DecimalRun is the most numbers that [Decimal] takes.
const DecimalRun = Tile / 4

// Decimal writes the shortest text that reads back as each x, without an exponent.
// The ith text is the 24 little-endian bytes of text[0][i], text[1][i] and text[2][i],
// of which the last is its length. That is 0 unless 10⁻⁴ ≤ |x| < 10¹².
func Decimal(text [3][]uint64, x []float64) {
	sameLength(len(text[0]), len(text[1]), len(text[2]), len(x))
	var upper, lower, decimals [DecimalRun]float64
	shortest(upper[:len(x)], lower[:], decimals[:], x, powersOfTen[:])
	spell(text[0], text[1], text[2], upper[:], lower[:], decimals[:], x)
}

var powersOfTen, powersOfFive = func() (tens [21]float64, fives [21]uint64) {
	for k, five := 0, uint64(1); k < len(fives); k, five = k+1, 5*five {
		tens[k], fives[k] = math.Pow10(k), five
	}
	return tens, fives
}()

func hasPlainDecimal(size float64) bool { return size >= 1e-4 && size < 1e12 }

// shortestGo finds the integer with the fewest significant digits for which
// digits/10ᵏ reads back as |x| = m/2ᵉ. It follows Giulietti, "The Schubfach way to
// render doubles": k makes the step between floats 1 to 10 units, so the interval
// that rounds to x has at most one multiple of 10, and failing that the nearest
// integer. Its ends are never integers. Below a power of two it is narrower, but
// such an x is itself a multiple of 10 units.
//
// The digits, with a 0 where the point goes, are 10⁸·upper + lower, and decimals is k.
func shortestGo(upper, lower, decimals, x, _ []float64) {
	for i, v := range x {
		size := math.Abs(v)
		if !hasPlainDecimal(size) {
			continue
		}
		m, e := math.Float64bits(size)&(1<<52-1)|1<<52, 1075-int(math.Float64bits(size)>>52)
		k := e*1233>>12 + 1 // ⌈e log₁₀2⌉
		// Fractions of a unit have 59 bits.
		halfStep := powersOfFive[k] << ((58 - e + k) & 63)
		whole, part := bits.Mul64(m<<6, halfStep)
		part >>= 5
		digits := whole + (part+1<<58-1+whole&1)>>59 // A tie goes to the even one.
		round := (whole + (part+halfStep)>>59) / 10 * 10
		if int64(whole-round)<<59+int64(part) < int64(halfStep) {
			digits = round
		}
		// Adding nine times the whole part moves it up one place.
		digits += 9 * uint64(int64(size)) * powersOfFive[k] << (k & 63)
		upper[i], lower[i], decimals[i] = float64(int64(digits/1e8)), float64(int64(digits%1e8)), float64(k)
	}
}

// spellGo sets 18 digits at the end of 24 bytes, and moves them down to the first that is needed.
func spellGo(first, second, third []uint64, upper, lower, decimals, x []float64) {
	for i, v := range x {
		if !hasPlainDecimal(math.Abs(v)) {
			third[i] = 0
			continue
		}
		high, k, minus := uint64(int64(upper[i])), int(decimals[i]), math.Float64bits(v)>>63
		top := high / 1e8
		tens := top * 103 >> 10
		head, middle, low := (tens|(top-10*tens)<<8)<<48, digitBytes(high-1e8*top), digitBytes(uint64(int64(lower[i])))
		width := int(minus) + max(17+int(min(tens, 1)), k+2)
		trailing := bits.LeadingZeros64(low) / 8
		if low == 0 {
			trailing += bits.LeadingZeros64(middle) / 8
		}
		if trailing >= k {
			trailing = k + 1
		}

		const zeros = 0x3030303030303030
		down, up, point := 8*(24-width)&63, 8*(width-16)&63, uint(8*(width-k-1))
		first[i] = head>>down | middle<<up | zeros - ('0'-'.')<<point - ('0'-'-')*minus
		second[i] = middle>>down | low<<up | zeros - ('0'-'.')<<(point-64)
		third[i] = low>>down | zeros>>8 | uint64(width-trailing)<<56
	}
}

// digitBytes puts the eight digits of n in the bytes of a word, the first in the lowest.
func digitBytes(n uint64) uint64 {
	high := n * 109951163 >> 40
	fours := high | (n-1e4*high)<<32
	twos := fours<<16 - (fours*10486>>20&0x7f_0000007f)*(100<<16-1)
	return twos<<8 - (twos*103>>10&0x000f_000f_000f_000f)*(10<<8-1)
}
