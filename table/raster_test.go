package table_test

import (
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/anamorph/anamorph/internal/shared"
	"github.com/anamorph/anamorph/table"
)

var (
	plan   = table.Grid{{First: 500_005, Step: 10, Count: 4}, {First: -6, Step: 2.5, Count: 3}}
	volume = table.Grid{plan[0], plan[1], {First: 100, Step: 5, Count: 2}}

	bandNames = []string{"Au_mean", `Cu <µg/g> & "x" &amp;`, "gaps"}
)

// valueAt gives each place and band its own value, and the last band gaps in the west.
func valueAt(band int, x, y, z float64) float64 {
	if band == 2 && x < 500_010 {
		return gap
	}
	return float64(band) + x/7 + 1000*y + 1e5*z
}

// writeGrid writes valueAt on a grid, and returns the path.
func writeGrid(t *testing.T, name string, g table.Grid, crs table.CRS) string {
	t.Helper()
	nodes := append(g.Nodes(0, g.Len()), make([]float64, g.Len()))
	columns := make([][]float64, len(bandNames))
	for band := range columns {
		for i := range g.Len() {
			columns[band] = append(columns[band], valueAt(band, nodes[0][i], nodes[1][i], nodes[2][i]))
		}
	}
	path := filepath.Join(t.TempDir(), name)
	writePieces(t, path, table.Contents{Grid: g, Axes: []string{"X", "Y", "Z"}[:len(g)], CRS: crs, Names: bandNames}, nil, columns, 5)
	return path
}

func decode[T any](t *testing.T, text []byte) (v T) {
	t.Helper()
	if err := json.Unmarshal(text, &v); err != nil {
		t.Fatal(err)
	}
	return v
}

func TestGDALReadsGeoTIFF(t *testing.T) {
	type band struct{ Type, Description, NoDataValue string }
	type info struct {
		Size         []int
		GeoTransform []float64
		Bands        []band
		Stac         struct {
			EPSG int `json:"proj:epsg"`
		}
	}
	for name, c := range map[string]struct {
		grid  table.Grid
		level float64
		crs   string
		big   bool
	}{
		"no system":  {grid: plan},
		"projected":  {grid: plan, crs: "EPSG:32633"},
		"geographic": {grid: plan, crs: "7844"},
		"one level":  {grid: table.Grid{plan[0], plan[1], {First: 7, Step: 1, Count: 1}}, level: 7},
		"BigTIFF":    {grid: plan, crs: "epsg:4087", big: true},
	} {
		t.Run(name, func(t *testing.T) {
			want := info{Size: []int{4, 3}, GeoTransform: []float64{500_000, 10, 0, 0.25, 0, -2.5}}
			for _, name := range bandNames {
				want.Bands = append(want.Bands, band{"Float64", name, "NaN"})
			}
			var crs table.CRS
			if err := crs.UnmarshalText([]byte(c.crs)); (err == nil) != (c.crs != "") {
				t.Fatal(err)
			}
			if want.Stac.EPSG = int(crs); c.big {
				table.ForceBigTIFF(t)
			}
			path := writeGrid(t, "grid.tif", c.grid, crs)
			check(t, readFile(t, path)[2] == 43, c.big)
			check(t, decode[info](t, shared.RunReader(t, "gdalinfo", "-json", path)), want)

			// GDAL gives each pixel's centre, with its value in single precision.
			pixels := strings.Fields(string(shared.RunReader(t, "gdal_translate", "-q", "-of", "XYZ", "-b", "2", path, "/vsistdout/")))
			check(t, len(pixels), 3*12)
			for ; len(pixels) > 0; pixels = pixels[3:] {
				var x, y, v float64
				if _, err := fmt.Sscan(strings.Join(pixels[:3], " "), &x, &y, &v); err != nil || math.Abs(v-valueAt(1, x, y, c.level)) > 0.1 {
					t.Errorf("got %v, %v", pixels[:3], err)
				}
			}
			corner := strings.Fields(string(shared.RunReader(t, "gdallocationinfo", "-valonly", "-geoloc", path, "500000.1", "0.2")))
			check(t, corner[0], strconv.FormatFloat(valueAt(0, 500_005, -1, c.level), 'g', 15, 64))
			check(t, corner[2], "nan")
		})
	}
}

// A dump is what testdata/dump.py prints.
type dump struct {
	Names, Types []string
	Rows         [][]any
}

func dumpOf(t *testing.T, path string) dump {
	t.Helper()
	return decode[dump](t, shared.RunReader(t, "python", "testdata/dump.py", path))
}

func TestVTKReadsImageData(t *testing.T) {
	for _, g := range []table.Grid{plan, volume} {
		want, nodes := dump{Names: bandNames}, append(g.Nodes(0, g.Len()), make([]float64, g.Len()))
		for i := range g.Len() {
			x, y, z := nodes[0][i], nodes[1][i], nodes[2][i]
			row := []any{x, y, z, valueAt(0, x, y, z), valueAt(1, x, y, z), nil}
			if v := valueAt(2, x, y, z); !math.IsNaN(v) {
				row[5] = v
			}
			want.Rows = append(want.Rows, row)
		}
		check(t, dumpOf(t, writeGrid(t, "grid.vti", g, 0)), want)
	}
}

func TestRefusesWhatIsNoHorizontalSystem(t *testing.T) {
	for _, text := range []string{"UTM33", "EPSG:0", "EPSG:99999", "EPSG:5703", "EPSG:7415", "EPSG:4978"} {
		if new(table.CRS).UnmarshalText([]byte(text)) == nil {
			t.Errorf("%s was accepted", text)
		}
	}
}
