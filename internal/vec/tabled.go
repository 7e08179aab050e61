package vec

import "math"

// The plain Go path takes exp and log from tables and short series (Tang 1989 and
// 1990), with no call, division or fused product in a loop. Arguments near the
// ends of the range go to package math.

const (
	tableSize = 256
	// ln2High is short enough that its products with whole numbers below 2²⁰ are exact.
	ln2High = 0x1.62e42feep-1
	ln2Low  = math.Ln2 - ln2High
	// Adding rounder to a small number rounds it to a whole one, which it leaves in the low bits.
	rounder = 0x1.8p52
)

// expTable holds 2^(j/256) as a float64, and the share of it that rounding lost.
// The bits lack j·2⁴⁴, so that adding 256m + j in that place multiplies by 2ᵐ.
var expTable = func() (table [tableSize]struct {
	bits uint64
	lost float64
}) {
	const root, rootHigh = 1.00271127505020248543074558845036204047, 0x1.00b1afa5abcbfp0
	high, low := 1.0, 0.0
	for j := range table {
		table[j].bits, table[j].lost = math.Float64bits(high)-uint64(j)<<44, low/high
		product := float64(high * rootHigh)
		low = math.FMA(high, rootHigh, -product) + high*(root-rootHigh) + low*rootHigh
		high = product + low
		low -= high - product
	}
	return table
}()

// splitExp writes eˣ as scale·(1 + lost)·exp(r + rest), for |x| < 708.
func splitExp(x float64) (scale, lost, r, rest float64) {
	k := x*(tableSize/math.Ln2) + rounder
	bits := math.Float64bits(k)
	k -= rounder
	e := &expTable[uint8(bits)]
	return math.Float64frombits(e.bits + bits<<44), e.lost, x - k*(ln2High/tableSize), k * (-ln2Low / tableSize)
}

// isModest reports whether |x| < 700, where no part of eˣ is subnormal.
func isModest(x float64) bool { return x*x < 700*700 }

func expAffineGo(dst, x []float64, a, b float64) {
	dst = dst[:len(x)]
	for i := 0; i < len(x); i++ {
		for ; i < len(x) && isModest(x[i]); i++ {
			scale, lost, r, rest := splitExp(x[i])
			r += rest
			r2 := r * r
			dst[i] = a*(scale+scale*(lost+r+r2*(0.5+r*(1.0/6)+r2*(1.0/24)))) + b
		}
		if i < len(x) {
			dst[i] = a*scalarExp(x[i]) + b
		}
	}
}

func expm1Go(dst, x []float64) {
	dst = dst[:len(x)]
	for i := 0; i < len(x); i++ {
		for ; i < len(x) && isModest(x[i]) && math.Float64bits(x[i]) != 1<<63; i++ {
			scale, lost, exact, rest := splitExp(x[i])
			r := exact + rest
			r2 := r * r
			dst[i] = (scale - 1) + scale*(exact+(lost+rest+r2*(0.5+r*(1.0/6)+r2*(1.0/24+r*(1.0/120)))))
		}
		if i < len(x) {
			dst[i] = scalarExpm1(x[i])
		}
	}
}

// logTable describes c = 1 + j/256: the bits of 1/c with 1023 more in the
// exponent, and ln c in two parts, of which the first adds exactly to k·ln2High.
// From 1.5 on the logarithm is that of c/2, so that none cancels just below 1.
var logTable = func() (table [tableSize]struct {
	inverse   uint64
	high, low float64
}) {
	for j := range table {
		e, c := &table[j], 1+float64(j)/tableSize
		if e.inverse = math.Float64bits(1/c) + 1023<<52; c >= 1.5 {
			c /= 2
		}
		// ln c = 2(s + s³/3 + s⁵/5 + …)
		s, series := (c-1)/(c+1), 0.0
		for n := 27.0; n > 1; n -= 2 {
			series = (series + 1/n) * s * s
		}
		rest := s*series + math.FMA(-s, c+1, c-1)/(c+1)
		e.high = math.Round((s+rest)*0x1p41) * 0x1p-40
		e.low = 2*s - e.high + 2*rest
	}
	return table
}()

// logSumGo sets dst = ln(x + offset), for an offset of 0 or 1, without rounding the sum.
func logSumGo(dst, x []float64, offset float64, unusual func(float64) float64) {
	const exponent, least, greatest = 0x7ff << 52, 24 << 52, 2022 << 52
	dst = dst[:len(x)]
	for i := 0; i < len(x); i++ {
		for ; i < len(x); i++ {
			// The sum is c(1 + r), where c keeps 8 bits after its first.
			c := (math.Float64bits(x[i]+offset) + 1<<43) &^ (1<<44 - 1)
			if c-least > greatest-least || x[i] == 0 {
				break
			}
			e, k := &logTable[uint8(c>>44)], float64(int64((c+1<<51)>>52)-1023)
			r := (x[i] - (math.Float64frombits(c) - offset)) * math.Float64frombits(e.inverse-c&exponent)
			r2 := r * r
			series := r*(1.0/3) - 0.5 + r2*(r*0.2-0.25-r2*(1.0/6))
			dst[i] = (k*ln2High + e.high) + (r + (k*ln2Low + e.low + r2*series))
		}
		if i < len(x) {
			dst[i] = unusual(x[i])
		}
	}
}

// A piece is room on the stack for a step's results, when dst may be an input.
type piece [128]float64

// beside returns as much of the piece as x has values from lo on, and those values.
func (p *piece) beside(x []float64, lo int) (room, values []float64) {
	n := min(len(p), len(x)-lo)
	return p[:n], x[lo:][:n]
}
