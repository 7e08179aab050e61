// Package sphere turns longitude and latitude, in degrees, into kilometres.
package sphere

import (
	"math"

	"github.com/anamorph/anamorph/internal/vec"
)

// Radius is the Earth's mean radius, in kilometres.
const Radius = 6371.0088

// Degree is the length of one degree of a great circle.
const Degree = Radius * math.Pi / 180

// A Frame holds the directions east, north and up at one place.
type Frame [3][3]float64

func at(lon, lat float64) Frame {
	// The remainder is exact, so that 190° and −170° are one place to the last bit.
	sinLon, cosLon := math.Sincos(math.Remainder(lon, 360) * math.Pi / 180)
	sinLat, cosLat := math.Sincos(lat * math.Pi / 180)
	return Frame{{-sinLon, cosLon, 0}, {-sinLat * cosLon, -sinLat * sinLon, cosLat}, {cosLat * cosLon, cosLat * sinLon, sinLat}}
}

// Around returns the frame at the centre of some places. It skips gaps.
func Around(lon, lat []float64) *Frame {
	var sum [3]float64
	for i := range lon {
		if up := at(lon[i], lat[i])[2]; !math.IsNaN(up[0]) {
			sum = [3]float64{sum[0] + up[0], sum[1] + up[1], sum[2] + up[2]}
		}
	}
	return new(at(math.Atan2(sum[1], sum[0])*180/math.Pi, math.Atan2(sum[2], math.Hypot(sum[0], sum[1]))*180/math.Pi))
}

// Solid returns a place in space, from the Earth's centre along the frame's
// axes. Distances between such places are chords.
func (f *Frame) Solid(lon, lat float64) (p [3]float64) {
	up := at(lon, lat)[2]
	for a, axis := range f {
		p[a] = Radius * (axis[0]*up[0] + axis[1]*up[1] + axis[2]*up[2])
	}
	return p
}

// Flat returns a place on Lambert's equal-area map around the frame. Within
// 1,000 km of its centre, distances on it are right to 0.31%.
func (f *Frame) Flat(lon, lat float64) (east, north float64) {
	p := f.Solid(lon, lat)
	stretch := math.Sqrt(2 / max(1+p[2]/Radius, 1e-12))
	return stretch * p[0], stretch * p[1]
}

// Unwrapped returns longitudes from −180 or from 0, if they lie closer together
// that way, as they do across the date line. It skips gaps, and leaves longitudes
// all around the globe as they are.
func Unwrapped(lon []float64) []float64 {
	span := func(x []float64) float64 {
		lo, hi := vec.MinMax(x)
		return hi - lo
	}
	for _, west := range []float64{-180, 0} {
		turned := make([]float64, len(lon))
		for i, v := range lon {
			turned[i] = v - 360*math.Floor((v-west)/360)
		}
		if span(turned) < min(span(lon)-1, 300) {
			lon = turned
		}
	}
	return lon
}
