package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/anamorph/anamorph/warp"
)

func init() { groups["multivariate"] = group{"multivariate.py", multivariateJobs} }

const multivariateRows = 100_000

// mixedSources returns fixed random mixtures of independent columns.
func mixedSources(width int, shape func(float64) float64) [][]float64 {
	rng, x := rand.New(rand.NewPCG(1, 1)), make([][]float64, width)
	for j := range x {
		x[j] = make([]float64, multivariateRows)
	}
	for k := range x {
		source := draw(uint64(k), multivariateRows, shape)
		for j := range x {
			floats.AddScaled(x[j], rng.NormFloat64(), source)
		}
	}
	return x
}

// withOutliers returns Gaussian rows, of which a tenth are moved far off. A wide
// table is cut short, or scikit-learn would take many minutes.
func withOutliers(width int) [][]float64 {
	x, rows := mixedSources(width, func(g float64) float64 { return g }), multivariateRows
	if width > 10 {
		rows /= 20
	}
	for j, column := range x {
		floats.AddConst(10*stat.StdDev(column, nil), column[:rows/10])
		x[j] = column[:rows]
	}
	return x
}

func multivariateJobs(b *bench) error {
	for _, width := range []int{7, 50} {
		x := mixedSources(width, signed)
		b.run(linearFit("pca", warp.PCA(), x, 2, sameComponents(0.999999)))
		b.run(linearFit("rotation", warp.Chain(warp.PCA(), warp.Rotation()), x, 2, sameComponents(0.99)))
		b.run(linearFit("robustpca", warp.RobustPCA(), withOutliers(width), 20, sameDistances))
		if err := b.runMaps("pca", x); err != nil {
			return err
		}
		parts := make([][]float64, width)
		sums := make([]float64, multivariateRows)
		for j := range parts {
			parts[j] = draw(uint64(j), multivariateRows, grades)
			floats.Add(sums, parts[j])
		}
		for _, part := range parts {
			floats.Div(part, sums)
		}
		for _, task := range []string{"clr", "ilr"} {
			if err := b.runMaps(task, parts); err != nil {
				return err
			}
		}
	}
	return nil
}

// linearFit times a start from the data, and then the data's way forward.
func linearFit(task string, w warp.Warping, x [][]float64, target float64, agree func(ours, theirs []float64) error) job {
	z := make([][]float64, len(x))
	for j := range z {
		z[j] = make([]float64, len(x[j]))
	}
	return job{
		name: fmt.Sprintf("%s fit and forward, %d × %d", task, len(x[0]), len(x)), task: task, target: target,
		inputs: map[string][][]float64{"x": x}, agree: agree, widestOnly: len(x) > 10,
		run: func() ([][]float64, error) {
			fitted, err := warp.Fit(context.Background(), w, x, nil)
			if err != nil {
				return nil, err
			}
			return z, warp.ForwardTo(z, nil, fitted, x)
		},
	}
}

// runMaps times both directions of a link that is already fitted.
func (b *bench) runMaps(task string, x [][]float64) error {
	w, err := warp.Parse(task)
	if err == nil {
		w, err = warp.Fit(context.Background(), w, x, nil)
	}
	if err != nil {
		return err
	}
	z, logDet, err := warp.Forward(w, x)
	if err != nil {
		return err
	}
	back, err := warp.Backward(w, z)
	outputs, target := append(slices.Clone(z), logDet), 2.0
	if w.Shape().Affine {
		outputs, logDet, target = z, nil, 1
	}
	run := func(direction string, input [][]float64, into func() ([][]float64, error)) {
		inputs := map[string][][]float64{}
		if w.Shape().Affine {
			inputs = learnedInputs(w)
		}
		inputs["x"] = input
		b.run(job{
			name: fmt.Sprintf("%s %s, %d × %d", task, direction, multivariateRows, len(x)), task: task + "_" + direction,
			inputs: inputs, run: into, agree: within(1e-9), values: multivariateRows * len(x), target: target,
		})
	}
	run("forward", x, func() ([][]float64, error) { return outputs, warp.ForwardTo(z, logDet, w, x) })
	run("backward", z, func() ([][]float64, error) { return back, warp.BackwardTo(back, w, z) })
	return err
}

// sameComponents demands that each of a peer's columns is one of ours, whatever
// its place, sign and scale.
func sameComponents(leastCorrelation float64) func(ours, theirs []float64) error {
	return func(ours, theirs []float64) error {
		for component := range slices.Chunk(theirs, multivariateRows) {
			best := 0.0
			for candidate := range slices.Chunk(ours, multivariateRows) {
				best = max(best, math.Abs(stat.Correlation(component[:5000], candidate[:5000], nil)))
			}
			if !(best >= leastCorrelation) {
				return fmt.Errorf("one of its components has a correlation of at most %v with ours", best)
			}
		}
		return nil
	}
}

// sameDistances compares our rows' lengths with a peer's Mahalanobis distances.
func sameDistances(ours, theirs []float64) error {
	lengths := make([]float64, len(theirs))
	for i, z := range ours {
		lengths[i%len(theirs)] = math.Hypot(lengths[i%len(theirs)], z)
	}
	return within(0.01)(lengths, theirs)
}
