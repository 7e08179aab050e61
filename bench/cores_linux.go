package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/anamorph/anamorph/warp"
)

func init() {
	groups["cores"] = group{jobs: func(b *bench) error { return inWorkshop(b, (*workshop).coreJobs) }}
}

// coreJobs times large work on one thread and on two, and then the command's start.
func (w *workshop) coreJobs() error {
	command, samples, assays := w.path("anamorph"), w.path("samples.csv"), w.path("assays.csv")
	spatial, plain, output := w.path("spatial.json"), w.path("plain.json"), w.path("ours.csv")
	fit := []string{command, "fit", samples, "--coords", "x,y", "--vars", "v", "-o", spatial}
	err := errors.Join(writeField(samples, 1, 100_000), writeAssays(assays, 3_000_000), writeAssays(w.path("few.csv"), 2000))
	if err == nil {
		_, err = runProcesses(fit, []string{command, "fit", w.path("few.csv"), "--vars", "V", "--warp", manualChain, "-o", plain})
	}
	if err != nil {
		return err
	}
	w.report.tableHead("Job", "One core", "Two cores", "Ratio")
	err = w.warpingOnCores()
	for _, job := range []struct {
		name  string
		words []string
	}{
		{"`fit`, 100,000 samples in 2D", fit},
		{"`predict`, 250,000 nodes", []string{command, "predict", spatial, "--grid", "0:299.5:0.6,0:299.5:0.6", "-o", output}},
		{"`simulate`, 50 realizations of 90,000 nodes", []string{command, "simulate", spatial, "--grid", "1:300:1,1:300:1", "-n", "50", "-o", output}},
		{"`forward`, a CSV of 3,000,000 rows", []string{command, "forward", plain, assays, "-o", output}},
	} {
		err = errors.Join(err, w.onCores(job.name, func(threads int) (float64, error) {
			c, err := runProcesses(append([]string{"env", fmt.Sprint("GOMAXPROCS=", threads)}, job.words...))
			return c.seconds, err
		}))
	}
	start, startErr := leastCost([]string{command, "--version"})
	w.report.tableRow("`anamorph --version`", "", w.report.marked(duration(start.seconds, 0), start.seconds < 0.02), "")
	return errors.Join(err, startErr)
}

// onCores takes the better of two times for each count of threads.
func (w *workshop) onCores(name string, seconds func(threads int) (float64, error)) (err error) {
	if !w.filter.MatchString(name) {
		return nil
	}
	var times [4]float64
	for run := range times {
		if times[run], err = seconds(1 + run%2); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	one, two := min(times[0], times[2]), min(times[1], times[3])
	w.report.tableRow(name, duration(one, 0), duration(two, 0), w.report.marked(fmt.Sprintf("%.2f×", one/two), one/two >= 1.7))
	return nil
}

func (w *workshop) warpingOnCores() error {
	const rows = 4_000_000
	x, z, logDet := [][]float64{draw(1, rows, grades)}, [][]float64{make([]float64, rows)}, make([]float64, rows)
	chain, err := warp.Parse(manualChain)
	if err == nil {
		chain, err = warp.Initialize(context.Background(), chain, x, nil)
	}
	if err != nil {
		return err
	}
	return w.onCores("`log \\| zscore \\| spline` forward, 4,000,000 rows", func(threads int) (float64, error) {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(threads))
		return bestTime(w.budget, func() error { return warp.ForwardTo(z, logDet, chain, x) })
	})
}
