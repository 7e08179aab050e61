package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/anamorph/anamorph/gp"
	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/grid"
	"github.com/anamorph/anamorph/table"
)

// targetFlags name a spatial model, and where to apply it.
type targetFlags struct {
	Model  string   `json:"-" arg:"" help:"Model file that fit --coords or map wrote."`
	At     string   `json:"-" xor:"targets" required:"" placeholder:"FILE" help:"Table of places, or - for standard input."`
	Grid   string   `xor:"targets" required:"" placeholder:"SPEC" help:"Cell centres, as first:last:step for each axis."`
	Coords []string `placeholder:"X,Y[,Z]" help:"The targets' columns of coordinates, if they differ from the samples'."`
}

// load returns the model, with the targets' names for its coordinates.
func (f targetFlags) load() (*model, error) {
	m, err := loadSpatialModel(f.Model)
	if err != nil {
		return nil, err
	}
	if f.At == "" && m.Spatial.Covariates != nil {
		return nil, errGridLacks(m.Spatial.Covariates)
	}
	if f.Coords != nil {
		if len(f.Coords) != len(m.Spatial.Coords) {
			return nil, usagef("--coords needs a column for each of %s", strings.Join(m.Spatial.Coords, ", "))
		}
		if err := checkNames("--coords", f.Coords); err != nil {
			return nil, err
		}
		m.Spatial.Coords = f.Coords
	}
	return m, nil
}

type predictCommand struct {
	targetFlags
	Output string `json:"-" short:"o" required:"" placeholder:"FILE" help:"Table (${tables}) or grid (${rasters}) to write, or - for CSV on standard output."`
	givenFlags
	queryFlags
	crsFlags
	shardFlags
	tableFlags
}

func (predictCommand) Help() string {
	return `The output has every row and column of the table, or the grid's coordinates. For each variable A
it adds A_mean, A_sd, a column such as A_p10 for each quantile, and A_above_C for each cut-off C.

Examples:

	anamorph predict model.json --grid 1:260:1,1:300:1 -o grid.csv
	anamorph predict model.json --at sites.csv --quantiles 0.05,0.95 --cutoffs 0.8 -o -
	anamorph predict soil.json --at covariates.csv --crs EPSG:32632 -o soil.tif
	anamorph predict metals.json --at sites.csv --given Ni,Zn -o sites-cd.csv
	anamorph predict holes.json --grid 0:900:10,0:600:10,250 --ground -o bench.csv
	anamorph predict model.json --grid 5.5:255.5:10,5.5:295.5:10 --block 10,10 -o blocks.csv`
}

func (c *predictCommand) Run(ctx context.Context, line *kong.Context) error {
	return runJob(ctx, c, line)
}

// prepare returns the model, and the grid unless the targets are a table.
func (c *predictCommand) prepare(ctx context.Context) (m *model, g grid.Grid, err error) {
	if m, err = c.load(); err != nil {
		return nil, nil, err
	}
	if c.Given != nil && (c.At == "" || c.Block != nil) {
		return nil, nil, usagef("--given takes its values from the points of --at, so it goes with neither --grid nor --block")
	}
	if err := c.give(m); err != nil {
		return nil, nil, err
	}
	if _, err := c.discretize(m); err != nil || c.At != "" {
		return m, nil, err
	}
	if g, err = parseGrid(c.Grid, m.Spatial.Coords); err != nil {
		return nil, nil, err
	}
	return m, g, c.checkCorners(ctx, m, g)
}

func (c *predictCommand) write(ctx context.Context, from source) error {
	m, g, err := c.prepare(ctx)
	if err != nil {
		return err
	}
	if c.At != "" {
		return c.writeTable(ctx, m, from)
	}
	out, err := c.destination(c.Output, m, table.Contents{Grid: g, Names: c.names(m)}, c.Model)
	if err != nil {
		return err
	}
	err = out.Write(ctx, func(w *table.Writer) error {
		if from != nil {
			return copyRows(ctx, w, from, len(c.names(m)), g.Len())
		}
		return c.predictGrid(ctx, m, g, w)
	})
	if err == nil {
		c.notifyWritten(out)
	}
	return err
}

// openTargets and predictBatch are all that the single run, a shard and a merge know of --at.
func (c *predictCommand) openTargets(ctx context.Context, m *model) (*table.Reader, error) {
	return c.open(ctx, c.At, append(m.targetColumns(), variables(m.varNames(m.given), m.Codes)...))
}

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

func (c *predictCommand) writeTable(ctx context.Context, m *model, from source) error {
	r, err := c.openTargets(ctx, m)
	if err != nil {
		return err
	}
	defer r.Close()
	out, err := c.destination(c.Output, m, table.Contents{Input: r, Names: c.names(m)}, c.Model, c.At)
	if err != nil {
		return err
	}
	if err := out.Write(ctx, func(w *table.Writer) error { return c.predictRows(ctx, m, r, w, from) }); err != nil {
		return err
	}
	c.notifyWritten(out)
	return nil
}

// predictRows streams a table of targets to the writer. If the source is nil, it computes the numbers.
func (f queryFlags) predictRows(ctx context.Context, m *model, r *table.Reader, w *table.Writer, from source) error {
	var gaps gapCount
	_, stop := startProgress("Predicting")
	err := finish(from, r.Each(ctx, func(b *table.Batch) error {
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

func parseGrid(spec string, coords []string) (grid.Grid, error) {
	g, err := grid.Parse(spec)
	if err != nil {
		return nil, usagef("--grid: %w", err)
	}
	if len(g) != len(coords) {
		return nil, usagef("--grid needs first:last:step for each of %s", strings.Join(coords, ", "))
	}
	return g, nil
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

// inPieces visits so many rows of a width in pieces of bounded size, and shows its progress.
func inPieces(ctx context.Context, label string, rows, width int, visit func(lo, hi int) error) (err error) {
	const pieceValues = 1 << 20
	piece := max(1024, pieceValues/width)
	update, stop := startProgress(label)
	defer stop()
	for lo := 0; lo < rows && err == nil; lo += piece {
		update(lo, rows)
		if err = ctx.Err(); err == nil {
			err = visit(lo, min(lo+piece, rows))
		}
	}
	return err
}
