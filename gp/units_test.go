package gp

import (
	"fmt"
	"testing"
)

func TestRealizationsOfAReloadedModelScaleWithTheUnit(t *testing.T) {
	s, targets := lognormal(1, 60, 2, 1), scatter(random(2), 30, 2)
	want := realize(t, fit(t, s, Options{}), targets, SimulationOptions{}, 0, 1)[0].RawRowView(0)
	for _, unit := range []float64{1e-50, 1e40, 1e60} {
		scaled := Samples{Coords: s.Coords, Values: [][]float64{mapped(s.Values[0], func(v float64) float64 { return v * unit })}}
		got := realize(t, must(Load(fit(t, scaled, Options{}).Spec())), targets, SimulationOptions{}, 0, 1)[0].RawRowView(0)
		allWithin(t, fmt.Sprint("in units of ", unit), mapped(got, func(v float64) float64 { return v / unit }), want, 1e-3)
	}
}
