package linear

import (
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
)

// A table of several tasks, whose last tile is short, far from the origin.
func TestMomentsAndWhitening(t *testing.T) {
	const rows, width = 2*taskRows + 77, 5
	random, weights := rand.New(rand.NewPCG(1, 1)), make([]float64, rows)
	byRows, x := mat.NewDense(rows, width, nil), make([][]float64, width)
	for i := range rows {
		weights[i] = random.Float64()
		walk := 1e4
		for j := range x {
			walk += random.NormFloat64()
			byRows.Set(i, j, walk)
			x[j] = append(x[j], walk)
		}
	}
	var want mat.SymDense
	stat.CovarianceMatrix(&want, byRows, weights)
	want.ScaleSym(1-1/floats.Sum(weights), &want) // gonum divides by Σw − 1
	mean, covariance := Moments(x, weights)
	if !mat.EqualApprox(covariance, &want, 1e-10) {
		t.Errorf("got covariance %v, want %v", mat.Formatted(covariance), mat.Formatted(&want))
	}

	white, err := Whiten(mean, covariance)
	if err != nil {
		t.Fatal(err)
	}
	symmetric := white.Symmetric()
	var square mat.Dense
	if square.Mul(symmetric.Backward, symmetric.Backward); !mat.EqualApprox(&square, &want, 1e-10) {
		t.Errorf("the symmetric root squares to %v", mat.Formatted(&square))
	}
	mean, covariance = Moments(symmetric.Apply(x), weights)
	if floats.Norm(mean, 2) > 1e-9 || !mat.EqualApprox(covariance, mat.NewDiagDense(width, []float64{1, 1, 1, 1, 1}), 1e-10) {
		t.Errorf("whitened data have mean %v and covariance %v", mean, mat.Formatted(covariance))
	}
}
