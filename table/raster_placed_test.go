package table_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/anamorph/anamorph/table"
)

// The grid is large enough for several batches of rows, and several pieces of nodes.
func TestRowsBecomeTheirGridsRaster(t *testing.T) {
	g := table.Grid{{First: 5, Step: 10, Count: 700}, {First: -6, Step: 2.5, Count: 520}}
	nodes, columns := g.Nodes(0, g.Len()), make([][]float64, len(bandNames))
	var rows []string
	for i := range g.Len() {
		x, y, absent := nodes[0][i], nodes[1][i], i%97 > 12 && i < g.Len()-1
		for band := range columns {
			if columns[band] = append(columns[band], valueAt(band, x, y, 0)); absent {
				columns[band][i] = gap
			}
		}
		if !absent {
			rows = append(rows, fmt.Sprintf("%v,%v\n", x, y))
		}
	}
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(rows)/2, func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	for _, name := range []string{"a.tif", "a.vti"} {
		want, got := filepath.Join(t.TempDir(), name), filepath.Join(t.TempDir(), name)
		writePieces(t, want, table.Contents{Grid: g, Names: bandNames}, nil, columns, g.Len())
		r, err := table.NewReader(strings.NewReader("X,Y\n"+strings.Join(rows, "")), "cells", named("X", "Y"))
		if err != nil {
			t.Fatal(err)
		}
		out, err := table.NewDestination(got, table.Contents{Input: r, Axes: []string{"X", "Y"}, Names: bandNames})
		if err != nil {
			t.Fatal(err)
		}
		err = out.Append(t.Context(), func(b *table.Batch) ([][]float64, error) {
			added := make([][]float64, len(bandNames))
			for band := range added {
				for i, x := range b.Columns[0] {
					added[band] = append(added[band], valueAt(band, x, b.Columns[1][i], 0))
				}
			}
			return added, nil
		})
		if err != nil || string(readFile(t, got)) != string(readFile(t, want)) {
			t.Errorf("%s differs from the grid's: %v", name, err)
		}
	}
}
