package gp

import "testing"

// Far below its range, an exponential structure depends on sill/range alone.
func TestATrendsSillDoesNotDecideTheNeighbours(t *testing.T) {
	where := newSites(scatter(random(1), 5000, 2))
	short := covariance("matern32(sill=1, range=5) + exponential(sill=1, range=1000, minor=100, azimuth=45)")
	long := covariance("matern32(sill=1, range=5) + exponential(sill=10, range=10000, minor=1000, azimuth=45)")
	within(t, "distortion", distortion(where.searchMetric(&short), where.searchMetric(&long), 2), 1, 0.03)
}
