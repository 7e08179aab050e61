package warp_test

import (
	"context"
	"fmt"
	"log"

	"github.com/anamorph/anamorph/warp"
)

// The first three assays were reported as <0.1.
func ExampleTrainCensored() {
	ctx := context.Background()
	gold := [][]float64{{0.1, 0.1, 0.1, 0.12, 0.2, 0.25, 0.4, 0.7, 1.1, 3.2}}
	censored := [][]int8{{-1, -1, -1, 0, 0, 0, 0, 0, 0, 0}}
	w, _, err := warp.TrainCensored(ctx, warp.Chain(warp.Log(), warp.ZScore()), gold, censored, nil)
	if err != nil {
		log.Fatal(err)
	}
	completed, err := warp.Complete(ctx, w, gold, censored, warp.Prior{})
	if err != nil {
		log.Fatal(err)
	}
	typical, err := warp.Backward(w, completed.Mean)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("a typical value below the limit: %.2f\n", typical[0][0])
	// Output: a typical value below the limit: 0.04
}
