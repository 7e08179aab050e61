package table_test

import (
	"bytes"
	"path/filepath"
	"strings"
	"testing"

	"github.com/anamorph/anamorph/table"
)

func TestHugeParquetPagesAreRefused(t *testing.T) {
	checkRefused(t, fixture(t, "huge_pages.parquet"), named("V"), "more than the limit of 2048 MiB")
}

func TestRecastParquetColumnsGetANotice(t *testing.T) {
	r, err := table.NewReader(bytes.NewReader(fixture(t, "types.parquet")), "types", named("f32"))
	if err != nil {
		t.Fatal(err)
	}
	out, err := table.NewDestination(filepath.Join(t.TempDir(), "out.csv"), table.Contents{Input: r, Names: []string{"copy"}})
	if err != nil {
		t.Fatal(err)
	}
	if err := out.Append(t.Context(), func(b *table.Batch) ([][]float64, error) { return b.Columns, nil }); err != nil {
		t.Fatal(err)
	}
	if got := strings.Join(out.Notices(), "\n"); !strings.Contains(got, "[1, 2], in list") || !strings.HasSuffix(got, "hexadecimal, in wkb") {
		t.Errorf("the notices are %q", got)
	}
}
