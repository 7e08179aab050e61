package grid

import (
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestNodesRunEastFirstInExactDecimals(t *testing.T) {
	g, err := Parse("0.1:0.3:0.1, -5:7:10,2.5")
	if err != nil {
		t.Fatal(err)
	}
	want := [][]float64{{0.2, 0.3, 0.1, 0.2, 0.3}, {-5, -5, 5, 5, 5}, {2.5, 2.5, 2.5, 2.5, 2.5}}
	if diff := cmp.Diff(want, g.Nodes(1, g.Len())); diff != "" {
		t.Error(diff)
	}
	if got := g.String(); got != "0.1:0.3:0.1,-5:5:10,2.5:2.5:1" {
		t.Errorf("printed as %s", got)
	}
}

func TestParseRefuses(t *testing.T) {
	for _, spec := range []string{"", "1:2", "1:2:0", "1:2:-1", "2:1:1", "a:2:1", "0:inf:1", "nan", "0:1:1e-300", "1:1e5:1,1:1e5:1", "-1e308:1e308:1"} {
		if g, err := Parse(spec); err == nil {
			t.Errorf("%q gave %v", spec, g)
		}
	}
}

func TestAround(t *testing.T) {
	for want, coords := range map[string][][]float64{
		"8:252:2,8:292:2":                         {{8, math.NaN(), 251}, {8, 9, 291}},
		"0.6:4.95:0.05,0.55:5.7:0.05":             {{0.626, 4.92}, {0.58, 5.69}},
		"500000:501000:20,7000:8000:20,100:200:5": {{500_000, 501_000}, {7000, 8000}, {100, 200}},
		"0:100:0.05,7:7:1":                        {{0, 100}, {7, 7}},
		"3:3:1":                                   {{3}},
	} {
		if got := Around(coords).String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
