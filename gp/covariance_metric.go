package gp

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/anamorph/anamorph/internal/near"
)

// A matrix is a linear map of places. The rows past the dimension are zero.
type matrix [3]near.Point

func dot(p, q near.Point) float64 { return p[0]*q[0] + p[1]*q[1] + p[2]*q[2] }

func (m matrix) apply(p near.Point) near.Point {
	x, y, z := m.times(p[0], p[1], p[2])
	return near.Point{x, y, z}
}

// times is apply for loops over many points: numbers stay in registers, and arrays do not.
func (m *matrix) times(x, y, z float64) (float64, float64, float64) {
	return m[0][0]*x + m[0][1]*y + m[0][2]*z, m[1][0]*x + m[1][1]*y + m[1][2]*z, m[2][0]*x + m[2][1]*y + m[2][2]*z
}

func (m matrix) dense(dim int) *mat.Dense {
	d := mat.NewDense(dim, dim, nil)
	for i := range dim {
		d.SetRow(i, m[i][:dim])
	}
	return d
}

const degree = math.Pi / 180

// axes returns the major, minor and third axis as rows, as in GSLIB.
func (s Structure) axes() matrix {
	east, north := math.Sincos(s.Azimuth.value * degree)
	rise, run := math.Sincos(s.Dip.value * degree)
	sin, cos := math.Sincos(s.Rake.value * degree)
	left, up := near.Point{-north, east, 0}, near.Point{-rise * east, -rise * north, run}
	m := matrix{{run * east, run * north, rise}}
	for a := range left {
		m[1][a], m[2][a] = cos*left[a]+sin*up[a], cos*up[a]-sin*left[a]
	}
	return m
}

// metric returns the map that turns a lag into ranges along the axes.
func (s Structure) metric(dim int) matrix {
	if dim == 1 {
		return matrix{{1 / s.Range.value}}
	}
	var m matrix
	axes, ranges := s.axes(), s.Ranges()
	for i := range dim {
		for j := range dim {
			m[i][j] = axes[i][j] / ranges[i]
		}
	}
	return m
}

// A lagTerm is weight·Δᵤ·Δᵥ, where Δ is a lag in the metric.
type lagTerm struct {
	u, v   int
	weight float64
}

// sensitivity returns the derivative of h² in the log of a range, or in an
// angle in radians.
func (s Structure) sensitivity(t term, dim int) (terms []lagTerm) {
	if t.isRange() {
		for u := range dim {
			if own := rangeTerm + term(u); own == t || t == rangeTerm && !s.param(own).hasValue() {
				terms = append(terms, lagTerm{u, u, -2})
			}
		}
		return terms
	}
	// The axes are a + b·cos θ + c·sin θ in each angle, so half the difference
	// between θ ± 90° is their exact derivative.
	ahead, behind := s, s
	ahead.param(t).value += 90
	behind.param(t).value -= 90
	axes, ranges := s.axes(), s.Ranges()
	for u := range dim {
		for v := range u {
			turn := (dot(ahead.axes()[u], axes[v]) - dot(behind.axes()[u], axes[v])) / 2
			if ratio := ranges[v] / ranges[u]; math.Abs(turn) > 1e-14 {
				terms = append(terms, lagTerm{u, v, 2 * turn * (ratio - 1/ratio)})
			}
		}
	}
	return terms
}

// searchMetric returns the shape, but not the size, of the metric in which
// neighbours are found. Two structures' shapes are averaged by how much each
// varies within a neighbourhood. Their sills would not do: that of a structure
// which acts as a trend grows with its range, while the model stays the same.
func (s *sites) searchMetric(c *Covariance) matrix {
	dim, side := s.space(), s.neighbourhoodSide()
	m := c.Structures[0].metric(dim)
	if len(c.Structures) > 1 && c.PartialSill() > 0 {
		sum := mat.NewSymDense(dim, nil)
		for _, part := range c.Structures {
			a := part.metric(dim).dense(dim)
			logDet, _ := mat.LogDet(a)
			meanRange := math.Exp(-logDet / float64(dim))
			a.Scale(meanRange, a)
			sum.SymRankK(sum, part.Sill.value/c.PartialSill()*-math.Expm1(-3*side/meanRange), a.T())
		}
		if root := new(mat.Cholesky); root.Factorize(sum) {
			for i := range dim {
				mat.Row(m[i][:dim], i, root.RawU())
			}
		}
	}
	// Rounding hides the last bits of a fit, which would otherwise decide
	// between neighbours that are equally near.
	size := math.Sqrt(dot(m[0], m[0]))
	for i := range m {
		for j, v := range m[i] {
			fraction, exponent := math.Frexp(v / size)
			m[i][j] = math.Ldexp(math.Round(fraction*0x1p10), exponent-10)
		}
	}
	return m
}

// distortion returns the most by which the ratio of two distances can differ
// between two metrics.
func distortion(a, b matrix, dim int) float64 {
	var change mat.Dense
	if err := change.Solve(a.dense(dim).T(), b.dense(dim).T()); err != nil {
		return math.Inf(1)
	}
	return mat.Cond(&change, 2)
}

// tidy writes the same structure with its fitted angles in their usual spans,
// and, if both are fitted, the longer horizontal range as the major one.
func (s *Structure) tidy(dim int) {
	level := s.Dip.value == 0 && s.Rake.value == 0
	if level && s.Minor.value > s.Range.value && s.Range.IsFitted() && s.Minor.IsFitted() && s.Azimuth.IsFitted() &&
		(dim < 3 || s.Vertical.hasValue()) {
		s.Range, s.Minor = s.Minor, s.Range
		s.Azimuth.value += 90
	}
	if s.Dip.IsFitted() {
		s.Dip.value = math.Remainder(s.Dip.value, 360)
	}
	if s.Rake.IsFitted() {
		s.Rake.value = math.Remainder(s.Rake.value, 180)
	}
	if period := 360.0; s.Azimuth.IsFitted() {
		if level {
			period = 180
		}
		s.Azimuth.value -= period * math.Floor(s.Azimuth.value/period)
	}
}
