package gp_test

import (
	"context"
	"fmt"
	"log"
	"slices"

	"github.com/anamorph/anamorph/gp"
	"github.com/anamorph/anamorph/warp"
)

// How much of a trench is ore, if it is dug in 20 m blocks of 100 t?
func ExampleModel_Simulate() {
	ctx := context.Background()
	model, err := gp.Fit(ctx, trench, gp.Options{Warping: warp.Log()})
	if err != nil {
		log.Fatal(err)
	}
	centres := [][]float64{{5, 25, 45, 65, 85, 105, 125, 145, 165, 185}}
	simulation, err := model.Simulate(ctx, centres, gp.SimulationOptions{Seed: 1, Block: gp.Block{Size: []float64{20}}})
	if err != nil {
		log.Fatal(err)
	}
	curve, err := gp.NewGradeTonnage([]float64{2}, slices.Repeat([]float64{100}, 10))
	if err != nil {
		log.Fatal(err)
	}
	err = simulation.Each(ctx, 0, 1000, func(_ int, grades [][]float64) error { return curve.Add(grades[0]) })
	if err != nil {
		log.Fatal(err)
	}
	tonnage, grade, _ := curve.Bands()
	fmt.Printf("above 2: %g to %g t, at a grade of %.1f\n", tonnage.P10[0], tonnage.P90[0], grade.Mean[0])
	// Output: above 2: 300 to 400 t, at a grade of 3.5
}
