package gp

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/warp"
)

// A swirl is a costly link whose way back shifts each column by a sine of the next.
type swirl struct {
	warp.Warping
	width     int
	frequency float64
}

func (s swirl) Shape() warp.Shape { return warp.Shape{In: s.width, Out: s.width, Costly: true} }

func (s swirl) Backward(t warp.Tile, _ *warp.Scratch) error {
	for j, x := range t.X {
		for i := range x {
			x[i] = t.Z[j][i] + math.Sin(s.frequency*t.Z[(j+1)%s.width][i]+float64(j))/float64(1+j)
		}
	}
	return nil
}

func TestShortcutFollowsItsLink(t *testing.T) {
	for _, c := range []struct {
		link  swirl
		taken bool
	}{
		{swirl{warp.Identity(), 2, 2}, true},
		{swirl{warp.Identity(), 3, 1}, true},
		{swirl{warp.Identity(), 2, 40}, false}, // too rough for any lattice
		{swirl{warp.Identity(), 4, 1}, false},
	} {
		quick := withShortcuts(c.link)
		if _, taken := warp.Links(quick)[0].(*shortcut); taken != c.taken {
			t.Errorf("%+v: the shortcut is taken: %v", c.link, taken)
		}
		z, rng := cols.New(c.link.width, 2000), rand.New(rand.NewPCG(1, 2))
		for _, column := range z {
			for i := range column {
				column[i] = 16*rng.Float64() - 8 // Some lie beyond the lattice.
			}
		}
		want, wantErr := warp.Backward(c.link, z)
		got, gotErr := warp.Backward(quick, z)
		if wantErr != nil || gotErr != nil {
			t.Fatal(wantErr, gotErr)
		}
		for j := range want {
			for i, x := range want[j] {
				if !(math.Abs(got[j][i]-x) < 2e-4) {
					t.Fatalf("%+v: row %d of column %d is %v, want %v", c.link, i, j, got[j][i], x)
				}
			}
		}
	}
}
