package ica

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/anamorph/anamorph/internal/linear"
)

// The sources differ in scale, so the table is not white. The skewed one is the
// less Gaussian, and must come first.
func TestRotationFindsAPlantedAngle(t *testing.T) {
	const rows = 20_000
	random, x := rand.New(rand.NewPCG(1, 1)), make([][]float64, 2)
	sin, cos := math.Sincos(0.5)
	for range rows {
		skewed, flat := random.ExpFloat64(), 7*random.Float64()
		x[0], x[1] = append(x[0], cos*skewed-sin*flat), append(x[1], sin*skewed+cos*flat)
	}
	weights := slices.Repeat([]float64{1}, rows)
	white, err := linear.Whiten(linear.Moments(x, weights))
	if err != nil {
		t.Fatal(err)
	}
	want := mat.NewDense(2, 2, []float64{cos, sin, -sin, cos})
	for seed := range uint64(20) {
		if got, err := Rotation(t.Context(), x, weights, white, seed); err != nil || !mat.EqualApprox(got, want, 0.02) {
			t.Errorf("seed %d: got %v, %v", seed, got, err)
		}
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Rotation(cancelled, x, weights, white, 1); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling: %v", err)
	}
}
