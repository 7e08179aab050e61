// Command density fits several chains to the columns of one file, and prints the
// mean log density that each gives the rows of another, as a Markdown table. It
// also counts the standard normal draws that come back as valid compositions.
//
//	go run ./bench/density TRAIN.csv TEST.csv Fe,P,SiO2
package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/anamorph/anamorph/table"
	"github.com/anamorph/anamorph/warp"
)

var chains = []string{
	"pca",
	"auto | pca",
	"ppmt",
	"auto | pca | flow",
	"auto | pca | tensorproductflow",
	"ilr | pca",
	"ilr | auto | pca",
	"ilr | ppmt",
	"ilr | auto | pca | flow",
	"ilr | auto | pca | tensorproductflow",
	"ilr | pca | flow",
	"ilr | pca | tensorproductflow",
}

const draws = 10_000

func main() {
	log.SetFlags(0)
	if len(os.Args) != 4 {
		log.Fatal("usage: density TRAIN TEST A,B,…   (the columns are mass fractions)")
	}
	train, test := read(os.Args[1], os.Args[3]), read(os.Args[2], os.Args[3])
	fmt.Println("| Chain | Mean log density | Standard error | Median | Valid draws |\n|---|---|---|---|---|")
	for _, chain := range chains {
		if err := score(chain, train, test); err != nil {
			log.Fatalf("%s: %v", chain, err)
		}
	}
}

func read(path, names string) [][]float64 {
	var options table.Options
	for name := range strings.SplitSeq(names, ",") {
		options.Columns = append(options.Columns, table.Column{Name: name})
	}
	reader, err := table.Open(context.Background(), path, options)
	if err != nil {
		log.Fatal(err)
	}
	all, err := reader.Numbers(context.Background())
	reader.Close()
	if err != nil {
		log.Fatal(err)
	}
	return all.Columns
}

func score(chain string, train, test [][]float64) error {
	w, err := warp.Parse(chain)
	if err != nil {
		return err
	}
	if w, err = warp.Fit(context.Background(), w, train, nil); err != nil {
		return err
	}
	density, err := warp.LogDensity(w, test)
	if err != nil {
		return err
	}
	valid, err := validShare(w)
	if err != nil {
		return err
	}
	mean, std := stat.MeanStdDev(density, nil)
	stat.SortWeighted(density, nil)
	fmt.Printf("| `%s` | %.2f | %.2f | %.2f | %.2f%% |\n", strings.ReplaceAll(chain, "|", `\|`),
		mean, stat.StdErr(std, float64(len(density))), stat.Quantile(0.5, stat.Empirical, density, nil), 100*valid)
	return nil
}

// validShare returns the share of draws with no negative part and a sum of at most 1.
func validShare(w warp.Warping) (float64, error) {
	rng, z := rand.New(rand.NewPCG(1, 1)), make([][]float64, w.Shape().Out)
	for j := range z {
		for range draws {
			z[j] = append(z[j], rng.NormFloat64())
		}
	}
	x, err := warp.Backward(w, z)
	valid := 0.0
	for i := range draws {
		sum, least := 0.0, math.Inf(1)
		for _, part := range x {
			sum, least = sum+part[i], min(least, part[i])
		}
		if least >= 0 && sum <= 1 {
			valid++
		}
	}
	return valid / draws, err
}
