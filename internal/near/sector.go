package near

import (
	"math"
	"slices"
)

// Around returns k points that surround p, or all if the tree has no more. It
// takes an equal share of the nearest from each sector: the two sides in one
// dimension, eight wedges in two, and the octants in three. What the sectors
// leave short is made up from the nearest of the rest.
func (s *Searcher) Around(t *Tree, p Point, dim, k int) []int32 {
	s.tree, s.from, s.dim, s.ordering, s.found = t, p, dim, nil, s.found[:0]
	sectors := s.sectors[:]
	if dim == 1 {
		sectors = sectors[:2]
	}
	if share := k / len(sectors); share > 0 {
		for i := range sectors {
			sectors[i].reset(share)
		}
		s.surround(1)
		for i := range sectors {
			s.found = sectors[i].appendTo(s.found)
		}
	}
	if shared := len(s.found); shared < k {
		s.best.reset(k)
		s.nearest(1)
		for _, e := range s.best.entries {
			if len(s.found) < k && !slices.Contains(s.found[:shared], e.position) {
				s.found = append(s.found, e.position)
			}
		}
	}
	return s.found
}

// sectorOf numbers the sector that holds q. Bits 0 and 1 are set on the
// negative side of x and y. Bit 2 is set on the negative side of z in three
// dimensions, and where |y| > |x| in fewer.
func (s *Searcher) sectorOf(q *Point) int {
	x, y, third := q[0]-s.from[0], q[1]-s.from[1], q[2]-s.from[2]
	if s.dim < 3 {
		third = math.Abs(x) - math.Abs(y)
	}
	return negative(x) | negative(y)<<1 | negative(third)<<2
}

func negative(v float64) int {
	if v < 0 {
		return 1
	}
	return 0
}

func (s *Searcher) surround(i int) {
	t := s.tree
	if t.isLeaf(i) {
		for j, end := t.nodes[i].first, t.nodes[i].end; j < end; j++ {
			q := &t.points[j]
			if d, list := squaredDistance(&s.from, q), &s.sectors[s.sectorOf(q)]; d < list.bound {
				list.insert(d, j)
			}
		}
		return
	}
	near, far, _, _ := s.children(i)
	if s.promising(&t.nodes[near]) {
		s.surround(near)
	}
	if s.promising(&t.nodes[far]) {
		s.surround(far)
	}
}

// A stretch is the least and greatest distance, along one axis, to the part of
// a box that is on one side.
type stretch struct {
	near, far float64
	exists    bool
}

// sides cuts a box at the search's centre, into its part at or above the centre
// and its part below.
func (s *Searcher) sides(n *node, axis int) [2]stretch {
	lo, hi := n.lo[axis]-s.from[axis], n.hi[axis]-s.from[axis]
	switch {
	case lo >= 0:
		return [2]stretch{{lo, hi, true}, {}}
	case hi < 0:
		return [2]stretch{{}, {-hi, -lo, true}}
	}
	return [2]stretch{{0, hi, true}, {0, -lo, true}}
}

// promising reports whether a box could improve any sector that it reaches.
func (s *Searcher) promising(n *node) bool {
	ys, zs := s.sides(n, 1), s.sides(n, 2)
	for i, x := range s.sides(n, 0) {
		for j, y := range ys {
			if !x.exists || !y.exists {
				continue
			}
			third := zs
			if s.dim < 3 {
				third = [2]stretch{{exists: x.far >= y.near}, {exists: y.far > x.near}}
			}
			for k, z := range third {
				if z.exists && x.near*x.near+y.near*y.near+z.near*z.near < s.sectors[i|j<<1|k<<2].bound {
					return true
				}
			}
		}
	}
	return false
}
