package warp_test

import (
	"context"
	"fmt"
	"log"

	"github.com/anamorph/anamorph/warp"
	"github.com/anamorph/anamorph/warp/warptest"
)

func ExamplePCA() {
	x := [][]float64{{2, 2, -2, -2}, {3, -3, 3, -3}}
	w, err := warp.Fit(context.Background(), warp.PCA(), x, nil)
	if err != nil {
		log.Fatal(err)
	}
	z, logDet, err := warp.Forward(w, [][]float64{{2}, {6}})
	fmt.Printf("%.2f %.4f %v\n", z, logDet, err)
	// Output: [[2.00] [1.00]] [-1.7918] <nil>
}

// Iron and silica in percent, and phosphorus in ppm. The rest of the rock is a
// fourth part, so no latent value can come back as more than the whole.
func ExampleIsometricLogRatio() {
	assays := [][]float64{{63.3, 64.9, 58.1}, {3.2, 2.2, 9.4}, {1030, 490, 770}}
	w, err := warp.Fit(context.Background(), warp.IsometricLogRatio(warp.Total(100, 100, 1e6)), assays, nil)
	if err != nil {
		log.Fatal(err)
	}
	equalParts, err := warp.Backward(w, [][]float64{{0}, {0}, {0}})
	fmt.Printf("%.0f %v\n", equalParts, err)
	// Output: [[25] [25] [250000]] <nil>
}

func ExamplePPMT() {
	x := warptest.Curved(2000)
	w, err := warp.Fit(context.Background(), warp.PPMT(), x, nil)
	if err != nil {
		log.Fatal(err)
	}
	z, _, err := warp.Forward(w, x)
	if err != nil {
		log.Fatal(err)
	}
	d, err := warp.Diagnose(z, nil)
	fmt.Println(d.Correlated(), d.Columns[0].QQ > 0.995, d.Columns[1].QQ > 0.995, err)
	// Output: false true true <nil>
}

// A standard normal prediction of a logarithm has a median of 1, but a larger mean.
func ExampleBackwardMoments() {
	mean, variance, err := warp.BackwardMoments(warp.Log(warp.Shift(0)), [][]float64{{0}}, [][]float64{{1}})
	fmt.Printf("%.6f %.6f %v\n", mean[0], variance[0], err)
	// Output: [1.648721] [4.670774] <nil>
}
