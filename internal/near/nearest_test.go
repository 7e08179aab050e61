package near

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestNearestAndDistanceWhereAgreeWithSorting(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	points, positions := make([]Point, 500), make([]int32, 500)
	for i := range points {
		points[i], positions[i] = Point{rng.Float64(), rng.Float64(), rng.Float64()}, int32(i)
	}
	tree, rare := New(points), func(position int32) bool { return position%37 == 0 }
	var s Searcher
	for range 50 {
		p := Point{rng.Float64(), rng.Float64(), rng.Float64()}
		distance := func(position int32) float64 { return math.Sqrt(squaredDistance(&p, &points[position])) }
		slices.SortFunc(positions, func(a, b int32) int { return cmp.Compare(distance(a), distance(b)) })
		if got := s.Nearest(tree, p, 9); !slices.Equal(got, positions[:9]) {
			t.Fatalf("the nearest are %v, want %v", got, positions[:9])
		}
		if got, want := s.DistanceWhere(tree, p, rare), distance(positions[slices.IndexFunc(positions, rare)]); got != want {
			t.Fatalf("the distance is %g, want %g", got, want)
		}
	}
}
