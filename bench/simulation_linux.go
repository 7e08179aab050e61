package main

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat"
)

// realizations times 50 of Walker Lake's 78,000 nodes, from the samples to a CSV file.
func (w *workshop) realizations(name string) error {
	command, model := w.path("anamorph"), w.path("model.json")
	ours, ourErr := leastCost(
		[]string{command, "fit", walkerLake, "--coords", "X,Y", "--vars", "V", "-o", model},
		[]string{command, "simulate", model, "--grid", "1:260:1,1:300:1", "-n", "50", "-o", w.path("ours.csv")})
	// A node on a sample makes gstat's system singular, and most of its output NA.
	theirs, theirErr := leastCost(w.script("gstat.R", "choose,simulate", walkerLake, "1.01:260.02:1,1:300:1", w.path("simulated.csv")))
	if err := errors.Join(ourErr, theirErr); err != nil {
		return err
	}
	ourLast, theirLast, err := readBoth(w.path("ours.csv"), "V_sim50", w.path("simulated.csv"), "sim50")
	if err != nil {
		return err
	}
	if len(ourLast) != len(theirLast) || !(stat.Correlation(ourLast, theirLast, nil) > 0.3) ||
		!(math.Abs(stat.StdDev(ourLast, nil)/stat.StdDev(theirLast, nil)-1) < 0.3) {
		return errors.New("gstat's realizations of Walker Lake do not resemble ours")
	}
	w.compare(name, ours, baseline{"gstat", theirs.seconds, 10}, fmt.Sprintf("ours %.0f MB, gstat %.0f MB", ours.megabytes, theirs.megabytes))
	return nil
}
