package mcd

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSearchFindsTheLeastDeterminantOfAllSubsets(t *testing.T) {
	const rows, kept = 12, 9
	random := rand.New(rand.NewPCG(1, 1))
	for range 10 {
		s := sample{make([][]float64, 2), slices.Repeat([]float64{1}, rows), 0.75}
		for j := range s.x {
			for range rows {
				s.x[j] = append(s.x[j], random.NormFloat64()/(0.2+random.Float64()))
			}
		}
		least := math.Inf(1)
		for subset := range uint(1 << rows) {
			if bits.OnesCount(subset) != kept {
				continue
			}
			var x, y, xx, xy, yy float64
			for i := range rows {
				w, u, v := float64(subset>>i&1)/kept, s.x[0][i], s.x[1][i]
				x, y, xx, xy, yy = x+w*u, y+w*v, xx+w*u*u, xy+w*u*v, yy+w*v*v
			}
			least = min(least, math.Log((xx-x*x)*(yy-y*y)-(xy-x*y)*(xy-x*y))/2)
		}
		if found, err := s.search(t.Context(), 1); err != nil || math.Abs(found.logVolume-least) > 1e-10 {
			t.Errorf("got log-volume %v, %v; want %v", found.logVolume, err, least)
		}
	}
}

func TestSelectionAgreesWithRepeatingAndSorting(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 500 {
		var items []weightedValue
		var repeated []float64
		for range 1 + random.IntN(40) {
			value, count := float64(random.IntN(12)), 1+random.IntN(3)
			items = append(items, weightedValue{value, float64(count)})
			repeated = append(repeated, slices.Repeat([]float64{value}, count)...)
		}
		slices.Sort(repeated)
		rank := random.IntN(len(repeated))
		if got := selectByWeight(items, float64(rank+1)); got != repeated[rank] {
			t.Fatalf("value %d of %v is not %v", rank, repeated, got)
		}
	}
}
