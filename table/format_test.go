package table_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/anamorph/anamorph/internal/shared"
	"github.com/anamorph/anamorph/table"
)

var tableExtensions, rasterExtensions = table.Extensions()

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

// writePieces writes the rows so many at a time.
func writePieces(t *testing.T, path string, c table.Contents, b *table.Batch, columns [][]float64, size int) *table.Destination {
	t.Helper()
	to, err := table.NewDestination(path, c)
	if err != nil {
		t.Fatal(err)
	}
	err = to.Write(t.Context(), func(w *table.Writer) (err error) {
		for first := 0; first < len(columns[0]) && err == nil; first += size {
			end := min(first+size, len(columns[0]))
			var piece [][]float64
			for _, column := range columns {
				piece = append(piece, column[first:end])
			}
			if b == nil {
				err = w.Write(nil, piece)
			} else {
				err = w.Write(b.Slice(first, end), piece)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return to
}

// convert writes a table with a copy of its column V, and returns the path.
func convert(t *testing.T, text, extension string) string {
	t.Helper()
	r, b, err := read(strings.NewReader(text), named("V"))
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "out"+extension)
	writePieces(t, path, table.Contents{Input: r, Names: []string{"new"}}, b, b.Columns, 1000)
	return path
}

func randomColumn(rows int) []float64 {
	random, column := rand.New(rand.NewPCG(1, 2)), make([]float64, rows)
	for i := range column {
		if column[i] = math.Ldexp(random.NormFloat64(), random.IntN(100)-50); i%17 == 3 {
			column[i] = gap
		}
	}
	return column
}

func TestBytesDependOnNeitherPiecesNorThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	g := table.Grid{{Step: 0.1, Count: 200}, {Step: 2, Count: 200}}
	columns, text := [][]float64{randomColumn(g.Len())}, []byte("hole,V\n")
	for i := range g.Len() {
		text = fmt.Appendf(text, "DH%d,%d.5\n", i/7, i)
	}
	r, b, err := read(bytes.NewReader(text), named("V"))
	if err != nil {
		t.Fatal(err)
	}
	same := func(extension string, c table.Contents, b *table.Batch) {
		var files [][]byte
		for threads, size := range map[int]int{1: g.Len(), 3: 777} {
			runtime.GOMAXPROCS(threads)
			path := filepath.Join(t.TempDir(), "out"+extension)
			writePieces(t, path, c, b, columns, size)
			files = append(files, readFile(t, path))
		}
		if !bytes.Equal(files[0], files[1]) {
			t.Errorf("the %s files differ", extension)
		}
	}
	for _, extension := range slices.Concat(tableExtensions, rasterExtensions) {
		same(extension, table.Contents{Grid: g, Axes: []string{"X", "Y"}, Names: []string{"A"}}, nil)
	}
	for _, extension := range tableExtensions {
		same(extension, table.Contents{Input: r, Names: []string{"A"}}, b)
	}
}

func openAll(t *testing.T, path string, options table.Options) (*table.Reader, *table.Batch) {
	t.Helper()
	r, err := table.Open(t.Context(), path, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.Close)
	b, err := r.All(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return r, b
}

func TestEveryTableReadsBackExactly(t *testing.T) {
	const wide = 2100
	var names []string
	for j := range wide {
		names = append(names, fmt.Sprint("sim", j))
	}
	long := [][]float64{slices.Concat(randomColumn(30_000), []float64{-999, 5e-324, 1e300}), make([]float64, 30_003)}
	for _, extension := range tableExtensions {
		for _, columns := range [][][]float64{long, slices.Repeat([][]float64{{0.1, gap, 3}}, wide)} {
			if len(columns) == wide {
				columns[1] = []float64{1, 2, 3}
			}
			path, options := filepath.Join(t.TempDir(), "out"+extension), named(names[:2]...)
			options.Columns[0].Literal = true
			writePieces(t, path, table.Contents{Names: names[:len(columns)]}, nil, columns, 9999)
			r, b := openAll(t, path, options)
			same := func(a, b float64) bool { return a == b || math.IsNaN(a) && math.IsNaN(b) }
			if !slices.EqualFunc(b.Columns[0], columns[0], same) || !slices.Equal(r.Names(), names[:len(columns)]) {
				t.Errorf("%d columns changed in %s", len(columns), extension)
			}
		}
	}
}

// rewrite passes a file through to another format, and returns the path.
func rewrite(t *testing.T, path, extension, added string) string {
	t.Helper()
	r, b := openAll(t, path, named("V"))
	path = filepath.Join(t.TempDir(), "out"+extension)
	writePieces(t, path, table.Contents{Input: r, Names: []string{added}}, b, b.Columns, 2)
	return path
}

func TestTextReadsBackFromTypedFormats(t *testing.T) {
	const text = "id,V\n007,1\n\" a\r\nb\",2\n_x0041_x0042_\x01<&>,3\n<0.01,4\n"
	for _, extension := range []string{".xlsx", ".parquet"} {
		got := readFile(t, rewrite(t, convert(t, text, extension), ".csv", "again"))
		check(t, string(got), "id,V,new,again\n007,1,1,1\n\" a\r\nb\",2,2,2\n_x0041_x0042_\x01<&>,3,3,3\n<0.01,4,4,4\n")
	}
}

func TestTypedCellsKeepTheirTypes(t *testing.T) {
	path := filepath.Join(t.TempDir(), "in.parquet")
	shared.RunReader(t, "python", "-c", `import sys, datetime as d, pyarrow as pa, pyarrow.parquet as pq
noon = d.datetime(2021, 3, 4, 12, 30)
pq.write_table(pa.table({"V": [1.0, 2.0], "id": ["12", "13"], "ok": [None, True], "day": [noon.date(), None],
    "at": [noon, None], "utc": [noon.replace(tzinfo=d.UTC), None]}), sys.argv[1])`, path)
	got := dumpOf(t, rewrite(t, path, ".parquet", "new"))
	check(t, got.Types, []string{"double", "string", "bool", "date32[day]", "timestamp[us]", "timestamp[us, tz=UTC]", "double"})
	second := []any{2.0, "13", true, nil, nil, nil, 2.0}
	check(t, got.Rows, [][]any{{1.0, "12", nil, "2021-03-04", "2021-03-04 12:30:00", "2021-03-04 12:30:00+00:00", 1.0}, second})
	got = dumpOf(t, rewrite(t, path, ".xlsx", "new"))
	check(t, got.Rows, [][]any{{1.0, "12", nil, "2021-03-04 00:00:00", "2021-03-04 12:30:00", "2021-03-04T12:30:00Z", 1.0}, second})
}

const laboratory = `id,V,Cd,count,note,barcode,,note
007,0.1,<0.01,3,=1+1,12345678901234567,,a
100,NA,0.25,NA," a<b & ""c"" ",2,,b
8,-2e-7,1,,µ,3,,c
`

func TestPyarrowReadsParquet(t *testing.T) {
	check(t, dumpOf(t, convert(t, laboratory, ".parquet")), dump{
		Names: []string{"id", "V", "Cd", "count", "note", "barcode", "column_7", "note_8", "new"},
		Types: []string{"string", "double", "string", "int64", "string", "int64", "double", "string", "double"},
		Rows: [][]any{
			{"007", 0.1, "<0.01", 3.0, "=1+1", 12345678901234567.0, nil, "a", 0.1},
			{"100", nil, "0.25", nil, ` a<b & "c" `, 2.0, nil, "b", nil},
			{"8", -2e-7, "1", nil, "µ", 3.0, nil, "c", -2e-7},
		},
	})
}

func TestOpenpyxlReadsXLSX(t *testing.T) {
	check(t, dumpOf(t, convert(t, laboratory, ".xlsx")), dump{
		Names: []string{"id", "V", "Cd", "count", "note", "barcode", "", "note", "new"},
		Rows: [][]any{
			{"007", 0.1, "<0.01", 3.0, "=1+1", "12345678901234567", nil, "a", 0.1},
			{"100", "NA", 0.25, "NA", ` a<b & "c" `, "2", nil, "b", nil},
			{"8", -2e-7, 1.0, nil, "µ", "3", nil, "c", -2e-7},
		},
	})
}

func TestColumnTurnsToTextInItsLastRow(t *testing.T) {
	const rows = 50_000
	got := dumpOf(t, convert(t, "depth,V\n"+strings.Repeat("1.50,1\n", rows)+"EOH,2\n", ".parquet")).Rows
	check(t, [][]any{got[0], got[rows]}, [][]any{{"1.50", 1.0, 1.0}, {"EOH", 2.0, 2.0}})
}

func TestGeoEASNumbersItsTexts(t *testing.T) {
	path := convert(t, "id,hole,Cd,2020,V\n007,DH 1,<0.01,NA,1.50\n8,DH2,0.2,,\n9,DH 1,<0.01,5,3\n", ".dat")
	check(t, string(readFile(t, path)), `Written by anamorph. -1e30 marks a missing value.
7
id
hole_code
Cd
Cd_code
_2020
V
new
007 1 -1e30 1 -1e30 1.50 1.5
8 2 0.2 -1e30 -1e30 -1e30 -1e30
9 1 -1e30 1 5 3 3
`)
	check(t, string(readFile(t, path+".key.csv")), "column,code,text\nhole_code,1,DH 1\nhole_code,2,DH2\nCd_code,1,<0.01\n")
}

func TestRefusesWhatAFormatCannotHold(t *testing.T) {
	t.Chdir(t.TempDir())
	one, axes := []string{"A"}, []string{"X", "Y", "Z"}
	for want, c := range map[string]struct {
		path     string
		contents table.Contents
	}{
		".xlsx, .parquet":  {"a.shp", table.Contents{Names: one}},
		"holds only grids": {"a.vti", table.Contents{Names: one}},
		"one level":        {"a.tif", table.Contents{Grid: volume, Axes: axes, Names: one}},
		"65535 bands":      {"a.TIFF", table.Contents{Grid: plan, Axes: axes[:2], Names: slices.Repeat(one, 1<<16)}},
		"1048575 rows":     {"a.xlsx", table.Contents{Grid: table.Grid{{Step: 1, Count: 1 << 20}}, Axes: axes[:1], Names: one}},
		"16384 columns":    {"a.xlsx", table.Contents{Names: slices.Repeat(one, 1<<14+1)}},
		"not UTF-8":        {"a.parquet", table.Contents{Names: []string{"\xb5g"}}},
	} {
		if _, err := table.NewDestination(c.path, c.contents); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %s", c.path, err, want)
		}
	}
}

func TestRefusesWhatShowsOnlyInTheRows(t *testing.T) {
	t.Chdir(t.TempDir())
	for want, text := range map[string]string{
		"line 3, column a: a cell of a sheet holds at most 32767": "a,V\nx,1\n" + strings.Repeat("😀", 1<<14) + ",2\n",
		"1048575 rows": "V\n" + strings.Repeat("1\n", 1<<20),
	} {
		r, err := table.NewReader(strings.NewReader(text), "t.csv", named("V"))
		if err != nil {
			t.Fatal(err)
		}
		to, err := table.NewDestination("a.xlsx", table.Contents{Input: r, Names: []string{"new"}})
		if err != nil {
			t.Fatal(err)
		}
		err = to.Append(t.Context(), func(b *table.Batch) ([][]float64, error) { return b.Columns, nil })
		if left, _ := os.ReadDir("."); err == nil || !strings.Contains(err.Error(), want) || len(left) > 0 {
			t.Errorf("got %v and left %v, want %s", err, left, want)
		}
	}
}

func BenchmarkAppend(b *testing.B) {
	random, text := rand.New(rand.NewPCG(1, 2)), []byte("id,X,Y,V\n")
	for i := range 500_000 {
		text = fmt.Appendf(text, "DH%d,%.2f,%.2f,%.4f\n", i/200, 1e4*random.Float64(), 1e4*random.Float64(), random.ExpFloat64())
	}
	added := make([]float64, 1<<16)
	for i := range added {
		added[i] = random.NormFloat64()
	}
	for _, extension := range tableExtensions {
		b.Run(extension, func(b *testing.B) {
			for b.Loop() {
				r, err := table.NewReader(bytes.NewReader(text), "t.csv", named("V"))
				if err != nil {
					b.Fatal(err)
				}
				to, err := table.NewDestination(filepath.Join(b.TempDir(), "out"+extension), table.Contents{Input: r, Names: []string{"A", "B"}})
				if err == nil {
					err = to.Append(b.Context(), func(rows *table.Batch) ([][]float64, error) {
						return [][]float64{added[:rows.Rows()], added[1:][:rows.Rows()]}, nil
					})
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
