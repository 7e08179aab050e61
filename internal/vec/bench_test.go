package vec

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func BenchmarkKernels(b *testing.B) {
	rng := rand.New(rand.NewPCG(8, 8))
	x, y, dst := uniform(rng, Tile, 0, 1), uniform(rng, Tile, 0, 1), make([]float64, Tile)
	index, found := make([]int32, Tile), make([]int32, Tile)
	few, some, many := uniform(rng, 10, 0, 1), uniform(rng, 1e4, 0, 1), uniform(rng, 1e6, 0, 1)
	slices.Sort(few)
	slices.Sort(some)
	slices.Sort(many)
	Search(index, y, few)
	pieces := slices.Repeat([][4]float64{{0, 1, 0.5, 0.5}}, len(few)+1)

	others := []mapping{
		{name: "Dot", kernel: func(_, x, y []float64) { Dot(x, y) }},
		{name: "Outside", kernel: func(_, x, _ []float64) { Outside(x, 0, 1) }},
		{name: "Sum", kernel: func(_, x, _ []float64) { Sum(x) }},
		{name: "RationalRoot", kernel: func(d, x, _ []float64) { RationalRoot(d, pieces, index, x) }},
		{name: "Search1e4", kernel: func(_, x, _ []float64) { Search(found, x, some) }},
		{name: "Bin", kernel: func(d, x, _ []float64) { Bin(found, d, x, 9) }},
		{name: "Search10", kernel: func(_, x, _ []float64) { Search(found, x, few) }},
		{name: "Search1e6", kernel: func(_, x, _ []float64) { Search(found, x, many) }},
		{name: "Gather", kernel: func(d, _, _ []float64) { Gather(d, many, index) }},
		{name: "Cubic", kernel: func(d, x, _ []float64) { Cubic(d, nil, pieces, index, x) }},
		{name: "CubicRoot", kernel: func(d, x, _ []float64) { CubicRoot(d, pieces, index, x) }},
	}
	for _, m := range slices.Concat(mappings, others) {
		for _, p := range Paths() {
			b.Run(m.name+"/"+p.String(), func(b *testing.B) {
				defer Use(p)()
				for b.Loop() {
					m.kernel(dst, x, y)
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*Tile), "ns/value")
			})
		}
	}
}
