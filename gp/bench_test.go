package gp

import (
	"fmt"
	"testing"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/shared"
)

func walkerLake(t testing.TB) Samples {
	table := shared.Columns(t, "../examples/walker_train.csv", "X", "Y", "V")
	return Samples{Coords: table[:2], Values: table[2:]}
}

func BenchmarkFitWalkerLake(b *testing.B) {
	s := walkerLake(b)
	for _, cov := range []string{"exponential", "spherical(anisotropic)", "exponential+spherical"} {
		b.Run(cov, func(b *testing.B) {
			for b.Loop() {
				fit(b, s, options("boxcox", cov))
			}
		})
	}
}

func BenchmarkPredictWalkerLake(b *testing.B) {
	m, grid := fit(b, walkerLake(b), options("boxcox", "")), cols.New(2, 260*300)
	for i := range grid[0] {
		grid[0][i], grid[1][i] = float64(1+i%260), float64(1+i/260)
	}
	for _, ground := range []bool{false, true} {
		b.Run(fmt.Sprint("ground=", ground), func(b *testing.B) {
			for b.Loop() {
				predict(b, m, grid, Query{Quantiles: []float64{0.1, 0.5, 0.9}, Ground: ground})
			}
		})
	}
}

// BenchmarkScaling fits n samples and predicts at as many scattered targets.
func BenchmarkScaling(b *testing.B) {
	for _, n := range []int{1e4, 1e5, 1e6} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			s, targets := waves(n), scatter(random(2), n, 2)
			for b.Loop() {
				predict(b, fit(b, s, options("boxcox", "")), targets, Query{})
			}
		})
	}
}
