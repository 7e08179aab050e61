// Package near finds neighbours among points in up to three dimensions.
//
// A [Tree] keeps its points in an order of its own, in which close points are
// mostly close in memory. Every result is a position in that order, and
// [Tree.Order] leads back to the input. Ties are broken the same way on every
// run and with any number of threads.
package near

import (
	"math"
	"math/bits"

	"github.com/anamorph/anamorph/internal/par"
)

// A Point has zeros for the axes that it does not use.
type Point [3]float64

// squaredDistance returns |p − q|².
func squaredDistance(p, q *Point) float64 {
	x, y, z := lag(p, q)
	return x*x + y*y + z*z
}

// lag returns p − q.
func lag(p, q *Point) (x, y, z float64) { return p[0] - q[0], p[1] - q[1], p[2] - q[2] }

const (
	leafSize = 16
	// A task takes a subtree this many levels high: up to 8,192 points.
	taskHeight = 9
)

// A Tree is a balanced k-d tree in flat arrays. It is immutable.
type Tree struct {
	points []Point
	order  []int32
	nodes  []node // The root is 1, and the children of i are 2i and 2i + 1.
	depth  int
}

// A node holds the positions from first up to end, and their bounding box.
type node struct {
	lo, hi     Point
	first, end int32
}

// squaredGap returns the squared distance from p to the box.
func (n *node) squaredGap(p *Point) float64 {
	x, y, z := gap(p[0], n.lo[0], n.hi[0]), gap(p[1], n.lo[1], n.hi[1]), gap(p[2], n.lo[2], n.hi[2])
	return x*x + y*y + z*z
}

// gap is max(lo − v, v − hi, 0), on the bits, where that takes no branch.
func gap(v, lo, hi float64) float64 {
	return math.Float64frombits(uint64(max(int64(math.Float64bits(lo-v)), int64(math.Float64bits(v-hi)), 0)))
}

// New builds a tree on one or more finite points. It reorders the slice and
// keeps it.
func New(points []Point) *Tree {
	depth := bits.Len(uint(len(points)-1) / leafSize)
	t := &Tree{points: points, order: make([]int32, len(points)), nodes: make([]node, 2<<depth), depth: depth}
	for i := range t.order {
		t.order[i] = int32(i)
	}
	t.nodes[1].end = int32(len(points))
	for level := range t.taskLevel() {
		forLevel(level, t.split)
	}
	forLevel(t.taskLevel(), t.grow)
	return t
}

// Order returns, for each position, the index that its point had in the input.
// The caller must not change it.
func (t *Tree) Order() []int32 { return t.order }

func (t *Tree) isLeaf(i int) bool { return i >= 1<<t.depth }

// taskLevel is the level whose subtrees are each one thread's work.
func (t *Tree) taskLevel() int { return max(0, t.depth-taskHeight) }

// forLevel visits the nodes of one level on all cores.
func forLevel(level int, visit func(node int)) {
	_ = par.For(1<<level, func(i int) error { // No task fails.
		visit(1<<level + i)
		return nil
	})
}

func (t *Tree) grow(i int) {
	t.split(i)
	if !t.isLeaf(i) {
		t.grow(2 * i)
		t.grow(2*i + 1)
	}
}

// split finds a node's box and halves its points across the widest side.
func (t *Tree) split(i int) {
	n := &t.nodes[i]
	n.lo, n.hi = bounds(t.points[n.first:n.end])
	if t.isLeaf(i) {
		return
	}
	widest := 0
	for a := range n.lo {
		if n.hi[a]-n.lo[a] > n.hi[widest]-n.lo[widest] {
			widest = a
		}
	}
	middle := n.first + (n.end-n.first)/2
	t.partition(int(n.first), int(n.end)-1, int(middle), widest)
	t.nodes[2*i] = node{first: n.first, end: middle}
	t.nodes[2*i+1] = node{first: middle, end: n.end}
}

// bounds returns the corners of the points' box.
func bounds(points []Point) (lo, hi Point) {
	x0, y0, z0 := points[0][0], points[0][1], points[0][2]
	x1, y1, z1 := -x0, -y0, -z0 // min is quicker than max.
	for i := range points {
		x, y, z := points[i][0], points[i][1], points[i][2]
		x0, y0, z0, x1, y1, z1 = min(x0, x), min(y0, y), min(z0, z), min(x1, -x), min(y1, -y), min(z1, -z)
	}
	return Point{x0, y0, z0}, Point{-x1, -y1, -z1}
}

// partition arranges positions lo to hi so that none before k lies further
// along the axis than any from k on. It is Hoare's selection, with scrambled
// pivots because grids and drill holes arrive in regular patterns.
func (t *Tree) partition(lo, hi, k, axis int) {
	points, order := t.points, t.order
	for state := uint64(k); lo < hi; {
		state = state*6364136223846793005 + 1442695040888963407
		pivot := points[lo+int(state>>33)%(hi-lo+1)][axis]
		i, j := lo, hi
		for i <= j {
			for points[i][axis] < pivot {
				i++
			}
			for points[j][axis] > pivot {
				j--
			}
			if i <= j {
				points[i], points[j] = points[j], points[i]
				order[i], order[j] = order[j], order[i]
				i, j = i+1, j-1
			}
		}
		if j < k {
			lo = i
		}
		if k < i {
			hi = j
		}
	}
}
