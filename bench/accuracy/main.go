// Command accuracy fits the default spatial model to the training part of five
// public data sets, scores it on the test part, and prints each figure beside
// its target. From the module's root:
//
//	go run ./bench/accuracy -data ../shared/data
//
// docs/validation.md describes the data and the peers. With -damage it censors or
// spoils the training values first, as docs/censored.md and docs/outliers.md describe.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/anamorph/anamorph/gp"
	"github.com/anamorph/anamorph/table"
	"github.com/anamorph/anamorph/validate"
)

func main() {
	log.SetFlags(0)
	log.SetOutput(os.Stdout)
	folder := flag.String("data", "../shared/data", "folder with NAME_train.csv and NAME_test.csv")
	only := flag.String("only", "", "run only the data set of this name")
	damaged := flag.Bool("damage", false, "measure what detection limits and gross errors in the training part cost")
	folds := flag.Int("folds", 0, "with -damage, score on so many folds of the training part, and not on the test part")
	flag.Parse()
	var met, missed int
	for _, set := range dataSets {
		if *only != "" && *only != set.name {
			continue
		}
		if *damaged {
			if err := set.printDamage(context.Background(), *folder, *folds); err != nil {
				log.Fatal(err)
			}
			continue
		}
		r, err := set.run(context.Background(), *folder)
		if err != nil {
			log.Fatal(err)
		}
		r.print(set)
		for _, f := range set.figures(r) {
			verdict := "met"
			if f.met {
				met++
			} else {
				verdict = "MISSED"
				missed++
			}
			log.Printf("  %-38s %-9.4g %-16s %-7s %s", f.name, f.value, f.target, verdict, f.peers)
		}
	}
	if !*damaged {
		log.Printf("\n%d targets met, %d missed.", met, missed)
	}
}

// A run is how the defaults did on one data set.
type run struct {
	test     gp.Samples
	rankings []validate.Ranking
	scores   []validate.Result
	informed []validate.Result // with some variables given
	// negatives counts the means and 0.1% quantiles below zero.
	negatives int
}

func (d dataSet) run(ctx context.Context, folder string) (r run, err error) {
	train, err := d.read(ctx, filepath.Join(folder, d.name+"_train.csv"))
	if err != nil {
		return r, err
	}
	model, rankings, err := validate.Auto(ctx, train, validate.Options{})
	if err != nil {
		return r, err
	}
	if r.test, err = d.read(ctx, filepath.Join(folder, d.name+"_test.csv")); err != nil {
		return r, err
	}
	report, err := validate.Test(ctx, model, r.test)
	if err != nil {
		return r, err
	}
	r.rankings, r.scores = rankings, report.Variables
	if r.informed, err = d.scoreInformed(ctx, model, r.test); err != nil {
		return r, err
	}
	predictions, err := model.Predict(ctx, r.test.Coords, gp.Query{Quantiles: []float64{0.001}})
	for _, p := range predictions {
		r.negatives += floats.Count(func(v float64) bool { return v < 0 }, slices.Concat(p.Mean, p.Quantiles[0]))
	}
	return r, err
}

func (d dataSet) scoreInformed(ctx context.Context, model *gp.Model, test gp.Samples) ([]validate.Result, error) {
	var known []int
	for _, name := range given[d.name] {
		known = append(known, slices.Index(d.vars, name))
	}
	if known == nil {
		return nil, nil
	}
	report, err := validate.Test(ctx, model, test, known...)
	return report.Variables, err
}

func (d dataSet) read(ctx context.Context, path string) (gp.Samples, error) {
	var wanted []table.Column
	for _, name := range slices.Concat(d.coords, d.vars) {
		wanted = append(wanted, table.Column{Name: name})
	}
	reader, err := table.Open(ctx, path, table.Options{Columns: wanted})
	if err != nil {
		return gp.Samples{}, err
	}
	defer reader.Close()
	b, err := reader.Numbers(ctx)
	if err != nil {
		return gp.Samples{}, err
	}
	return gp.Samples{Coords: b.Columns[:len(d.coords)], Values: b.Columns[len(d.coords):]}, nil
}

func (r run) print(d dataSet) {
	log.Printf("\n%-11s %6s %-10s %-10s %-12s %-7s chosen", strings.ToUpper(d.name), "values", "RMSE", "CRPS", "(no warping)", "in 90%")
	for _, ranking := range r.rankings {
		c := ranking.Candidates[slices.IndexFunc(ranking.Candidates, func(c validate.Candidate) bool { return c.Chosen })]
		s := r.scores[ranking.Variable]
		log.Printf("  %-9s %6d %-10.4g %-10.4g %-12.4g %-7.3f %s; %s",
			d.vars[ranking.Variable], s.Count, s.Model.RMSE, s.Model.CRPS, s.NoWarping.CRPS, s.Model.Cover90, c.Warping, c.Covariance)
	}
}

// crpsOver returns each variable's CRPS over a number of its own.
func (r run) crpsOver(divisors ...float64) []float64 {
	ratios := make([]float64, len(r.scores))
	for j, s := range r.scores {
		ratios[j] = s.Model.CRPS / divisors[j]
	}
	return ratios
}

func (r run) testDeviations() (deviations []float64) {
	for _, column := range r.test.Values {
		deviations = append(deviations, stat.StdDev(column, nil))
	}
	return deviations
}

// A figure is a measured number and its target.
type figure struct {
	name          string
	value         float64
	target, peers string
	met           bool
}

func atMost(name string, value, limit float64, peers string) figure {
	return figure{name, value, fmt.Sprint("at most ", limit), peers, value <= limit}
}

// figures returns the data set's own, and those that hold for all.
func (d dataSet) figures(r run) []figure {
	all := d.targets(r)
	for j, s := range r.scores {
		if cover := s.Model.Cover90; s.Count > 1000 {
			all = append(all, figure{d.vars[j] + " within the 90% interval", cover, "0.86 to 0.94", "", cover >= 0.86 && cover <= 0.94})
		}
	}
	return append(all, atMost("negative means and quantiles", float64(r.negatives), 0, ""))
}
