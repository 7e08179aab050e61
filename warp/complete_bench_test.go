package warp_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/anamorph/anamorph/warp"
)

// BenchmarkLimits has every other column below detection in about a third of the rows.
func BenchmarkLimits(b *testing.B) {
	for _, c := range []struct {
		chain       string
		width, rows int
	}{{"auto", 1, 100_000}, {"log | pca", 8, 5000}, {"ilr(total=1e6) | pca", 8, 5000}, {"ilr(total=1e6) | pca", 40, 1000}} {
		x, censored := censor(lognormals(1, c.width, c.rows), func(j, _ int) (lo, hi float64) { return []float64{0.6, 0}[j%2], math.Inf(1) })
		name := fmt.Sprintf("%s/%dx%d", c.chain, c.rows, c.width)
		b.Run("train/"+name, func(b *testing.B) {
			for b.Loop() {
				trainCensored(b, c.chain, x, censored, nil)
			}
		})
		b.Run("complete/"+name, func(b *testing.B) {
			w, _ := trainCensored(b, c.chain, x, censored, nil)
			for b.Loop() {
				complete(b, w, x, censored, warp.Prior{})
			}
		})
	}
}
