package table_test

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/anamorph/anamorph/internal/shared"
	"github.com/anamorph/anamorph/table"
)

var gap = math.NaN()

func named(names ...string) (options table.Options) {
	for _, name := range names {
		options.Columns = append(options.Columns, table.Column{Name: name})
	}
	return options
}

func read(source io.Reader, options table.Options) (*table.Reader, *table.Batch, error) {
	r, err := table.NewReader(source, "t.csv", options)
	if err != nil {
		return nil, nil, err
	}
	b, err := r.All(context.Background())
	return r, b, err
}

// copyTable writes a table again, with a copy of column V.
func copyTable(out io.Writer, source io.Reader) error {
	r, err := table.NewReader(source, "t.csv", named("V"))
	if err != nil {
		return err
	}
	w, err := table.NewWriter(out, r, []string{"new"})
	if err != nil {
		return err
	}
	return r.Each(context.Background(), func(b *table.Batch) error { return w.Write(b, b.Columns) })
}

func check(t *testing.T, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateNaNs()); diff != "" {
		t.Error(diff)
	}
}

func ExampleWriter() {
	r, _ := table.NewReader(strings.NewReader("id;Au\n007;0,5\n008;-999\n"), "gold.csv", named("au"))
	b, _ := r.All(context.Background())
	w, _ := table.NewWriter(os.Stdout, r, []string{"copy"})
	_ = w.Write(b, b.Columns)
	fmt.Println(r.Notices())
	// Output:
	// id,Au,copy
	// 007,0.5,0.5
	// 008,-999,
	// [in Au, read as gaps: -999 (1)]
}

func TestReads(t *testing.T) {
	for name, c := range map[string]struct {
		text string
		want []float64
	}{
		"no last line break":  {"a,V\nx,1\ny,2", []float64{1, 2}},
		"CRLF":                {"a,V\r\nx,1\r\ny,2\r\n", []float64{1, 2}},
		"CR":                  {"a,V\rx,1\ry,2\r", []float64{1, 2}},
		"UTF-16":              {"\xff\xfeV\x00\n\x007\x00\n\x00", []float64{7}},
		"quotes":              {"a,\"V\"\n\"x,\n\"\"y\",\"1\"\n5\" core, 2\n", []float64{1, 2}},
		"one column":          {"V\n\n1\n\n\n2\n\"\"\n\n", []float64{gap, 1, gap, gap, 2, gap}},
		"one column of words": {"V\n1\nNA\n2\n", []float64{1, gap, 2}},
		"one column, commas":  {"V\n1,5\n2,250\n", []float64{1.5, 2.25}},
		"empty rows":          {"a,V\nx,1\n,\n\ny,2\n,\n,\n", []float64{1, gap, 2}},
		"quoted empty rows":   {"a,V\n\"\"\"\",\"\"\nx,1\n\"\",\"\"\n", []float64{gap, 1}},
		"comma by another":    {"a;V\n0,5;1,234\n", []float64{1.234}},
		"quoted commas":       {"a,V\nx,\"1,5\"\n", []float64{1.5}},
		"tabs and gaps":       {"a\tV\tb\nx\t\t3\n\t2\t\n", []float64{gap, 2}},
		"spaces":              {" a   V\n x   1\n y\t2 \n", []float64{1, 2}},
		"Geo-EAS":             {"V, a survey\n2\nX m\nV\n1 1.5D+01\n2 1E31\n", []float64{15, gap}},
		"title and units":     {"Survey\n\n a , v \n,mg/kg\nx,1\n", []float64{1}},
		"exact case wins":     {"v,V\n1,2\n", []float64{2}},
		"other names repeat":  {"a,a,V,\n1,2,3\n4,5,6,,\n", []float64{3, 6}},
		"codes":               {"V\n-999.00\nna\n#N/A\n-1e21\n-998\n−2\n", []float64{gap, gap, gap, gap, -998, -2}},
		"totals as a class":   {"kind,V\nTotal,1\nTotal,2\n", []float64{1, 2}},
	} {
		t.Run(name, func(t *testing.T) {
			_, b, err := read(iotest.OneByteReader(strings.NewReader(c.text)), named("V"))
			if err != nil {
				t.Fatal(err)
			}
			check(t, b.Columns[0], c.want)
		})
	}
}

func TestRefuses(t *testing.T) {
	for text, want := range map[string]string{
		"":                                   "t.csv: the file is empty",
		"a,V\n":                              "no rows",
		"a,b\n1,2\n":                         `no column "V"; the columns are ["a" "b"]`,
		"V,a,V\n1,2,3\n":                     "columns 1 and 3 are both named",
		"a,V\n\"x\ny\",1\nz,q":               `t.csv, line 4, column V: "q" is not a number`,
		"a;V\nx;1.036,7\n":                   "has thousands separators",
		"V\nInf\n":                           "not a number",
		"V\n0x1p2\n":                         "not a number",
		"V\n1e999\n":                         "not a number",
		"V\nND\n1\n":                         "--missing",
		"V\n<0.2\n":                          "detection limit",
		"a;V\nx;1,234\n":                     "--decimal-comma",
		"a;V\nx;1,5\ny;1.234\n":              "line 3, column V: \"1.234\" has a point",
		"a,V\nx,1,5\n":                       "line 2: the header has 2 cells and this row has 3",
		"V,a\n1,x\n2":                        "line 3: the header has 2 cells and this row has 1",
		"V,a\n1,\"x\n2,y\n":                  "line 2: a quoted cell",
		"a,V\nx,1\nTotal,1\n":                "line 3: the last row looks like a total",
		"\x7fELF\x02\x00\x00":                "not a text table",
		"V\n" + strings.Repeat("1", 1<<20+1): "line 2: the row is longer",
	} {
		if _, _, err := read(strings.NewReader(text), named("V")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gave %v, want %s", text, err, want)
		}
	}
}

func TestReadErrorIsNoEndOfFile(t *testing.T) {
	source := io.MultiReader(strings.NewReader("V\n"+strings.Repeat("1\n", 5000)), iotest.ErrReader(io.ErrClosedPipe))
	if _, _, err := read(source, named("V")); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}

func TestStatedCodes(t *testing.T) {
	_, b, err := read(strings.NewReader("A;B\nnd;-999\n-9.0;-2\n-1;3\n"), table.Options{Columns: []table.Column{
		{Name: "A", Codes: table.Codes{Missing: []string{"ND", "-9"}}},
		{Name: "B", Codes: table.Codes{Negatives: true}},
		{Name: "B", Codes: table.Codes{Literal: true}},
	}})
	if err != nil {
		t.Fatal(err)
	}
	check(t, b.Columns, [][]float64{{gap, gap, -1}, {gap, gap, 3}, {-999, -2, 3}})
}

func TestCheckNegatives(t *testing.T) {
	for _, column := range [][]float64{{1, -9, 2}, {0, -1, -1, 3}, {-0.2, -0.2, -0.5, 1, 2, 3, 4}} {
		if table.CheckNegatives(column) == nil {
			t.Errorf("%v passed", column)
		}
	}
	for _, column := range [][]float64{{0, 1, gap}, {-0.3, 1, 2}, {-2, -1, -1, 0, 1, 2, 3, 4}, {-9, -9}} {
		if err := table.CheckNegatives(column); err != nil {
			t.Errorf("%v: %v", column, err)
		}
	}
}

func TestWrites(t *testing.T) {
	for text, want := range map[string]string{
		"id,V\n007,1.50\n\"08\",NA\n":                "id,V,new\n007,1.50,1.5\n\"08\",NA,\n",
		"id;V\na,b;1,50\n;\n2,5;3\n":                 "id,V,new\n\"a,b\",1.50,1.5\n,,\n2.5,3,3\n",
		"n,V\n-2mm,1\n+80 mesh,2\n-A1,3\n":           "n,V,new\n-2mm,1,1\n+80 mesh,2,2\n'-A1,3,3\n",
		"=n,V\n=1+1,-2\n\"@a\",-1e-9\n-2+3,\n-,+1\n": "'=n,V,new\n'=1+1,-2,-2\n\"'@a\",-1e-9,-1e-09\n'-2+3,,\n-,+1,1\n",
	} {
		var out strings.Builder
		if err := copyTable(&out, strings.NewReader(text)); err != nil {
			t.Fatal(err)
		}
		check(t, out.String(), want)
	}
	if err := copyTable(io.Discard, strings.NewReader("V,new\n1,2\n")); err == nil {
		t.Error("a name was written twice")
	}
}

func TestTextSurvivesAsInEncodingCSV(t *testing.T) {
	cell := rapid.StringOfN(rapid.RuneFrom([]rune("ab1.,;\"\né")), 0, 6, -1)
	rapid.Check(t, func(t *rapid.T) {
		rows, want := [][]string{{"a", "V", "b"}}, [][]string{{"a", "V", "b", "new"}}
		for range rapid.IntRange(1, 5).Draw(t, "rows") {
			row := []string{cell.Draw(t, "a"), "2", cell.Draw(t, "b")}
			rows, want = append(rows, row), append(want, slices.Concat(row, []string{"2"}))
		}
		var in, out bytes.Buffer
		if err := errors.Join(csv.NewWriter(&in).WriteAll(rows), copyTable(&out, &in)); err != nil {
			t.Fatal(err)
		}
		if got, err := csv.NewReader(&out).ReadAll(); err != nil || !cmp.Equal(got, want) {
			t.Fatalf("got %q, %v", got, err)
		}
	})
}

func TestNumbersReadBackExactlyAcrossBatches(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	want := [][]float64{{5e-324, math.MaxFloat64, -999}, {0, 1e15, 1e-4}}
	for i := range 100_000 {
		a, b := math.Float64frombits(random.Uint64()&^(1<<52)), random.NormFloat64()
		if i > 30_000 && i < 70_000 {
			a, b = gap, gap
		}
		want[0], want[1] = append(want[0], a), append(want[1], b)
	}
	var text bytes.Buffer
	w, _ := table.NewWriter(&text, nil, []string{"A", "B"})
	if err := w.Write(nil, want); err != nil {
		t.Fatal(err)
	}
	options := named("A", "B")
	options.Columns[0].Literal = true
	_, b, err := read(&text, options)
	if err != nil {
		t.Fatal(err)
	}
	for j := range want {
		if !slices.EqualFunc(b.Columns[j], want[j], func(a, b float64) bool { return math.Float64bits(a) == math.Float64bits(b) }) {
			t.Errorf("column %d changed", j)
		}
	}
}

func TestSharedInputs(t *testing.T) {
	load := func(name string) ([][]float64, error) {
		text, err := os.ReadFile(shared.Path(t, "inputs/"+name))
		if err != nil {
			t.Fatal(err)
		}
		_, b, err := read(bytes.NewReader(text), named("Cd", "Zn"))
		if err != nil {
			return nil, err
		}
		return b.Columns, nil
	}
	for name, reference := range map[string]string{
		"clean.csv": "clean.csv", "excel-europe.csv": "clean.csv", "excel-unicode.txt": "clean.csv", "lab-export.csv": "clean.csv",
		"fortran.dat": "clean.csv", "gaps.csv": "gaps.csv", "gaps-coded.csv": "gaps.csv",
	} {
		got, err := load(name)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
		check(t, got, shared.Columns(t, shared.Path(t, "inputs/"+reference), "Cd", "Zn"))
	}
	for name, want := range map[string]string{
		"typo.csv": `line 7, column Cd: "1.2.5"`, "limits.csv": "detection limit", "limits-negative.csv": "detection limit",
	} {
		if _, err := load(name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", name, err)
		}
	}
}

// FuzzCopy checks that whatever is read comes out as rectangular CSV.
func FuzzCopy(f *testing.F) {
	for _, seed := range []string{"a,V\n\"x\",1\n", "a;V\r\n;1,5\r\n", "t\n2\nV\nb\n1 2\n", "V\n\n1\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var out bytes.Buffer
		if copyTable(&out, strings.NewReader(text)) == nil {
			if _, err := csv.NewReader(&out).ReadAll(); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func BenchmarkCopy(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	text := []byte("id,X,Y,V\n")
	for i := range 1_000_000 {
		text = fmt.Appendf(text, "S%d,%.2f,%.2f,%.4f\n", i, 1e4*random.Float64(), 1e4*random.Float64(), random.ExpFloat64())
	}
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		if err := copyTable(io.Discard, bytes.NewReader(text)); err != nil {
			b.Fatal(err)
		}
	}
}
