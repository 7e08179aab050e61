package gp

import (
	"math"
	"slices"
)

// A few hundred samples tell the ratio of the horizontal ranges only roughly, and the
// likeliest ratio is on average too far from 1 to predict well. So its logarithm r has the
// prior (1 + r²/ratioScale²)⁻², which halves a doubtful r and hardly moves a clear one.
const ratioScale = 0.6

// logRatio returns r, or 0 if the minor range is not fitted.
func (s Structure) logRatio() float64 {
	if !s.Minor.IsFitted() {
		return 0
	}
	return math.Log(s.Range.value / s.Minor.value)
}

func (c *Covariance) logPrior() (sum float64) {
	for _, s := range c.Structures {
		r := s.logRatio() / ratioScale
		sum -= 2 * math.Log1p(r*r)
	}
	return sum
}

// addPrior adds the prior to a quadratic model of the likelihood. Its part is the
// parabola that touches it at ±r, which lies below it everywhere.
func (c *Covariance) addPrior(gradient, curvature []float64, slots []slot) {
	for k, s := range c.Structures {
		if !s.Minor.IsFitted() {
			continue
		}
		r, slopes := s.logRatio(), make([]float64, len(slots))
		slopes[slices.Index(slots, slot{minorTerm, k})] = -1
		if s.Range.IsFitted() {
			slopes[slices.Index(slots, slot{rangeTerm, k})] = 1
		}
		weight := 4 / (ratioScale*ratioScale + r*r)
		for i, a := range slopes {
			gradient[i] -= weight * r * a
			for j, b := range slopes {
				curvature[i*len(slots)+j] += weight * a * b
			}
		}
	}
}
