package main

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"

	"gonum.org/v1/gonum/stat"

	"github.com/anamorph/anamorph/table"
)

var dataFolder = flag.String("data", "../shared/data", "folder with heaton_train.csv and heaton_test.csv")

func init() { groups["spatial"] = group{jobs: spatialJobs} }

func spatialJobs(b *bench) error { return inWorkshop(b, (*workshop).spatialJobs) }

func (w *workshop) spatialJobs() (err error) {
	if w.gstat, err = leastCost(w.script("gstat.R", "choose,krige", walkerLake, "1:260:1,1:300:1", w.path("gstat.csv"))); err != nil {
		return err
	}
	for _, job := range []struct {
		name string
		run  func(name string) error
	}{
		{"Walker Lake: fit, 78,000 nodes", w.walker},
		{"Walker Lake: fit, 50 realizations", w.realizations},
		{"Heaton: fit 105,569, predict 42,740", w.heaton},
		{"a million samples against 100,000", w.scaling},
	} {
		if w.filter.MatchString(job.name) {
			err = errors.Join(err, job.run(job.name))
		}
	}
	return err
}

const walkerLake = "examples/walker_train.csv"

// fitAndPredict returns the cost of both commands at their defaults.
func (w *workshop) fitAndPredict(samples, coords, variable string, targets ...string) (cost, error) {
	command, model := w.path("anamorph"), w.path("model.json")
	return leastCost(
		[]string{command, "fit", samples, "--coords", coords, "--vars", variable, "-o", model},
		append([]string{command, "predict", model, "-o", w.path("ours.csv")}, targets...))
}

// compare reports our cost against a peer's time, which we mean to beat by a factor.
func (w *workshop) compare(name string, ours cost, against baseline, note string) {
	w.report.comparison(job{name: name}, map[string]float64{w.report.columns[0]: ours.seconds}, against, note)
}

func (w *workshop) walker(name string) error {
	ours, err := w.fitAndPredict(walkerLake, "X,Y", "V", "--grid", "1:260:1,1:300:1")
	if err != nil {
		return err
	}
	ourMap, theirMap, err := readBoth(w.path("ours.csv"), "V_mean", w.path("gstat.csv"), "V_mean")
	if err != nil {
		return err
	}
	if len(ourMap) != len(theirMap) || !(stat.Correlation(ourMap, theirMap, nil) > 0.95) {
		return errors.New("gstat's map of Walker Lake does not resemble ours")
	}
	w.compare(name, ours, baseline{"gstat", w.gstat.seconds, 2}, fmt.Sprintf("ours %.0f MB, gstat %.0f MB", ours.megabytes, w.gstat.megabytes))
	return nil
}

func (w *workshop) heaton(name string) error {
	train, test := filepath.Join(*dataFolder, "heaton_train.csv"), filepath.Join(*dataFolder, "heaton_test.csv")
	if _, err := os.Stat(train); err != nil {
		w.report.out.Printf("%s is skipped: %v", name, err)
		return nil
	}
	ours, err := w.fitAndPredict(train, "x,y", "temp", "--at", test)
	if err != nil {
		return err
	}
	const gpgpOverGstat = 160 // measured on another machine
	w.compare(name, ours, baseline{"GpGp", gpgpOverGstat * w.gstat.seconds, 20}, "GpGp's time is stated as 160 of gstat's Walker Lake runs")
	w.report.limit("  its peak memory, in MB", ours.megabytes, 500, "")
	return nil
}

func (w *workshop) scaling(name string) error {
	var costs []cost
	for _, n := range []int{100_000, 1_000_000} {
		samples, targets := w.path("samples.csv"), w.path("targets.csv")
		if err := errors.Join(writeField(samples, 1, n), writeField(targets, 2, n)); err != nil {
			return err
		}
		c, err := w.fitAndPredict(samples, "x,y", "v", "--at", targets)
		if err != nil {
			return err
		}
		costs = append(costs, c)
	}
	small, large := costs[0], costs[1]
	w.report.limit(name+", time", large.seconds/small.seconds, 12, fmt.Sprintf("%v against %v", large, small))
	w.report.limit("  and peak memory", large.megabytes/small.megabytes, 12, "")
	return nil
}

// writeField writes n scattered samples of a skewed field with noise. The field is
// the same for any seed, and the area grows with n.
func writeField(path string, seed uint64, n int) error {
	rng, side, ground := rand.New(rand.NewPCG(seed, 1)), math.Sqrt(float64(n)), newField(0, 40)
	x, y, v := make([]float64, n), make([]float64, n), make([]float64, n)
	for i := range v {
		x[i], y[i] = side*rng.Float64(), side*rng.Float64()
		v[i] = math.Exp(0.7*ground.at(x[i], y[i], 0) + 0.2*rng.NormFloat64())
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	w, err := table.NewWriter(file, nil, []string{"x", "y", "v"})
	if err == nil {
		err = w.Write(nil, [][]float64{x, y, v})
	}
	return errors.Join(err, file.Close())
}
