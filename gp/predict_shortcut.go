package gp

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/vec"
	"github.com/anamorph/anamorph/warp"
)

// A shortcut is a flow of two or three columns whose way back is read off a lattice,
// by cubics along each axis. It serves integrals, which take thousands of values for
// each target, and whose own error is far larger than the lattice's.
type shortcut struct {
	warp.Warping
	width, side int
	// nodes holds the displacement at a node in its first four lanes, and that at the
	// next node along the first axis in the others.
	nodes []vec.Lanes
	// rows leads from a corner of 4 × 4 (× 4) nodes to each of their rows along that axis.
	rows []int32
}

const (
	// shortcutReach is how far the lattice extends each way. A flow fades out from 5.
	shortcutReach = 6.5
	// shortcutError is the most that a stand-in may be off, in root mean square over
	// standard normal values.
	shortcutError = 1e-3
)

// sampler returns that of a part whose mixing links are not affine. Only one that
// is integrating takes shortcuts.
func (p *part) sampler(q Query, integrating bool) *sampler {
	quick := *p
	if integrating && p.warping.Shape().Costly {
		quick.warping = p.shortcuts()
	}
	curves, mixer := quick.split()
	return newSampler(warp.Chain(warp.PerColumn(curves...), mixer), len(p.krigers), q)
}

// withShortcuts returns a chain with the quickest stand-in for each of its flows.
func withShortcuts(w warp.Warping) warp.Warping {
	links := slices.Clone(warp.Links(w))
	for k, link := range links {
		if shape := link.Shape(); shape.Costly && shape.In == shape.Out {
			links[k] = standIn(link)
		}
	}
	return warp.Chain(links...)
}

// standIn returns the first that is close to a flow: a shortcut on a lattice of each
// size in turn, the flow under a looser tolerance, and the flow itself.
func standIn(flow warp.Warping) warp.Warping {
	z := evenDraws(1024, flow.Shape().In)
	exact, exactErr := warp.Backward(flow, z)
	isClose := func(w warp.Warping) bool {
		x, err := warp.Backward(w, z)
		return cmp.Or(exactErr, err) == nil &&
			floats.Distance(slices.Concat(exact...), slices.Concat(x...), 2) <= shortcutError*math.Sqrt(float64(len(z[0])))
	}
	spec := flow.Spec()
	spec.Options = map[string]string{"rtol": "1e-4"}
	if loose, err := warp.Load(spec); err == nil && isClose(loose) {
		flow = loose
	}
	// With a side of a power of two, the rows around a point would compete for the cache.
	for _, side := range map[int][]int{2: {131, 387}, 3: {47, 67, 99}}[len(z)] {
		if s, err := newShortcut(flow, side); err == nil && isClose(s) {
			return s
		}
	}
	return flow
}

func newShortcut(w warp.Warping, side int) (*shortcut, error) {
	width := w.Shape().In
	s := &shortcut{Warping: w, width: width, side: side}
	z := Block{Size: slices.Repeat([]float64{2 * shortcutReach}, width), Points: slices.Repeat([]int{side}, width)}.offsets(width)
	x, err := warp.Backward(w, z)
	if err != nil {
		return nil, err
	}
	s.nodes = make([]vec.Lanes, len(z[0]))
	for j := range x {
		for i, move := range floats.SubTo(x[j], x[j], z[j]) {
			s.nodes[i][j], s.nodes[max(0, i-1)][4+j] = move, move
		}
	}
	for r := range 1 << (2 * (width - 1)) {
		s.rows = append(s.rows, int32(side*(r%4+side*(r/4))))
	}
	return s, nil
}

// Backward leaves the rows beyond the lattice to the flow.
func (s *shortcut) Backward(t warp.Tile, scratch *warp.Scratch) error {
	var beyond []int
	for i := range t.Z[0] {
		if !s.read(t, i) {
			beyond = append(beyond, i)
		}
	}
	if beyond == nil {
		return nil
	}
	rest := warp.Tile{X: scratch.Columns(s.width, len(beyond)), Z: cols.PickRows(t.Z, beyond)}
	if err := s.Warping.Backward(rest, scratch); err != nil {
		return s.Warping.Backward(t, scratch) // for the error to name the tile's row
	}
	for j, column := range rest.X {
		for k, i := range beyond {
			t.X[j][i] = column[k]
		}
	}
	return nil
}

// read writes row i, unless it is beyond the lattice.
func (s *shortcut) read(t warp.Tile, i int) bool {
	const sixth = 1.0 / 6
	along := [3][4]float64{2: {1}} // Lagrange's weights
	corner, stride := 0, 1
	for j, z := range t.Z {
		place := (z[i]+shortcutReach)*float64(s.side)*(0.5/shortcutReach) - 1.5
		if !(place >= 0 && place < float64(s.side-3)) {
			return false
		}
		first := int(place)
		u := place - float64(first)
		inner, outer := u*(u-1), (u+1)*(u-2)
		along[j] = [4]float64{inner * (2 - u) * sixth, outer * (u - 1) / 2, -outer * u / 2, inner * (u + 1) * sixth}
		corner, stride = corner+first*stride, stride*s.side
	}
	var weights [16]float32
	for r := range weights {
		weights[r] = float32(along[1][r&3] * along[2][r>>2])
	}
	var a, b vec.Lanes
	vec.BatchWeightedSum(&a, s.nodes[corner:], s.rows, weights[:len(s.rows)])
	vec.BatchWeightedSum(&b, s.nodes[corner+2:], s.rows, weights[:len(s.rows)])
	for j, x := range t.X {
		x[i] = t.Z[j][i] + along[0][0]*a[j] + along[0][1]*a[4+j] + along[0][2]*b[j] + along[0][3]*b[4+j]
	}
	return true
}
