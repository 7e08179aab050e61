package cli

import (
	"cmp"
	"math"
	"slices"
	"strings"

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
