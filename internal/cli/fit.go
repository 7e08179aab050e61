package cli

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/anamorph/anamorph/gp"
	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/table"
	"github.com/anamorph/anamorph/warp"
)

type fitCommand struct {
	fitFlags
	Output string `short:"o" required:"" placeholder:"MODEL" help:"Model file to write."`
}

// fitFlags are what fit and map share.
type fitFlags struct {
	Data    string   `arg:"" help:"Table of samples, or - for standard input."`
	Vars    []string `required:"" placeholder:"A" help:"Columns to warp."`
	Warp    string   `default:"auto" placeholder:"CHAIN" help:"Links from left to right, joined by |. The default, auto, picks a chain for each column."`
	Weights string   `placeholder:"COL" help:"Column of weights, such as the one that decluster writes."`
	NoTrain bool     `help:"Start the chain from the data, and leave it as written."`
	spatialFlags
	sampleFlags
}

func (fitCommand) Help() string {
	return `Examples:

	anamorph fit soil.csv --vars Cd,Zn -o model.json
	anamorph fit soil.csv --vars Cd --warp 'log | zscore | spline(knots_per_arm=4)' -o model.json
	anamorph fit weighted.csv --vars Au --warp normalscore --weights weight -o model.json
	anamorph fit soil.csv --coords X,Y --vars Cd,Zn -o model.json
	anamorph fit holes.csv --coords X,Y,Z --vars Au --warp boxcox \
		--covariance 'spherical(anisotropic) + noise(0.1)' -o model.json

Links: ` + strings.Join(warp.Kinds(), ", ") + "."
}

func (c *fitCommand) Run(ctx context.Context) error {
	out, err := table.NewOutput(c.Output, c.Data)
	if err != nil {
		return err
	}
	m, err := c.fit(ctx)
	if err != nil {
		return err
	}
	if err := m.save(ctx, out); err != nil {
		return err
	}
	return m.print(resultsTo(c.Output))
}

func (f *fitFlags) fit(ctx context.Context) (*model, error) {
	if err := checkNames("--vars", f.Vars); err != nil {
		return nil, err
	}
	chain, err := warp.Parse(f.Warp)
	if err != nil {
		return nil, usagef("--warp: %w", err)
	}
	covariance, err := f.covariance(f.Vars)
	if err != nil {
		return nil, err
	}
	s, err := f.read(ctx)
	if err != nil {
		return nil, err
	}
	if f.Coords != nil {
		return f.fitSpatial(ctx, chain, covariance, s)
	}
	_, stop := startProgress("Fitting")
	defer stop()
	m, err := f.fitWarping(ctx, chain, s)
	return m, locate(s.batch, err)
}

// samples is what fit learns from.
type samples struct {
	batch      *table.Batch
	x          [][]float64
	censored   [][]int8 // marks the limits in x, or is nil
	coords     [][]float64
	covariates []gp.Covariate
	weights    []float64
	notices    []string
	// leftOut counts the rows whose values were turned into gaps.
	leftOut int
}

func (f *fitFlags) read(ctx context.Context) (s samples, err error) {
	wanted := slices.Concat(variables(f.Vars, f.codes()), columns(f.Coords, table.Codes{}), f.covariateColumns())
	if f.Weights != "" {
		wanted = append(wanted, table.Column{Name: f.Weights})
	}
	r, err := f.open(ctx, f.Data, wanted)
	if err != nil {
		return s, err
	}
	defer r.Close()
	read := r.Numbers
	if f.Coords != nil {
		read = r.All // Groups are labelled by text.
	}
	if s.batch, err = read(ctx); err != nil {
		return s, err
	}
	s.x, s.censored, s.notices = s.batch.Columns[:len(f.Vars)], marks(s.batch, len(f.Vars)), r.Notices()
	if err := f.checkVariables(s.batch, len(f.Vars)); err != nil {
		return s, err
	}
	s.coords = s.batch.Columns[len(f.Vars):][:len(f.Coords)]
	s.leaveOut("without a coordinate", func(i int) bool {
		return cols.HasGap(s.coords, i)
	})
	if err := s.takeCovariates(f.spatialFlags, len(f.Vars)+len(f.Coords)); err != nil || f.Weights == "" {
		return s, err
	}
	return s, s.takeWeights(len(wanted) - 1)
}

// takeWeights takes the weights from a column of the batch. Only a row without
// values may lack one.
func (s *samples) takeWeights(column int) error {
	s.weights = s.batch.Columns[column]
	for i, weight := range s.weights {
		switch {
		case weight < 0:
			return s.batch.Fault(i, column, errors.New("a weight cannot be negative"))
		case !math.IsNaN(weight):
		case cols.HasValue(s.x, i):
			return s.batch.Fault(i, column, errors.New("the row has a value but no weight; give it one, or 0 to leave it out"))
		default:
			s.weights[i] = 0
		}
	}
	if slices.Max(s.weights) == 0 {
		return s.batch.Fault(-1, column, errors.New("every weight is 0, which leaves no row to learn from"))
	}
	s.leaveOut("of weight 0", func(i int) bool { return s.weights[i] == 0 })
	return nil
}

func (f *fitFlags) fitWarping(ctx context.Context, w warp.Warping, s samples) (m *model, err error) {
	var report warp.Report
	if f.NoTrain {
		w, err = warp.InitializeCensored(ctx, w, s.x, s.censored, s.weights)
	} else {
		w, report, err = warp.TrainCensored(ctx, w, s.x, s.censored, s.weights)
	}
	if err != nil {
		return nil, err
	}
	m = newModel(f.Vars, f.codes(), f.Warp, w)
	m.Summary = summary{Weights: f.Weights, Trained: !f.NoTrain, Notices: s.notices}
	return m, m.summarize(ctx, s, report)
}
