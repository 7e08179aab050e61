package vec

import (
	"math"
	"slices"
)

// Bin splits x into index = floor(x), held within [0, last], and
// offset = x − index. NaN gets index 0.
func Bin(index []int32, offset, x []float64, last int) {
	sameLength(len(index), len(offset), len(x))
	checkTable(last + 1)
	bin(index, offset, x, float64(last))
}

func binGo(index []int32, offset, x []float64, last float64) {
	for i, v := range x {
		var k int32
		if v >= last {
			k = int32(last)
		} else if v > 0 {
			k = int32(v)
		}
		index[i], offset[i] = k, v-float64(k)
	}
}

// Unbin undoes [Bin], and moves the result: x = (index + shift + offset)·scale.
// No index may be negative.
func Unbin(x []float64, index []int32, offset []float64, shift, scale float64) {
	sameLength(len(x), len(index), len(offset))
	unbin(x, index, offset, shift, scale)
}

func unbinGo(x []float64, index []int32, offset []float64, shift, scale float64) {
	for i, k := range index {
		x[i] = (float64(k) + shift + offset[i]) * scale
	}
}

// Search sets index to the number of breaks that are ≤ x, which is 0 for NaN.
// The breaks must be sorted.
func Search(index []int32, x, breaks []float64) {
	sameLength(len(index), len(x))
	if len(breaks) <= longestScan {
		scan(index, x, breaks)
		return
	}
	checkTable(len(breaks))
	bisect(index, x, breaks)
}

// longestScan is the most breaks for which comparing vectors with all of them
// beats bisection.
const longestScan = 48

func scanGo(index []int32, x, breaks []float64) { bisect(index, x, breaks) }

// bisect takes one step for every value before it takes the next, so that their cache
// misses overlap. The steps add up to the number of breaks, so no probe falls outside.
func bisect(index []int32, x, breaks []float64) {
	clear(index)
	for n := len(breaks); n > 0; n /= 2 {
		step := n - n/2
		advance(index, x, breaks[step-1:], step)
	}
}

// advanceGo adds step to each index whose probe is ≤ its x. Inlined, its loop
// spills registers.
//
//go:noinline
func advanceGo(index []int32, x, probes []float64, step int) {
	x = x[:len(index)]
	for i, k := range index {
		if probes[k] <= x[i] {
			k += int32(step) // A conditional move, not a branch.
		}
		index[i] = k
	}
}

// Gather sets dst = table[index]. Here and in the other kernels that take an
// index, one that is out of range reads the last entry. The table must not
// overlap dst.
func Gather(dst, table []float64, index []int32) {
	sameLength(len(dst), len(index))
	checkTable(len(table))
	for i, k := range index {
		dst[i] = *entry(table, k)
	}
}

// Gather4 sets a, b, c and d to the four columns of rows[index].
func Gather4(a, b, c, d []float64, rows [][4]float64, index []int32) {
	sameLength(len(a), len(b), len(c), len(d), len(index))
	checkTable(len(rows))
	gather4(a, b, c, d, rows, index)
}

func gather4Go(a, b, c, d []float64, rows [][4]float64, index []int32) {
	for i, k := range index {
		row := entry(rows, k)
		a[i], b[i], c[i], d[i] = row[0], row[1], row[2], row[3]
	}
}

// A Run is some consecutive values of a table.
type Run = [16]float64

// WeightedRuns sets each dst[i] to a weighted sum of the runs that start at first[i] plus
// each of the offsets. The weights are a panel with a column for each offset. It panics
// unless all runs lie in the table.
func WeightedRuns(dst []Run, table []float64, first, offsets []int32, weights []float64) {
	sameLength(len(dst), len(first))
	sameLength(len(weights), len(first)*len(offsets))
	starts := table[slices.Min(offsets) : len(table)-len(Run{})+1][slices.Max(offsets)-slices.Min(offsets):]
	for _, i := range first {
		_ = starts[i]
	}
	weightedRuns(dst, table, first, offsets, weights)
}

func weightedRunsGo(dst []Run, table []float64, first, offsets []int32, weights []float64) {
	for i, start := range first {
		for c := 0; c < len(Run{}); c += 4 {
			var s0, s1, s2, s3 float64
			for j, offset := range offsets {
				a, w := (*[4]float64)(table[int(start)+int(offset)+c:]), weights[j*len(first)+i]
				s0, s1, s2, s3 = s0+w*a[0], s1+w*a[1], s2+w*a[2], s3+w*a[3]
			}
			*(*[4]float64)(dst[i][c:]) = [4]float64{s0, s1, s2, s3}
		}
	}
}

func entry[T any](table []T, k int32) *T {
	return &table[min(uint32(k), uint32(len(table)-1))]
}

// checkTable panics unless n entries are at least one, and all within reach
// of an int32.
func checkTable(n int) {
	if n < 1 || n > math.MaxInt32 {
		panic("vec: table is empty or too long")
	}
}
