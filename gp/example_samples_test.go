package gp_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"slices"

	"github.com/anamorph/anamorph/gp"
	"github.com/anamorph/anamorph/warp"
)

// A laboratory that reports <0.5 still tells that the ground is poor there.
func ExampleSamples_limits() {
	ctx := context.Background()
	grades, sides := slices.Clone(trench.Values[0]), make([]int8, trench.Len())
	for i, grade := range grades {
		if grade < 0.5 {
			grades[i], sides[i] = 0.5, -1
		}
	}
	samples := gp.Samples{Coords: trench.Coords, Values: [][]float64{grades}, Censored: [][]int8{sides}}
	model, err := gp.Fit(ctx, samples, gp.Options{Warping: warp.Log()})
	if err != nil {
		log.Fatal(err)
	}
	predictions, err := model.Predict(ctx, [][]float64{{135}}, gp.Query{Quantiles: []float64{0.5}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("median between two limits: %.1f\n", predictions[0].Quantiles[0][0])
	// Output: median between two limits: 0.3
}

// The targets have a column for each covariate, after their coordinates.
func ExampleCovariate() {
	ctx := context.Background()
	const schist, vein = 0, 1
	samples := trench
	samples.Covariates = []gp.Covariate{{
		Categories: []string{schist: "schist", vein: "vein"},
		Values:     gp.Column{0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0, 1, 1, 1, 1},
	}}
	model, err := gp.Fit(ctx, samples, gp.Options{Warping: warp.Log()})
	if err != nil {
		log.Fatal(err)
	}
	predictions, err := model.Predict(ctx, [][]float64{{35, 35}, {schist, vein}}, gp.Query{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("at 35 m: %.1f in schist, %.1f in a vein\n", predictions[0].Mean[0], predictions[0].Mean[1])
	// Output: at 35 m: 0.5 in schist, 2.7 in a vein
}

// A cheap variable that is measured at the targets informs a costly one.
func ExampleKnown() {
	ctx := context.Background()
	arsenic := []float64{35, 17, 61, 49, 230, 190, 540, 460, 480, 140, 180, 44, 73, 24, 33, 58, 120, 150, 290, 270}
	samples := gp.Samples{Coords: trench.Coords, Values: [][]float64{trench.Values[0], arsenic}}
	model, err := gp.Fit(ctx, samples, gp.Options{Warping: warp.Log()})
	if err != nil {
		log.Fatal(err)
	}
	known := gp.Known{Values: [][]float64{nil, {60, 200, math.NaN()}}}
	predictions, err := model.Predict(ctx, [][]float64{{35, 35, 35}}, gp.Query{Known: known})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("with little arsenic, with much, and with no assay: %.1f\n", predictions[0].Mean)
	// Output: with little arsenic, with much, and with no assay: [0.7 1.7 1.2]
}
