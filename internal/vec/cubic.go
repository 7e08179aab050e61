package vec

import "math"

// Cubic sets value = c₀ + c₁t + c₂t² + c₃t³, with c = pieces[index], and slope
// to its derivative in t. slope may be nil.
func Cubic(value, slope []float64, pieces [][4]float64, index []int32, t []float64) {
	sameLength(len(value), len(index), len(t))
	checkTable(len(pieces))
	if slope == nil {
		cubic(value, pieces, index, t)
		return
	}
	sameLength(len(value), len(slope))
	cubicSlope(value, slope, pieces, index, t)
}

func cubicGo(value []float64, pieces [][4]float64, index []int32, t []float64) {
	for i, v := range t {
		c := entry(pieces, index[i])
		value[i] = c[0] + v*(c[1]+v*(c[2]+v*c[3]))
	}
}

func cubicSlopeGo(value, slope []float64, pieces [][4]float64, index []int32, t []float64) {
	for i, v := range t {
		c := entry(pieces, index[i])
		value[i] = c[0] + v*(c[1]+v*(c[2]+v*c[3]))
		slope[i] = c[1] + v*(2*c[2]+v*(3*c[3]))
	}
}

// CubicRoot solves base + rise·(αt + (3 − 2α − β)t² + (α + β − 2)t³) = y to rounding,
// with pieces[index] holding base, 1/rise, α and β. Either α = β = 1 and t can be
// anything, or these end slopes are in (0, 2] and t is held within [0, 1].
func CubicRoot(t []float64, pieces [][4]float64, index []int32, y []float64) {
	sameLength(len(t), len(index), len(y))
	checkTable(len(pieces))
	for lo := 0; lo < len(t); lo += rootBlock {
		hi := min(lo+rootBlock, len(t))
		cubicRoot(t[lo:hi], pieces, index[lo:hi], y[lo:hi])
	}
}

// rootBlock is the most values that cubicRoot has room for.
const rootBlock = Tile / 2

// cubicRootGo expands a piece about the end that is nearer in height, where it may
// be almost flat. It starts from the parabola that has the cubic's slope there and
// its value at ½. That start is within 41% however flat the cubic is, so three of
// Halley's steps reach rounding. Each step is a loop of its own, so that the
// divisions of several values overlap.
func cubicRootGo(t []float64, pieces [][4]float64, index []int32, y []float64) {
	var room [rootBlock]struct{ origin, u, a, b, c float64 } // at + bt² + ct³ = u
	local := room[:len(t)]
	for i, v := range y {
		p, l := entry(pieces, index[i]), &local[i]
		u := (v - p[0]) * p[1]
		end, a, c := choose(u > 0.5, 1, 0), choose(u > 0.5, p[3], p[2]), p[2]+p[3]-2
		if a == 1 && c == 0 {
			l.origin, l.a = u, 1
			continue
		}
		l.origin, l.u = end, atMost(atLeast(u, 0), 1)-end
		l.a, l.b, l.c = atLeast(a, 1e-30), (1-2*end)*(1-a-c), c
	}
	for i := range local {
		l := &local[i]
		t[i] = 2 * l.u / (l.a + math.Sqrt(math.Abs(l.a*l.a+4*l.u*l.b+2*math.Abs(l.u)*l.c)))
	}
	for range 3 {
		for i, at := range t {
			l := &local[i]
			f, slope := at*(l.a+at*(l.b+at*l.c))-l.u, l.a+at*(2*l.b+3*l.c*at)
			t[i] = at - f*slope/(slope*slope-f*(l.b+3*l.c*at))
		}
	}
	for i := range local {
		t[i] += local[i].origin
	}
}

// RationalRoot solves base + rise·(t² + αt(1 − t))/(1 + (α + β − 2)·t(1 − t)) = y,
// with pieces[index] holding base, 1/rise, α and −(α + β). Either α = β = 1 and
// t can be anything, or the root is in [0, 1].
func RationalRoot(t []float64, pieces [][4]float64, index []int32, y []float64) {
	sameLength(len(t), len(index), len(y))
	checkTable(len(pieces))
	rationalRoot(t, pieces, index, y)
}

func rationalRootGo(t []float64, pieces [][4]float64, index []int32, y []float64) {
	for i, v := range y {
		p := entry(pieces, index[i])
		share := (v - p[0]) * p[1]
		held := atMost(atLeast(share, 0), 1)
		e := (p[2] + p[3]*held) / 2
		t[i] = share / (math.Sqrt(e*e+held*(1-held)) + e + held)
	}
}
