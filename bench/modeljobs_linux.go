package main

import (
	"context"

	"github.com/anamorph/anamorph/decluster"
	"github.com/anamorph/anamorph/gp"
	"github.com/anamorph/anamorph/validate"
)

// A modelJob is a command on a survey, and the peers' steps that do the like.
type modelJob struct {
	name   string
	survey survey
	// fit holds the flags of fit, and then the command that follows it, if any. In both,
	// COORDS, SAMPLES, TARGETS, MODEL and OUT stand for the survey's.
	fit, then string
	// whole times both commands. Otherwise only the last is timed.
	whole bool
	// gstat and python name steps of gstat.R and models.py. Their times add up.
	gstat, python string
	// peerRows is the most rows that the peers are run on, and rows the most that we are.
	// Zero means all sizes.
	peerRows, rows int
	// library, unless nil, does the timed work in this process.
	library func(ctx context.Context, m *gp.Model, targets [][]float64) error
}

const (
	spatial    = "--coords COORDS"
	stated     = spatial + " --warp boxcox --covariance exponential"
	predicting = "predict MODEL --at TARGETS -o OUT.csv"
	simulating = "simulate MODEL --at TARGETS -n 50 -o OUT.csv"
	reporting  = "report MODEL -o OUT.html"
)

func chained(chain string) string { return spatial + " --covariance exponential --warp " + chain }

var (
	plan  = survey{variables: 1}
	holes = survey{variables: 1, holes: true}
	three = survey{variables: 3}
	fifty = survey{variables: 50}
)

func (s survey) with(f flaw) survey {
	s.flaw = f
	return s
}

var modelJobs = []modelJob{
	{name: "Decluster holes", survey: holes, fit: stated, then: "decluster SAMPLES --coords COORDS --vars V1 --cell 50 -o OUT.csv", python: "decluster", library: declusterCells},
	{name: "`auto` alone, 3 variables, ties", survey: three.with(ties), python: "choose"},
	{name: "`auto` alone, 50 variables", survey: fifty, python: "choose", peerRows: small},
	{name: "`log` alone, 3 variables, limits", survey: three.with(limits), fit: "--warp log|zscore", python: "censored"},
	{name: "Fit in plan", survey: plan, fit: stated, gstat: "fit", library: refit},
	{name: "Fit holes", survey: holes, fit: stated, gstat: "fit", library: refit},
	{name: "Fit, limits", survey: plan.with(limits), fit: stated, gstat: "fit", peerRows: usual},
	{name: "Fit, gross errors", survey: plan.with(gross), fit: stated + "+outliers", gstat: "fit", peerRows: usual},
	{name: "`auto` in plan", survey: plan, fit: spatial, gstat: "compare", peerRows: usual, library: chooseModel},
	{name: "`auto`, holes, ties", survey: holes.with(ties), fit: spatial, gstat: "compare", peerRows: usual},
	{name: "`auto`, limits", survey: plan.with(limits), fit: spatial, gstat: "compare", peerRows: usual},
	{name: "`auto`, zeros", survey: plan.with(zeros), fit: spatial, gstat: "compare", peerRows: usual},
	{name: "`auto`, gross errors", survey: plan.with(gross), fit: spatial, gstat: "compare", peerRows: usual},
	{name: "Validate holes", survey: holes, fit: stated, then: "validate MODEL", gstat: "validate", library: crossValidate},
	{name: "Predict in plan", survey: plan, fit: stated, then: predicting, gstat: "krige", library: predict(gp.Query{Quantiles: []float64{0.1, 0.5, 0.9}})},
	{name: "Predict from holes", survey: holes, fit: stated, then: predicting, gstat: "krige", peerRows: usual},
	{name: "Predict blocks", survey: plan, fit: stated, then: predicting + " --block 10", gstat: "blocks", peerRows: usual, library: predict(gp.Query{Block: gp.Block{Size: []float64{10, 10}}})},
	{name: "Predict 3, `log \\| pca`", survey: three, fit: chained("log|pca"), then: predicting, gstat: "krige", peerRows: usual},
	{name: "Predict 3, a flow", survey: three, fit: chained("log|zscore|tensorproductflow"), then: predicting, gstat: "krige", rows: usual},
	{name: "Fit and predict, covariates", survey: survey{variables: 1, covariates: true}, fit: stated + " --covariates rock,height", then: predicting, whole: true, gstat: "fit,krige", peerRows: usual},
	{name: "Fit and predict 3, gaps", survey: three.with(gaps), fit: stated, then: predicting, whole: true, gstat: "cokrige", peerRows: usual},
	{name: "The same, `log \\| pca`", survey: three.with(gaps), fit: chained("log|pca"), then: predicting, whole: true, gstat: "cokrige", peerRows: usual},
	{name: "Fit 3, predict 1 `--given` 2", survey: three, fit: stated, then: predicting + " --given V2,V3", whole: true, gstat: "cokrige", peerRows: usual},
	{name: "Fit 50, gaps", survey: fifty.with(gaps), fit: stated, gstat: "fit", rows: usual},
	{name: "50 realizations, holes", survey: holes, fit: stated, then: simulating, gstat: "simulate", peerRows: usual, library: simulate},
	{name: "Report", survey: plan, fit: stated, then: reporting, gstat: "validate", python: "plots", peerRows: usual},
	{name: "`map`, holes", survey: holes, fit: stated, then: "map SAMPLES --coords COORDS --vars V1 --at TARGETS -o OUT", gstat: "compare,validate,krige", python: "plots", peerRows: usual},
}

func declusterCells(ctx context.Context, m *gp.Model, _ [][]float64) error {
	_, err := decluster.Weights(ctx, m.Samples().Coords, decluster.Options{Cell: []float64{50}})
	return err
}

func refit(ctx context.Context, m *gp.Model, _ [][]float64) error {
	_, err := gp.Fit(ctx, m.Samples(), gp.Options{Warping: m.Options().Warping})
	return err
}

func chooseModel(ctx context.Context, m *gp.Model, _ [][]float64) error {
	_, _, err := validate.Auto(ctx, m.Samples(), validate.Options{})
	return err
}

func crossValidate(ctx context.Context, m *gp.Model, _ [][]float64) error {
	_, err := validate.CrossValidate(ctx, m, validate.CrossOptions{})
	return err
}

func predict(q gp.Query) func(context.Context, *gp.Model, [][]float64) error {
	return func(ctx context.Context, m *gp.Model, targets [][]float64) error {
		_, err := m.Predict(ctx, targets, q)
		return err
	}
}

func simulate(ctx context.Context, m *gp.Model, targets [][]float64) error {
	s, err := m.Simulate(ctx, targets, gp.SimulationOptions{})
	if err != nil {
		return err
	}
	return s.Each(ctx, 0, 50, func(int, [][]float64) error { return nil })
}
