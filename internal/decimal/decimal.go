// Package decimal writes numbers as the shortest text that reads back exactly.
// The digits are strconv's, but come faster for numbers of ordinary size, for
// which one 128-bit product is exact.
package decimal

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"strconv"
)

// Append appends v, with an exponent only if it is below 1e-4 or at least 1e15.
func Append(dst []byte, v float64) []byte {
	size := math.Abs(v)
	if !(size >= 1e-4 && size < 1e15) {
		return strconv.AppendFloat(dst, v, 'g', -1, 64)
	}
	digits, decimals := shortest(size)

	// The digits fill 24 bytes, with leading zeros.
	const zeros = 0x3030303030303030
	upper := digits / 1e8
	high, middle, low := upper/1e8<<56, spread(upper%1e8), spread(digits%1e8)
	var text [48]byte
	binary.LittleEndian.PutUint64(text[0:], high|zeros)
	binary.LittleEndian.PutUint64(text[8:], middle|zeros)
	binary.LittleEndian.PutUint64(text[16:], low|zeros)
	point := 24 - decimals
	start := min(8-int(min(upper/1e8, 1)), point-1) // there are 16 or 17 digits
	end := 24 - bits.LeadingZeros64(low)/8
	if low == 0 {
		end = 16 - bits.LeadingZeros64(middle)/8
	}

	// Copies of fixed size are the quickest, and their excess is cut off.
	n := len(dst)
	dst = slices.Grow(dst, 48)[:n+48]
	dst[n] = '-'
	n += int(math.Float64bits(v) >> 63)
	*(*[16]byte)(dst[n:]) = [16]byte(text[start:])
	n += point - start
	dst[n] = '.'
	*(*[24]byte)(dst[n+1:]) = [24]byte(text[point:])
	if end > point {
		n += 1 + end - point
	}
	return dst[:n]
}

var powersOfFive = [...]uint64{
	1, 5, 25, 125, 625, 3125, 15625, 78125, 390625, 1953125, 9765625, 48828125, 244140625, 1220703125, 6103515625,
	30517578125, 152587890625, 762939453125, 3814697265625, 19073486328125, 95367431640625,
}

// shortest returns the integer with the fewest significant digits for which
// digits/10ᵏ reads back as v = m/2ᵉ. It follows Giulietti, "The Schubfach way to
// render doubles": k makes the step between floats 1 to 10 units, so the interval
// that rounds to v has at most one multiple of 10, and failing that the nearest
// integer. Its ends are never integers. Below a power of two it is narrower, but
// such a v is itself a multiple of 10 units.
func shortest(v float64) (digits uint64, k int) {
	m, e := math.Float64bits(v)&(1<<52-1)|1<<52, 1075-int(math.Float64bits(v)>>52)
	k = e*1233>>12 + 1 // ⌈e log₁₀2⌉
	// In parts of 2⁻ˢ units, v is 2m·5ᵏ and half a step is 5ᵏ.
	halfStep, s := powersOfFive[k], uint(e-k+1)&63
	high, low := bits.Mul64(2*m, halfStep)
	whole, part := high<<((64-s)&63)|low>>s, low&(1<<s-1)

	digits = whole + (part+1<<s>>1-1+whole&1)>>s // a tie goes to the even one
	top := whole + (part+halfStep)>>s
	round := top - top%10
	if int64(whole-round)<<s+int64(part) < int64(halfStep) {
		digits = round
	}
	return digits, k
}

// spread puts the eight digits of n in the bytes of a word, the first in the lowest.
func spread(n uint64) uint64 {
	fours := n/1e4 | n%1e4<<32
	hundreds := fours * 10486 >> 20 & 0x7f_0000007f
	twos := hundreds | (fours-100*hundreds)<<16
	tens := twos * 103 >> 10 & 0x000f_000f_000f_000f
	return tens | (twos-10*tens)<<8
}
