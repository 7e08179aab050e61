package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/anamorph/anamorph/warp"
)

func init() { groups["training"] = group{jobs: trainingJobs} }

// trainingChains has each kind of link, after those that it needs before it.
var trainingChains = []string{
	"identity", "center", "scale", "zscore", "zscore(robust=true)", "log", "softplus", "sigmoid(0, 1)", "boxcox", "yeojohnson", "arcsinh",
	"zscore | sinharcsinh", "zscore | spline", "zscore | spline(backbone=rq)", "normalscore",
	"scaledsimplex", "clr", "ilr", "log | pca", "log | robustpca", "log | pca | rotation", "normalscore | ppmt",
	"log | zscore | flow", "log | zscore | tensorproductflow",
}

// An assayTable has skewed, correlated shares that leave a remainder in each row.
type assayTable struct {
	rows, width int
	// ties rounds to two significant digits, and gaps empties a twentieth of the cells.
	ties, gaps bool
}

var assayTables = []assayTable{
	{rows: 200, width: 3}, {rows: 100_000, width: 3}, {rows: 100_000, width: 3, ties: true},
	{rows: 100_000, width: 3, gaps: true}, {rows: 5_000, width: 50},
}

func (a assayTable) String() string {
	name := fmt.Sprintf("%d × %d", a.rows, a.width)
	if a.ties {
		name += ", ties"
	}
	if a.gaps {
		name += ", gaps"
	}
	return name
}

func (a assayTable) draw() [][]float64 {
	x, rng := bananas(7, a.rows, a.width), rand.New(rand.NewPCG(7, 7))
	for _, column := range x {
		for i, v := range column {
			v = shares(v/2-1) / float64(a.width)
			if unit := math.Pow(10, math.Floor(math.Log10(v))-1); a.ties {
				v = unit * math.Floor(v/unit)
			}
			if column[i] = v; a.gaps && rng.IntN(20) == 0 {
				column[i] = math.NaN()
			}
		}
	}
	return x
}

// trainingJobs times each warping's start, and its whole training. They have no peers.
func trainingJobs(b *bench) (err error) {
	head, tables := []string{"Start; start and training"}, [][][]float64{}
	for _, a := range assayTables {
		head, tables = append(head, a.String()), append(tables, a.draw())
	}
	b.report.tableHead(head...)
	for _, chain := range trainingChains {
		if !b.filter.MatchString(chain) {
			continue
		}
		w, parseErr := warp.Parse(chain)
		if parseErr != nil {
			return parseErr
		}
		cells := []string{"`" + strings.ReplaceAll(chain, "|", `\|`) + "`"}
		costly := w.Shape().Costly
		if costly {
			cells[0] += ", on a twentieth of a large table's rows"
		}
		for k, x := range tables {
			if rows := len(x[0]); costly && rows > 1000 {
				x = new(warp.Scratch).View(x, 0, rows/20)
			}
			start, startErr := b.timeLearning(warp.Initialize, w, x)
			training, trainErr := b.timeLearning(warp.Fit, w, x)
			if failure := errors.Join(startErr, trainErr); failure != nil {
				err = errors.Join(err, fmt.Errorf("%s, %v: %w", chain, assayTables[k], failure))
			}
			cells = append(cells, start+"; "+training)
		}
		b.report.tableRow(cells...)
	}
	return err
}

type learner func(ctx context.Context, w warp.Warping, x [][]float64, weights []float64) (warp.Warping, error)

// timeLearning takes the least time of the runs that start within a fifth of the budget, as there are many cells.
func (b *bench) timeLearning(learn learner, w warp.Warping, x [][]float64) (string, error) {
	const patience = 15 * time.Second
	ctx, cancel := context.WithTimeout(context.Background(), patience+b.budget)
	defer cancel()
	least := patience
	for first, runs := time.Now(), 0; runs == 0 || time.Since(first) < b.budget/5; runs++ {
		start := time.Now()
		if _, err := learn(ctx, w, x, nil); errors.Is(err, context.DeadlineExceeded) {
			return fmt.Sprint("over ", patience.Seconds(), " s"), nil
		} else if err != nil {
			return "failed", err
		}
		least = min(least, time.Since(start))
	}
	return duration(least.Seconds(), 0), nil
}
