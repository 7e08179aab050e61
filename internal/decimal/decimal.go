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
	gap string
	// columns are those that are not nil, and places gives each column's place among them.
	columns [][]float64
	places  []int
	// The run has so many numbers from first on, counted along the rows.
	first, count int
	run          [vec.DecimalRun]float64
	texts        [3][vec.DecimalRun]uint64
}

// NewTable takes columns of one length, or nil, and the text for NaN.
func NewTable(columns [][]float64, gap string) Table {
	t := Table{gap: gap, places: make([]int, len(columns))}
	for j, column := range columns {
		if t.places[j] = len(t.columns); column != nil {
			t.columns = append(t.columns, column)
		}
	}
	return t
}

// Append appends a number. It may overwrite the capacity of dst beyond it.
func (t *Table) Append(dst []byte, row, column int) []byte {
	at := row*len(t.columns) + t.places[column] - t.first
	if uint(at) >= uint(t.count) {
		t.startRun(row, t.places[column])
		at = 0
	}
	last, n := t.texts[2][at], len(dst)
	if length := int(last >> 56); length > 0 && cap(dst)-n >= 24 {
		room := dst[n : n+24]
		binary.LittleEndian.PutUint64(room, t.texts[0][at])
		binary.LittleEndian.PutUint64(room[8:], t.texts[1][at])
		binary.LittleEndian.PutUint64(room[16:], last)
		return dst[:n+length]
	}
	if math.IsNaN(t.run[at]) {
		return append(dst, t.gap...)
	}
	return Append(dst, t.run[at])
}

func (t *Table) startRun(row, place int) {
	width := len(t.columns)
	t.first = row*width + place
	t.count = min(len(t.run), len(t.columns[0])*width-t.first)
	run := t.run[:t.count]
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
