package gp_test

import (
	"context"
	"fmt"
	"log"

	"github.com/anamorph/anamorph/gp"
	"github.com/anamorph/anamorph/warp"
)

// Grades along a trench, every 10 m.
var trench = gp.Samples{
	Coords: [][]float64{{0, 10, 20, 30, 40, 50, 60, 70, 80, 90, 100, 110, 120, 130, 140, 150, 160, 170, 180, 190}},
	Values: [][]float64{{0.3, 0.2, 0.5, 0.6, 1.9, 2.2, 6.1, 4.0, 5.2, 1.7, 1.5, 0.5, 0.6, 0.2, 0.4, 0.5, 1.4, 1.2, 3.3, 2.4}},
}

func ExampleFit() {
	ctx := context.Background()
	model, err := gp.Fit(ctx, trench, gp.Options{
		Warping:     warp.Log(),
		Covariances: []gp.Covariance{{Structures: []gp.Structure{{Kind: gp.Matern52}}}},
	})
	if err != nil {
		log.Fatal(err)
	}
	targets := [][]float64{{65, 135}}
	predictions, err := model.Predict(ctx, targets, gp.Query{Quantiles: []float64{0.1, 0.9}, Cutoffs: []float64{4}})
	if err != nil {
		log.Fatal(err)
	}
	grade := predictions[0]
	for i, x := range targets[0] {
		fmt.Printf("at %g m: mean %.1f, P10 %.1f, P90 %.1f, chance above 4: %.1f\n",
			x, grade.Mean[i], grade.Quantiles[0][i], grade.Quantiles[1][i], grade.Above[0][i])
	}
	// Output:
	// at 65 m: mean 5.1, P10 2.7, P90 8.0, chance above 4: 0.6
	// at 135 m: mean 0.4, P10 0.2, P90 0.6, chance above 4: 0.0
}

// A fold is left out by conditioning on the other rows.
func ExampleModel_Given() {
	ctx := context.Background()
	model, err := gp.Fit(ctx, trench, gp.Options{Warping: warp.Log()})
	if err != nil {
		log.Fatal(err)
	}
	rest, err := model.Given(trench.Subset([]int{0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19}))
	if err != nil {
		log.Fatal(err)
	}
	fold := trench.Subset([]int{9})
	predictions, err := rest.Predict(ctx, fold.Coords, gp.Query{Quantiles: []float64{0.5}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("measured %.1f, predicted %.1f\n", fold.Values[0][0], predictions[0].Quantiles[0][0])
	// Output: measured 1.7, predicted 2.7
}

func ExampleParseCovariance() {
	c, err := gp.ParseCovariance("spherical(sill=0.8, range=100, minor=20, azimuth=90) + noise(0.2)")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("total sill %g; at 50 east %.2f, at 50 north %.2f\n", c.TotalSill(), c.At(50, 0), c.At(0, 50))
	// Output: total sill 1; at 50 east 0.25, at 50 north 0.00
}
