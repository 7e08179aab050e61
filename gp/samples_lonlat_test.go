package gp

import (
	"errors"
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/anamorph/anamorph/internal/cols"
)

// chord returns the straight distance in kilometres, by the haversine formula.
func chord(a [][]float64, i int, b [][]float64, j int) float64 {
	across, up := math.Sin((a[0][i]-b[0][j])*degree/2), math.Sin((a[1][i]-b[1][j])*degree/2)
	return 2 * 6371.0088 * math.Sqrt(up*up+math.Cos(a[1][i]*degree)*math.Cos(b[1][j]*degree)*across*across)
}

func TestKrigingAllOverTheSphere(t *testing.T) {
	const n = 50
	globe := func(seed uint64) [][]float64 {
		places := scatter(random(seed), n, 2)
		return [][]float64{mapped(places[0], func(v float64) float64 { return 5.4*v - 180 }), mapped(places[1], func(v float64) float64 { return 1.8*v - 90 })}
	}
	s, targets := Samples{Coords: globe(1), LonLat: true, Values: scatter(random(2), n, 1)}, globe(3)
	targets[1][0] = 90
	k, cross := mat.NewDense(n, n, nil), mat.NewDense(n, n, nil)
	for i := range n {
		for j := range n {
			k.Set(i, j, math.Exp(-3*chord(s.Coords, i, s.Coords, j)/6000))
			cross.Set(i, j, math.Exp(-3*chord(s.Coords, i, targets, j)/6000))
		}
		k.Set(i, i, 1.1)
	}
	var weights, want mat.Dense
	if err := weights.Solve(k, cross); err != nil {
		t.Fatal(err)
	}
	want.Mul(mat.NewDense(1, n, s.Values[0]), &weights)
	o := options("", "exponential(sill=1, range=6000) + noise(0.1) + mean(0)")
	o.Signed = true
	allWithin(t, "mean", predict(t, fit(t, s, o), targets, Query{})[0].Mean, want.RawRowView(0), 1e-7)
}

// At 60° north and across the date line, a square of 100 km is nearly flat.
func TestDegreesGiveTheModelOfKilometres(t *testing.T) {
	for dim := 2; dim <= 3; dim++ {
		rng := random(4)
		flat := Samples{Coords: scatter(rng, 150, dim)}
		flat.Values = [][]float64{simulate(rng, covariance("exponential(sill=1, range=60, minor=15, azimuth=40) + noise(0.05) + mean(9)"), flat.Coords)}
		round := flat.clone()
		round.LonLat = true
		for i := range round.Len() {
			east, north := (flat.Coords[0][i]-50)/6371.0088, (flat.Coords[1][i]-50)/6371.0088
			up, sin, cos := math.Sqrt(1-east*east-north*north), math.Sin(60*degree), math.Cos(60*degree)
			round.Coords[0][i] = math.Remainder(180+math.Atan2(east, up*cos-north*sin)/degree, 360)
			round.Coords[1][i] = math.Asin(up*sin+north*cos) / degree
			if dim == 3 {
				round.Coords[2][i] *= 1000
			}
		}
		o := options("", "exponential(anisotropic)")
		o.Neighbors = flat.Len() - 1 // The exact likelihood, so that the order only moves the start.
		a, b := fit(t, flat, o), fit(t, round, o)
		want, got := a.Covariances()[0].Structures[0], b.Covariances()[0].Structures[0]
		within(t, "range", got.Range.value, want.Range.value, 0.03*want.Range.value)
		within(t, "minor", got.Minor.value, want.Minor.value, 0.03*want.Minor.value)
		within(t, "azimuth", got.Azimuth.value, want.Azimuth.value, 1)
		km, degrees := Block{Size: []float64{10, 10, 10}[:dim]}, Block{Size: []float64{10 / 55.6, 10 / 111.2, 1e4}[:dim]}
		km.Points = []int{3, 3, 3}[:dim]
		degrees.Points = km.Points
		p, q := predict(t, a, cols.View(flat.Coords, 0, 20), Query{Block: km})[0], predict(t, b, cols.View(round.Coords, 0, 20), Query{Block: degrees})[0]
		allWithin(t, "block mean", q.Mean, p.Mean, 0.05)
		allWithin(t, "block sd", q.SD, p.SD, 0.015)
	}
}

func TestCoordinatesThatAreNotDegrees(t *testing.T) {
	s := lognormal(1, 50, 2, 1)
	s.LonLat = true
	if _, err := Fit(t.Context(), s, Options{}); !errors.Is(err, ErrDegrees) {
		t.Errorf("a latitude over 90 gives %v", err)
	}
}
