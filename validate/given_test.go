package validate

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/anamorph/anamorph/gp"
)

func TestGivenVariablesInformAndAreNotScored(t *testing.T) {
	rng, s := rand.New(rand.NewPCG(1, 1)), gp.Samples{Coords: make([][]float64, 1), Values: make([][]float64, 2)}
	for i := range 120 {
		v := math.Sin(float64(i)/8) + rng.NormFloat64()
		s.Coords[0] = append(s.Coords[0], float64(i))
		s.Values[0], s.Values[1] = append(s.Values[0], v), append(s.Values[1], v+0.1*rng.NormFloat64())
	}
	m, err := gp.Fit(t.Context(), s, gp.Options{})
	if err != nil {
		t.Fatal(err)
	}
	r, err := CrossValidate(t.Context(), m, CrossOptions{Given: []int{1}})
	if err != nil {
		t.Fatal(err)
	}
	if v := r.Variables; v[0].Count != 120 || math.Abs(v[0].Model.RMSE-0.1) > 0.03 || v[1].Count != 0 {
		t.Errorf("the error given the second variable is 0.1, and the scores are %+v", v)
	}
	if _, err := Test(t.Context(), m, s, 2); err == nil {
		t.Error("a third variable could be given")
	}
}
