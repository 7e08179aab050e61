package near

import "math"

// Nearest returns the k ≥ 1 points nearest to p, nearest first, or all if the
// tree has no more.
func (s *Searcher) Nearest(t *Tree, p Point, k int) []int32 {
	s.Reach(t, p, k)
	s.found = s.best.appendTo(s.found[:0])
	return s.found
}

// DistanceWhere returns the distance from p to the nearest point whose position
// is wanted, or +Inf if none is.
func (s *Searcher) DistanceWhere(t *Tree, p Point, wanted func(position int32) bool) float64 {
	s.tree, s.from = t, p
	return math.Sqrt(s.nearestWhere(1, math.Inf(1), wanted))
}

// nearestWhere returns the lesser of a squared distance and any under node i.
func (s *Searcher) nearestWhere(i int, least float64, wanted func(int32) bool) float64 {
	if t := s.tree; t.isLeaf(i) {
		for j := t.nodes[i].first; j < t.nodes[i].end; j++ {
			if d := squaredDistance(&s.from, &t.points[j]); d < least && wanted(j) {
				least = d
			}
		}
		return least
	}
	near, far, nearGap, farGap := s.children(i)
	if nearGap < least {
		least = s.nearestWhere(near, least, wanted)
	}
	if farGap < least {
		least = s.nearestWhere(far, least, wanted)
	}
	return least
}
