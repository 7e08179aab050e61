package table_test

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/anamorph/anamorph/table"
)

func TestJoinedBatchesKeepEveryRow(t *testing.T) {
	const rows = 300_000
	text := []byte("V\n")
	for i := range rows {
		text = fmt.Appendln(text, i)
	}
	for wanted, pieces := range map[int]int{1: 10, 100_000: 3, rows: 2} {
		r, err := table.NewReader(bytes.NewReader(text), "t.csv", named("V"))
		if err != nil {
			t.Fatal(err)
		}
		var seen, calls int
		err = r.EachJoined(t.Context(), wanted, func(b *table.Batch) error {
			check(t, b.Columns[0][0], float64(seen))
			seen, calls = seen+b.Rows(), calls+1
			return nil
		})
		check(t, []any{err, seen, calls}, []any{nil, rows, pieces})
	}
}
