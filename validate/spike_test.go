package validate

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/anamorph/anamorph/gp"
)

func TestAMapOfMostlyZerosKeepsItsMetal(t *testing.T) {
	for seed := range uint64(4) {
		rng := random(seed)
		s := field(rng, scatter(rng, 300), 30, 30, func(z float64) float64 {
			if z < 1 {
				return 0
			}
			return math.Exp(z)
		})
		m, _ := auto(t, s, Options{})
		mapped := must(m.Predict(t.Context(), scatter(rng, 2000), gp.Query{}))[0].Mean
		within(t, "the map's mean over the samples'", stat.Mean(mapped, nil)/stat.Mean(s.Values[0], nil), 1, 0.2)
	}
}
