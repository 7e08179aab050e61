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
// by a quadratic spline along each axis. It serves integrals, which take thousands of values for
// each target, and whose own error is far larger than the lattice's.
type shortcut struct {
	warp.Warping
	width, side int
	spacing     float64
	// controls holds the spline's coefficients for the displacement, node after node.
	controls []float64
	// rows leads from a corner of 3 × 3 (× 3) nodes to each of their rows along the first axis.
	rows []int32
}

const (
	// shortcutReach is how far the lattice is read each way. A flow fades out from 5.
	shortcutReach = 6
	// shortcutMargin more nodes lie beyond that, because a spline is unsure of its ends.
	shortcutMargin = 4
	// shortcutError is the most that a stand-in may be off, in root mean square over
	// standard normal values.
	shortcutError = 1e-3
	// readAtOnce keeps the work of reading a lattice within the cache.
	readAtOnce = 64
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
	for _, side := range map[int][]int{2: {131, 387}, 3: {51, 71, 103}}[len(z)] {
		if s, err := newShortcut(flow, side); err == nil && isClose(s) {
			return s
		}
	}
	return flow
}

func newShortcut(w warp.Warping, side int) (*shortcut, error) {
	width := w.Shape().In
	s := &shortcut{Warping: w, width: width, side: side, spacing: 2 * shortcutReach / float64(side-2*shortcutMargin)}
	z := Block{Size: slices.Repeat([]float64{s.spacing * float64(side)}, width), Points: slices.Repeat([]int{side}, width)}.offsets(width)
	x, err := warp.Backward(w, z)
	if err != nil {
		return nil, err
	}
	s.controls = make([]float64, width*len(z[0])+len(vec.Run{}))
	for j := range x {
		moves := floats.SubTo(x[j], x[j], z[j])
		for stride := 1; stride < len(moves); stride *= side {
			toControls(moves, stride, side)
		}
		for i, control := range moves {
			s.controls[width*i+j] = control
		}
	}
	for r := range map[int]int{2: 3, 3: 9}[width] {
		s.rows = append(s.rows, int32(width*side*(r%3+side*(r/3))))
	}
	return s, nil
}

// toControls turns the values along one axis of a lattice into the coefficients of the
// quadratic spline through them. A pass each way undoes the smoothing by ⅛, ¾, ⅛.
func toControls(values []float64, stride, side int) {
	const pole = 2*math.Sqrt2 - 3
	for slab := range slices.Chunk(values, stride*side) {
		floats.Scale(1/(1-pole), slab[:stride]) // as if the end's value went on for ever
		for i := stride; i < len(slab); i++ {
			slab[i] += pole * slab[i-stride]
		}
		floats.Scale(1/(1-pole), slab[len(slab)-stride:])
		for i := len(slab) - stride - 1; i >= 0; i-- {
			slab[i] += pole * slab[i+stride]
		}
	}
	floats.Scale((1-pole)*(1-pole), values)
}

// Backward leaves the rows beyond the lattice to the flow.
func (s *shortcut) Backward(t warp.Tile, scratch *warp.Scratch) error {
	for first := 0; first < t.Rows(); first += readAtOnce {
		end := min(t.Rows(), first+readAtOnce)
		s.read(cols.View(t.X, first, end), cols.View(t.Z, first, end), scratch)
	}
	beyond := beyondReach(t.Z)
	if len(beyond) == 0 {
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

// beyondReach lists the rows that no lattice serves.
func beyondReach(z [][]float64) []int {
	if !slices.ContainsFunc(z, func(column []float64) bool { return !vec.Within(column, -shortcutReach, shortcutReach) }) {
		return nil
	}
	return slices.DeleteFunc(cols.Sequence(len(z[0])), func(i int) bool {
		return !slices.ContainsFunc(z, func(column []float64) bool { return !(math.Abs(column[i]) <= shortcutReach) })
	})
}

// read sums the rows of controls around each point, and then the three nodes of that sum.
func (s *shortcut) read(x, z [][]float64, scratch *warp.Scratch) {
	defer scratch.Release(scratch.Mark())
	var corners, cells [readAtOnce]int32
	var sums [readAtOnce]vec.Run
	var along [3][3][]float64
	n, stride := len(z[0]), int32(s.width)
	for a := range z {
		along[a] = s.locate(cells[:n], z[a], scratch)
		for i, cell := range cells[:n] {
			corners[i] += stride * cell
		}
		stride *= int32(s.side)
	}
	weights := scratch.Floats(len(s.rows) * n)
	for r := range s.rows {
		if column := weights[r*n:][:n]; s.width == 2 {
			copy(column, along[1][r])
		} else {
			vec.Mul(column, along[1][r%3], along[2][r/3])
		}
	}
	vec.WeightedRuns(sums[:n], s.controls, corners[:n], s.rows, weights)
	before, at, after := along[0][0][:n], along[0][1][:n], along[0][2][:n]
	for j := range x {
		x, z, second, third := x[j][:n], z[j][:n], s.width+j, 2*s.width+j
		for i := range sums[:n] {
			x[i] = z[i] + before[i]*sums[i][j] + at[i]*sums[i][second] + after[i]*sums[i][third]
		}
	}
}

// locate writes the first of the three nodes nearest to each value, and returns their weights.
func (s *shortcut) locate(first []int32, z []float64, scratch *warp.Scratch) [3][]float64 {
	before, at, after := scratch.Floats(len(z)), scratch.Floats(len(z)), scratch.Floats(len(z))
	vec.Affine(after, z, 1/s.spacing, float64(s.side)/2-1)
	vec.Bin(first, after, after, s.side-3)
	vec.Affine(before, after, -1, 1)
	vec.Fill(at, 0.5)
	vec.AddMul(at, before, after)
	vec.MulScale(before, before, before, 0.5)
	vec.MulScale(after, after, after, 0.5)
	return [3][]float64{before, at, after}
}
