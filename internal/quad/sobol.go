package quad

import (
	_ "embed" // for the direction numbers
	"math/bits"
	"math/rand/v2"
	"strconv"
	"strings"
)

// MaxDimensions is the most dimensions that Sobol points can have here.
const MaxDimensions = 512

// digits is the number of binary digits in a coordinate.
const digits = 32

//go:embed directions.txt
var directionTable string

// Sobol returns the first n points of Sobol's sequence in [0, 1), as one column
// per dimension. The first is the origin and the second the cube's centre.
// Counts that are powers of two cover the cube most evenly.
func Sobol(dimensions, n int) [][]float64 {
	return sobol(dimensions, n, func(_ int, point uint32) float64 { return float64(point) / (1 << digits) })
}

// ScrambledSobol is [Sobol] under Owen's (1995) nested scrambling, which keeps
// the points as even and makes each one uniform on (0, 1).
func ScrambledSobol(dimensions, n int, seed uint64) [][]float64 {
	return sobol(dimensions, n, func(dimension int, point uint32) float64 {
		// Each digit flips on a coin that depends on the digits before it.
		var coin rand.PCG
		scrambled := point
		for digit := range digits {
			before := (1<<digits | uint64(point)) >> (digits - digit)
			coin.Seed(seed, uint64(dimension)<<digits|before)
			scrambled ^= uint32(coin.Uint64()>>63) << (digits - 1 - digit)
		}
		return (float64(scrambled) + 0.5) / (1 << digits)
	})
}

// sobol walks each dimension in Gray code order (Antonov and Saleev, 1979).
func sobol(dimensions, n int, place func(dimension int, point uint32) float64) [][]float64 {
	lines := strings.SplitN("\n"+directionTable, "\n", dimensions+1)
	columns := make([][]float64, dimensions)
	for j := range columns {
		columns[j] = make([]float64, n)
		steps, point := directions(lines[j]), uint32(0)
		for i := range columns[j] {
			columns[j][i] = place(j, point)
			point ^= steps[bits.TrailingZeros(^uint(i))]
		}
	}
	return columns
}

// directions extends a line of the table by its polynomial's recurrence (Joe and
// Kuo, 2008). The first dimension has no line: its numbers are all 1.
func directions(line string) (v [digits]uint32) {
	var numbers []uint32
	for field := range strings.FieldsSeq(line) {
		number, _ := strconv.ParseUint(field, 10, digits)
		numbers = append(numbers, uint32(number))
	}
	degree := len(numbers) - 1
	for k := range v {
		switch {
		case numbers == nil:
			v[k] = 1 << (digits - 1 - k)
		case k < degree:
			v[k] = numbers[k+1] << (digits - 1 - k)
		default:
			v[k] = v[k-degree] >> degree
			for back := 1; back <= degree; back++ {
				v[k] ^= (numbers[0] >> (degree - back) & 1) * v[k-back]
			}
		}
	}
	return v
}
