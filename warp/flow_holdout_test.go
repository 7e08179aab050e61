package warp

import (
	"errors"
	"sync"
	"testing"

	"github.com/anamorph/anamorph/internal/cols"
)

// A witness notes the values that it is pulled back at, and fails at the first that it meets again.
type witness struct {
	Warping
	mu   *sync.Mutex
	seen map[float64]bool
}

func (w witness) WithParams(values []float64) Warping {
	w.Warping = w.Warping.WithParams(values)
	return w
}

func (w witness) Pullback(t, grad Tile, dParams []float64, s *Scratch) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, v := range t.X[0] {
		if w.seen[v] {
			return errors.New("a second pass")
		}
		w.seen[v] = true
	}
	return w.Warping.Pullback(t, grad, dParams, s)
}

func TestAFlowsSearchTakesPartOfALargeTable(t *testing.T) {
	for _, c := range []struct {
		chain          string
		rows, searched int
	}{
		{"flow(inducing_points=4, 1)", 1000, 800},
		{"flow(inducing_points=4, 1)", 30_000, 16_000},
		{"flow(inducing_points=12, 100)", 30_000, 8 * (12*100*2 + 3)}, // weights, two ranges and an amplitude
	} {
		x, lastTenth := cols.New(2, c.rows), 0
		for i := range c.rows {
			x[0][i], x[1][i] = float64(i)/float64(c.rows), float64(i%3)
		}
		s, _ := newSample(x, nil)
		w, err := Parse(c.chain)
		if err == nil {
			w, err = Initialize(t.Context(), w, x, nil)
		}
		if err != nil {
			t.Fatal(err)
		}
		spy := witness{w, new(sync.Mutex), map[float64]bool{}}
		_, _, _ = maximizeHeldOut(t.Context(), []Warping{spy}, s)
		for v := range spy.seen {
			if v >= 0.9 {
				lastTenth++
			}
		}
		if len(spy.seen) != c.searched || lastTenth < c.searched/13 {
			t.Errorf("%s searched %d of %d rows, %d of them in the last tenth; want %d from all over", c.chain, len(spy.seen), c.rows, lastTenth, c.searched)
		}
	}
}
