// Package decimal writes numbers as the shortest text that reads back exactly,
// with an exponent only below 1e-4 and from 1e15 on.
package decimal

import (
	"encoding/binary"
	"math"
	"strconv"

	"github.com/anamorph/anamorph/internal/vec"
)

// Append appends one number. A [Table] is several times quicker at many.
func Append(dst []byte, v float64) []byte {
	if size := math.Abs(v); size >= 1e-4 && size < 1e15 {
		return strconv.AppendFloat(dst, v, 'f', -1, 64)
	}
	return strconv.AppendFloat(dst, v, 'g', -1, 64)
}

// A Table writes numbers as [Append] does. It works them out a run at a time, so
// it is quick if they are asked for row by row. Each goroutine needs its own copy.
type Table struct {
	gap       string
	separator byte
	// columns are those that are not nil, and places gives each column's place among them.
	columns [][]float64
	places  []int
	// The run has so many numbers from first on, counted along the rows.
	first, count int
	run          [vec.DecimalRun]float64
	texts        [3][vec.DecimalRun]uint64
}

// NewTable takes columns of one length, or nil, the text for NaN, and the byte that follows each number.
func NewTable(columns [][]float64, gap string, separator byte) Table {
	t := Table{gap: gap, separator: separator, places: make([]int, len(columns))}
	for j, column := range columns {
		if t.places[j] = len(t.columns); column != nil {
			t.columns = append(t.columns, column)
		}
	}
	return t
}

// Append appends a row's numbers in the columns from first up to end, none of which
// is nil. It may overwrite the capacity of dst beyond them.
func (t *Table) Append(dst []byte, row, first, end int) []byte {
	at := row*len(t.columns) + t.places[first] - t.first
	for range end - first {
		if uint(at) >= uint(t.count) {
			t.startRun(t.first + at)
			at = 0
		}
		last, n := t.texts[2][at], len(dst)
		if length := int(last >> 56); length > 0 && cap(dst)-n >= 32 {
			room := (*[32]byte)(dst[n : n+32])
			binary.LittleEndian.PutUint64(room[:], t.texts[0][at])
			binary.LittleEndian.PutUint64(room[8:], t.texts[1][at])
			binary.LittleEndian.PutUint64(room[16:], last)
			room[length&31], dst = t.separator, dst[:n+length+1]
		} else {
			dst = append(t.appendOdd(dst, t.run[at]), t.separator)
		}
		at++
	}
	return dst
}

func (t *Table) appendOdd(dst []byte, v float64) []byte {
	switch {
	case math.IsNaN(v):
		return append(dst, t.gap...)
	case math.Float64bits(v) == 0:
		return append(dst, '0')
	}
	return Append(dst, v)
}

func (t *Table) startRun(first int) {
	width := len(t.columns)
	t.first, t.count = first, min(len(t.run), len(t.columns[0])*width-first)
	run, row, place := t.run[:t.count], first/width, first%width
	for start := range min(width, len(run)) {
		for at, i, column := start, row, t.columns[place]; at < len(run); at, i = at+width, i+1 {
			run[at] = column[i]
		}
		if place++; place == width {
			row, place = row+1, 0
		}
	}
	vec.Decimal([3][]uint64{t.texts[0][:len(run)], t.texts[1][:len(run)], t.texts[2][:len(run)]}, run)
}
