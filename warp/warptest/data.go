package warptest

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// Signed returns seeded, correlated columns of both signs, skewed to the right.
func Signed(rows, width int) [][]float64 {
	rng := seeded()
	common := table(1, rows, func(_, _ int) float64 { return rng.NormFloat64() })[0]
	return table(width, rows, func(j, i int) float64 {
		g := 0.6*common[i] + 0.8*rng.NormFloat64()
		return g + 0.05*float64(j%3+1)*g*g
	})
}

// Skewed returns seeded, correlated, positive columns of different sizes.
func Skewed(rows, width int) [][]float64 {
	signed := Signed(rows, width)
	return table(width, rows, func(j, i int) float64 {
		return float64(1+4*j) * math.Pow(math.Log1p(math.Exp(signed[j][i])), 1.5)
	})
}

// Fractions returns seeded, correlated columns between 0 and 1.
func Fractions(rows, width int) [][]float64 {
	signed := Signed(rows, width)
	return table(width, rows, func(j, i int) float64 { return 1 / (1 + math.Exp(-signed[j][i])) })
}

// withZeros sets every tenth value to zero, past the rows where derivatives are taken.
func withZeros(x [][]float64) [][]float64 {
	for _, column := range x {
		for i := 20; i < len(column); i += 10 {
			column[i] = 0
		}
	}
	return x
}

// Parts returns seeded compositions, whose rows sum to the total.
func Parts(rows, width int, total float64) [][]float64 {
	skewed := Skewed(rows, width)
	sums := make([]float64, rows)
	for _, column := range skewed {
		floats.Add(sums, column)
	}
	return table(width, rows, func(j, i int) float64 { return total * skewed[j][i] / sums[i] })
}

// Curved returns two seeded, positive columns that lie along a parabola.
func Curved(rows int) [][]float64 {
	x := Fractions(rows, 2)
	for i, along := range x[0] {
		x[1][i] += 20 * (along - 0.5) * (along - 0.5)
	}
	return x
}
