package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/anamorph/anamorph/internal/par"
	"github.com/anamorph/anamorph/internal/vec"
	"github.com/anamorph/anamorph/warp"
)

func init() { groups["flows"] = group{"flows.py", flowJobs} }

func flowJobs(b *bench) error {
	for _, kind := range []string{"flow", "tensorproductflow"} {
		for _, size := range []struct{ rows, width int }{{200, 2}, {10_000, 2}, {10_000, 8}, {2_000, 50}} {
			name := func(way string) string { return fmt.Sprintf("%s %s, %d × %d", kind, way, size.rows, size.width) }
			if !slices.ContainsFunc(flowWays, func(way string) bool { return b.filter.MatchString(name(way)) }) {
				continue // and spare the training
			}
			w, err := trainedFlow(kind, size.width)
			if err != nil {
				return err
			}
			for _, way := range flowWays {
				j := flowJob(w, way, bananas(1000, size.rows, size.width))
				j.name, j.task = name(way), kind+"-"+way
				b.run(j)
			}
		}
	}
	return nil
}

var flowWays = []string{"forward", "backward", "gradient"}

// bananas draws standardized columns, of which each second one follows the square
// of the one before.
func bananas(seed uint64, rows, width int) [][]float64 {
	x := make([][]float64, width)
	for j := range x {
		x[j] = draw(seed+uint64(j), rows, func(g float64) float64 { return g })
		if j%2 == 1 {
			for i, a := range x[j-1] {
				x[j][i] = (a*a - 1 + 0.5*x[j][i]) / 1.5
			}
		}
	}
	return x
}

// trainedFlow returns a flow of default size whose field is as rough as real use makes it.
func trainedFlow(kind string, width int) (warp.Warping, error) {
	w, err := warp.Parse(kind)
	if err == nil {
		w, err = warp.Fit(context.Background(), w, bananas(0, 1000, width), nil)
	}
	if err != nil {
		return nil, err
	}
	return warp.Links(w)[0], nil
}

func flowJob(w warp.Warping, way string, x [][]float64) job {
	// JAX bounds only the mean error over the rows, so its worst rows get some room.
	j := job{inputs: map[string][][]float64{"x": x}, agree: mostlyWithin(1e-2, 1e-4), target: 3, widestOnly: true}
	if anchors := w.Spec().Learned[0]["anchors"]; anchors != nil {
		j.inputs["anchors"] = [][]float64{anchors}
	}
	var values []float64
	for k, p := range w.Params() {
		j.inputs[fmt.Sprint(k, ".", p.Name)], values = [][]float64{p.Value}, append(values, p.Value...)
	}
	switch way {
	case "forward":
		j.run = func() ([][]float64, error) {
			z, logDet, err := warp.Forward(w, x)
			return append(z, logDet), err
		}
	case "backward":
		j.run = func() ([][]float64, error) { return warp.Backward(w, x) }
	default:
		j.agree = within(1e-3)
		scratch := make([]warp.Scratch, 4)
		j.run = func() ([][]float64, error) { return flowGradient(w.WithParams(values), x, len(values), scratch) }
	}
	return j
}

// flowGradient returns the gradient of the mean of |z|²/2 − log-det in the parameters.
// There is one task for each scratch.
func flowGradient(w warp.Warping, x [][]float64, params int, scratch []warp.Scratch) ([][]float64, error) {
	z, _, err := warp.Forward(w, x)
	if err != nil {
		return nil, err
	}
	rows, tasks := len(x[0]), len(scratch)
	tileRows, sums := min(248, par.Count(rows, tasks)), make([][]float64, tasks)
	err = par.For(tasks, func(task int) error {
		s := &scratch[task]
		sums[task] = make([]float64, params)
		for lo := task * tileRows; lo < rows; lo += tasks * tileRows {
			s.Release(warp.Mark{})
			hi := min(rows, lo+tileRows)
			tile := warp.Tile{X: s.View(x, lo, hi), Z: s.View(z, lo, hi)}
			grad := warp.Tile{X: s.Columns(len(x), hi-lo), Z: tile.Z, LogDet: s.Floats(hi - lo)}
			vec.Fill(grad.LogDet, -1)
			if err := w.Pullback(tile, grad, sums[task], s); err != nil {
				return err
			}
		}
		return nil
	})
	mean := make([]float64, params)
	for _, sum := range sums {
		vec.AddAffine(mean, sum, 1/float64(rows), 0)
	}
	return [][]float64{mean}, err
}
