package warp_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"math"

	"github.com/anamorph/anamorph/warp"
)

func Example() {
	grades := [][]float64{{0.4, 0.7, 0.9, 1.3, math.NaN(), 2.2, 3.1, 8.5}}
	w, err := warp.Fit(context.Background(), warp.Chain(warp.Log(), warp.ZScore()), grades, nil)
	if err != nil {
		log.Fatal(err)
	}
	z, _, err := warp.Forward(w, grades)
	if err != nil {
		log.Fatal(err)
	}
	p10p50p90, err := warp.Backward(w, [][]float64{{-1.2816, 0, 1.2816}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.2f\n%.2f\n", z[0], p10p50p90[0])
	// Output:
	// [-1.41 -0.82 -0.55 -0.17 NaN 0.39 0.75 1.81]
	// [0.45 1.52 5.13]
}

func ExampleTrain() {
	grades := [][]float64{{0, 0, 3, 5, 6, 8, 9, 11, 13, 17}}
	w, report, err := warp.Train(context.Background(), warp.BoxCox(), grades, nil)
	if err != nil {
		log.Fatal(err)
	}
	exponent := w.Params()[0]
	fmt.Printf("%s: %s %.3f, converged %v\n", w.Spec(), exponent.Name, exponent.Value[0], report.Converged())
	// Output: boxcox | zscore: exponent 0.562, converged true
}

func ExampleParse() {
	w, err := warp.Parse("sigmoid(0, 100, shift=0)")
	if err != nil {
		log.Fatal(err)
	}
	percent, err := warp.Backward(w, [][]float64{{-3, 0, 3}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f\n", percent[0])
	// Output: [4.7 50.0 95.3]
}

func ExampleLoad() {
	w, err := warp.Fit(context.Background(), warp.ZScore(), [][]float64{{1, 5}}, nil)
	if err != nil {
		log.Fatal(err)
	}
	saved, err := json.Marshal(w.Spec())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(string(saved))

	var spec warp.Spec
	if err := json.Unmarshal(saved, &spec); err != nil {
		log.Fatal(err)
	}
	loaded, err := warp.Load(spec)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(warp.Backward(loaded, [][]float64{{2}}))
	// Output:
	// {"kind":"zscore","learned":[{"mean":[3],"std":[2]}]}
	// [[7]] <nil>
}
