package cli

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/anamorph/anamorph/internal/grid"
	"github.com/anamorph/anamorph/table"
)

// draftTables has fill write grid.csv and a raster, and returns the names of those that it wrote.
func (c *mapCommand) draftTables(ctx context.Context, files *table.Drafts, m *model, contents table.Contents, raster string, fill func(*table.Writer) error) (string, error) {
	var outputs []*table.Destination
	for _, name := range []string{"grid.csv", raster} {
		out, err := c.destination(filepath.Join(c.Output, name), m, contents, c.Data, c.At)
		if err != nil {
			return "", err
		}
		out.Optional, outputs = true, append(outputs, out)
	}
	c.dropRasters(files, raster)
	if err := files.AddTable(ctx, fill, outputs...); err != nil {
		return "", err
	}
	notify(outputs[0].Notices()...)
	if c.notifyWritten(outputs[1]); outputs[1].Omitted() {
		return "grid.csv", nil
	}
	return "grid.csv and " + raster, nil
}

// draftRows predicts at the table of --at.
func (c *mapCommand) draftRows(ctx context.Context, files *table.Drafts, m *model) (names string, err error) {
	r, err := c.open(ctx, c.At, m.targetColumns())
	if err != nil {
		return "", err
	}
	defer r.Close()
	return c.draftTables(ctx, files, m, table.Contents{Input: r, Names: c.names(m)}, rasterName(len(c.Coords) == 2),
		func(w *table.Writer) error { return c.predictRows(ctx, m, r, w, nil) })
}

// draftMap predicts at --at, or on the given grid or, for nil, one of its own.
// It returns the names of the files, and a sentence about the targets.
func (c *mapCommand) draftMap(ctx context.Context, files *table.Drafts, m *model, g grid.Grid) (names, about string, err error) {
	if c.At != "" {
		names, err = c.draftRows(ctx, files, m)
		return names, "The places are those of " + c.At + ".", err
	}
	if g == nil {
		g = grid.Around(m.Spatial.sampledPlaces())
	}
	if err := c.checkCorners(ctx, m, g); err != nil {
		return "", "", err
	}
	names, err = c.draftTables(ctx, files, m, table.Contents{Grid: g, Names: c.names(m)}, rasterName(g.IsPlan()),
		func(w *table.Writer) error { return c.predictGrid(ctx, m, g, w) })
	return names, fmt.Sprintf("The grid is %v, with %s.", g, plural(g.Len(), "node")), err
}

const planFile, volumeFile = "grid.tif", "grid.vti"

// rasterName returns the name of the file that shows a grid in a GIS or in ParaView.
func rasterName(plan bool) string {
	if plan {
		return planFile
	}
	return volumeFile
}

// dropRasters keeps an earlier run's raster from staying beside this run's model.
func (c *mapCommand) dropRasters(files *table.Drafts, written string) {
	for _, name := range []string{planFile, volumeFile} {
		if old, err := table.NewOutput(filepath.Join(c.Output, name), c.Data, c.At); err == nil && name != written {
			files.Drop(old)
		}
	}
}
