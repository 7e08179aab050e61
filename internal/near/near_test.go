package near

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// cloud draws points in the unit cube. With ties, they lie on a coarse lattice.
func cloud(n, dim int, ties bool) []Point {
	rng := rand.New(rand.NewPCG(uint64(n), uint64(dim)))
	points := make([]Point, n)
	for i := range points {
		for a := range dim {
			if points[i][a] = rng.Float64(); ties {
				points[i][a] = math.Round(8*points[i][a]) / 8
			}
		}
	}
	return points
}

func forClouds(t *testing.T, check func(t *testing.T, tree *Tree, dim int)) {
	for _, n := range []int{1, 2, 17, 500} {
		for dim := 1; dim <= 3; dim++ {
			for _, ties := range []bool{false, true} {
				t.Run(fmt.Sprint(n, dim, ties), func(t *testing.T) { check(t, New(cloud(n, dim, ties)), dim) })
			}
		}
	}
}

// distances returns the sorted squared distances from p to the chosen points.
func distances(tree *Tree, p Point, chosen func(position int) bool) (squared []float64) {
	for i := range tree.points {
		if chosen(i) {
			squared = append(squared, squaredDistance(&p, &tree.points[i]))
		}
	}
	slices.Sort(squared)
	return squared
}

func among(positions []int32) func(int) bool {
	return func(i int) bool { return slices.Contains(positions, int32(i)) }
}

func TestOrderLeadsBackToTheInput(t *testing.T) {
	input := cloud(20000, 3, false)
	tree := New(slices.Clone(input))
	for position, index := range tree.Order() {
		if tree.points[position] != input[index] {
			t.Fatalf("position %d is not input %d", position, index)
		}
	}
}

// spacings returns each point's squared distance to the earlier ones, by rank.
func spacings(o *Ordering) []float64 {
	var s Searcher
	points := o.tree.points
	spacing := make([]float64, len(points))
	for i := range points {
		spacing[o.Rank(i)] = math.Inf(1)
		for _, j := range s.Earlier(o, i, 1) {
			spacing[o.Rank(i)] = squaredDistance(&points[i], &points[j])
		}
	}
	return spacing
}

func TestMaxMinTakesTheFarthestPoint(t *testing.T) {
	forClouds(t, func(t *testing.T, tree *Tree, _ int) {
		o := tree.MaxMin()
		room := slices.Repeat([]float64{math.Inf(1)}, len(tree.points))
		for rank := range int32(len(room)) {
			next := slices.Index(o.rank, rank)
			if room[next] != slices.Max(room) {
				t.Fatalf("rank %d has room %g, but %g was on offer", rank, room[next], slices.Max(room))
			}
			for i := range room {
				room[i] = min(room[i], squaredDistance(&tree.points[i], &tree.points[next]))
			}
		}
	})
}

func TestMaxMinOfManyPointsIsNearlyExact(t *testing.T) {
	spacing := spacings(New(cloud(30000, 2, false)).MaxMin())
	early, later := 0, 0.0
	for _, s := range slices.Backward(spacing) {
		if later = max(later, s); s < later {
			early++
		}
	}
	if early > len(spacing)/50 {
		t.Errorf("%d of %d points came before one with more room", early, len(spacing))
	}
}

func TestScatteredSpreadsTheFirstPointsEvenly(t *testing.T) {
	line := make([]Point, 1000)
	for i := range line {
		line[i][0] = float64(i)
	}
	o, cells := New(line).Scattered(), map[int]int{}
	last := slices.Sorted(slices.Values(o.rank))[len(line)/10]
	for position, rank := range o.rank {
		if rank < last {
			cells[int(line[position][0])/125]++
		}
	}
	for cell := range 8 {
		if cells[cell] < 11 || cells[cell] > 14 {
			t.Errorf("eighth %d has %d of the first 100 points", cell, cells[cell])
		}
	}
}

func TestEarlierMatchesBruteForce(t *testing.T) {
	forClouds(t, func(t *testing.T, tree *Tree, _ int) {
		var s Searcher
		o := tree.MaxMin()
		for i, p := range tree.points {
			earlier := func(j int) bool { return o.Rank(j) < o.Rank(i) }
			found := among(s.Earlier(o, i, 10))
			got := distances(tree, p, func(j int) bool { return found(j) && earlier(j) })
			if want := distances(tree, p, earlier); !slices.Equal(got, want[:min(10, len(want))]) {
				t.Fatalf("position %d: got %v", i, got)
			}
		}
	})
}

func TestReachMatchesBruteForce(t *testing.T) {
	forClouds(t, func(t *testing.T, tree *Tree, dim int) {
		var s Searcher
		for _, p := range cloud(20, dim, false) {
			want := append(distances(tree, p, func(int) bool { return true }), math.Inf(1))[1]
			if got := s.Reach(tree, p, 2); got != math.Sqrt(want) {
				t.Fatalf("from %v: got %g, want %g", p, got, math.Sqrt(want))
			}
		}
	})
}

func TestAroundHoldsTheNearestOfEachSector(t *testing.T) {
	forClouds(t, func(t *testing.T, tree *Tree, dim int) {
		var s Searcher
		for _, p := range append(cloud(20, dim, false), cloud(20, dim, true)...) {
			p[0] = 1.5*p[0] - 0.25
			found := s.Around(tree, p, dim, 24)
			if got := len(distances(tree, p, among(found))); got != len(found) || got != min(24, len(tree.points)) {
				t.Fatalf("from %v: %d distinct points of %d", p, got, len(found))
			}
			for sector := range 8 {
				inside := func(j int) bool { return s.sectorOf(lag(&tree.points[j], &s.from)) == sector }
				want := distances(tree, p, inside)
				got := distances(tree, p, func(j int) bool { return inside(j) && among(found)(j) })
				if share := min(3, len(want)); len(got) < share || !slices.Equal(got[:share], want[:share]) {
					t.Fatalf("from %v, sector %d: got %v, want %v", p, sector, got, want[:share])
				}
			}
		}
	})
}

func BenchmarkEarlier(b *testing.B) {
	for _, n := range []int{1e3, 1e5, 1e6} {
		points := cloud(n, 2, false)
		b.Run(fmt.Sprint("order/", n), func(b *testing.B) {
			for b.Loop() {
				New(slices.Clone(points)).MaxMin()
			}
		})
		b.Run(fmt.Sprint("search/", n), func(b *testing.B) {
			var s Searcher
			o := New(points).MaxMin()
			for i := 0; b.Loop(); i++ {
				s.Earlier(o, i%n, 31)
			}
		})
	}
}

func BenchmarkAround(b *testing.B) {
	for dim := 2; dim <= 3; dim++ {
		tree, targets := New(cloud(1e4, dim, false)), cloud(1000, dim, false)
		b.Run(fmt.Sprint(dim), func(b *testing.B) {
			var s Searcher
			for i := 0; b.Loop(); i++ {
				s.Around(tree, targets[i%len(targets)], dim, 64)
			}
		})
	}
}
