package warptest_test

import (
	"context"
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/anamorph/anamorph/warp"
	"github.com/anamorph/anamorph/warp/warptest"
)

// negation is a warping from outside package warp, and the only one that decreases.
type negation struct{}

func (negation) Shape() warp.Shape {
	return warp.Shape{In: 1, Out: 1, Elementwise: true, Affine: true}
}

func (n negation) Initialize(context.Context, [][]float64, []float64) (warp.Warping, error) {
	return n, nil
}

func (negation) Forward(t warp.Tile, _ *warp.Scratch) error {
	floats.ScaleTo(t.Z[0], -1, t.X[0])
	return nil
}

func (n negation) Backward(t warp.Tile, s *warp.Scratch) error {
	return n.Forward(warp.Tile{X: t.Z, Z: t.X}, s)
}

func (n negation) Pullback(_, grad warp.Tile, _ []float64, s *warp.Scratch) error {
	return n.Backward(grad, s)
}

func (negation) Params() []warp.Param                { return nil }
func (n negation) WithParams([]float64) warp.Warping { return n }
func (n negation) Column(int) warp.Warping           { return n }
func (negation) Spec() warp.Spec                     { return warp.Spec{Kind: "negation"} }

// Yeo-Johnson is its own mirror image, so a decreasing link must only change the sign.
func TestLimitsTurnWithADecreasingLink(t *testing.T) {
	x, censored := warptest.Signed(300, 1), [][]int8{make([]int8, 300)}
	for i, v := range x[0] {
		if v < -0.3 {
			x[0][i], censored[0][i] = -0.3, -1
		}
	}
	var means [][]float64
	for _, chain := range []warp.Warping{warp.YeoJohnson(), warp.Chain(negation{}, warp.YeoJohnson())} {
		w, _, err := warp.TrainCensored(t.Context(), chain, x, censored, nil)
		if err != nil {
			t.Fatal(err)
		}
		done, err := warp.Complete(t.Context(), w, x, censored, warp.Prior{})
		if err != nil {
			t.Fatal(err)
		}
		means = append(means, done.Mean[0])
	}
	for i, plain := range means[0] {
		if !(math.Abs(plain+means[1][i]) < 1e-4) {
			t.Fatalf("row %d has latent mean %v, and %v after a negation", i, plain, means[1][i])
		}
	}
}
