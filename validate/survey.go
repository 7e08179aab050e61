package validate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anamorph/anamorph/internal/near"
	"github.com/anamorph/anamorph/internal/quad"
)

// A survey is the places of some samples, without gaps.
type survey struct {
	dim    int
	points []near.Point // relative to the bounding box's least corner
	span   near.Point
	tree   *near.Tree
	search near.Searcher
}

func newSurvey(coords [][]float64) *survey {
	s := &survey{dim: len(coords), points: make([]near.Point, len(coords[0]))}
	for a, column := range coords {
		least := floats.Min(column)
		s.span[a] = floats.Max(column) - least
		for i, v := range column {
			s.points[i][a] = v - least
		}
	}
	s.tree = near.New(slices.Clone(s.points))
	return s
}

func (s *survey) row(position int32) int { return int(s.tree.Order()[position]) }

func (s *survey) distance(i, j int) float64 {
	return floats.Distance(s.points[i][:], s.points[j][:], 2)
}

// probeCount is how many places stand for a distribution of distances.
const probeCount = 2048

// probes returns an even spread of the rows.
func (s *survey) probes() []int {
	rows := make([]int, min(probeCount, len(s.points)))
	for k := range rows {
		rows[k] = s.row(int32(int64(k) * int64(len(s.points)) / int64(len(rows))))
	}
	return rows
}

// mapDistances returns, in order, those from places all over the samples' hull
// to the nearest sample. There are none if the hull is flat.
func (s *survey) mapDistances() (distances []float64) {
	sides, unit := s.hull(), quad.ScrambledSobol(s.dim, probeCount, 1)
	for k := range probeCount {
		var p near.Point
		for a := range s.dim {
			p[a] = unit[a][k] * s.span[a]
		}
		if !slices.ContainsFunc(sides, func(f face) bool { return f.height(p) > f.limit }) {
			distances = append(distances, s.search.Reach(s.tree, p, 1))
		}
	}
	slices.Sort(distances)
	return distances
}

// A face bounds the samples on one side.
type face struct {
	normal near.Point
	limit  float64
}

func (f *face) height(p near.Point) float64 {
	return f.normal[0]*p[0] + f.normal[1]*p[1] + f.normal[2]*p[2]
}

// hull returns the upright faces of a polygon that is close to the convex hull
// in plan. The bounding box supplies its top and bottom.
func (s *survey) hull() []face {
	if s.span[0] == 0 || s.span[1] == 0 {
		return nil
	}
	sides := make([]face, 24)
	for k := range sides {
		sin, cos := math.Sincos(2 * math.Pi * float64(k) / float64(len(sides)))
		f := face{near.Point{cos / s.span[0], sin / s.span[1]}, math.Inf(-1)}
		for _, p := range s.points {
			if h := f.height(p); h > f.limit {
				f.limit = h
			}
		}
		sides[k] = f
	}
	return sides
}

// A partition numbers the parts that the samples fall into, from 0.
type partition struct {
	of    []int // by sample
	count int
}

// partitionBy puts samples with equal keys together.
func partitionBy[K comparable](n int, key func(i int) K) partition {
	of, parts := make([]int, n), map[K]int{}
	for i := range of {
		k := key(i)
		part, seen := parts[k]
		if !seen {
			part = len(parts)
			parts[k] = part
		}
		of[i] = part
	}
	return partition{of, len(parts)}
}

func (s *survey) centres(p partition) []near.Point {
	centres, sizes := make([]near.Point, p.count), make([]float64, p.count)
	for i, part := range p.of {
		sizes[part]++
		for a, v := range s.points[i] {
			centres[part][a] += (v - centres[part][a]) / sizes[part]
		}
	}
	return centres
}

// cellOf returns the cube of the given side that a place is in.
func cellOf(p near.Point, side float64) near.Point {
	return near.Point{math.Floor(p[0] / side), math.Floor(p[1] / side), math.Floor(p[2] / side)}
}

func median(x []float64) float64 {
	slices.Sort(x)
	return x[len(x)/2]
}
