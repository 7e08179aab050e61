package gp

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/near"
	"github.com/anamorph/anamorph/internal/vec"
)

// A box bounds some places.
type box struct {
	geometry
	centre, span near.Point
}

// boundingBox takes a table that starts with coordinates, and skips their gaps.
func (g geometry) boundingBox(table [][]float64) box {
	b, axes := box{geometry: g}, table[:g.dim]
	if g.globe != nil {
		axes = cols.New(3, len(table[0]))
		for i := range table[0] {
			p := g.cartesian(table, i)
			axes[0][i], axes[1][i], axes[2][i] = p[0], p[1], p[2]
		}
	}
	for a, column := range axes {
		lo, hi := vec.MinMax(column)
		b.centre[a], b.span[a] = (lo+hi)/2, hi-lo
	}
	return b
}

// place returns row i of such a table, relative to the centre.
func (b *box) place(table [][]float64, i int) near.Point {
	p := b.cartesian(table, i)
	return near.Point{p[0] - b.centre[0], p[1] - b.centre[1], p[2] - b.centre[2]}
}

// extent returns the length of the diagonal.
func (b *box) extent() float64 { return math.Sqrt(dot(b.span, b.span)) }

// sites are the places of some samples, relative to the centre of their
// bounding box, so that large coordinates cost no precision later.
type sites struct {
	box
	points []near.Point
}

func (s Samples) sites() *sites { return s.geometry().newSites(s.Coords) }

// newSites takes Cartesian coordinates.
func newSites(coords [][]float64) *sites { return Samples{Coords: coords}.sites() }

func (g geometry) newSites(coords [][]float64) *sites {
	s := &sites{g.boundingBox(coords), make([]near.Point, len(coords[0]))}
	for i := range s.points {
		s.points[i] = s.place(coords, i)
	}
	return s
}

// neighbourhoodSide returns that of a cube that would hold a target's neighbours,
// if the sites filled their bounding box evenly.
func (s *sites) neighbourhoodSide() float64 {
	logVolume, axes := math.Log(min(1, defaultNeighbors/float64(len(s.points)))), 0.0
	for _, span := range s.span[:s.dim] {
		if span > 1e-9*s.extent() {
			logVolume, axes = logVolume+math.Log(span), axes+1
		}
	}
	return math.Exp(logVolume / max(1, axes))
}

// A chart gives places the coordinates in which neighbours are searched for.
// It snaps them to a fine lattice first, so that the choice among equally near
// samples is the same for any origin and any unit of length.
type chart struct {
	metric matrix
	scale  float64
}

func (s *sites) chart(c *Covariance) chart {
	return chart{s.searchMetric(c), 0x1p26 / max(s.extent(), 1/largest)}
}

func (c *chart) locate(p near.Point) near.Point {
	c.locateTo(&p, &p)
	return p
}

func (c *chart) locateTo(dst, p *near.Point) {
	dst[0], dst[1], dst[2] = c.metric.times(math.RoundToEven(p[0]*c.scale), math.RoundToEven(p[1]*c.scale), math.RoundToEven(p[2]*c.scale))
}

// An index is a search tree over sites.
type index struct {
	*sites
	chart chart
	tree  *near.Tree
}

func (s *sites) index(c *Covariance) index {
	ch, located := s.chart(c), make([]near.Point, len(s.points))
	for i := range located {
		ch.locateTo(&located[i], &s.points[i])
	}
	return index{s, ch, near.New(located)}
}

// A layout says in which directions the sites spread.
type layout struct {
	// rank is 0 for a single place, 1 for a line, 2 for a plane and 3 for a solid.
	rank int
	// along is the direction of the widest spread, and across of the narrowest.
	along, across near.Point
}

func (s *sites) layout() layout {
	// With each axis scaled to its span, a thin deposit is still a solid.
	var scale, mean near.Point
	for a := range s.dim {
		if s.span[a] > 1e-9*s.extent() {
			scale[a] = 1 / s.span[a]
		}
	}
	n := float64(len(s.points))
	var moments [9]float64
	for _, p := range s.points {
		for a := range p {
			mean[a] += p[a] * scale[a] / n
			for b := range p {
				moments[3*a+b] += p[a] * scale[a] * p[b] * scale[b] / n
			}
		}
	}
	scatter := mat.NewSymDense(3, moments[:])
	scatter.SymRankOne(scatter, -1, mat.NewVecDense(3, mean[:]))
	var eigen mat.EigenSym
	eigen.Factorize(scatter, true)
	var l layout
	for _, variance := range eigen.RawValues() {
		if variance > 1e-6*eigen.RawValues()[2] { // Coordinates along a line are often rounded.
			l.rank++
		}
	}
	for a := range l.along {
		l.along[a] = eigen.RawQ().At(a, 2) * s.span[a]
		l.across[a] = eigen.RawQ().At(a, 0) / max(s.span[a], 1e-9*s.extent())
	}
	return l
}

// isLevel reports whether the sites lie in a horizontal plane.
func (l layout) isLevel() bool { return l.rank == 2 && isVertical(l.across) }

func isVertical(p near.Point) bool { return math.Hypot(p[0], p[1]) < 1e-6*math.Abs(p[2]) }

// blindSpot names the direction in which nothing can be learned, if any.
func (l layout) blindSpot(dim int) string {
	switch {
	case l.rank == dim || l.rank == 0:
		return ""
	case l.rank == 1:
		return fmt.Sprintf("the samples lie on one line (%s), so no range across it can be learned; the range along it is used",
			describeDirection(l.along, dim))
	case l.isLevel():
		return "the samples have a single elevation, so no vertical range can be learned; the horizontal range is used"
	}
	return fmt.Sprintf("the samples lie in one plane, so no range at right angles to it (%s) can be learned; the range along its strike is used",
		describeDirection(l.across, dim))
}

func describeDirection(p near.Point, dim int) string {
	if isVertical(p) {
		return "vertical"
	}
	azimuth, dip := math.Round(math.Atan2(p[0], p[1])/degree), math.Atan2(p[2], math.Hypot(p[0], p[1]))/degree
	if azimuth < 0 || azimuth == 180 {
		azimuth, dip = math.Mod(azimuth+180, 180), -dip
	}
	if dim < 3 {
		return fmt.Sprintf("azimuth %d°", int(azimuth))
	}
	return fmt.Sprintf("azimuth %d°, dip %d°", int(azimuth), int(math.Round(dip)))
}
