package near

import (
	"math"
	"math/bits"
	"slices"
)

// A Searcher holds the working memory of searches. Its zero value is ready. It
// serves one goroutine, and a result lasts until its next search.
type Searcher struct {
	tree     *Tree
	from     Point
	best     shortlist
	ordering *Ordering // If set, only ranks below before count.
	before   int32
	dim      int
	sectors  [8]shortlist
	found    []int32
	// With skipSectors, the points that the sectors hold do not count.
	skipSectors bool
}

// A shortlist keeps the nearest points offered to it, in order.
type shortlist struct {
	entries []entry
	size    int
	bound   float64 // the squared distance that a newcomer must beat
}

type entry struct {
	squared  float64
	position int32
}

func (l *shortlist) reset(size int) {
	l.entries, l.size, l.bound = slices.Grow(l.entries[:0], size), size, math.Inf(1)
}

// insert adds a point that beats the bound.
func (l *shortlist) insert(squared float64, position int32) {
	if len(l.entries) < l.size {
		l.entries = l.entries[:len(l.entries)+1]
	}
	entries := l.entries
	i := len(entries) - 1
	for ; i > 0 && entries[i-1].squared > squared; i-- {
		entries[i] = entries[i-1]
	}
	entries[i] = entry{squared, position}
	if len(entries) == l.size {
		l.bound = entries[len(entries)-1].squared
	}
}

func (l *shortlist) appendTo(positions []int32) []int32 {
	for _, e := range l.entries {
		positions = append(positions, e.position)
	}
	return positions
}

// Reach returns the distance from p to its k-th nearest point, or +Inf if the
// tree has fewer.
func (s *Searcher) Reach(t *Tree, p Point, k int) float64 {
	s.tree, s.from, s.ordering = t, p, nil
	s.best.reset(k)
	s.nearest(1)
	return math.Sqrt(s.best.bound)
}

// Earlier returns the k ≥ 1 points nearest to the one at a position, among
// those that rank before it, nearest first.
func (s *Searcher) Earlier(o *Ordering, position, k int) []int32 {
	s.tree, s.from, s.ordering, s.before = o.tree, o.tree.points[position], o, o.rank[position]
	s.best.reset(k)
	s.nearest(1)
	s.found = s.best.appendTo(s.found[:0])
	return s.found
}

// children returns the children of node i, the nearer first, and their squared
// distances.
func (s *Searcher) children(i int) (near, far int, nearGap, farGap float64) {
	left, right := s.tree.nodes[2*i].squaredGap(&s.from), s.tree.nodes[2*i+1].squaredGap(&s.from)
	if right < left {
		return 2*i + 1, 2 * i, right, left
	}
	return 2 * i, 2*i + 1, left, right
}

func (s *Searcher) nearest(i int) {
	t, o := s.tree, s.ordering
	if o != nil && o.least[i] >= s.before {
		return
	}
	if t.isLeaf(i) {
		s.scan(&t.nodes[i])
		return
	}
	near, far, nearGap, farGap := s.children(i)
	if nearGap < s.best.bound {
		s.nearest(near)
	}
	if farGap < s.best.bound {
		s.nearest(far)
	}
}

// scan offers a leaf's points to the shortlist. It sifts them into a set first, which
// takes none of the branches that cannot be predicted.
func (s *Searcher) scan(leaf *node) {
	var squared [leafSize]float64
	points, bound, wanted := s.tree.points[leaf.first:leaf.end], s.best.bound, 0
	for j := len(points) - 1; j >= 0; j-- {
		d := squaredDistance(&s.from, &points[j])
		squared[j], wanted = d, 2*wanted+bit(d < bound)
	}
	if s.ordering != nil && wanted != 0 {
		earlier := 0
		for _, rank := range slices.Backward(s.ordering.rank[leaf.first:leaf.end]) {
			earlier = 2*earlier + bit(rank < s.before)
		}
		wanted &= earlier
	}
	for ; wanted != 0; wanted &= wanted - 1 {
		j := bits.TrailingZeros(uint(wanted))
		if d, position := squared[j], leaf.first+int32(j); d < s.best.bound && !(s.skipSectors && s.inSector(position, d)) {
			s.best.insert(d, position)
		}
	}
}

func bit(set bool) int {
	if set {
		return 1
	}
	return 0
}
