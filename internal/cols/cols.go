// Package cols handles tables that are slices of columns: table[j][i] is column j
// in row i, and NaN is a gap. A nil column or table stands for an absent one, and
// stays nil.
package cols

import (
	"math"
	"slices"
)

// New returns columns of zeros.
func New(width, rows int) [][]float64 {
	table := make([][]float64, width)
	for j := range table {
		table[j] = make([]float64, rows)
	}
	return table
}

// Sequence returns the rows from 0 up to n.
func Sequence(n int) []int {
	rows := make([]int, n)
	for i := range rows {
		rows[i] = i
	}
	return rows
}

// Pick returns a copy of some entries of a column.
func Pick[T any, Row int | int32](column []T, rows []Row) []T {
	if column == nil {
		return nil
	}
	picked := make([]T, len(rows))
	for k, i := range rows {
		picked[k] = column[i]
	}
	return picked
}

// PickRows returns a copy of some rows.
func PickRows[T any](table [][]T, rows []int) [][]T {
	return each(table, func(column []T) []T { return Pick(column, rows) })
}

// Clone returns a copy that shares no memory.
func Clone[T any](table [][]T) [][]T { return each(table, slices.Clone) }

// View returns the rows from first up to end, in the table's own memory.
func View[T any](table [][]T, first, end int) [][]T {
	return each(table, func(column []T) []T { return column[first:end] })
}

func each[T any](table [][]T, change func([]T) []T) [][]T {
	changed := slices.Clone(table)
	for j, column := range changed {
		if column != nil {
			changed[j] = change(column)
		}
	}
	return changed
}

// HasGap reports whether any column has a gap in the row.
func HasGap(table [][]float64, row int) bool {
	return slices.ContainsFunc(table, func(column []float64) bool { return math.IsNaN(column[row]) })
}

// HasValue reports whether any column has a value in the row.
func HasValue(table [][]float64, row int) bool {
	return slices.ContainsFunc(table, func(column []float64) bool { return !math.IsNaN(column[row]) })
}
