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

	// Adding nine times the whole part moves it up one place, and leaves a 0 where the point goes.
	spaced := digits + 9*uint64(int64(size))*powersOfFive[decimals]<<(decimals&63)
	width := max(17+int((1e16-1-digits)>>63), decimals+2) // there are 16 or 17 digits
	upper := spaced / 1e8
	top := upper / 1e8
	middle, low := spread(upper-1e8*top), uint64(0)
	trailing := 8 + bits.LeadingZeros64(middle)/8
	if rest := spaced - 1e8*upper; rest != 0 {
		low = spread(rest)
		trailing = bits.LeadingZeros64(low) / 8
	}
	if trailing >= decimals {
		trailing = decimals + 1
	}

	// The text is stored whole, and its trailing zeros are cut off.
	const zeros = 0x3030303030303030
	n := len(dst)
	dst = slices.Grow(dst, 32)[:n+32]
	dst[n] = '-'
	n += int(math.Float64bits(v) >> 63)
	text := dst[n : n+width]
	binary.LittleEndian.PutUint64(text, zeros)
	text[max(width-18, 0)] = '0' + byte(top/10)
	text[width-17] = '0' + byte(top%10)
	binary.LittleEndian.PutUint64(text[width-16:], middle|zeros)
	binary.LittleEndian.PutUint64(text[width-8:], low|zeros)
	text[width-decimals-1] = '.'
	return dst[:n+width-trailing]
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
