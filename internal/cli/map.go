package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/grid"
	"github.com/anamorph/anamorph/internal/sphere"
	"github.com/anamorph/anamorph/table"
)

type mapCommand struct {
	fitFlags
	Output string `short:"o" required:"" placeholder:"DIR" help:"Folder to write to. It is made if it is missing."`
	Grid   string `group:"Predicting" xor:"targets" placeholder:"SPEC" help:"Cell centres, as first:last:step for each axis. The default covers the samples."`
	At     string `group:"Predicting" xor:"targets" placeholder:"FILE" help:"Table of places to predict at, with any covariates, in place of a grid."`
	queryFlags
	crsFlags
}

func (mapCommand) Help() string {
	return `It is fit, validate, predict and report in one. It writes report.html, model.json, scores.json
and grid.csv, with grid.tif for a GIS or, in 3D, grid.vti for ParaView.

Examples:

	anamorph map walker.csv --coords X,Y --vars V -o walker
	anamorph map holes.csv --coords X,Y,Z --vars Au,Cu --groups hole --cutoffs 0.5 -o deposit`
}

func (c *mapCommand) Run(ctx context.Context) (err error) {
	if c.Coords == nil {
		return usagef("map needs --coords")
	}
	if c.Covariates != nil && c.At == "" {
		return errGridLacks(c.covariateNames())
	}
	if c.Output == "-" {
		return usagef("map writes several files, so -o must name a folder")
	}
	if err := c.check(); err != nil {
		return err
	}
	var g grid.Grid
	if c.Grid != "" {
		if g, err = parseGrid(c.Grid, c.Coords); err != nil {
			return err
		}
	}
	switch err := os.Mkdir(c.Output, 0o777); {
	case err == nil:
		defer os.Remove(c.Output) // This only succeeds if nothing was written.
	case !errors.Is(err, fs.ErrExist):
		return err
	}
	return c.fill(ctx, g)
}

// fill writes the folder's files, on the given grid or, for nil, one of its own.
func (c *mapCommand) fill(ctx context.Context, g grid.Grid) error {
	modelFile, modelErr := table.NewOutput(filepath.Join(c.Output, "model.json"), c.Data, c.At)
	scoresFile, scoresErr := table.NewOutput(filepath.Join(c.Output, "scores.json"), c.Data, c.At)
	reportFile, reportErr := table.NewOutput(filepath.Join(c.Output, "report.html"), c.Data, c.At)
	_, gridErr := table.NewOutput(filepath.Join(c.Output, "grid.csv"), c.Data)
	if err := cmp.Or(modelErr, scoresErr, reportErr, gridErr); err != nil {
		return err
	}
	m, err := c.fit(ctx)
	if err != nil {
		return err
	}
	if _, err := c.discretize(m); err != nil {
		return err
	}
	if err := m.print(os.Stdout); err != nil {
		return err
	}
	s, err := m.crossValidate(ctx, "")
	if err != nil {
		return err
	}
	fmt.Println()
	if err := s.print(os.Stdout); err != nil {
		return err
	}
	var files table.Drafts
	defer files.Discard()
	grids, about, err := c.draftMap(ctx, &files, m, g)
	if err != nil {
		return err
	}
	if err := files.Add(modelFile, m.write); err != nil {
		return err
	}
	if err := files.Add(scoresFile, func(w io.Writer) error { return writeJSON(w, s) }); err != nil {
		return err
	}
	r, err := m.report(ctx, s)
	if err != nil {
		return err
	}
	if err := files.Add(reportFile, r.WriteHTML); err != nil {
		return err
	}
	if err := files.Commit(ctx); err != nil {
		return err
	}
	_, err = fmt.Printf("\nWrote report.html, model.json and scores.json, with %s, to %s. %s\n", grids, c.Output, about)
	return err
}

// sampledPlaces returns the coordinates of the rows that have a value.
func (s *spatial) sampledPlaces() [][]float64 {
	samples := s.process.Samples()
	var rows []int
	for i := range samples.Len() {
		if cols.HasValue(samples.Values, i) {
			rows = append(rows, i)
		}
	}
	places := samples.Subset(rows).Coords
	if samples.LonLat {
		places[0] = sphere.Unwrapped(places[0])
	}
	return places
}
