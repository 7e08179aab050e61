package gp

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/near"
	"github.com/anamorph/anamorph/internal/sphere"
)

// A geometry says what the coordinates are.
//
// Longitude and latitude become places on a sphere in three dimensions. Their
// distances are chords, under which every structure is a valid covariance:
// Yadrenko (1983). An elevation would take a fourth dimension, so with one they
// go onto a flat map.
type geometry struct {
	dim   int
	globe *sphere.Frame // nil for Cartesian coordinates
}

func (s Samples) geometry() geometry {
	if s.LonLat {
		return geometry{len(s.Coords), sphere.Around(s.Coords[0], s.Coords[1])}
	}
	return geometry{dim: len(s.Coords)}
}

// space returns the number of axes that places take up.
func (g geometry) space() int {
	if g.globe != nil {
		return 3
	}
	return g.dim
}

// cartesian returns the place in row i of a table that starts with coordinates.
func (g geometry) cartesian(table [][]float64, i int) (p near.Point) {
	switch {
	case g.globe == nil:
		for a := range g.dim {
			p[a] = table[a][i]
		}
	case g.dim == 2:
		p = g.globe.Solid(table[0][i], table[1][i])
	default:
		p[0], p[1] = g.globe.Flat(table[0][i], table[1][i])
		p[2] = table[2][i] / 1000
	}
	return p
}

// unitLength returns that of a coordinate's unit in the ranges', on the equator.
func (g geometry) unitLength(axis int) float64 {
	if g.globe == nil {
		return 1
	}
	return []float64{sphere.Degree, sphere.Degree, 1.0 / 1000}[axis]
}

// Flat returns the coordinates in the unit of the ranges. Longitude and latitude
// become kilometres on an equal-area map; others are not copied.
func (s Samples) Flat() [][]float64 {
	if !s.LonLat {
		return s.Coords
	}
	g, flat := s.geometry(), cols.New(len(s.Coords), s.Len())
	for i := range s.Len() {
		flat[0][i], flat[1][i] = g.globe.Flat(s.Coords[0][i], s.Coords[1][i])
		if len(flat) == 3 {
			flat[2][i] = s.Coords[2][i] / 1000
		}
	}
	return flat
}

// ErrDegrees is the cause when a coordinate cannot be a longitude or a latitude.
var ErrDegrees = errors.New("longitude is from -360 to 360 degrees, and latitude from -90 to 90")

func checkDegrees(coords [][]float64) error {
	if len(coords) < 2 {
		return errors.New("longitude and latitude are two coordinates")
	}
	for a, limit := range []float64{360, 90} {
		if i := slices.IndexFunc(coords[a], func(v float64) bool { return math.Abs(v) > limit }); i >= 0 {
			return &PlaceError{i, fmt.Errorf("the %s is %g, but %w", []string{"longitude", "latitude"}[a], coords[a][i], ErrDegrees)}
		}
	}
	return nil
}

// checkLonLat also keeps samples with an elevation where a flat map is true to them.
func (s Samples) checkLonLat() error {
	const reach = 1000 // km
	if !s.LonLat {
		return nil
	}
	if err := checkDegrees(s.Coords); err != nil || len(s.Coords) == 2 {
		return err
	}
	flat := s.Flat()
	for i := range s.Len() {
		if d := math.Hypot(flat[0][i], flat[1][i]); d > reach {
			return &PlaceError{i, fmt.Errorf("the sample is %.0f km from the centre of all, and with an elevation the limit is %d km; project the coordinates", d, reach)}
		}
	}
	return nil
}
