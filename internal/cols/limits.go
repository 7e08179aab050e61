package cols

import (
	"math"
	"slices"
)

// Side returns −1 if a value is below the limit that stands for it, 1 if it is above,
// and else 0. The marks, or any column of them, may be nil.
func Side(censored [][]int8, column, row int) int8 {
	if censored == nil || censored[column] == nil {
		return 0
	}
	return censored[column][row]
}

// HasLimit reports whether any column has a limit in the row.
func HasLimit(censored [][]int8, row int) bool {
	return slices.ContainsFunc(censored, func(sides []int8) bool { return sides != nil && sides[row] != 0 })
}

// WithoutLimits returns the table with a gap in place of each limit. It shares the
// columns that have no marks.
func WithoutLimits(table [][]float64, censored [][]int8) [][]float64 {
	table = slices.Clone(table)
	for j, sides := range censored {
		if sides != nil {
			table[j] = slices.Clone(table[j])
		}
		for i, side := range sides {
			if side != 0 {
				table[j][i] = math.NaN()
			}
		}
	}
	return table
}
