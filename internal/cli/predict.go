package cli

import (
	"context"

	"github.com/alecthomas/kong"

	"github.com/anamorph/anamorph/internal/grid"
	"github.com/anamorph/anamorph/table"
)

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

// pieceRows returns how many rows of a width make a piece of bounded size.
func pieceRows(width int) int {
	const values = 1 << 20
	return max(1024, values/width)
}

// inPieces visits so many rows of a width in pieces of bounded size, and shows its progress.
func inPieces(ctx context.Context, label string, rows, width int, visit func(lo, hi int) error) (err error) {
	piece := pieceRows(width)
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
