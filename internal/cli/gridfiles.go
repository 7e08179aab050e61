package cli

import (
	"context"
	"path/filepath"

	"github.com/anamorph/anamorph/internal/grid"
	"github.com/anamorph/anamorph/table"
)

// crsFlags place a grid on the Earth.
type crsFlags struct {
	CRS table.CRS `name:"crs" placeholder:"EPSG:CODE" help:"The coordinates' reference system, which a GeoTIFF records."`
}

// onGrid describes an output with the named columns at a grid's nodes.
func (f crsFlags) onGrid(m *model, g grid.Grid, names []string) table.Contents {
	return table.Contents{Grid: g, Axes: m.Spatial.Coords, CRS: f.CRS, Names: names}
}

// draftGrids predicts on the grid, and returns the names of the files that hold it.
func (c *mapCommand) draftGrids(ctx context.Context, files *table.Drafts, m *model, g grid.Grid) (string, error) {
	out, err := table.NewDestination(filepath.Join(c.Output, "grid.csv"), c.onGrid(m, g, c.names(m)), c.Data)
	if err != nil {
		return "", err
	}
	if err := c.checkCorners(ctx, m, g); err != nil {
		return "", err
	}
	return "grid.csv", files.AddTable(ctx, func(w *table.Writer) error { return c.predictGrid(ctx, m, g, w) }, out)
}
