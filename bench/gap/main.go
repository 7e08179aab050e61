// Command gap trains chains on curved densities whose true log density is known. It
// prints how much of the held-out gap between a Gaussian and the truth each closes,
// as a Markdown table.
//
//	go run ./bench/gap
//	go run ./bench/gap -rows 400 -columns 8 'pca | flow'
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/anamorph/anamorph/warp"
)

// A ridge is the density of x ~ N(0, 1) and y ~ N(crest(x), width²). Any further
// columns are independent and standard normal.
type ridge struct {
	name  string
	crest func(x float64) float64
	width float64
}

var banana = ridge{"banana", func(x float64) float64 { return x * x }, 0.5}

func sineRidge(frequency float64) ridge {
	return ridge{"sine ridge", func(x float64) float64 { return math.Sin(frequency * x) }, 0.3}
}

type size struct{ rows, heldOut, columns int }

// draw returns a table, and the mean of its rows' true log densities.
func (r ridge) draw(rng *rand.Rand, rows, columns int) (x [][]float64, truth float64) {
	x = make([][]float64, columns)
	for i := range rows {
		for j := range x {
			x[j] = append(x[j], rng.NormFloat64())
			truth += distuv.UnitNormal.LogProb(x[j][i]) / float64(rows)
		}
		x[1][i] = r.crest(x[0][i]) + r.width*x[1][i]
	}
	return x, truth - math.Log(r.width)
}

// An outcome describes a trained chain on held-out rows.
type outcome struct {
	gap, closed float64   // the truth's lead over a Gaussian, and the chain's share of it
	misses      []float64 // of each row's round trip, in standard deviations
}

func (r ridge) try(chain string, s size, seed uint64) (o outcome, err error) {
	rng := rand.New(rand.NewPCG(seed, 0))
	train, _ := r.draw(rng, s.rows, s.columns)
	test, truth := r.draw(rng, s.heldOut, s.columns)
	_, gaussian, err := score("pca", train, test)
	if err != nil {
		return o, err
	}
	w, density, err := score(chain, train, test)
	if err != nil {
		return o, err
	}
	o.gap, o.closed = truth-gaussian, (density-gaussian)/(truth-gaussian)
	o.misses, err = roundTrip(w, test)
	return o, err
}

// score fits a chain, and returns it with its mean log density on test.
func score(chain string, train, test [][]float64) (warp.Warping, float64, error) {
	w, err := warp.Parse(chain)
	if err == nil {
		w, err = warp.Fit(context.Background(), w, train, nil)
	}
	if err != nil {
		return nil, 0, err
	}
	density, err := warp.LogDensity(w, test)
	return w, stat.Mean(density, nil), err
}

func roundTrip(w warp.Warping, x [][]float64) (misses []float64, err error) {
	z, _, err := warp.Forward(w, x)
	if err != nil {
		return nil, err
	}
	back, err := warp.Backward(w, z)
	misses = make([]float64, len(x[0]))
	for j := range back {
		std := stat.StdDev(x[j], nil)
		for i, v := range back[j] {
			misses[i] = max(misses[i], math.Abs(v-x[j][i])/std)
		}
	}
	return misses, err
}

func main() {
	log.SetFlags(0)
	var (
		rows      = flag.Int("rows", 2000, "training rows")
		columns   = flag.Int("columns", 2, "columns, of which the first two are curved")
		frequency = flag.Float64("frequency", 2, "of the sine ridge")
		seeds     = flag.Uint64("seeds", 5, "data sets drawn from each density")
	)
	flag.Parse()
	if *rows < 1 || *columns < 2 || *seeds < 1 {
		log.Fatal("there must be some rows, two or more columns, and a seed")
	}
	chains := flag.Args()
	if len(chains) == 0 {
		chains = []string{"zscore | flow", "zscore | tensorproductflow"}
	}
	fmt.Println("| Density | Gap, nats | Chain | Closed, mean | Closed, least | Round trip, median | 99th percentile | Worst |")
	fmt.Println("|---|---|---|---|---|---|---|---|")
	for _, r := range []ridge{banana, sineRidge(*frequency)} {
		for _, chain := range chains {
			var gaps, closed, misses []float64
			for seed := range *seeds {
				o, err := r.try(chain, size{*rows, 10_000, *columns}, seed)
				if err != nil {
					log.Fatalf("%s on the %s: %v", chain, r.name, err)
				}
				gaps, closed, misses = append(gaps, o.gap), append(closed, 100*o.closed), append(misses, o.misses...)
			}
			slices.Sort(misses)
			fmt.Printf("| %s | %.2f | `%s` | %.1f%% | %.1f%% | %.0e | %.0e | %.0e |\n", r.name, stat.Mean(gaps, nil), strings.ReplaceAll(chain, "|", `\|`),
				stat.Mean(closed, nil), floats.Min(closed), misses[len(misses)/2], misses[len(misses)*99/100], floats.Max(misses))
		}
	}
}
