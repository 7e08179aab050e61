package cli

import (
	"context"
	"errors"
	"math"
	"strings"

	"github.com/anamorph/anamorph/table"
	"github.com/anamorph/anamorph/warp"
)

type fitCommand struct {
	Data    string   `arg:"" help:"Table of samples, or - for standard input."`
	Vars    []string `required:"" placeholder:"A" help:"Columns to warp."`
	Warp    string   `default:"auto" placeholder:"CHAIN" help:"Links from left to right, joined by |. The default, auto, picks a chain for each column."`
	Weights string   `placeholder:"COL" help:"Column of weights, such as the one that decluster writes."`
	NoTrain bool     `help:"Start the chain from the data, and leave it as written."`
	Output  string   `short:"o" required:"" placeholder:"MODEL" help:"Model file to write."`
	sampleFlags
}

func (fitCommand) Help() string {
	return `Examples:

	anamorph fit soil.csv --vars Cd,Zn -o model.json
	anamorph fit soil.csv --vars Cd --warp 'log | zscore | spline(knots_per_arm=4)' -o model.json
	anamorph fit weighted.csv --vars Au --warp normalscore --weights weight -o model.json

Links: ` + strings.Join(warp.Kinds(), ", ") + "."
}

func (c *fitCommand) Run(ctx context.Context) error {
	if err := checkNames("--vars", c.Vars); err != nil {
		return err
	}
	chain, err := warp.Parse(c.Warp)
	if err != nil {
		return usagef("--warp: %w", err)
	}
	out, err := table.NewOutput(c.Output, c.Data)
	if err != nil {
		return err
	}
	s, err := c.read(ctx)
	if err != nil {
		return err
	}
	m, err := c.fitWarping(ctx, chain, s)
	if err != nil {
		return locate(s.batch, err)
	}
	if err := m.save(ctx, out); err != nil {
		return err
	}
	return m.print(resultsTo(c.Output))
}

// samples is what fit learns from.
type samples struct {
	batch   *table.Batch
	x       [][]float64
	weights []float64
	notices []string
}

func (c *fitCommand) read(ctx context.Context) (s samples, err error) {
	wanted := columns(c.Vars, c.codes())
	if c.Weights != "" {
		wanted = append(wanted, table.Column{Name: c.Weights})
	}
	r, err := c.open(ctx, c.Data, wanted)
	if err != nil {
		return s, err
	}
	defer r.Close()
	if s.batch, err = r.Numbers(ctx); err != nil {
		return s, err
	}
	s.x, s.notices = s.batch.Columns[:len(c.Vars)], r.Notices()
	if err := c.checkVariables(s.batch, len(c.Vars)); err != nil || c.Weights == "" {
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
		case hasValue(s.x, i):
			return s.batch.Fault(i, column, errors.New("the row has a value but no weight; give it one, or 0 to leave it out"))
		default:
			s.weights[i] = 0
		}
	}
	return nil
}

func (c *fitCommand) fitWarping(ctx context.Context, w warp.Warping, s samples) (m *model, err error) {
	var report warp.Report
	if c.NoTrain {
		w, err = warp.Initialize(ctx, w, s.x, s.weights)
	} else {
		w, report, err = warp.Train(ctx, w, s.x, s.weights)
	}
	if err != nil {
		return nil, err
	}
	m = newModel(c.Vars, c.codes(), c.Warp, w)
	m.Summary = summary{Weights: c.Weights, Trained: !c.NoTrain, Notices: s.notices}
	return m, m.summarize(s.x, s.weights, report)
}
