package table

import (
	"math"
	"math/bits"
)

// powersOfFive holds all that fit 63 bits, and powersOfTen all that a float64 holds exactly.
var powersOfFive, powersOfTen = func() (fives [28]uint64, tens [23]float64) {
	for k, five := 0, uint64(1); k < len(fives); k, five = k+1, 5*five {
		if fives[k] = five; k < len(tens) {
			tens[k] = math.Ldexp(float64(five), k)
		}
	}
	return fives, tens
}()

// scanNumber reads the decimal number at the start of s, correctly rounded, and
// returns its length. That is 0 if there is none, or if it has more than 19
// significant digits or a far exponent.
func scanNumber(s string, mark byte) (v float64, length int) {
	const maxDigits = 19
	first := 0
	if s != "" && s[0] == '-' {
		first = 1
	}
	mantissa, i := scanDigits(s, first, 0)
	digits, exponent := i-first, 0
	if i < len(s) && s[i] == mark {
		point := i + 1
		mantissa, i = scanDigits(s, point, mantissa)
		digits, exponent = digits+i-point, point-i
	}
	if digits == 0 || digits > maxDigits && digits-leadingZeros(s[first:i], mark) > maxDigits {
		return 0, 0
	}
	if i < len(s) && (s[i]|0x20 == 'e' || s[i]|0x20 == 'd') {
		power, n := scanExponent(s[i:])
		i, exponent = i+n, exponent+power
	}
	// A product or a quotient of two exact numbers is correctly rounded (Clinger 1990).
	switch exact := mantissa <= 1<<53; {
	case exact && exponent <= 0 && -exponent < len(powersOfTen):
		v = float64(int64(mantissa)) / powersOfTen[-exponent]
	case exact && exponent > 0 && exponent < len(powersOfTen):
		v = float64(int64(mantissa)) * powersOfTen[exponent]
	case mantissa > 0 && exponent <= 0 && -exponent < len(powersOfFive):
		v = divideByPowerOfTen(mantissa, -exponent)
	default:
		return 0, 0
	}
	if first == 1 {
		v = -v
	}
	return v, i
}

// scanDigits puts the digits from s[i] on after those of n, and returns where they end.
func scanDigits(s string, i int, n uint64) (_ uint64, end int) {
	for ; i+8 <= len(s); i += 8 {
		word := load8(s[i:])
		count := leadingDigits(word)
		if n = n*powersOfFive[count]<<count + eightDigits(word<<(64-8*count)); count < 8 {
			return n, i + count
		}
	}
	for ; i < len(s) && isDigit(s[i]); i++ {
		n = 10*n + uint64(s[i]-'0')
	}
	return n, i
}

func leadingZeros(s string, mark byte) (zeros int) {
	for i := 0; i < len(s) && (s[i] == '0' || s[i] == mark); i++ {
		if s[i] == '0' {
			zeros++
		}
	}
	return zeros
}

// scanExponent reads a letter, a sign and up to three digits. Its length is 0 without a digit.
func scanExponent(s string) (power, length int) {
	first := 1
	if len(s) > 1 && (s[1] == '-' || s[1] == '+') {
		first = 2
	}
	for i := first; i < min(len(s), first+3) && isDigit(s[i]); i++ {
		power, length = 10*power+int(s[i]-'0'), i+1
	}
	if first == 2 && s[1] == '-' {
		power = -power
	}
	return power, length
}

// divideByPowerOfTen returns m/5^k/2^k. The quotient has 62 or 63 bits, of which
// the last also says whether there is a remainder, so it rounds as the true one does.
func divideByPowerOfTen(m uint64, k int) float64 {
	up, down := bits.LeadingZeros64(m), bits.LeadingZeros64(powersOfFive[k])
	m <<= up
	quotient, remainder := bits.Div64(m>>2, m<<62, powersOfFive[k]<<down)
	if remainder != 0 {
		quotient |= 1
	}
	return float64(int64(quotient)) * math.Float64frombits(uint64(1023+down-up-62-k)<<52)
}

// leadingDigits and eightDigits work on 8 characters at once (Lemire 2021).
func leadingDigits(word uint64) int {
	return bits.TrailingZeros64(((word+eachByte*0x46)|(word-eachByte*'0'))&(eachByte<<7)) / 8
}

func eightDigits(word uint64) uint64 {
	word &= eachByte * 0x0f
	word = (10*word + word>>8) & 0x00ff00ff00ff00ff
	word = (100*word + word>>16) & 0x0000ffff0000ffff
	return (10000*word + word>>32) & 0xffffffff
}
