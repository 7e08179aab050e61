package table_test

import (
	"slices"
	"strings"
	"testing"
)

// Plain rows take quicker ways to every output than rows with padded quotes do.
func TestSeparatorsAndQuotesChangeNoOutput(t *testing.T) {
	rows := [][]string{
		{"id", "n", "X", "note", "V"},
		{"007", "12", "512345.675", "a,b", "1.5"},
		{"8", "-3", "-0.5", "=A1", "-2"},
		{"9", "123456789012", "7.", "-2mm", "3e2"},
		{"10", "0", "1e-3", "é|;x", "4"},
	}
	write := func(before, sep, after string) (text string) {
		for _, row := range rows {
			cells := slices.Clone(row)
			if sep == "," && strings.ContainsAny(cells[3], ",;") || strings.Contains(cells[3], sep) {
				cells[3] = `"` + cells[3] + `"`
			}
			text += before + strings.Join(cells, sep) + after + "\n"
		}
		return text
	}
	for _, extension := range tableExtensions {
		want := string(readFile(t, convert(t, write(` "`, `", "`, `"`), extension)))
		if extension == ".csv" { // which keeps the input's quotes
			want = string(readFile(t, convert(t, write("", ",", ""), extension)))
		}
		for _, form := range [][3]string{{"", ",", ""}, {"", ";", ""}, {"", "\t", ""}, {"", " ", ""}, {"  ", "   ", " "}} {
			if got := string(readFile(t, convert(t, write(form[0], form[1], form[2]), extension))); got != want {
				t.Errorf("%s from %q:\n%q\nwant\n%q", extension, form, got, want)
			}
		}
	}
}

// The files are begun on the evidence of their first rows, which the last one here refutes.
func TestLastRowRefutesTheFirst(t *testing.T) {
	const rows = 1000
	for _, from := range []string{".csv", ".xlsx"} {
		path := convert(t, "hole;depth;V\n"+strings.Repeat("A;1.5;1\n\"A\" ;2;3\n", rows/2)+"B;EOH;2\n", from)
		got := string(readFile(t, rewrite(t, rewrite(t, path, ".parquet", "b"), ".csv", "c")))
		want := "hole,depth,V,new,b,c\n" + strings.Repeat("A,1.5,1,1,1,1\nA,2,3,3,3,3\n", rows/2) + "B,EOH,2,2,2,2\n"
		if got != want {
			t.Errorf("from %s, Parquet gave %.100q, want %.100q", from, got, want)
		}
		path = rewrite(t, path, ".dat", "b")
		_, got, _ = strings.Cut(string(readFile(t, path)), "\n")
		want = "6\nhole_code\ndepth\ndepth_code\nV\nnew\nb\n" + strings.Repeat("1 1.5 -1e30 1 1 1\n1 2 -1e30 3 3 3\n", rows/2) + "2 -1e30 1 2 2 2\n"
		if got != want {
			t.Errorf("from %s, Geo-EAS is %.100q, want %.100q", from, got, want)
		}
		check(t, string(readFile(t, path+".key.csv")), "column,code,text\nhole_code,1,A\nhole_code,2,B\ndepth_code,1,EOH\n")
	}
}

func TestLongRows(t *testing.T) {
	text := "note,V\n"
	for _, length := range []int{254, 255, 256, 1_000_000, 1, 900_000} {
		text += strings.Repeat("a", length) + ",1\n"
	}
	got := readFile(t, rewrite(t, convert(t, text, ".parquet"), ".csv", "again"))
	want := strings.NewReplacer(",1\n", ",1,1,1\n", "V\n", "V,new,again\n").Replace(text)
	if string(got) != want {
		t.Errorf("got %d bytes that differ from the %d wanted", len(got), len(want))
	}
}
