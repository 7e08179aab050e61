package near

import (
	"cmp"
	"math"
	"slices"
)

// An Ordering ranks a tree's points so that each is as far as it can be from
// those before it: the max-min order of Guinness (2018), Technometrics 60.
type Ordering struct {
	tree  *Tree
	rank  []int32 // by position
	least []int32 // the lowest rank under each node
}

// Rank returns the place of a position in the ordering.
func (o *Ordering) Rank(position int) int { return int(o.rank[position]) }

// MaxMin orders the points. Up to 8,192 of them the order is exact. Beyond
// that the first thirty-second is, and then each subtree goes on by itself,
// blind to the others' later picks.
func (t *Tree) MaxMin() *Ordering {
	n := len(t.points)
	s := spreader{t, make([]float64, n), make([]float64, len(t.nodes)), make([]pick, n)}
	for _, room := range [][]float64{s.room, s.most} {
		for i := range room {
			room[i] = math.Inf(1)
		}
	}
	s.take(1, t.nodes[1].end/2)
	for range n / 32 {
		s.take(1, s.roomiest(1))
	}
	forLevel(t.taskLevel(), func(root int) {
		for s.most[root] != taken {
			s.take(root, s.roomiest(root))
		}
	})
	slices.SortFunc(s.picks, func(a, b pick) int {
		if a.room != b.room {
			return cmp.Compare(b.room, a.room)
		}
		return int(a.position - b.position)
	})

	ranks := make([]int32, n)
	for rank, p := range s.picks {
		ranks[p.position] = int32(rank)
	}
	return t.ordering(ranks)
}

// Scattered returns an ordering that spreads the points nearly as well as [Tree.MaxMin],
// and takes no search. Its ranks are multiples of the golden ratio, modulo 2³¹.
func (t *Tree) Scattered() *Ordering {
	ranks := make([]int32, len(t.points))
	for position := range ranks {
		ranks[position] = int32(uint32(position) * 0x4f1bbcdd & math.MaxInt32)
	}
	return t.ordering(ranks)
}

// Ranked returns the ordering that gives each of the input's points a stated rank.
func (t *Tree) Ranked(ranks []int32) *Ordering {
	byPosition := make([]int32, len(ranks))
	for position, i := range t.Order() {
		byPosition[position] = ranks[i]
	}
	return t.ordering(byPosition)
}

func (t *Tree) ordering(ranks []int32) *Ordering {
	o := &Ordering{t, ranks, make([]int32, len(t.nodes))}
	for i := len(t.nodes) - 1; i > 0; i-- {
		if t.isLeaf(i) {
			o.least[i] = slices.Min(o.rank[t.nodes[i].first:t.nodes[i].end])
		} else {
			o.least[i] = min(o.least[2*i], o.least[2*i+1])
		}
	}
	return o
}

// A spreader picks points one by one. A point's room is its squared distance
// to the nearest pick.
type spreader struct {
	*Tree
	room  []float64 // by position
	most  []float64 // the greatest room under each node
	picks []pick    // by position
}

// A pick records the room that a point had when it was taken.
type pick struct {
	room     float64
	position int32
}

// taken is the room of a point that has been picked.
const taken = -1

// roomiest returns the first position under node i that has the most room.
func (s *spreader) roomiest(i int) int32 {
	for !s.isLeaf(i) {
		if i *= 2; s.most[i] < s.most[i+1] {
			i++
		}
	}
	first := s.nodes[i].first
	return first + int32(slices.Index(s.room[first:], s.most[i]))
}

func (s *spreader) take(root int, position int32) {
	s.picks[position] = pick{s.room[position], position}
	s.room[position] = taken
	s.crowd(root, position)
}

// crowd shrinks the room of the points under node i that are near a new pick.
func (s *spreader) crowd(i int, position int32) {
	n, p := &s.nodes[i], &s.points[position]
	if (position < n.first || position >= n.end) && n.squaredGap(p) >= s.most[i] {
		return
	}
	if !s.isLeaf(i) {
		s.crowd(2*i, position)
		s.crowd(2*i+1, position)
		s.most[i] = max(s.most[2*i], s.most[2*i+1])
		return
	}
	most := float64(taken)
	for j := n.first; j < n.end; j++ {
		s.room[j] = min(s.room[j], squaredDistance(p, &s.points[j]))
		most = max(most, s.room[j])
	}
	s.most[i] = most
}
