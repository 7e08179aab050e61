package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/anamorph/anamorph/gp"
	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/grid"
	"github.com/anamorph/anamorph/table"
)

func (f queryFlags) predictBatch(ctx context.Context, m *model, b *table.Batch) ([][]float64, error) {
	targets, err := m.Spatial.targets(b, 0)
	if err != nil {
		return nil, err
	}
	known := m.known(b)
	if err := m.checkParts(known); err != nil {
		return nil, m.locateKnown(b, err)
	}
	added, err := f.predict(ctx, m, targets, known)
	return added, m.locateKnown(b, err)
}

// piece returns how many rows of a table to predict at once. The more there are, the
// more of them share a neighbourhood.
func (f queryFlags) piece(m *model) int { return pieceRows(len(f.names(m))) }

// predictRows streams a table of targets to the writer. If the source is nil, it computes the numbers.
func (f queryFlags) predictRows(ctx context.Context, m *model, r *table.Reader, w *table.Writer, from source) error {
	var gaps gapCount
	_, stop := startProgress("Predicting")
	err := finish(from, r.EachJoined(ctx, f.piece(m), func(b *table.Batch) error {
		targets, err := m.Spatial.targets(b, 0)
		if err != nil {
			return err
		}
		gaps.add(b, targets)
		var added [][]float64
		if from == nil {
			added, err = f.predictBatch(ctx, m, b)
		} else {
			added = cols.New(len(f.names(m)), b.Rows())
			err = from.Read(added)
		}
		if err != nil {
			return err
		}
		return w.Write(b, added)
	}))
	if stop(); err == nil {
		notify(r.Notices()...)
		gaps.notify(m.Spatial)
	}
	return err
}

// queryFlags say what predict and map write.
type queryFlags struct {
	Quantiles   []float64  `group:"Predicting" default:"0.1,0.5,0.9" placeholder:"P" help:"Probabilities of the quantiles. The default is 0.1,0.5,0.9."`
	Cutoffs     numberList `group:"Predicting" placeholder:"C,..." help:"Give the chance of exceeding each of these."`
	Ground      bool       `group:"Predicting" help:"Describe the ground, without the noise of a measurement."`
	Extrapolate bool       `group:"Predicting" help:"Allow targets far outside the samples."`
	blockFlags
}

func (f queryFlags) check() error {
	const most = 200
	suffixes := f.suffixes()
	switch {
	case slices.ContainsFunc(f.Quantiles, func(p float64) bool { return !(p > 0 && p < 1) }):
		return usagef("--quantiles must lie between 0 and 1, as in 0.1,0.5,0.9")
	case slices.ContainsFunc(f.Cutoffs, func(c float64) bool { return math.IsNaN(c) || math.IsInf(c, 0) }):
		return usagef("--cutoffs must be finite")
	case len(f.Quantiles)+len(f.Cutoffs) > most:
		return usagef("--quantiles and --cutoffs take at most %d numbers together", most)
	case len(slices.Compact(slices.Sorted(slices.Values(suffixes)))) < len(suffixes):
		return usagef("--quantiles or --cutoffs has a number twice")
	}
	return nil
}

func (f queryFlags) suffixes() []string {
	suffixes := []string{"_mean", "_sd"}
	for _, p := range f.Quantiles {
		suffixes = append(suffixes, fmt.Sprintf("_p%.12g", 100*p))
	}
	for _, c := range f.Cutoffs {
		suffixes = append(suffixes, "_above_"+strconv.FormatFloat(c, 'f', -1, 64))
	}
	return suffixes
}

// names returns those of the columns that predict returns.
func (f queryFlags) names(m *model) (names []string) {
	for _, variable := range m.predicted() {
		for _, suffix := range f.suffixes() {
			names = append(names, variable+suffix)
		}
	}
	return names
}

func (f queryFlags) predict(ctx context.Context, m *model, targets [][]float64, known gp.Known) (added [][]float64, err error) {
	predictions, err := m.Spatial.process.Predict(ctx, targets, gp.Query{
		Quantiles: f.Quantiles, Cutoffs: f.Cutoffs, Ground: f.Ground, Block: f.block(len(m.Spatial.Coords)), Known: known, Extrapolate: f.Extrapolate,
	})
	for j, p := range predictions {
		if !slices.Contains(m.given, j) {
			added = slices.Concat(added, [][]float64{p.Mean, p.SD}, p.Quantiles, p.Above)
		}
	}
	return added, adviseExtrapolating(err)
}

func adviseExtrapolating(err error) error {
	const advice = "%w, or add --extrapolate"
	if e, ok := errors.AsType[*gp.PlaceError](err); ok && errors.Is(e, gp.ErrFar) {
		e.Err = fmt.Errorf(advice, e.Err)
	}
	if e, ok := errors.AsType[*gp.CovariateError](err); ok && errors.Is(e, gp.ErrFar) {
		e.Err = fmt.Errorf(advice, e.Err)
	}
	return err
}

// checkCorners refuses a grid that reaches too far, before any of it is written.
func (f queryFlags) checkCorners(ctx context.Context, m *model, g grid.Grid) error {
	corners := g.Corners()
	_, err := f.predict(ctx, m, corners.Nodes(0, corners.Len()), gp.Known{})
	if e, ok := errors.AsType[*gp.PlaceError](err); ok {
		return fmt.Errorf("at a corner of the grid %v, %w", g, e.Err)
	}
	return err
}

// predictGrid streams a grid to the writer.
func (f queryFlags) predictGrid(ctx context.Context, m *model, g grid.Grid, w *table.Writer) error {
	return f.predictNodes(ctx, m, g, 0, g.Len(), func(added [][]float64) error { return w.Write(nil, added) })
}

// predictNodes hands add the results at the nodes from first up to end.
func (f queryFlags) predictNodes(ctx context.Context, m *model, g grid.Grid, first, end int, add func([][]float64) error) error {
	return inPieces(ctx, "Predicting", end-first, len(g)+len(f.names(m)), func(lo, hi int) error {
		added, err := f.predict(ctx, m, g.Nodes(first+lo, first+hi), gp.Known{})
		if err != nil {
			return err
		}
		return add(added)
	})
}
