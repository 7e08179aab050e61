package warp

import (
	"context"
	"math"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/anamorph/anamorph/internal/vec"
	"github.com/anamorph/anamorph/internal/weighted"
)

// NormalScore returns the weighted normal-score transform. Each distinct value
// goes to the normal quantile at the middle of its share of the weight, so equal
// values get equal scores, and the map is straight in between.
//
// Beyond the data it keeps the mean slope of the outermost unit of score. Toward
// a bound, from the options [Lower] and [Upper], it bends so as never to reach it.
// Data that are never negative have a lower bound of 0 unless another is stated.
func NormalScore(options ...Option) Warping { return construct("normalscore", options) }

func init() {
	registerCurve(curveKind{
		name: "normalscore", options: []string{"lower", "upper"}, rigid: true,
		build: newNormalScore, start: startNormalScore,
	})
}

type normalScore struct {
	noParams
	values, scores []float64
	// lines holds x₀, z₀, dz/dx and dx/dz for each count of values at or
	// below x. The first and last are those of straight tails.
	lines  [][4]float64
	bounds support
	tails  []boundedTail
}

// A boundedTail is z = score + rate·log((x − bound)/(value − bound)), for x between
// the outermost value and a bound.
type boundedTail struct{ value, score, bound, rate float64 }

func startNormalScore(_ context.Context, c column) (Values, error) {
	if err := statedBounds(c.settings).check(c.spec.Kind, c.x, 0); err != nil {
		return nil, err
	}
	if c.sides != nil {
		values, scores := c.censoredScores()
		return Values{"values": values, "scores": scores}, nil
	}
	values, weights := weighted.Distinct(c.x, c.weights)
	if len(values) == 1 {
		return nil, constantColumn(0)
	}
	return Values{"values": values, "scores": normalScores(weights)}, nil
}

// leastScoreStep keeps a vanishing weight from making the map flat.
const leastScoreStep = 1e-12

// normalScores returns the scores of increasing values with the given weights.
func normalScores(weights []float64) []float64 {
	scores, total, below := make([]float64, len(weights)), floats.Sum(weights), 0.0
	for i, w := range weights {
		scores[i] = distuv.UnitNormal.Quantile(min(max((below+w/2)/total, 1e-15), 1-1e-15))
		if i > 0 {
			scores[i] = max(scores[i], scores[i-1]+leastScoreStep)
		}
		below += w
	}
	return scores
}

func newNormalScore(s *settings) curve {
	f := &normalScore{values: s.learned("values"), scores: s.learned("scores"), bounds: statedBounds(s)}
	if !s.initialized() {
		return nil
	}
	n := len(f.values)
	s.require(n > 1 && n == len(f.scores) && increasing(f.values) && increasing(f.scores), "values and scores must increase together")
	if s.err != nil {
		return nil
	}
	if !s.stated("lower") && f.values[0] >= 0 {
		f.bounds.lo, f.bounds.advice = 0, "state wider bounds, such as normalscore(lower=-inf)"
	}
	s.require(f.bounds.lo <= f.values[0] && f.values[n-1] <= f.bounds.hi, "the values lie outside the bounds")
	f.lines = make([][4]float64, n+1)
	for i := 1; i < n; i++ {
		f.lines[i] = f.line(i-1, i)
	}
	f.lines[0] = f.line(0, min(sort.SearchFloat64s(f.scores, f.scores[0]+1), n-1))
	f.lines[n] = f.line(n-1, max(sort.SearchFloat64s(f.scores, f.scores[n-1]-1)-1, 0))
	f.bendTail(f.lines[0], f.bounds.lo)
	f.bendTail(f.lines[n], f.bounds.hi)
	return f
}

func increasing(x []float64) bool {
	for i := 1; i < len(x); i++ {
		if x[i] <= x[i-1] {
			return false
		}
	}
	return true
}

// line returns the line from point i through point j of the table.
func (f *normalScore) line(i, j int) [4]float64 {
	slope := min((f.scores[j]-f.scores[i])/(f.values[j]-f.values[i]), math.MaxFloat64)
	return [4]float64{f.values[i], f.scores[i], slope, 1 / slope}
}

// bendTail replaces a straight tail by a bounded one of the same starting slope,
// if there is a bound and the data stop short of it.
func (f *normalScore) bendTail(line [4]float64, bound float64) {
	if math.Abs(bound) < math.MaxFloat64 && bound != line[0] {
		f.tails = append(f.tails, boundedTail{line[0], line[1], bound, line[2] * (line[0] - bound)})
	}
}

// leastRoom is the share of a tail's room that a value on the bound is taken to
// have left, so that its score is finite.
const leastRoom = 1e-12

// room returns the share of the way from the bound to the outermost value. It
// is below 1 in the tail.
func (b boundedTail) room(x float64) float64 {
	return max((x-b.bound)/(b.value-b.bound), leastRoom)
}

// inTails calls visit for each value in a bounded tail, with its slope dz/dx.
func (f *normalScore) inTails(x []float64, visit func(i int, tail boundedTail, room, slope float64)) {
	for _, tail := range f.tails {
		lo, hi := tail.value, math.Inf(1)
		if tail.bound > tail.value {
			lo, hi = math.Inf(-1), tail.value
		}
		eachOutside(x, lo, hi, func(i int) {
			room := tail.room(x[i])
			visit(i, tail, room, tail.rate/(room*(tail.value-tail.bound)))
		})
	}
}

func eachOutside(x []float64, lo, hi float64, visit func(i int)) {
	for from := 0; ; from++ {
		skip := vec.Outside(x[from:], lo, hi)
		if skip < 0 {
			return
		}
		from += skip
		visit(from)
	}
}

func (f *normalScore) support() support { return f.bounds }

// lookUp returns the line of each value, given the table's values or its scores.
func (f *normalScore) lookUp(at, breaks []float64, s *Scratch) (x0, z0, slope, run []float64) {
	n := len(at)
	index := s.Indices(n)
	x0, z0, slope, run = s.Floats(n), s.Floats(n), s.Floats(n), s.Floats(n)
	vec.Search(index, at, breaks)
	vec.Gather4(x0, z0, slope, run, f.lines, index)
	return x0, z0, slope, run
}

func (f *normalScore) forward(z, logDet, x []float64, s *Scratch) {
	x0, z0, slope, _ := f.lookUp(x, f.values, s)
	vec.Sub(z, x, x0)
	vec.Mul(z, z, slope)
	vec.Add(z, z, z0)
	f.inTails(x, func(i int, tail boundedTail, room, tailSlope float64) {
		z[i], slope[i] = tail.score+tail.rate*math.Log(room), tailSlope
	})
	if logDet != nil {
		vec.AddLog(logDet, slope, 0)
	}
}

func (f *normalScore) backward(x, z []float64, s *Scratch) {
	x0, z0, _, run := f.lookUp(z, f.scores, s)
	vec.Sub(x, z, z0)
	vec.Mul(x, x, run)
	vec.Add(x, x, x0)
	f.inTails(x, func(i int, tail boundedTail, _, _ float64) {
		x[i] = tail.bound
		if room := math.Exp((z[i] - tail.score) / tail.rate); room > 2*leastRoom {
			x[i] += room * (tail.value - tail.bound)
		}
	})
}

func (f *normalScore) pullback(g slopes, s *Scratch) {
	_, _, slope, _ := f.lookUp(g.x, f.values, s)
	vec.Mul(g.dx, g.dz, slope)
	f.inTails(g.x, func(i int, tail boundedTail, _, slope float64) {
		g.dx[i] = (g.dz[i] - g.dLogDet[i]/tail.rate) * slope
	})
}
