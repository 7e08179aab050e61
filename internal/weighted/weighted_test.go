package weighted

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
)

func draw(n int) (x, y, weights []float64) {
	rng := rand.New(rand.NewPCG(1, uint64(n)))
	for range n {
		g := rng.NormFloat64()
		x, y = append(x, math.Sinh(5*g)), append(y, math.Round(3*(g+rng.NormFloat64())))
		weights = append(weights, 0.1+rng.Float64())
	}
	return x, y, weights
}

func TestMomentsAgreeWithGonum(t *testing.T) {
	x, y, weights := draw(1300)
	mean, std := MeanStd(x, weights)
	wantMean, wantStd := stat.PopMeanStdDev(x, weights)
	for _, pair := range [][2]float64{{mean, wantMean}, {std, wantStd}, {Correlation(x, y, weights), stat.Correlation(x, y, weights)}} {
		if math.Abs(pair[0]/pair[1]-1) > 1e-12 {
			t.Errorf("got %v, want %v", pair[0], pair[1])
		}
	}
}

func TestSortedIsAStableSort(t *testing.T) {
	for _, n := range []int{1, 24, 25, 700, 50_000} {
		spread, tied, weights := draw(n)
		for _, x := range [][]float64{spread, tied} {
			order := make([]int, n)
			for i := range order {
				order[i] = i
			}
			slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(x[a], x[b]) })
			values, sortedWeights := Sorted(x, weights)
			for k, i := range order {
				if values[k] != x[i] || x[i] != 0 && sortedWeights[k] != weights[i] { // -0 sorts before 0
					t.Fatalf("n = %d: place %d has %v, want %v", n, k, values[k], x[i])
				}
			}
		}
	}
}

func TestSharesAndQuantiles(t *testing.T) {
	x, weights := []float64{3, 1, 2, 2}, []float64{4, 1, 1, 2}
	for _, pair := range [][2][]float64{
		{SharesAtOrBelow([]float64{0, 2, 2.5, 3}, x, weights), {0, 0.5, 0.5, 1}},
		{Quantiles(x, weights, 0, 0.125, 0.5625, 1), {1, 1.5, 2.5, 3}},
		{Quantiles([]float64{10, 0, 20}, []float64{1, 1, 1}, 0.25, 1), {5, 20}},
	} {
		if !slices.Equal(pair[0], pair[1]) {
			t.Errorf("got %v, want %v", pair[0], pair[1])
		}
	}
}
