package cli

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/anamorph/anamorph/decluster"
	"github.com/anamorph/anamorph/gp"
	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/grid"
	"github.com/anamorph/anamorph/internal/sphere"
	"github.com/anamorph/anamorph/table"
	"github.com/anamorph/anamorph/warp"
)

type declusterCommand struct {
	Data      string    `arg:"" help:"Table of samples, or - for standard input."`
	Coords    []string  `required:"" placeholder:"X,Y[,Z]" help:"Columns of coordinates."`
	Vars      []string  `required:"" placeholder:"A" help:"The variable. Rows without a value get no weight."`
	Cell      []float64 `xor:"cell" placeholder:"SIZE" help:"Cell size, or one for each axis. The default is the spacing of the sparse samples."`
	LeastMean string    `xor:"cell" placeholder:"FIRST:LAST:STEP" help:"Try these cell sizes, and take the one with the least mean, as GSLIB does."`
	Origins   int       `placeholder:"N" help:"Number of grid origins to average over, 16 by default."`
	Output    string    `short:"o" required:"" placeholder:"FILE" help:"Table to write (${tables}), or - for CSV on standard output."`
	sphereFlags
	sampleFlags

	// sizes are those of --least-mean, and means is what each gave.
	sizes, means []float64
}

func (declusterCommand) Help() string {
	return `The output has every row and column of the table, and adds weight, with mean 1.

Examples:

	anamorph decluster samples.csv --coords X,Y --vars Au -o weighted.csv
	anamorph decluster samples.csv --coords X,Y --vars Au --least-mean 5:100:5 -o weighted.csv
	anamorph decluster holes.csv --coords X,Y,Z --vars Au --cell 100,100,5 -o weighted.csv`
}

func (c *declusterCommand) checkFlags() error {
	const maxOrigins = 1000
	switch {
	case len(c.Coords) > 3:
		return usagef("--coords takes at most three columns")
	case len(c.Cell) > 1 && len(c.Cell) != len(c.Coords):
		return usagef("--cell takes one size, or one for each of --coords")
	case slices.ContainsFunc(c.Cell, func(size float64) bool { return !(size > 0) }):
		return usagef("--cell must be positive")
	case c.Origins < 0 || c.Origins > maxOrigins:
		return usagef("--origins must be from 1 to %d", maxOrigins)
	}
	if err := c.parseSizes(); err != nil {
		return err
	}
	if err := cmp.Or(checkNames("--coords", c.Coords), c.settle(c.Coords)); err != nil {
		return err
	}
	return checkNames("--vars", c.Vars)
}

func (c *declusterCommand) parseSizes() error {
	const maxSizes = 1000
	if c.LeastMean == "" {
		return nil
	}
	g, err := grid.Parse(c.LeastMean)
	if err != nil || len(g) != 1 || g[0].First <= 0 || g.Len() > maxSizes || len(c.Vars) != 1 {
		return usagef("--least-mean takes one variable and up to %d positive sizes as first:last:step, such as 5:100:5", maxSizes)
	}
	c.sizes = g.Nodes(0, g.Len())[0]
	return nil
}

func (c *declusterCommand) Run(ctx context.Context) error {
	if err := c.checkFlags(); err != nil {
		return err
	}
	r, err := c.open(ctx, c.Data, slices.Concat(variables(c.Vars, c.codes()), columns(c.Coords, table.Codes{})))
	if err != nil {
		return err
	}
	defer r.Close()
	b, err := r.All(ctx)
	if err != nil {
		return err
	}
	out, err := table.NewDestination(c.Output, table.Contents{Input: r, Names: []string{"weight"}, Rows: b.Rows()}, c.Data)
	if err != nil {
		return err
	}
	weights, err := c.weigh(ctx, b)
	if err != nil {
		return err
	}
	err = out.Write(ctx, func(w *table.Writer) error { return w.Write(b, [][]float64{weights}) })
	if err != nil {
		return err
	}
	notify(r.Notices()...)
	notify(out.Notices()...)
	if gaps := countGaps(weights); gaps > 0 {
		notify(fmt.Sprintf("gave no weight to %s without a value or a coordinate", plural(gaps, "row")))
	}
	return c.print(b.Columns[:len(c.Vars)], weights)
}

// weigh weights the rows that have a value of any variable. It leaves the cell
// size that it used in c.Cell.
func (c *declusterCommand) weigh(ctx context.Context, b *table.Batch) (weights []float64, err error) {
	if err := c.checkVariables(b, len(c.Vars)); err != nil {
		return nil, err
	}
	x, coords := b.Columns[:len(c.Vars)], b.Columns[len(c.Vars):]
	if censored := marks(b, len(x)); censored != nil {
		spreadLimits(ctx, x, censored)
		notify("a limit is a sample like any other for the weights; in the means it stands for the variable's values within it")
	}
	for i := range b.Rows() {
		if !cols.HasValue(x, i) {
			coords[0][i] = math.NaN()
		}
	}
	if places := (gp.Samples{Coords: coords, LonLat: *c.LonLat, Values: x}); places.LonLat {
		if err := places.Check(); err != nil {
			return nil, locatePlace(b, 0, adviseFlat(err))
		}
		notify("the coordinates are taken as longitude and latitude, so cells have equal areas, and their size is in degrees of latitude")
		for a, column := range places.Flat()[:2] {
			floats.ScaleTo(coords[a], 1/sphere.Degree, column)
		}
	}
	if c.sizes != nil {
		if c.means, err = decluster.Means(ctx, coords, x[0], c.sizes, c.Origins); err != nil {
			return nil, locate(b, err)
		}
		c.Cell = []float64{c.sizes[slices.Index(c.means, slices.Min(c.means))]}
	}
	if len(c.Cell) == 0 {
		if c.Cell, err = decluster.CellSize(ctx, coords); err != nil {
			return nil, locate(b, err)
		}
	}
	weights, err = decluster.Weights(ctx, coords, decluster.Options{Cell: c.Cell, Origins: c.Origins})
	return weights, locate(b, err)
}

func (c *declusterCommand) print(x [][]float64, weights []float64) error {
	for i, weight := range weights {
		if math.IsNaN(weight) {
			weights[i] = 0
		}
	}
	naive, err := warp.Diagnose(x, nil)
	if err != nil {
		return err
	}
	weighted, err := warp.Diagnose(x, weights)
	if err != nil {
		return err
	}
	var p page
	if c.sizes != nil {
		p.line("cell\tdeclustered mean")
		for k, size := range c.sizes {
			p.line("%g\t%.5g", size, c.means[k])
		}
		p.line("")
	}
	p.line("Cell size: %s", strings.ReplaceAll(formatValues(c.Cell), " ", " × "))
	p.line("\n\tmean\tdeclustered mean\tstd\tdeclustered std")
	for j, name := range c.Vars {
		before, after := naive.Columns[j], weighted.Columns[j]
		p.line("%s\t%.5g\t%.5g\t%.5g\t%.5g", name, before.Mean, after.Mean, before.Std, after.Std)
	}
	return p.writeTo(resultsTo(c.Output))
}
