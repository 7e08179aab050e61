package validate

import "github.com/anamorph/anamorph/internal/cols"

// minHoles is the fewest holes that can be left out in turn.
const minHoles = 2

// holes finds drill holes among samples in three dimensions. Samples with the
// same easting and northing are in one hole. So are those that follow each other
// closely, if the samples lie along lines, which takes in inclined holes.
func (s *survey) holes() (holes partition, found bool) {
	if s.dim < 3 {
		return holes, false
	}
	n := len(s.points)
	holes = partitionBy(n, func(i int) [2]float64 { return [2]float64(s.points[i][:2]) })
	if step, along := s.stepAlongLines(); along {
		if joined := s.join(holes, 5*step); joined.count >= minHoles && 2*holes.count > n {
			holes = joined
		}
	}
	return holes, holes.count >= minHoles && 3*holes.count <= 2*n
}

// stepAlongLines reports whether the samples lie along lines, and how far apart.
// The sixth neighbour is three times as far as the second on a line, √3 times in
// a plane, and ∛3 times in a solid.
func (s *survey) stepAlongLines() (step float64, along bool) {
	var second, sixth []float64
	for _, i := range s.probes() {
		second = append(second, s.search.Reach(s.tree, s.points[i], 1+2))
		sixth = append(sixth, s.search.Reach(s.tree, s.points[i], 1+6))
	}
	step = median(second)
	return step, median(sixth) > 2.3*step
}

// join merges parts that come within reach of each other, by union-find.
func (s *survey) join(p partition, reach float64) partition {
	parent := cols.Sequence(p.count)
	root := func(part int) int {
		for parent[part] != part {
			parent[part] = parent[parent[part]]
			part = parent[part]
		}
		return part
	}
	for i, point := range s.points {
		for _, position := range s.search.Nearest(s.tree, point, 1+8) {
			if j := s.row(position); s.distance(i, j) <= reach {
				parent[root(p.of[j])] = root(p.of[i])
			}
		}
	}
	return partitionBy(len(p.of), func(i int) int { return root(p.of[i]) })
}
