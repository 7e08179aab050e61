package warptest

import (
	"math"
	"slices"
	"testing"

	"github.com/anamorph/anamorph/internal/normal"
	"github.com/anamorph/anamorph/warp"
)

// checkMonotone demands that an elementwise warping keeps or reverses the order of all
// values, backward too, so that a limit bounds a half-line of latent values. Backward may
// stand still, at an edge of the support.
func checkMonotone(t *testing.T, c Case, w warp.Warping) {
	if !w.Shape().Elementwise {
		t.Skip("the warping mixes columns")
	}
	for j, data := range c.Data {
		column, x := warp.Column(w, j), slices.Compact(slices.Sorted(slices.Values(data)))
		z, _ := forward(t, column, [][]float64{x})
		first, rise := z[0][0], z[0][len(x)-1]-z[0][0]
		for i := 1; i < len(x); i++ {
			if !((z[0][i]-z[0][i-1])*rise > 0) {
				t.Fatalf("column %d: forward turns or stands still between %v and %v", j, x[i-1], x[i])
			}
		}
		back := backward(t, column, table(1, 401, func(_, i int) float64 { return first + rise*math.Sinh(float64(i-200)/30) }))
		if !slices.IsSorted(back[0]) {
			t.Errorf("column %d: backward is not monotone, or not in the direction of forward", j)
		}
	}
}

// checkLimits turns each column's extreme values into limits, which may lie on an edge of
// the support. Below and above a limit, the probabilities must add up to the density of
// the row's other values, and the values must be on their side.
func checkLimits(t *testing.T, c Case, w warp.Warping) {
	if c.Lossy || c.Closed {
		t.Skip("a row's values do not each have a density")
	}
	z, _ := forward(t, w, c.Data)
	for j, data := range c.Data {
		rows := []int{0}
		if w.Shape().Elementwise {
			rows = append(rows, slices.Index(data, slices.Min(data)), slices.Index(data, slices.Max(data)))
		}
		for _, i := range rows {
			checkLimitAt(t, c, w, z, j, i)
		}
	}
}

func checkLimitAt(t *testing.T, c Case, w warp.Warping, z [][]float64, column, row int) {
	const below, above, gap = 0, 1, 2
	x := table(len(c.Data), 3, func(j, _ int) float64 { return c.Data[j][row] })
	limit, censored := x[column][0], make([][]int8, len(x))
	x[column][gap], censored[column] = math.NaN(), []int8{-1, 1, 0}
	// The prior is centred on the row, with a part of the data's spread.
	prior := warp.Prior{
		Mean:     table(len(z), 3, func(j, _ int) float64 { return z[j][row] }),
		Variance: table(len(z), 3, func(j, _ int) float64 { return math.Pow((slices.Max(z[j])-slices.Min(z[j]))/20, 2) }),
	}
	done, err := warp.Complete(t.Context(), w, x, censored, prior)
	if err != nil {
		t.Fatal(err)
	}
	low, high := math.Exp(done.LogProb[below]-done.LogProb[gap]), math.Exp(done.LogProb[above]-done.LogProb[gap])
	if !(math.Abs(low+high-1) < 0.01) {
		t.Errorf("column %d is below %v with probability %v, and above with %v", column, limit, low, high)
	}
	if !w.Shape().Elementwise {
		return
	}
	_, shift, _ := normal.Truncated(0, math.Inf(1))
	if got := math.Abs(done.Mean[column][below]-z[column][row]) / math.Sqrt(prior.Variance[column][0]); !(math.Abs(got-shift) < 1e-6) {
		t.Errorf("column %d below %v has a mean %v standard deviations from the limit, want %v", column, limit, got, shift)
	}
	back := backward(t, w, done.Mean)[column]
	if slack := c.Tolerance * slices.Max(c.Data[column]); back[below] > limit+slack || back[above] < limit-slack {
		t.Errorf("column %d comes back as %v from below %v, and as %v from above", column, back[below], limit, back[above])
	}
}
