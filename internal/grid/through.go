package grid

import (
	"fmt"
	"math"
	"slices"
	"strconv"
)

// An AxisError says that the coordinates along one axis are not evenly spaced.
type AxisError struct{ Axis int }

func (AxisError) Error() string { return "its values are not evenly spaced" }

// Through returns the coarsest grid that has a node at every place, and the
// number of each place's node. The places are at least one, as columns without gaps.
// Any rounded coordinates lie on some fine grid, so they must fill a fair share of it.
func Through(places [][]float64) (g Grid, nodes []int, err error) {
	const sparsest = 10 // nodes for each place, along each axis
	size := 1.0
	for k, x := range places {
		a, ok := axisThrough(x)
		if !ok {
			return nil, nil, AxisError{k}
		}
		g, size = append(g, a), size*float64(a.Count)
	}
	if size > min(MaxNodes, float64(len(places[0]))*math.Pow(sparsest, float64(len(g)))) {
		return nil, nil, fmt.Errorf("they fill only %d of the %.0f cells of %v", len(places[0]), size, g)
	}
	nodes = make([]int, len(places[0]))
	for k, a := range slices.Backward(g) {
		for i, v := range places[k] {
			nodes[i] = nodes[i]*a.Count + int(math.Round((v-a.First)/a.Step))
		}
	}
	return g, nodes, nil
}

func axisThrough(x []float64) (_ Axis, ok bool) {
	// Printed coordinates are rounded, so each may be off by this share of a step.
	const slack = 0.02
	x = slices.Sorted(slices.Values(x))
	// Values that differ by less than this are one, as 0.1 + 0.2 and 0.3 are.
	noise := 1e-13 * max(-x[0], x[len(x)-1])
	distinct, step := x[:1], math.Inf(1)
	for _, v := range x {
		if gap := v - distinct[len(distinct)-1]; gap > noise {
			distinct, step = append(distinct, v), min(step, gap)
		}
	}
	if len(distinct) == 1 {
		return Axis{x[0], 1, 1}, true
	}
	// The least gap is only nearly the step, so each further value refines it.
	steps := 0.0
	for i, v := range distinct[1:] {
		steps += math.Round((v - distinct[i]) / step)
		step = (v - x[0]) / steps
	}
	if !(steps < MaxNodes) {
		return Axis{}, false
	}
	a := Axis{shortest(x[0], noise), shortest(step, noise/steps), int(steps) + 1}
	return a, !slices.ContainsFunc(distinct, func(v float64) bool {
		return math.Abs(math.Remainder(v-a.First, a.Step)) > slack*a.Step
	})
}

// shortest returns the number with the fewest digits that is so close to v.
func shortest(v, within float64) float64 {
	for digits := range 16 {
		if near, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'e', digits, 64), 64); math.Abs(near-v) <= within {
			return near
		}
	}
	return v
}
