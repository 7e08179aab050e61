package vec

import "math"

// Bin splits x into index = floor(x), held within [0, last], and
// offset = x − index. NaN gets index 0.
func Bin(index []int32, offset, x []float64, last int) {
	sameLength(len(index), len(offset), len(x))
	checkTable(last + 1)
	binGo(index, offset, x, float64(last))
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

// Search sets index to the number of breaks that are ≤ x, which is 0 for NaN.
// The breaks must be sorted.
func Search(index []int32, x, breaks []float64) {
	sameLength(len(index), len(x))
	if len(breaks) == 0 {
		clear(index)
		return
	}
	checkTable(len(breaks))
	searchGo(index, x, breaks)
}

func searchGo(index []int32, x, breaks []float64) {
	for i, v := range x {
		base := 0
		for n := len(breaks); n > 1; n -= n / 2 {
			base += n / 2 * oneIf(breaks[base+n/2] <= v)
		}
		index[i] = int32(base + oneIf(breaks[base] <= v))
	}
}

// oneIf compiles to a flag read, where a branch would be mispredicted.
func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}

// Gather sets dst = table[index]. Here and in the other kernels that take an
// index, one that is out of range reads the last entry. The table must not
// overlap dst.
func Gather(dst, table []float64, index []int32) {
	sameLength(len(dst), len(index))
	checkTable(len(table))
	gatherGo(dst, table, index)
}

func gatherGo(dst, table []float64, index []int32) {
	for i, k := range index {
		dst[i] = *entry(table, k)
	}
}

// Gather4 sets a, b, c and d to the four columns of rows[index].
func Gather4(a, b, c, d []float64, rows [][4]float64, index []int32) {
	sameLength(len(a), len(b), len(c), len(d), len(index))
	checkTable(len(rows))
	gather4Go(a, b, c, d, rows, index)
}

func gather4Go(a, b, c, d []float64, rows [][4]float64, index []int32) {
	for i, k := range index {
		row := entry(rows, k)
		a[i], b[i], c[i], d[i] = row[0], row[1], row[2], row[3]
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
