package grid

import (
	"math"
	"slices"
	"testing"
)

// A spec that parses has finite nodes in order, and its text gives the same grid.
func FuzzParse(f *testing.F) {
	for _, spec := range []string{
		"1:260:1,1:300:1", "0.1:0.9:0.1,-5", "1e300:1e308:1e305", "-1e308:1e308:1e308", "0:1e-300:1e-302", "1e17:1e17:0.5",
		"1e308:1e308:0.5", "1e17:100000000000000016:1", "123456789.123456789:123456790:0.1",
	} {
		f.Add(spec)
	}
	f.Fuzz(func(t *testing.T, spec string) {
		g, err := Parse(spec)
		if err != nil {
			return
		}
		n := g.Len()
		if n < 1 || n > MaxNodes {
			t.Fatalf("%q has %d nodes", spec, n)
		}
		first, last := g.Nodes(0, 1), g.Nodes(n-1, n)
		for k, axis := range g {
			lo, hi := first[k][0], last[k][0]
			if !(math.Abs(hi-lo) <= math.MaxFloat64) || lo > hi || lo == hi && axis.Count > 1 {
				t.Fatalf("axis %d of %q has %d nodes from %v to %v", k, spec, axis.Count, lo, hi)
			}
		}
		if again, err := Parse(g.String()); err != nil || !slices.Equal(again, g) {
			t.Fatalf("%q is %#v, and its text %q is %#v (%v)", spec, g, g, again, err)
		}
	})
}
