package near

import (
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
	list := &s.sectors[s.sectorOf(lag(&s.tree.points[position], &s.from))&7]
	return squared < list.bound || squared == list.bound && slices.Contains(list.entries, entry{squared, position})
}

// sectorOf numbers the sector of a lag. Bits 0 and 1 are set on the
// negative side of x and y. Bit 2 is set on the negative side of z in three
// dimensions, and where |y| > |x| in fewer.
func (s *Searcher) sectorOf(x, y, z float64) int {
	if s.dim < 3 {
		z = (x - y) * (x + y)
	}
	return bit(x < 0) + 2*bit(y < 0) + 4*bit(z < 0)
}

// surround searches under node i, unless it could improve no sector.
func (s *Searcher) surround(i int, squaredGap float64) {
	t, n := s.tree, &s.tree.nodes[i]
	if squaredGap > 0 && !s.promising(n, squaredGap) {
		return
	}
	if t.isLeaf(i) {
		s.deal(n)
		return
	}
	near, far, nearGap, farGap := s.children(i)
	s.surround(near, nearGap)
	s.surround(far, farGap)
}

// deal is [Searcher.scan] for the sectors' shortlists.
func (s *Searcher) deal(leaf *node) {
	var squared [leafSize]float64
	var sectors [leafSize]int
	points, wanted := s.tree.points[leaf.first:leaf.end], 0
	for j := len(points) - 1; j >= 0; j-- {
		d, sector := squaredDistance(&s.from, &points[j]), s.sectorOf(lag(&points[j], &s.from))
		squared[j], sectors[j], wanted = d, sector, 2*wanted+bit(d < s.sectors[sector&7].bound)
	}
	for ; wanted != 0; wanted &= wanted - 1 {
		j := bits.TrailingZeros(uint(wanted))
		if list := &s.sectors[sectors[j]&7]; squared[j] < list.bound {
			list.insert(squared[j], leaf.first+int32(j))
		}
	}
}

// promising reports whether a box is within the bound of a sector that it reaches.
func (s *Searcher) promising(n *node, squaredGap float64) bool {
	x0, x1, y0, y1 := n.lo[0]-s.from[0], n.hi[0]-s.from[0], n.lo[1]-s.from[1], n.hi[1]-s.from[1]
	reached := sides(x0, x1, 0b10101010) & sides(y0, y1, 0b11001100)
	if s.dim == 3 {
		reached &= sides(n.lo[2]-s.from[2], n.hi[2]-s.from[2], 0b11110000)
	} else {
		least, most := gap(0, x0, x1)-max(-y0, y1), max(-x0, x1)-gap(0, y0, y1) // of |x| − |y|
		reached &= sides(least, most, 0b11110000)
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
	return uint8(bit(lo < 0))*below | uint8(bit(hi >= 0))*^below
}
