package cli

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/anamorph/anamorph/internal/grid"
	"github.com/anamorph/anamorph/table"
)

// crsFlags place a grid on the Earth.
type crsFlags struct {
	CRS table.CRS `name:"crs" placeholder:"EPSG:CODE" help:"The coordinates' reference system, which a GeoTIFF records."`
}

// destination checks an output at the rows of a table or else at a grid's nodes.
func (f crsFlags) destination(path string, m *model, c table.Contents, inputs ...string) (*table.Destination, error) {
	c.Axes, c.CRS = m.Spatial.Coords, f.CRS
	if m.Spatial.Process.LonLat {
		if c.CRS = cmp.Or(c.CRS, table.WGS84); !c.CRS.IsGeographic() {
			return nil, usagef("--crs converts no coordinates, and EPSG:%d is projected, but the model's are longitude and latitude; leave it out, and reproject in your GIS", c.CRS)
		}
	}
	if f.CRS.IsGeographic() && !couldBeAngles(m.Spatial.process.Samples().Coords) {
		return nil, usagef("EPSG:%d has longitudes and latitudes, which the samples' %s cannot be; give --crs their projected system", f.CRS, strings.Join(c.Axes, ", "))
	}
	return table.NewDestination(path, c, inputs...)
}

// couldBeAngles allows for the systems that count in grads.
func couldBeAngles(coords [][]float64) bool {
	beyond := func(x []float64, most float64) bool {
		return slices.ContainsFunc(x, func(v float64) bool { return math.Abs(v) > most })
	}
	return len(coords) > 1 && !beyond(coords[0], 400) && !beyond(coords[1], 100)
}

// notifyWritten gives an output's notices.
func (f crsFlags) notifyWritten(out *table.Destination) {
	if notify(out.Notices()...); f.CRS != 0 && !out.RecordsCRS() {
		notify("--crs has no effect, as only a GeoTIFF records it")
	}
}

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
