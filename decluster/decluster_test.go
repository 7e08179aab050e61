package decluster_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/anamorph/anamorph/decluster"
	"github.com/anamorph/anamorph/internal/shared"
	"github.com/anamorph/anamorph/table"
)

func weigh(t testing.TB, coords [][]float64, options decluster.Options) []float64 {
	t.Helper()
	weights, err := decluster.Weights(t.Context(), coords, options)
	if err != nil {
		t.Fatal(err)
	}
	return weights
}

func checkClose(t *testing.T, got, want []float64, tolerance float64) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, tolerance), cmpopts.EquateNaNs()); diff != "" {
		t.Error(diff)
	}
}

func ExampleWeights() {
	lonLat := [][]float64{{-91.20, -91.19, -91.20, -90.00}, {29.50, 29.50, 29.51, 30.40}}
	weights, err := decluster.Weights(context.Background(), lonLat, decluster.Options{Cell: []float64{0.5}, Origins: 1})
	fmt.Printf("%.4f %v\n", weights, err)
	// Output: [0.6667 0.6667 0.6667 2.0000] <nil>
}

func TestSmallCases(t *testing.T) {
	nan := math.NaN()
	for name, c := range map[string]struct {
		coords     [][]float64
		cell, want []float64
	}{
		"tiny cell":  {[][]float64{{-91.20, -91.19, -91.20, -90}, {29.5, 29.5, 29.51, 30.4}}, []float64{1e-9}, []float64{1, 1, 1, 1}},
		"gap":        {[][]float64{{0, 0, nan, 9}}, []float64{1}, []float64{0.75, 0.75, nan, 1.5}},
		"one sample": {[][]float64{{3}, {4}}, nil, []float64{1}},
		"one place":  {[][]float64{{3, 3}, {4, 4}, {5, 5}}, nil, []float64{1, 1}},
		"per axis":   {[][]float64{{0, 0, 0}, {0, 0, 0}, {0, 0, 5}}, []float64{100, 100, 1}, []float64{0.75, 0.75, 1.5}},
	} {
		t.Run(name, func(t *testing.T) {
			checkClose(t, weigh(t, c.coords, decluster.Options{Cell: c.cell}), c.want, 1e-12)
		})
	}
}

func TestBadInput(t *testing.T) {
	line := [][]float64{{1, 2}}
	for _, c := range []struct {
		coords [][]float64
		cell   []float64
	}{
		{nil, nil}, {[][]float64{{}}, nil}, {[][]float64{{1}, {1, 2}}, nil}, {[][]float64{{1, math.Inf(1)}}, nil},
		{line, []float64{0}}, {line, []float64{math.NaN()}}, {line, []float64{1, 1}},
	} {
		if _, err := decluster.Weights(t.Context(), c.coords, decluster.Options{Cell: c.cell}); err == nil {
			t.Errorf("no error for %v", c)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := decluster.Weights(ctx, line, decluster.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling: %v", err)
	}
}

func read(t *testing.T, name string, columns ...string) [][]float64 {
	t.Helper()
	var options table.Options
	for _, column := range columns {
		options.Columns = append(options.Columns, table.Column{Name: column})
	}
	r, err := table.Open(t.Context(), shared.Path(t, name), options)
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	b, err := r.Numbers(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return b.Columns
}

func TestAgreesWithGSLIB(t *testing.T) {
	data := read(t, "data/gslib/cluster.dat", "Xlocation", "Ylocation", "Primary")
	curve := read(t, "data/gslib/declus_summary.out", "Cell Size", "Declustered Mean")
	means, err := decluster.Means(t.Context(), data[:2], data[2], curve[0][1:], 5)
	if err != nil {
		t.Fatal(err)
	}
	checkClose(t, means, curve[1][1:], 6e-4)
	if best := curve[0][1+floats.MinIdx(means)]; best != 5 {
		t.Errorf("the least mean is at cell %v, not 5", best)
	}
	// The first 97 samples lie on a stratified grid of spacing 5.
	cell, _ := decluster.CellSize(t.Context(), data[:2])
	checkClose(t, cell, []float64{5, 5}, 0.75)
}

// campaign returns a 20 × 20 grid of spacing 10, and infill around two places.
func campaign(infill int) [][]float64 {
	random := rand.New(rand.NewPCG(1, 2))
	var x, y []float64
	for i := range 400 {
		x, y = append(x, float64(i%20*10)), append(y, float64(i/20*10))
	}
	for i := range infill {
		corner := float64(20 + i%2*110)
		x, y = append(x, corner+30*random.Float64()), append(y, corner+30*random.Float64())
	}
	return [][]float64{x, y}
}

// drill turns collars into holes with a sample every half unit.
func drill(collars [][]float64, samples func(hole int) int) [][]float64 {
	holes := make([][]float64, 3)
	for i, x := range collars[0] {
		for k := range samples(i) {
			holes[0], holes[1], holes[2] = append(holes[0], x), append(holes[1], collars[1][i]), append(holes[2], -float64(k)/2)
		}
	}
	return holes
}

func TestCellSizeIsTheSparseSpacing(t *testing.T) {
	remote, twins, fields := campaign(400), campaign(400), campaign(400)
	for a := range 2 {
		remote[a] = append(remote[a], 1e5)
		twins[a] = slices.Repeat(twins[a], 2)
		for _, x := range slices.Clone(fields[a]) {
			fields[a] = append(fields[a], x+3000)
		}
	}
	for name, coords := range map[string][][]float64{
		"grid": campaign(0), "infill": campaign(400), "mostly infill": campaign(8000),
		"remote sample": remote, "twins": twins, "two fields": fields,
		"drill holes": drill(campaign(100), func(int) int { return 60 }),
		"line":        {slices.Concat(floats.Span(make([]float64, 101), 0, 1000), campaign(400)[0][400:])},
	} {
		cell, err := decluster.CellSize(t.Context(), coords)
		if err != nil || cell[0] < 7.5 || cell[0] > 12 {
			t.Errorf("%s: cell %v, %v; want about 10", name, cell, err)
		}
	}
}

func TestRecoversTheMeanWithClustersInHighsAndLows(t *testing.T) {
	coords := campaign(1000)
	bump := func(x float64) float64 { return math.Exp(-x * x / 400) }
	for name, field := range map[string]func(x float64) float64{
		"highs": func(x float64) float64 { return bump(x - 35) },
		"lows":  func(x float64) float64 { return -bump(x - 35) },
		"both": func(x float64) float64 {
			return bump(x-35) - bump(x-145)/3
		},
	} {
		var values []float64
		for _, x := range coords[0] {
			values = append(values, field(x))
		}
		truth := stat.Mean(values[:400], nil)
		naive, got := stat.Mean(values, nil), stat.Mean(values, weigh(t, coords, decluster.Options{}))
		if math.Abs(got-truth) > 0.1*math.Abs(naive-truth) {
			t.Errorf("%s: mean %v, truth %v, unweighted %v", name, got, truth, naive)
		}
	}
}

func TestRegularGridKeepsEvenWeights(t *testing.T) {
	if spread := stat.StdDev(weigh(t, campaign(0), decluster.Options{}), nil); spread > 0.06 {
		t.Errorf("the weights spread by %v", spread)
	}
}

func TestHolesWeighByTheirLength(t *testing.T) {
	long := func(hole int) bool { return hole < 200 }
	holes := drill(campaign(0), func(hole int) int {
		if long(hole) {
			return 60
		}
		return 20
	})
	weights := weigh(t, holes, decluster.Options{})
	if share := floats.Sum(weights[:200*60]) / floats.Sum(weights); math.Abs(share-0.75) > 0.04 {
		t.Errorf("three quarters of the ground get %v of the weight", share)
	}
}

func TestUnitOrderAndThreadsDoNotMatter(t *testing.T) {
	coords := campaign(300)
	want := weigh(t, coords, decluster.Options{})
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(5))
	checkClose(t, weigh(t, coords, decluster.Options{}), want, 0)
	for _, axis := range coords {
		floats.Scale(1e-3, axis)
		floats.AddConst(7456, axis)
		slices.Reverse(axis)
	}
	slices.Reverse(want)
	checkClose(t, weigh(t, coords, decluster.Options{}), want, 1e-9)
}

func BenchmarkMillion(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	coords := [][]float64{make([]float64, 1e6), make([]float64, 1e6)}
	for i := range coords[0] {
		scale := 1 / float64(1+i%2*9)
		coords[0][i], coords[1][i] = scale*random.Float64(), scale*random.Float64()
	}
	for b.Loop() {
		weigh(b, coords, decluster.Options{})
	}
}
