package warptest

import (
	"encoding/json"
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/anamorph/anamorph/warp"
)

// checkWeights demands that only the ratios of the weights matter.
func checkWeights(t *testing.T, c Case, unweighted warp.Warping) {
	rng, rows := seeded(), len(c.Data[0])
	want, _ := forward(t, unweighted, c.Data)
	got, _ := forward(t, initialize(t, c, slices.Repeat([]float64{0.1}, rows)), c.Data)
	compare(t, "equal weights against none", got, want, 0)

	uneven := table(1, rows, func(_, _ int) float64 { return 0.2 + rng.Float64() })[0]
	scaled := table(1, rows, func(_, i int) float64 { return 1024 * uneven[i] })[0]
	want, _ = forward(t, initialize(t, c, uneven), c.Data)
	got, _ = forward(t, initialize(t, c, scaled), c.Data)
	compare(t, "scaled weights", got, want, 0)
}

func checkRoundTrip(t *testing.T, c Case, w warp.Warping) {
	z, _ := forward(t, w, c.Data)
	back := backward(t, w, z)
	if !c.Lossy {
		compare(t, "backward of forward", back, c.Data, c.Tolerance)
		return
	}
	again, _ := forward(t, w, back)
	compare(t, "forward of backward", again, z, c.Tolerance)
}

// checkTails sends latent values far beyond the data's backward. Some may have no
// pre-image and stop at a bound, so it is the data that must make the round trip.
func checkTails(t *testing.T, c Case, w warp.Warping) {
	z, _ := forward(t, w, c.Data)
	stretched := func(by float64) [][]float64 {
		return table(len(z), min(len(z[0]), 40), func(j, i int) float64 { return z[j][i] + by*(z[j][i]-z[j][i/2]) })
	}
	for _, by := range []float64{0.5, 2} {
		x := backward(t, w, stretched(by))
		again, logDet := forward(t, w, x)
		compare(t, "round trip in the tails", backward(t, w, again), x, c.Tolerance)
		if sum := slices.Min(logDet) + slices.Max(logDet); math.IsNaN(sum) || math.IsInf(sum, 0) {
			t.Errorf("a log-det in the tails is %v", sum)
		}
	}
	for _, by := range []float64{10, 1e3, 1e30} {
		for _, column := range backward(t, w, stretched(by)) {
			if slices.ContainsFunc(column, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }) {
				t.Errorf("backward is not finite at %g times the data's spread", by)
			}
		}
	}
}

// checkElementwise compares the flag with what swapping a column's values does.
func checkElementwise(t *testing.T, c Case, w warp.Warping) {
	z, logDet := forward(t, w, c.Data)
	if !w.Shape().Elementwise {
		if !c.Closed && len(z) == len(c.Data) && !mixes(t, c, w) {
			t.Error("no column reaches another, but the warping is not flagged elementwise")
		}
		return
	}
	if mixes(t, c, w) {
		t.Error("one column reaches another, but the warping is flagged elementwise")
	}
	sum := make([]float64, len(logDet))
	for j := range z {
		alone, part := forward(t, warp.Column(w, j), c.Data[j:j+1])
		compare(t, "a column alone", alone, z[j:j+1], 0)
		for i := range sum {
			sum[i] += part[i]
		}
	}
	compare(t, "the columns' log-dets", [][]float64{sum}, [][]float64{logDet}, 1e-12)
}

// mixes calls the method itself, since the package function trusts the flag.
func mixes(t *testing.T, c Case, w warp.Warping) bool {
	rows := min(len(c.Data[0]), 32)
	image := func(lowered int) [][]float64 {
		x := table(len(c.Data), rows, func(j, i int) float64 {
			if j == lowered {
				return (c.Data[j][i] + slices.Min(c.Data[j])) / 2
			}
			return c.Data[j][i]
		})
		tile := warp.Tile{X: x, Z: zeros(len(x), rows)}
		if err := w.Forward(tile, new(warp.Scratch)); err != nil {
			t.Fatal(err)
		}
		return tile.Z
	}
	before := image(-1)
	for j := range c.Data {
		for k, after := range image(j) {
			if k != j && !slices.Equal(after, before[k]) {
				return true
			}
		}
	}
	return false
}

func checkSaveAndLoad(t *testing.T, c Case, w warp.Warping) {
	text, err := json.Marshal(w.Spec())
	if err != nil {
		t.Fatal(err)
	}
	var spec warp.Spec
	if err := json.Unmarshal(text, &spec); err != nil {
		t.Fatal(err)
	}
	loaded, err := warp.Load(spec)
	if err != nil {
		t.Fatal(err)
	}
	compare(t, "after loading", results(t, loaded, c.Data), results(t, w, c.Data), 0)
	if again, _ := json.Marshal(loaded.Spec()); string(again) != string(text) || loaded.Shape() != w.Shape() {
		t.Errorf("loading changed the warping from %s to %s", text, again)
	}
	if _, err := warp.Parse(c.Warping.Spec().String()); err != nil {
		t.Errorf("its text does not parse: %v", err)
	}
}

// results returns z, the log-det and the backward image of z, side by side.
func results(t *testing.T, w warp.Warping, x [][]float64) [][]float64 {
	z, logDet := forward(t, w, x)
	return slices.Concat(z, [][]float64{logDet}, backward(t, w, z))
}

func checkAllocation(t *testing.T, c Case, w warp.Warping) {
	tile, grad, dParams := newPullback(t, w, probes(c))
	back := warp.Tile{X: zeros(len(tile.X), tile.Rows()), Z: tile.Z}
	var s warp.Scratch
	for name, method := range map[string]func() error{
		"Forward":  func() error { return w.Forward(tile, &s) },
		"Backward": func() error { return w.Backward(back, &s) },
		"Pullback": func() error { return w.Pullback(tile, grad, dParams, &s) },
	} {
		allocations := testing.AllocsPerRun(5, func() {
			s.Release(warp.Mark{})
			if err := method(); err != nil {
				t.Fatal(err)
			}
		})
		if allocations > 0 {
			t.Errorf("%s allocates %v times per tile", name, allocations)
		}
	}
}

// checkSameBits demands that a row's result depends neither on the number of
// threads nor on its place in the table.
func checkSameBits(t *testing.T, c Case, w warp.Warping) {
	rows, period := 40_000/len(c.Data), len(c.Data[0])
	if w.Shape().Costly {
		rows = 200
	}
	shuffled := func(columns [][]float64) [][]float64 {
		return table(len(columns), rows, func(j, i int) float64 { return columns[j][(7*i+3)%period] })
	}
	x, want := shuffled(c.Data), shuffled(results(t, w, c.Data))
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, threads := range []int{1, 3} {
		runtime.GOMAXPROCS(threads)
		compare(t, "in a larger table", results(t, w, x), want, 0)
	}
	z := zeros(w.Shape().Out, rows)
	if err := warp.ForwardTo(z, nil, w, x); err != nil {
		t.Fatal(err)
	}
	compare(t, "without the log-det", z, want[:len(z)], c.Tolerance)
}
