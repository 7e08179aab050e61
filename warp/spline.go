package warp

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/anamorph/anamorph/internal/vec"
	"github.com/anamorph/anamorph/internal/weighted"
)

// Spline returns a monotone spline for a column that is already standardized.
// Its knots lie evenly on [−5, 5], it passes through (−5, −5), (0, 0) and (5, 5),
// and it is straight beyond its ends. It starts as the data's normal-score
// transform, and training refines it under a smoothness prior. It takes the options
// [KnotsPerArm], 5 by default, [Backbone] and [Fixed].
func Spline(options ...Option) Warping { return construct("spline", options) }

func init() {
	registerCurve(curveKind{
		name: "spline", options: []string{"knots_per_arm", "backbone", "fixed"}, start: startSpline,
		build: func(s *settings) curve { return newSpline(s) },
	})
}

const (
	armLength = 5.0
	// leastSlope is the floor on a trained spline's secants, which keeps the
	// density of an unseen value sane and the inverse on the data's scale.
	leastSlope = 0.02
	// slopeDrift is the prior standard deviation of the change in log-slope
	// over a unit of x.
	slopeDrift = 0.5
)

// A piece is the spline between two knots, as a function of t in [0, 1].
type piece struct {
	base, rise  float64 // the value at 0, and its gain by 1
	left, right float64 // the slopes in t at 0 and 1
}

// A backbone interpolates the pieces. The first and last are the straight tails,
// where t is unbounded.
type backbone interface {
	// evaluate writes the value and, unless it is nil, the slope in t.
	evaluate(z, slope []float64, index []int32, t []float64, s *Scratch)
	invert(t []float64, index []int32, z []float64, s *Scratch)
	// pullback returns the gradient of dz·value + dLogDet·log slope at one point.
	pullback(p piece, t, dz, dLogDet float64) (dt, dRise, dLeft, dRight float64)
}

type spline struct {
	shares     []float64 // of its arm, for each gap between knots, from left to right
	fixed      bool
	perUnit    float64 // knots per unit of x
	logPerUnit float64
	knots      []float64 // the values at the knots
	pieces     []piece
	backbone   backbone
}

func knotsPerArm(s *settings) int { return s.integer("knots_per_arm", 5, 1, 1000) }

func newSpline(s *settings) *spline {
	k := knotsPerArm(s)
	f := &spline{fixed: s.fixed("shares"), perUnit: float64(k) / armLength, knots: make([]float64, 2*k+1)}
	f.logPerUnit = math.Log(f.perUnit)
	f.shares = s.values("shares", slices.Repeat([]float64{1 / float64(k)}, 2*k))
	offOne := max(math.Abs(floats.Sum(f.shares[:k])-1), math.Abs(floats.Sum(f.shares[k:])-1))
	s.require(slices.Min(f.shares) > 0 && offOne < 1e-9, "the shares of each arm must be positive and sum to 1")
	for i := range k {
		f.knots[k+i+1] = f.knots[k+i] + armLength*f.shares[k+i]
		f.knots[k-i-1] = f.knots[k-i] - armLength*f.shares[k-i-1]
	}
	for i := -1; i <= 2*k; i++ {
		p := piece{base: f.knots[max(i, 0)], rise: f.rise(i)}
		if i < 0 {
			p.base -= p.rise
		}
		p.left, _, _ = steffen(f.rise(i-1), p.rise)
		p.right, _, _ = steffen(p.rise, f.rise(i+1))
		f.pieces = append(f.pieces, p)
	}
	if s.choice("backbone", "cubic", "rq") == "rq" {
		f.backbone = newRationalQuadratic(f.pieces)
	} else {
		f.backbone = newCubic(f.pieces)
	}
	return f
}

// gap returns the gap whose rise gap i has: beyond the ends, the outermost one.
func (f *spline) gap(i int) int      { return min(max(i, 0), len(f.shares)-1) }
func (f *spline) rise(i int) float64 { return armLength * f.shares[f.gap(i)] }

// steffen returns the slope at the knot between two secants, and its derivatives:
// their mean, capped at twice the smaller to stay monotone (Steffen, 1990).
func steffen(a, b float64) (slope, da, db float64) {
	switch {
	case b > 3*a:
		return 2 * a, 2, 0
	case a > 3*b:
		return 2 * b, 0, 2
	}
	return (a + b) / 2, 0.5, 0.5
}

// startSpline sends each knot to the normal score of the share of the data at
// or below it, and stretches each arm to reach its anchor.
func startSpline(_ context.Context, c column) (Values, error) {
	if err := checkSpread([][]float64{c.x}); err != nil {
		return nil, err
	}
	k := knotsPerArm(c.settings)
	knots := floats.Span(make([]float64, 2*k+1), -armLength, armLength)
	knots[k] = 0
	scores := c.sharesAtOrBelow(knots)
	n := weighted.EffectiveSize(c.weights)
	for i, share := range scores {
		scores[i] = distuv.UnitNormal.Quantile(min(max(share*n, 1), n) / (n + 1))
	}
	shares := make([]float64, 2*k)
	for i := range shares {
		shares[i] = max((scores[i+1]-scores[i])/armLength, 1e-6)
	}
	fillArm(shares[:k], 0)
	fillArm(shares[k:], k-1)
	return Values{"shares": shares}, nil
}

// fillArm scales shares to sum to 1. The outermost sets the slope of the tail, so
// it gets at least a fifth of an even share.
func fillArm(shares []float64, outermost int) {
	floats.Scale(1/floats.Sum(shares), shares)
	if least := 0.2 / float64(len(shares)); shares[outermost] < least {
		floats.Scale((1-least)/(1-shares[outermost]), shares)
		shares[outermost] = least
	}
}

func (*spline) support() support { return realLine }

func (f *spline) params() []Param {
	k := len(f.shares) / 2
	return []Param{{Name: "shares", Value: f.shares, Domain: Simplex(k, leastSlope/float64(k)), Frozen: f.fixed, Prior: f.roughness}}
}

// roughness is the negative log prior: the log-slope is a random walk in x.
// Beyond the data it keeps the spline going much as it was.
func (f *spline) roughness(grad, shares []float64) (total float64) {
	precision := f.perUnit / (slopeDrift * slopeDrift)
	for i := 1; i < len(shares); i++ {
		change := math.Log(shares[i] / shares[i-1])
		total += precision * change * change / 2
		grad[i] += precision * change / shares[i]
		grad[i-1] -= precision * change / shares[i-1]
	}
	return total
}

// centre is the index of the piece that begins at x = 0.
func (f *spline) centre() float64 { return float64(len(f.pieces) / 2) }

// locate returns each value's piece and its place there.
func (f *spline) locate(x []float64, s *Scratch) (index []int32, t []float64) {
	index, t = s.Indices(len(x)), s.Floats(len(x))
	vec.Affine(t, x, f.perUnit, f.centre())
	vec.Bin(index, t, t, len(f.pieces)-1)
	return index, t
}

func (f *spline) forward(z, logDet, x []float64, s *Scratch) {
	index, t := f.locate(x, s)
	if logDet == nil {
		f.backbone.evaluate(z, nil, index, t, s)
		return
	}
	slope := s.Floats(len(x))
	f.backbone.evaluate(z, slope, index, t, s)
	vec.AddLog(logDet, slope, f.logPerUnit)
}

func (f *spline) backward(x, z []float64, s *Scratch) {
	index := s.Indices(len(z))
	vec.Search(index, z, f.knots)
	f.backbone.invert(x, index, z, s)
	vec.Unbin(x, index, x, -f.centre(), 1/f.perUnit)
}

func (f *spline) pullback(g slopes, s *Scratch) {
	index, t := f.locate(g.x, s)
	count := len(f.pieces)
	dBase, dRise, dSlope := s.Zeros(count), s.Zeros(count), s.Zeros(count+1)
	for i, at := range index {
		p, dz, dLogDet := f.pieces[at], g.dz[i], g.dLogDet[i]
		dBase[at] += dz
		if at == 0 || int(at) == count-1 {
			g.dx[i] = dz * p.rise * f.perUnit
			dRise[at] += dz*t[i] + dLogDet/p.rise
			continue
		}
		dt, rise, left, right := f.backbone.pullback(p, t[i], dz, dLogDet)
		g.dx[i] = dt * f.perUnit
		dRise[at] += rise
		dSlope[at] += left
		dSlope[at+1] += right
	}
	f.pullbackShares(g.dParams, dBase, dRise, dSlope)
}

// pullbackShares carries the gradients in the pieces on to the shares. Piece at
// spans gap at − 1, and its base sums the rises between it and the centre.
func (f *spline) pullbackShares(dShares, dBase, dRise, dSlope []float64) {
	centre := len(f.pieces) / 2
	left, right := 0.0, 0.0
	for i := range centre {
		left += dBase[i]
		dRise[i] -= left
		at := len(f.pieces) - 1 - i
		dRise[at] += right
		right += dBase[at]
	}
	for at := range f.pieces {
		_, dBefore, dAfter := steffen(f.rise(at-2), f.rise(at-1))
		dShares[f.gap(at-2)] += armLength * dSlope[at] * dBefore
		dShares[f.gap(at-1)] += armLength * (dSlope[at]*dAfter + dRise[at])
	}
}
