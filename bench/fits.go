package main

import (
	"context"
	"fmt"
	"math"

	"github.com/anamorph/anamorph/warp"
)

func init() { groups["fits"] = group{"fits.py", fitJobs} }

// plantedTable draws seven columns whose Box-Cox exponents run from 0.1 to 0.7,
// and moves them down by offset.
func plantedTable(rows int, offset float64) [][]float64 {
	x := make([][]float64, 7)
	for j := range x {
		exponent := 0.1 * float64(j+1)
		x[j] = draw(uint64(j), rows, func(g float64) float64 { return math.Pow(1+exponent*(5+g), 1/exponent) - offset })
	}
	return x
}

// lognormalTable draws seven columns whose exponents are near 0 or below it.
// scikit-learn takes several times longer on them than on the planted ones.
func lognormalTable(rows int) [][]float64 {
	x := make([][]float64, 7)
	for j := range x {
		x[j] = draw(uint64(j), rows, math.Exp)
	}
	return x
}

func fitJobs(b *bench) error {
	for _, rows := range []int{100, 100_000} {
		b.run(powerFit("boxcox", "planted", warp.BoxCox(), plantedTable(rows, 0)))
		b.run(powerFit("yeojohnson", "planted", warp.YeoJohnson(), plantedTable(rows, 3)))
		b.run(powerFit("boxcox", "lognormal", warp.BoxCox(), lognormalTable(rows)))
		b.run(powerFit("yeojohnson", "lognormal", warp.YeoJohnson(), lognormalTable(rows)))
		b.run(normalScoreFit(plantedTable(rows, 0)))
	}
	return nil
}

func powerFit(task, data string, w warp.Warping, x [][]float64) job {
	return job{
		name: fmt.Sprintf("%s fit, %s %d × %d", task, data, len(x[0]), len(x)), task: task, target: 30,
		inputs: map[string][][]float64{"x": x}, agree: within(1e-4),
		run: func() (exponents [][]float64, err error) {
			fitted, err := warp.Fit(context.Background(), w, x, nil)
			if err != nil {
				return nil, err
			}
			for _, p := range fitted.Params() {
				if p.Name == "exponent" {
					exponents = append(exponents, p.Value)
				}
			}
			return exponents, nil
		},
	}
}

func normalScoreFit(x [][]float64) job {
	return job{
		name: fmt.Sprintf("normalscore fit and forward, %d × %d", len(x[0]), len(x)), task: "normalscore", target: 2,
		inputs: map[string][][]float64{"x": x}, agree: sameRanks,
		run: func() ([][]float64, error) {
			fitted, err := warp.Fit(context.Background(), warp.NormalScore(), x, nil)
			if err != nil {
				return nil, err
			}
			z, _, err := warp.Forward(fitted, x)
			return z, err
		},
	}
}

// sameRanks compares normal scores as probabilities, and loosely: scikit-learn
// estimates its quantiles from 10,000 rows.
func sameRanks(ours, theirs []float64) error {
	probabilities := func(z []float64) []float64 {
		p := make([]float64, len(z))
		for i, v := range z {
			p[i] = math.Erfc(-v/math.Sqrt2) / 2
		}
		return p
	}
	return within(0.02)(probabilities(ours), probabilities(theirs))
}
