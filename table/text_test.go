package table_test

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/anamorph/anamorph/internal/shared"
	"github.com/anamorph/anamorph/table"
)

func TestNumbersAreRoundedAsByStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	cells := []string{"-0", ".5", "5.", "1e22", "1e23", "9007199254740993", "9999999999999999999", "18446744073709551617", "0.000000000000000000000000000"}
	for range 30_000 {
		digits := strconv.FormatUint(random.Uint64()>>random.IntN(64), 10)
		point := random.IntN(len(digits) + 1)
		// A number halfway between two floats, of up to 19 digits.
		tie := big.NewRat(1<<53+1+2*random.Int64N(1<<52), 1<<random.IntN(4)).FloatString(3)
		cells = append(cells, digits[:point]+"."+digits[point:], "-0.000"+digits, fmt.Sprintf("%se%d", digits, random.IntN(70)-40), tie)
	}
	_, b, err := read(strings.NewReader("V\n"+strings.Join(cells, "\n")), table.Options{Columns: []table.Column{{Name: "V", Codes: table.Codes{Literal: true}}}})
	if err != nil {
		t.Fatal(err)
	}
	for i, text := range cells {
		if want, _ := strconv.ParseFloat(text, 64); math.Float64bits(b.Columns[0][i]) != math.Float64bits(want) {
			t.Fatalf("%s gave %v", text, b.Columns[0][i])
		}
	}
}

func TestLineBreaksAcrossWindows(t *testing.T) {
	const rows = 60_000
	for _, row := range []string{"é,12\r\n", "é,1\r", "\"\r\né\",1\r\n"} {
		r, b, err := read(strings.NewReader("a,V\n"+strings.Repeat(row, rows)), named("V"))
		if err != nil || b.Rows() != rows || r.Notices() != nil {
			t.Fatalf("%q gave %v", row, err)
		}
		line := 2 + (rows-1)*max(1, strings.Count(row, "\n"))
		check(t, b.Fault(rows-1, 0, os.ErrInvalid).Error(), fmt.Sprintf("t.csv, line %d, column V: invalid argument", line))
	}
}

func TestComments(t *testing.T) {
	for text, want := range map[string][]float64{
		"id,V\n#1,1\n# moved, twice, today\n# a note,\n#end\n#N/A,\n#2,2\n": {1, gap, 2},
		"# X V\n1 2\n# halfway there\n3 4\n":                                {2, 4},
		"#V,X\n1,2\n":                                                       {1},
		"# of cores,V\n1,2\n":                                               {2},
		"V\n1\n# a note\n#N/A\n":                                            {1, gap},
		"V in the soil\nX V\n1 2\n":                                         {2},
		"Element:,V\nid,X,V\na,1,2\n":                                       {2},
	} {
		if _, b, err := read(strings.NewReader(text), named("V")); err != nil {
			t.Errorf("%q: %v", text, err)
		} else {
			check(t, b.Columns[0], want)
		}
	}
}

func TestEncodings(t *testing.T) {
	legacy := []byte("Lieu,H\xf6he,V\n,m,\xb5g/g\nGen\xe8ve,400,2\n")
	checkRefused(t, legacy, named("Höhe"), "--encoding windows-1252")
	options := table.Options{Columns: []table.Column{{Name: "V"}, {Name: "Lieu", Text: true}}}
	checkRefused(t, legacy, options, "line 3, column Lieu: the cell is not UTF-8")
	options.Encoding = "ebcdic"
	checkRefused(t, legacy, options, `no encoding "ebcdic"`)
	options.Encoding = "Windows-1252"
	r, b, err := read(bytes.NewReader(legacy), options)
	if err != nil {
		t.Fatal(err)
	}
	check(t, [][]string{r.Names(), b.Text[1]}, [][]string{{"Lieu", "Höhe", "V"}, {"Genève"}})

	var out bytes.Buffer
	if err := copyTable(&out, bytes.NewReader(legacy)); err != nil || !strings.Contains(out.String(), "Gen\xe8ve") {
		t.Errorf("got %q, %v", out.String(), err)
	}
	if r, _, err = read(bytes.NewReader(legacy), named("V")); err != nil || !strings.Contains(fmt.Sprint(r.Notices()), "line 1 has bytes") {
		t.Errorf("got %v, %v", r.Notices(), err)
	}
}

func TestNearestNames(t *testing.T) {
	data := []byte("Survey of 2021\nEasting,Cd_ppm,Co,Cu,Zn\n1,2,3,4,5\n")
	for name, want := range map[string]string{
		"cd": `mean "Cd_ppm"?`, "Estnig": `"; the columns`, "Eastnig": `mean "Easting"?`, "east": `mean "Easting"?`, "nZ": `mean "Zn"?`, "Cr": `mean "Co" or "Cu"?`,
	} {
		checkRefused(t, data, named(name), want)
	}
}

func TestColumnLimit(t *testing.T) {
	checkRefused(t, []byte("V"+strings.Repeat(",", 50_000)+"\n1\n"), named("V"), "50001 columns, and the limit")
}

// The files' numbers are split at white space here, without the Reader.
func TestGSLIBFiles(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(shared.Path(t, "data/gslib"), "*"))
	if len(paths) < 6 {
		t.Fatalf("found only %q", paths)
	}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		lines := strings.Split(string(data), "\n")
		width, _ := strconv.Atoi(strings.Fields(lines[1])[0])
		want := make([][]float64, width)
		for i, text := range strings.Fields(strings.Join(lines[2+width:], " ")) {
			v, _ := strconv.ParseFloat(text, 64)
			if v == 1e31 || v == -999 {
				v = gap
			}
			want[i%width] = append(want[i%width], v)
		}
		options := named(lines[2 : 2+width]...)
		if filepath.Base(path) == "walker.dat" {
			options.Columns[3].Name = "V" // of "V variable, concentration in ppm"
		}
		if _, b, err := read(bytes.NewReader(data), options); err != nil {
			t.Errorf("%s: %v", path, err)
		} else {
			check(t, b.Columns, want)
		}
	}
}

func TestSharedLimits(t *testing.T) {
	var batches []*table.Batch
	for _, name := range []string{"limits.csv", "limits-negative.csv"} {
		r, err := table.Open(context.Background(), shared.Path(t, "inputs/"+name),
			table.Options{Columns: []table.Column{{Name: "Cd", Limits: true, Codes: table.Codes{NegativeLimits: name != "limits.csv"}}}})
		if err != nil {
			t.Fatal(err)
		}
		b, err := r.Numbers(context.Background())
		if r.Close(); err != nil {
			t.Fatal(err)
		}
		check(t, r.Notices(), []string{"in Cd, read as detection limits: 1 above, 3 below"})
		batches = append(batches, b)
	}
	check(t, batches[1].Columns, batches[0].Columns)
	check(t, batches[1].Censored, batches[0].Censored)
}

// FuzzPlainRows checks the one-pass reading of rows against the general one,
// which a column that is asked for twice brings about.
func FuzzPlainRows(f *testing.F) {
	for _, seed := range []string{"a,V,b\n\"x\",-1.5e3,5\" core\n", "a;V\r\n;1,5\r\n", " a  V\n x\t1.5D+01 \n", "V\n0.12345678901234567\n-999"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, plain, err := read(strings.NewReader(text), named("V"))
		_, general, generalErr := read(strings.NewReader(text), named("V", "V"))
		if check(t, fmt.Sprint(err), fmt.Sprint(generalErr)); err == nil && generalErr == nil {
			check(t, plain.Columns[0], general.Columns[0])
		}
	})
}

func benchmarkRead(b *testing.B, data []byte, options table.Options) {
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		r, err := table.NewReader(bytes.NewReader(data), "t", options)
		if err == nil {
			err = r.Each(context.Background(), func(*table.Batch) error { return nil })
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkReadText(b *testing.B) {
	for name, row := range map[string]string{"rounded": "S%d,%.2f,%.2f,%.4f\n", "full": "S%d,%v,%v,%v\n", "quoted": "\"S%d\",%.2f,%.2f,%.4f\r\n"} {
		random, text := rand.New(rand.NewPCG(1, 2)), []byte("id,X,Y,V\n")
		for i := range 500_000 {
			text = fmt.Appendf(text, row, i, 1e4*random.Float64(), 1e4*random.Float64(), random.ExpFloat64())
		}
		b.Run(name, func(b *testing.B) { benchmarkRead(b, text, named("X", "Y", "V")) })
	}
}
