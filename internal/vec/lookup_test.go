package vec

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestBin(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(4, 4))
		for n := range longestTest {
			x := append(uniform(rng, n, -3, 12), oddValues...)
			rng.Shuffle(len(x), func(i, j int) { x[i], x[j] = x[j], x[i] })
			index, offset := slices.Repeat([]int32{-1}, len(x)+1), slices.Clone(x)
			Bin(index[:len(x)], offset, offset, 9)
			for i, v := range x {
				want := pick(math.IsNaN(v), 0, min(max(math.Floor(v), 0), 9))
				if index[i] != int32(want) || !identical(offset[i], v-want) {
					t.Fatalf("Bin(%v) = %d, %v", v, index[i], offset[i])
				}
			}
			back := slices.Clone(offset)
			Unbin(back, index[:len(x)], back, -2, 0.25)
			for i, got := range back {
				if want := (float64(index[i]-2) + offset[i]) / 4; !identical(got, want) {
					t.Fatalf("Unbin(%d, %v) = %v, want %v", index[i], offset[i], got, want)
				}
			}
			if index[len(x)] != -1 {
				t.Fatalf("Bin wrote past its %d values", len(x))
			}
		}
	})
}

func TestSearchCountsBreaks(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(5, 5))
		for _, n := range []int{0, 1, 2, 3, 10, longestScan, longestScan + 1, 127, 128, 1000} {
			breaks := uniform(rng, n, -2, 2)
			copy(breaks, breaks[n-n/4:]) // Ties.
			slices.Sort(breaks)
			x := slices.Concat(oddValues, uniform(rng, 300, -3, 3), breaks)
			index := slices.Repeat([]int32{-1}, len(x))
			Search(index, x, breaks)
			for i, v := range x {
				if want := countWithinGo(breaks, -2, v); index[i] != int32(want) {
					t.Fatalf("Search(%v) among %d = %d, want %v", v, n, index[i], want)
				}
			}
		}
	})
}

func TestLookupsReadTheRowOrTheLast(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(6, 6))
		rows, firsts := make([][4]float64, 7), make([]float64, 7)
		for k := range rows {
			rows[k] = [4]float64{float64(k), float64(10 + k), float64(k * k), float64(-3 - k)}
			firsts[k] = rows[k][0]
		}
		for n := range longestTest {
			index, x := make([]int32, n), make([]float64, n)
			for i := range index {
				index[i] = []int32{0, 1, 2, 3, 4, 5, 6, 7, -1, math.MaxInt32, math.MinInt32}[rng.IntN(11)]
				x[i] = float64(rng.IntN(33)-16) / 8
			}
			var got [8][]float64
			for j := range got {
				got[j] = slices.Clone(x)
			}
			Gather4(got[0], got[1], got[2], got[3], rows, index)
			Gather(got[4], firsts, index)
			Cubic(got[5], nil, rows, index, got[5])
			Cubic(got[6], got[7], rows, index, got[6])
			for i, v := range x {
				c := rows[6]
				if k := index[i]; k >= 0 && k < 6 {
					c = rows[k]
				}
				value, slope := c[0]+c[1]*v+c[2]*v*v+c[3]*v*v*v, c[1]+2*c[2]*v+3*c[3]*v*v
				for j, want := range []float64{c[0], c[1], c[2], c[3], c[0], value, value, slope} {
					if got[j][i] != want {
						t.Fatalf("output %d for index %d at %d of %d = %v, want %v", j, index[i], i, n, got[j][i], want)
					}
				}
			}
		}
	})
}

// rootsOf solves one piece for all of y.
func rootsOf(piece [4]float64, y []float64) []float64 {
	roots := slices.Clone(y)
	CubicRoot(roots, [][4]float64{{}, piece}, slices.Repeat([]int32{1}, len(y)), roots)
	return roots
}

func TestCubicRootSolvesToRounding(t *testing.T) {
	planted := uniform(rand.New(rand.NewPCG(7, 7)), rootBlock, 0, 1)
	for small := 0.1; small > 1e-14; small /= 7 {
		planted = append(planted, small, 1-small)
	}
	planted = append(planted, 0, 0.5, 1)
	slopes := []float64{1e-12, 1e-7, 1e-3, 0.1, 0.5, 1, 1.04, 1.5, 1.9, 2}
	onEachPath(t, func(t *testing.T) {
		for _, height := range []float64{1, 3e-200, 7e200} {
			for _, first := range slopes {
				for _, last := range slopes {
					c := [4]float64{0, height * first, height * (3 - 2*first - last), height * (first + last - 2)}
					at := func(v float64) float64 { return v * (c[1] + v*(c[2]+v*c[3])) }
					y := make([]float64, len(planted))
					for i, v := range planted {
						y[i] = at(v)
					}
					ends := [4]float64{0, 1 / height, first, last}
					for i, root := range rootsOf(ends, y) {
						// Relative to y, so that a flat start is solved as well as a steep one.
						if !(math.Abs(at(root)-y[i]) <= 2e-15*y[i]) || !identical(root, rootsOf(ends, y[i:i+1])[0]) {
							t.Fatalf("root of %v = %v is %v, want %v", c, y[i], root, planted[i])
						}
					}
				}
			}
		}
	})
}

func TestCubicRootBeyondThePiece(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		y := []float64{math.Inf(-1), -1e300, 0, 4, 1e300, math.NaN()}
		for piece, want := range map[[4]float64][]float64{
			{1, 0.5, 1, 1}:     {math.Inf(-1), -5e299, -0.5, 1.5, 5e299, math.NaN()},
			{1, 0.5, 0.5, 0.5}: {0, 0, 0, 1, 1, math.NaN()},
		} {
			if got := rootsOf(piece, y); !slices.EqualFunc(got, want, identical) {
				t.Errorf("roots of %v = %v, want %v", piece, got, want)
			}
		}
	})
}

func TestRationalRoot(t *testing.T) {
	planted := append(uniform(rand.New(rand.NewPCG(9, 9)), longestTest, 0, 1), 0, 1)
	onEachPath(t, func(t *testing.T) {
		for _, ends := range [][2]float64{{1, 1}, {0.01, 2}, {2, 0.01}, {0.1, 0.1}, {2, 2}} {
			alpha, beta, want := ends[0], ends[1], planted
			if alpha == 1 {
				want = append([]float64{-40, 40}, planted...)
			}
			y := make([]float64, len(want))
			for i, v := range want {
				y[i] = 3 + 2*(v*v+alpha*v*(1-v))/(1+(alpha+beta-2)*v*(1-v))
			}
			RationalRoot(y, [][4]float64{{}, {3, 0.5, alpha, -alpha - beta}}, slices.Repeat([]int32{1}, len(y)), y)
			for i, got := range y {
				if !(math.Abs(got-want[i]) < 1e-12) {
					t.Fatalf("with end slopes %v the root is %v, want %v", ends, got, want[i])
				}
			}
		}
	})
}

func TestWeightedRuns(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(5, 5))
		first, offsets := []int32{7, 0, 34, 7, 1}, []int32{3, 0, 50}
		table, weights, got := uniform(rng, 100, -1, 1), uniform(rng, 15, -1, 1), make([]Run, 5)
		WeightedRuns(got, table, first, offsets, weights)
		for i, run := range got {
			for c, left := range run {
				for j, offset := range offsets {
					left -= weights[5*j+i] * table[int(first[i]+offset)+c]
				}
				if !(math.Abs(left) < 1e-15) {
					t.Fatalf("value %d of run %d is off by %v", c, i, left)
				}
			}
		}
		defer func() {
			if recover() == nil {
				t.Error("a run past the table's end was read")
			}
		}()
		WeightedRuns(got[:1], table, []int32{35}, offsets, weights[:3])
	})
}
