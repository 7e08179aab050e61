package quad

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/integrate/quad"
)

func TestHermiteAgreesWithGonum(t *testing.T) {
	all, allWeights := make([]float64, hermiteOrder), make([]float64, hermiteOrder)
	quad.Hermite{}.FixedLocations(all, allWeights, math.Inf(-1), math.Inf(1))
	nodes, weights := FineHermite()
	first := slices.IndexFunc(all, func(x float64) bool { return x*math.Sqrt2 > -hermiteReach })
	if len(nodes) != hermiteOrder-2*first {
		t.Fatalf("there are %d nodes, want %d", len(nodes), hermiteOrder-2*first)
	}
	for k, node := range nodes {
		x, w := all[first+k]*math.Sqrt2, allWeights[first+k]/math.SqrtPi
		if !(math.Abs(node-x) < 1e-12 && math.Abs(weights[k]/w-1) < 1e-10) {
			t.Errorf("node %d is %v with weight %v, want %v with %v", k, node, weights[k], x, w)
		}
	}
}

func TestSobolAgreesWithSciPy(t *testing.T) {
	points := Sobol(MaxDimensions, 4096)
	for i, want := range map[int][]float64{
		5:    {3584, 3584, 512, 1536, 512, 3584},
		1000: {900, 396, 2124, 3684, 3148, 1620},
		4095: {1, 3855, 1369, 1601, 1413, 3747},
	} {
		for k, j := range []int{0, 1, 2, 7, 100, 511} {
			if got := 4096 * points[j][i]; got != want[k] {
				t.Errorf("point %d, dimension %d is %v/4096, want %v", i, j, got, want[k])
			}
		}
	}
}

func TestScramblingKeepsOnePointInEachBox(t *testing.T) {
	const n = 256
	points := ScrambledSobol(20, n, 1)
	for across := 1; across <= n; across *= 2 {
		boxes := map[[2]int]bool{}
		for i := range n {
			boxes[[2]int{int(points[0][i] * float64(across)), int(points[1][i] * float64(n/across))}] = true
		}
		if len(boxes) != n {
			t.Errorf("%d boxes across: %d of %d have a point", across, len(boxes), n)
		}
	}
	other := ScrambledSobol(20, n, 2)
	for j, column := range points {
		for i, v := range slices.Sorted(slices.Values(column)) {
			if v*n <= float64(i) || v*n >= float64(i+1) {
				t.Fatalf("dimension %d: point %d in order is %v", j, i, v)
			}
		}
		if slices.Equal(column, other[j]) {
			t.Errorf("dimension %d does not depend on the seed", j)
		}
	}
}
