package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/anamorph/anamorph/warp"
)

func init() { groups["warpings"] = group{"warpings.py", warpingJobs} }

// Each of these turns a standard normal value into one of a kind of data.
func grades(g float64) float64 { return math.Exp(0.6*g + 0.05*g*g) }
func signed(g float64) float64 { return math.Sinh(0.8*g + 0.2) }
func shares(g float64) float64 { return 1 / (1 + math.Exp(1-g)) }

func draw(seed uint64, rows int, shape func(float64) float64) []float64 {
	rng := rand.New(rand.NewPCG(seed, 0))
	x := make([]float64, rows)
	for i := range x {
		x[i] = shape(rng.NormFloat64())
	}
	return x
}

// A warpingCase is a chain, and the name of its formula in the script.
type warpingCase struct {
	task, chain string
	data        func(float64) float64
}

const manualChain = "log | zscore | spline"

var warpingCases = []warpingCase{
	{"identity", "identity", signed},
	{"center", "center", signed},
	{"scale", "scale", signed},
	{"zscore", "zscore", signed},
	{"log", "log", grades},
	{"softplus", "softplus", grades},
	{"sigmoid", "sigmoid", shares},
	{"boxcox", "boxcox(exponent=0.3, fixed=true)", grades},
	{"yeojohnson", "yeojohnson", signed},
	{"arcsinh", "arcsinh", signed},
	{"sinharcsinh", "sinharcsinh", signed},
	{"spline", "spline", signed},
	{"spline_rq", "spline(backbone=rq)", signed},
	{"normalscore", "normalscore", grades},
	{"chain", manualChain, grades},
}

// geoMLSeconds is geoML 0.6.8's time for one value of the chain in its manual,
// on two Zen 4 cores and 10⁶ values.
var geoMLSeconds = map[string]float64{"forward": 50e-9, "backward": 140e-9}

func warpingJobs(b *bench) error {
	for _, c := range warpingCases {
		training := draw(1, 10_000, c.data)
		w, err := warp.Parse(c.chain)
		if err == nil {
			w, err = warp.Initialize(context.Background(), w, [][]float64{training}, nil)
		}
		if err != nil {
			return err
		}
		for _, rows := range []int{100, 1_000_000} {
			// The peers' formulas have no tails for normal scores.
			x, lo, hi := draw(2, rows, c.data), slices.Min(training), slices.Max(training)
			for i, v := range x {
				x[i] = min(max(v, lo), hi)
			}
			if err := c.run(b, w, [][]float64{x}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c warpingCase) run(b *bench, w warp.Warping, x [][]float64) error {
	rows := len(x[0])
	z, logDet, err := warp.Forward(w, x)
	if err != nil {
		return err
	}
	dst := [][]float64{make([]float64, rows), logDet}
	outputs, target, rival := dst, 2.0, ""
	if w.Shape().Affine { // The log-determinant is one number, which no peer would spread over the rows.
		outputs, logDet, target, rival = dst[:1], nil, 1, "numpy"
	}
	run := func(direction string, input [][]float64, into func() ([][]float64, error), fresh func() error) {
		j := job{
			name: fmt.Sprintf("%s %s, %d rows", c.task, direction, rows), task: c.task + "_" + direction,
			run: into, fresh: fresh, values: rows, target: target, rival: rival,
			agree: func(ours, theirs []float64) error {
				return within(1e-9)(ours[:min(len(ours), max(rows, len(theirs)))], theirs) // scipy may leave out the log-determinant.
			},
		}
		j.inputs = learnedInputs(w)
		j.inputs["x"] = input
		if c.chain == manualChain && rows == 1_000_000 {
			j.baselines = []baseline{{"geoML", geoMLSeconds[direction] * float64(rows), 20}}
		}
		b.run(j)
	}
	run("forward", x,
		func() ([][]float64, error) { return outputs, warp.ForwardTo(dst[:1], logDet, w, x) },
		func() error { _, _, err := warp.Forward(w, x); return err })
	run("backward", z,
		func() ([][]float64, error) { return dst[:1], warp.BackwardTo(dst[:1], w, z) },
		func() error { _, err := warp.Backward(w, z); return err })
	return nil
}

// learnedInputs returns what each link has learned, as inputs for the peers.
func learnedInputs(w warp.Warping) map[string][][]float64 {
	inputs := map[string][][]float64{}
	for _, link := range warp.Links(w) {
		for name, values := range link.Spec().Learned[0] {
			inputs[name] = [][]float64{values}
		}
	}
	return inputs
}
