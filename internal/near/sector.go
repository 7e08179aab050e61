package near

import (
	"math"
	"math/bits"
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
		s.surround(1, 0)
		for i := range sectors {
			s.found = sectors[i].appendTo(s.found)
		}
	}
	if short := k - len(s.found); short > 0 {
		s.best.reset(short)
		s.skipSectors = len(s.found) > 0
		s.nearest(1)
		s.found, s.skipSectors = s.best.appendTo(s.found), false
	}
	return s.found
}

// inSector reports whether a sector has taken a position, at a squared distance.
func (s *Searcher) inSector(position int32, squared float64) bool {
	list := &s.sectors[s.sectorOf(&s.tree.points[position])&7]
	return squared < list.bound || squared == list.bound && slices.Contains(list.entries, entry{squared, position})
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

// surround searches under node i, unless it could improve no sector.
func (s *Searcher) surround(i int, squaredGap float64) {
	t, n := s.tree, &s.tree.nodes[i]
	if squaredGap > 0 && !s.promising(n, squaredGap) {
		return
	}
	if t.isLeaf(i) {
		for j := n.first; j < n.end; j++ {
			q := &t.points[j]
			if d, list := squaredDistance(&s.from, q), &s.sectors[s.sectorOf(q)&7]; d < list.bound {
				list.insert(d, j)
			}
		}
		return
	}
	near, far, nearGap, farGap := s.children(i)
	s.surround(near, nearGap)
	s.surround(far, farGap)
}

// promising reports whether a box is within the bound of a sector that it reaches.
func (s *Searcher) promising(n *node, squaredGap float64) bool {
	x0, x1, y0, y1 := n.lo[0]-s.from[0], n.hi[0]-s.from[0], n.lo[1]-s.from[1], n.hi[1]-s.from[1]
	reached := sides(x0, x1, 0b10101010) & sides(y0, y1, 0b11001100)
	if s.dim == 3 {
		reached &= sides(n.lo[2]-s.from[2], n.hi[2]-s.from[2], 0b11110000)
	} else {
		// Each quadrant has its own part of the box, and so its own |x| − |y|.
		for quadrants := reached & 0b1111; quadrants != 0; quadrants &= quadrants - 1 {
			q := bits.TrailingZeros8(quadrants)
			xNear, xFar := stretch(x0, x1, q&1 != 0)
			yNear, yFar := stretch(y0, y1, q&2 != 0)
			reached &= sides(xNear-yFar, xFar-yNear, 0b11110000) | ^(0b10001 << q)
		}
	}
	for ; reached != 0; reached &= reached - 1 {
		if squaredGap < s.sectors[bits.TrailingZeros8(reached)&7].bound {
			return true
		}
	}
	return false
}

// sides returns the set of sectors that values from lo to hi reach, given the
// set that lies on their negative side.
func sides(lo, hi float64, below uint8) uint8 {
	return uint8(negative(lo))*below | uint8(1-negative(hi))*^below
}

// stretch returns the least and greatest size of the values from lo to hi that
// are on one side of zero.
func stretch(lo, hi float64, below bool) (near, far float64) {
	if below {
		lo, hi = -hi, -lo
	}
	return max(lo, 0), hi
}
