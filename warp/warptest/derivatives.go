package warptest

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/anamorph/anamorph/warp"
)

// step is that of the central differences, relative to the size of a value.
const step = 1e-6

func (c Case) agree(got, want, size float64) bool {
	return math.Abs(got-want) <= max(1e-5, 10*c.Tolerance)*size
}

// probes returns a few rows at which to take derivatives: some of the data, or
// points between rows where the data lie on kinks or on a bound.
func probes(c Case) [][]float64 {
	return table(len(c.Data), 12, func(j, i int) float64 {
		column := c.Data[j]
		if c.Kinked {
			return 0.613*column[i] + 0.387*slices.Max(column[i+1:i+4])
		}
		return column[i]
	})
}

// tangents returns orthonormal directions that span the data's space: the axes,
// or Helmert's contrasts if rows keep their sum.
func tangents(c Case) [][]float64 {
	width := len(c.Data)
	if !c.Closed {
		return table(width, width, func(k, j int) float64 { return float64(1 - min(1, max(j-k, k-j))) })
	}
	contrasts := zeros(width-1, width)
	for k, v := range contrasts {
		floats.AddConst(1, v[:k+1])
		v[k+1] = -float64(k + 1)
		floats.Scale(1/floats.Norm(v, 2), v)
	}
	return contrasts
}

// directional returns the derivatives of z and of the log-det along a direction.
func directional(t *testing.T, w warp.Warping, x [][]float64, direction []float64) (dz [][]float64, dLogDet []float64) {
	steps := table(1, len(x[0]), func(_, i int) float64 {
		h := math.Inf(1)
		for j, v := range direction {
			if v != 0 {
				h = min(h, step*max(math.Abs(x[j][i]), 0.01*floats.Norm(x[j], math.Inf(1))))
			}
		}
		return h
	})[0]
	moved := func(sign float64) [][]float64 {
		z, logDet := forward(t, w, table(len(x), len(x[0]), func(j, i int) float64 {
			return x[j][i] + sign*steps[i]*direction[j]
		}))
		return append(z, logDet)
	}
	ahead, behind := moved(1), moved(-1)
	slopes := table(len(ahead), len(x[0]), func(j, i int) float64 { return (ahead[j][i] - behind[j][i]) / (2 * steps[i]) })
	return slopes[:len(slopes)-1], slopes[len(slopes)-1]
}

// checkLogDet compares the log-det with the numerical Jacobian's singular values.
func checkLogDet(t *testing.T, c Case, w warp.Warping) {
	x := probes(c)
	z, logDet := forward(t, w, x)
	var slopes [][][]float64
	for _, direction := range tangents(c) {
		dz, _ := directional(t, w, x, direction)
		slopes = append(slopes, dz)
	}
	for i, got := range logDet {
		jacobian := table(len(z), len(slopes), func(j, k int) float64 { return slopes[k][j][i] })
		var svd mat.SVD
		svd.Factorize(mat.NewDense(len(z), len(slopes), slices.Concat(jacobian...)), mat.SVDNone)
		want := 0.0
		for _, stretch := range svd.Values(nil) {
			want += math.Log(stretch)
		}
		if !c.agree(got, want, float64(len(z))) {
			t.Errorf("row %d: the log-det is %v, and the numerical Jacobian's is %v", i, got, want)
		}
	}
}

// newPullback runs the pullback of a random linear function of z and the log-det.
func newPullback(t *testing.T, w warp.Warping, x [][]float64) (tile, grad warp.Tile, dParams []float64) {
	rng := seeded()
	random := func(_, _ int) float64 { return rng.NormFloat64() }
	z, logDet := forward(t, w, x)
	tile = warp.Tile{X: x, Z: z, LogDet: logDet}
	grad = warp.Tile{X: table(len(x), len(logDet), random), Z: table(len(z), len(logDet), random), LogDet: table(1, len(logDet), random)[0]}
	for _, p := range w.Params() {
		dParams = append(dParams, make([]float64, len(p.Value))...)
	}
	if err := w.Pullback(tile, grad, dParams, new(warp.Scratch)); err != nil {
		t.Fatal(err)
	}
	return tile, grad, dParams
}

// linear returns that function in one row, and the size of its terms.
func linear(grad warp.Tile, z [][]float64, logDet []float64, i int) (sum, size float64) {
	sum = grad.LogDet[i] * logDet[i]
	size = math.Abs(sum)
	for j := range z {
		sum, size = sum+grad.Z[j][i]*z[j][i], size+math.Abs(z[j][i])
	}
	return sum, size
}

func checkInputGradient(t *testing.T, c Case, w warp.Warping) {
	tile, grad, _ := newPullback(t, w, probes(c))
	for k, direction := range tangents(c) {
		dz, dLogDet := directional(t, w, tile.X, direction)
		for i := range dLogDet {
			got := 0.0
			for j, v := range direction {
				got += v * grad.X[j][i]
			}
			if want, size := linear(grad, dz, dLogDet, i); !c.agree(got, want, size) {
				t.Errorf("row %d, direction %d: the gradient is %v, and finite differences give %v", i, k, got, want)
			}
		}
	}
}

// checkParamGradient works in the free coordinates, so it covers their domains. It
// takes a spread of them if there are many.
func checkParamGradient(t *testing.T, c Case, w warp.Warping) {
	coordinates := warp.NewCoordinates(w)
	u := slices.Clone(coordinates.Start)
	for i := range u {
		u[i] = min(max(u[i], coordinates.Lower[i]+2*step), coordinates.Upper[i]-2*step)
	}
	tile, grad, dParams := newPullback(t, coordinates.At(u), probes(c))
	du := make([]float64, len(u))
	coordinates.Pullback(du, u, dParams)
	for k := 0; k < len(u); k += 1 + len(u)/60 {
		moved := func(by float64) (total float64) {
			v := slices.Clone(u)
			v[k] += by
			z, logDet := forward(t, coordinates.At(v), tile.X)
			for i := range logDet {
				sum, _ := linear(grad, z, logDet, i)
				total += sum
			}
			return total
		}
		want := (moved(step) - moved(-step)) / (2 * step)
		if !c.agree(du[k], want, math.Abs(want)+0.01*floats.Norm(du, math.Inf(1))) {
			t.Errorf("coordinate %d: the gradient is %v, and finite differences give %v", k, du[k], want)
		}
	}
	for _, p := range coordinates.At(u).Params() {
		if p.Prior != nil {
			checkPrior(t, c, p)
		}
	}
}

func checkPrior(t *testing.T, c Case, p warp.Param) {
	grad, unused := make([]float64, len(p.Value)), make([]float64, len(p.Value))
	p.Prior(grad, p.Value)
	for k := 0; k < len(grad); k += 1 + len(grad)/60 {
		h := step * max(math.Abs(p.Value[k]), 0.01)
		ahead, behind := slices.Clone(p.Value), slices.Clone(p.Value)
		ahead[k], behind[k] = ahead[k]+h, behind[k]-h
		want := (p.Prior(unused, ahead) - p.Prior(unused, behind)) / (2 * h)
		if !c.agree(grad[k], want, 1+math.Abs(want)) {
			t.Errorf("the prior of %s[%d] has gradient %v, and finite differences give %v", p.Name, k, grad[k], want)
		}
	}
}
