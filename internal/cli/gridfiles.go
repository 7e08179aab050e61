package cli

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/anamorph/anamorph/internal/grid"
	"github.com/anamorph/anamorph/table"
)

// crsFlags place a grid on the Earth.
type crsFlags struct {
	CRS table.CRS `name:"crs" placeholder:"EPSG:CODE" help:"The coordinates' reference system, which a GeoTIFF records."`
}

// onGrid describes an output with the named columns at a grid's nodes.
func (f crsFlags) onGrid(m *model, g grid.Grid, names []string) table.Contents {
	if f.CRS == 0 && m.Spatial.Process.LonLat {
		f.CRS = table.WGS84
	}
	return table.Contents{Grid: g, Axes: m.Spatial.Coords, CRS: f.CRS, Names: names}
}

// draftRows predicts at the table of --at.
func (c *mapCommand) draftRows(ctx context.Context, files *table.Drafts, m *model) error {
	r, err := c.open(ctx, c.At, m.targetColumns())
	if err != nil {
		return err
	}
	defer r.Close()
	out, err := table.NewDestination(filepath.Join(c.Output, "grid.csv"), table.Contents{Input: r, Names: c.names(m)}, c.Data, c.At)
	if err != nil {
		return err
	}
	return files.AddTable(ctx, func(w *table.Writer) error { return c.predictRows(ctx, m, r, w, nil) }, out)
}

// draftMap predicts at --at, or on the given grid or, for nil, one of its own.
// It returns the names of the files, and a sentence about the targets.
func (c *mapCommand) draftMap(ctx context.Context, files *table.Drafts, m *model, g grid.Grid) (names, about string, err error) {
	if c.At != "" {
		c.dropRasters(files, "")
		return "grid.csv", "The places are those of " + c.At + ".", c.draftRows(ctx, files, m)
	}
	if g == nil {
		g = grid.Around(m.Spatial.sampledPlaces())
	}
	names, err = c.draftGrids(ctx, files, m, g)
	return names, fmt.Sprintf("The grid is %v, with %s.", g, plural(g.Len(), "node")), err
}

const planFile, volumeFile = "grid.tif", "grid.vti"

// rasterName returns the name of the file that shows a grid in a GIS or in ParaView.
func rasterName(g grid.Grid) string {
	if g.IsPlan() {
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

// draftGrids predicts on the grid, and returns the names of the files that hold it.
func (c *mapCommand) draftGrids(ctx context.Context, files *table.Drafts, m *model, g grid.Grid) (string, error) {
	names := []string{"grid.csv", rasterName(g)}
	var outputs []*table.Destination
	for _, name := range names {
		out, err := table.NewDestination(filepath.Join(c.Output, name), c.onGrid(m, g, c.names(m)), c.Data)
		if err != nil {
			return "", err
		}
		outputs = append(outputs, out)
	}
	if err := c.checkCorners(ctx, m, g); err != nil {
		return "", err
	}
	c.dropRasters(files, rasterName(g))
	return strings.Join(names, " and "), files.AddTable(ctx, func(w *table.Writer) error { return c.predictGrid(ctx, m, g, w) }, outputs...)
}
