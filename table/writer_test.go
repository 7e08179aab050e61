package table_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/anamorph/anamorph/table"
)

func TestWriterRefusesRowsThatDoNotMatchItsHeader(t *testing.T) {
	const text = "id,V\na,1\nb,2\n"
	r, all, err := read(strings.NewReader(text), named("V"))
	if err != nil {
		t.Fatal(err)
	}
	again, _ := table.NewReader(strings.NewReader(text), "t.csv", named("V"))
	numbers, _ := again.Numbers(t.Context())
	two := []float64{1, 2}
	tables, _ := table.Extensions()
	for _, extension := range tables {
		to, err := table.NewDestination(filepath.Join(t.TempDir(), "out"+extension), table.Contents{Input: r, Names: []string{"A", "B"}})
		if err != nil {
			t.Fatal(err)
		}
		for want, piece := range map[string]struct {
			batch   *table.Batch
			columns [][]float64
		}{
			"got 0 columns":     {all, nil},
			"got 3 columns":     {all, [][]float64{two, two, two}},
			"differ in length":  {all, [][]float64{two, {1}}},
			"need a batch":      {nil, [][]float64{two, two}},
			"with their 2 rows": {all.Slice(0, 1), [][]float64{two, two}},
			"not Numbers":       {numbers, [][]float64{two, two}},
		} {
			err := to.Write(t.Context(), func(w *table.Writer) error { return w.Write(piece.batch, piece.columns) })
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%s: got %v, want %q", extension, err, want)
			}
		}
	}
}
