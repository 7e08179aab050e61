package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/alecthomas/kong"

	"github.com/anamorph/anamorph/gp"
	"github.com/anamorph/anamorph/internal/grid"
	"github.com/anamorph/anamorph/table"
)

type simulateCommand struct {
	targetFlags
	Output      string `json:"-" short:"o" placeholder:"FILE" help:"Table (${tables}) or grid (${rasters}) to write, or - for CSV on standard output. It may be left out with --tonnage."`
	Count       int    `short:"n" required:"" placeholder:"COUNT" help:"Number of realizations, at most 10,000."`
	Seed        uint64 `default:"1" placeholder:"N" help:"Seed of the random numbers. The default is 1."`
	Ground      bool   `help:"Simulate the ground, without the noise of a measurement."`
	Extrapolate bool   `help:"Allow targets far outside the samples."`
	blockFlags
	tonnageFlags
	crsFlags
	shardFlags
	tableFlags
}

func (simulateCommand) Help() string {
	return `Each realization is one way that the field could be, given the samples. The output has every row and
column of the table, or the grid's coordinates. For each variable A it adds A_sim1, A_sim2 and so on.

Examples:

	anamorph simulate model.json --grid 1:260:1,1:300:1 -n 50 -o realizations.csv
	anamorph simulate model.json --at sites.csv -n 200 --seed 7 --ground -o -
	anamorph simulate holes.json --at blocks.csv --block 10,10,5 -n 100 \
	    --tonnage table.csv --cutoffs 0,0.5,1 --density 2.7 --mask in_pit`
}

func (c *simulateCommand) check() error {
	const most = 10_000
	switch {
	case c.Count < 1 || c.Count > most:
		return usagef("-n must be from 1 to %d", most)
	case c.Output == "" && c.Tonnage == "":
		return usagef("simulate needs -o, --tonnage or both")
	case c.Output != "" && c.Tonnage != "" && samePath(c.Output, c.Tonnage):
		return usagef("-o and --tonnage must differ")
	case c.Tonnage != "" && c.Block == nil:
		return usagef("--tonnage needs --block")
	case c.Mask != "" && c.At == "":
		return usagef("--mask names a column, so give the blocks with --at")
	}
	return c.checkTonnage()
}

// realizations are drawn by a [gp.Simulation], or read from parts.
type realizations interface {
	Each(ctx context.Context, first, count int, visit func(k int, values [][]float64) error) error
}

// A run is the work of one simulate command.
type run struct {
	*simulateCommand
	model      *model
	targets    *targets
	box        gp.Block
	simulation realizations
	curves     []*gp.GradeTonnage // by variable, with --tonnage
	// out and tonnageOut are nil without -o and --tonnage.
	out, tonnageOut *table.Destination
}

func (c *simulateCommand) Run(ctx context.Context, line *kong.Context) error {
	return runJob(ctx, c, line)
}

func (c *simulateCommand) write(ctx context.Context, from source) error {
	r, err := c.prepare(ctx)
	if err != nil {
		return err
	}
	if err := r.checkOutputs(); err != nil {
		return err
	}
	if from != nil {
		r.simulation = storedRealizations{from, len(r.model.Vars), len(r.targets.coords[0])}
	} else if err := r.factor(ctx); err != nil {
		return err
	}
	var files table.Drafts
	defer files.Discard()
	if r.out == nil {
		err = r.draw(ctx, func(int, [][]float64) error { return nil })
	} else {
		err = files.AddTable(ctx, func(w *table.Writer) error { return r.writeRows(ctx, w) }, r.out)
		c.notifyWritten(r.out)
	}
	if err == nil && r.tonnageOut != nil {
		err = files.AddTable(ctx, func(w *table.Writer) error { return c.writeTonnage(w, r.curves) }, r.tonnageOut)
	}
	if err != nil {
		return err
	}
	return files.Commit(ctx)
}

// checkOutputs settles where the results go, before the work starts.
func (r *run) checkOutputs() (err error) {
	if r.Tonnage != "" {
		r.tonnageOut, err = table.NewDestination(r.Tonnage, r.tonnageContents(r.model.Vars), r.Model, r.At)
	}
	if err != nil || r.Output == "" {
		return err
	}
	var names []string
	for _, variable := range r.model.Vars {
		for k := range r.Count {
			names = append(names, fmt.Sprint(variable, "_sim", k+1))
		}
	}
	contents := table.Contents{Input: r.targets.reader, Grid: r.targets.grid, Names: names, Rows: len(r.targets.coords[0])}
	if r.out, err = r.destination(r.Output, r.model, contents, r.Model, r.At); err != nil {
		return err
	}
	return r.out.CheckPlaces(r.targets.rows)
}

func (c *simulateCommand) prepare(ctx context.Context) (r *run, err error) {
	r = &run{simulateCommand: c}
	if r.model, err = r.load(); err != nil {
		return nil, err
	}
	// Memory is a few large arrays that stay, which the default would let the garbage double.
	debug.SetGCPercent(10)
	if r.Tonnage != "" && r.model.Spatial.Process.LonLat {
		return nil, usagef("--tonnage needs projected coordinates, since blocks in degrees differ in size")
	}
	if r.box, err = r.discretize(r.model); err != nil {
		return nil, err
	}
	if r.targets, err = r.readTargets(ctx, r.box); err != nil {
		return nil, err
	}
	if r.Tonnage != "" {
		r.curves, err = r.newCurves(len(r.model.Vars), r.targets, r.box)
	}
	return r, err
}

func (r *run) factor(ctx context.Context) (err error) {
	needed, err := r.model.Spatial.process.SimulationBytes(len(r.targets.coords[0]), r.box)
	if err := cmp.Or(err, r.model.Spatial.process.CheckSimulation(len(r.targets.coords[0]), r.box), checkMemory(needed, memoryLimit())); err != nil {
		return err
	}
	_, stop := startProgress("Factoring")
	defer stop()
	// Ordering millions of points takes seconds, and cannot be stopped midway.
	r.simulation, err = unlessInterrupted(ctx, func() (*gp.Simulation, error) {
		return r.model.Spatial.process.Simulate(ctx, r.targets.coords,
			gp.SimulationOptions{Seed: r.Seed, Ground: r.Ground, Block: r.box, Extrapolate: r.Extrapolate})
	})
	return r.locate(adviseExtrapolating(err))
}

// targets are the nodes of a grid, or the rows of a table.
type targets struct {
	coords [][]float64 // and then any covariates
	grid   grid.Grid
	reader *table.Reader
	rows   *table.Batch // the same columns, and then any mask
}

func (r *run) readTargets(ctx context.Context, block gp.Block) (t *targets, err error) {
	t, spatial := new(targets), r.model.Spatial
	if r.At == "" {
		if t.grid, err = parseGrid(r.Grid, spatial.Coords); err != nil {
			return nil, err
		}
		if err := spatial.process.CheckSimulation(t.grid.Len(), block); err != nil {
			return nil, usageError{err}
		}
		t.coords = t.grid.Nodes(0, t.grid.Len())
		return t, nil
	}
	wanted := r.model.targetColumns()
	if r.Mask != "" {
		wanted = append(wanted, table.Column{Name: r.Mask})
	}
	if t.reader, err = r.open(ctx, r.At, wanted); err != nil {
		return nil, err
	}
	defer t.reader.Close()
	if t.rows, err = t.reader.All(ctx); err != nil {
		return nil, err
	}
	if t.coords, err = spatial.targets(t.rows, 0); err != nil {
		return nil, err
	}
	var gaps gapCount
	gaps.add(t.rows, t.coords)
	notify(t.reader.Notices()...)
	gaps.notify(spatial)
	return t, nil
}

// locate says which target an error is about.
func (r *run) locate(err error) error {
	t := r.targets
	if t.rows != nil {
		return locatePlace(t.rows, len(r.model.Spatial.Coords), err)
	}
	if e, ok := errors.AsType[*gp.PlaceError](err); ok {
		return fmt.Errorf("at a node of the grid %v, %w", t.grid, e.Err)
	}
	return err
}

// draw hands each realization to the grade-tonnage curves, and then to keep.
func (r *run) draw(ctx context.Context, keep func(k int, values [][]float64) error) error {
	update, stop := startProgress("Simulating")
	defer stop()
	return r.simulation.Each(ctx, 0, r.Count, func(k int, values [][]float64) error {
		update(k+1, r.Count)
		for j, curve := range r.curves {
			if err := curve.Add(values[j]); err != nil {
				return err
			}
		}
		return keep(k, values)
	})
}

// writeRows draws the realizations, which come as columns, and writes them as rows.
func (r *run) writeRows(ctx context.Context, w *table.Writer) error {
	t := r.targets
	s, err := newSpool(r.Output, len(r.model.Vars)*r.Count, len(t.coords[0]))
	if err != nil {
		return err
	}
	defer s.close()
	err = r.draw(ctx, func(k int, values [][]float64) (err error) {
		for j := 0; j < len(values) && err == nil; j++ {
			err = s.put(j*r.Count+k, values[j])
		}
		return err
	})
	if err != nil {
		return err
	}
	update, stop := startProgress("Writing")
	defer stop()
	return s.eachPiece(ctx, func(first, end int, piece [][]float64) error {
		update(first, s.rows)
		if t.rows != nil {
			return w.Write(t.rows.Slice(first, end), piece)
		}
		return w.Write(nil, piece)
	})
}
