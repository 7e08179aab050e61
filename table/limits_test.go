package table_test

import (
	"strings"
	"testing"

	"github.com/anamorph/anamorph/table"
)

func TestDetectionLimits(t *testing.T) {
	const plain = 40_000 // more than a batch
	text := "A;B;C\n< 0,01;1;1\n<=2;1;1\n≤3;1;1\n>10;1;1\n" + strings.Repeat("5;1;1\n", plain) + "5;-0,5;1\n"
	r, b, err := read(strings.NewReader(text), table.Options{Columns: []table.Column{
		{Name: "A", Limits: true}, {Name: "B", Limits: true, Codes: table.Codes{NegativeLimits: true}}, {Name: "C", Limits: true},
	}})
	if err != nil {
		t.Fatal(err)
	}
	first, last := b.Slice(0, 5), b.Slice(b.Rows()-2, b.Rows())
	check(t, first.Columns[0], []float64{0.01, 2, 3, 10, 5})
	check(t, first.Censored, [][]int8{{-1, -1, -1, 1, 0}, {0, 0, 0, 0, 0}, nil})
	check(t, last.Columns[1], []float64{1, 0.5})
	check(t, last.Censored, [][]int8{{0, 0}, {0, -1}, nil})
	check(t, r.Notices(), []string{"in A, read as detection limits: 1 above, 3 below", "in B, read as detection limits: 1 below"})
}

func TestLimitWithoutNumber(t *testing.T) {
	for _, word := range []string{"ND", "n.d.", "BDL", "<LOD"} {
		_, _, err := read(strings.NewReader("V\n1\n"+word), table.Options{Columns: []table.Column{{Name: "V", Limits: true}}})
		if want := `column V: "` + word + `" gives no detection limit`; err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestTextColumns(t *testing.T) {
	_, b, err := read(strings.NewReader("V;rock\n1; \"a;b\"\n2;NA\n3;\n4; 0,5 \n5;-999\n"),
		table.Options{Columns: []table.Column{{Name: "V"}, {Name: "rock", Text: true}}})
	if err != nil {
		t.Fatal(err)
	}
	check(t, b.Text, [][]string{nil, {"a;b", "", "", "0,5", ""}})
	check(t, b.Columns[1], []float64{gap, gap, gap, 0.5, gap})
}
