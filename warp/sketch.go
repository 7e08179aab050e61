package warp

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/anamorph/anamorph/internal/round"
	"github.com/anamorph/anamorph/internal/vec"
	"github.com/anamorph/anamorph/internal/weighted"
)

// A Sketch is enough of a column to draw its histogram and its Q-Q plot, and too
// little to recover its rows.
type Sketch struct {
	Bins Bins `json:"bins"`
	// Shares is each bin's share of the weight. Censored is the part of it that is
	// only a limit, or is nil.
	Shares   []float64 `json:"shares"`
	Censored []float64 `json:"censored,omitempty"`
	// Quantiles are at the normal scores FirstScore, FirstScore + ScoreStep, ….
	// There is at most one for every three values, and none that censoring hides.
	FirstScore float64   `json:"first_score"`
	ScoreStep  float64   `json:"score_step"`
	Quantiles  []float64 `json:"quantiles,omitempty"`
	// Tied is the largest share of the weight at one exact value.
	Tied float64 `json:"tied"`
}

// Bins are Count intervals of one Width, end to end.
type Bins struct {
	First float64 `json:"first"`
	Width float64 `json:"width"`
	Count int     `json:"count"`
}

// Edge returns where bin k starts.
func (b Bins) Edge(k int) float64 { return b.First + float64(k)*b.Width }

func (b Bins) of(v float64) int {
	return int(max(0, min((v-b.First)/b.Width+1e-9, float64(b.Count-1))))
}

func (b Bins) valid() bool {
	return b.Count > 0 && b.Width > 0 && !math.IsInf(b.Edge(b.Count), 0)
}

// binsFor returns about so many bins, with round edges.
func binsFor(x []float64, count float64) Bins {
	const largest, least = 1e300, 1e-300
	lo, hi := vec.MinMax(x)
	lo, hi = min(max(lo, -largest), largest), min(max(hi, -largest), largest)
	width := round.Step(max(cmp.Or(hi-lo, math.Abs(lo), 1)/count, least))
	first := math.Floor(lo/width) * width
	return Bins{first, width, max(1, int(math.Ceil((hi-first)/width)))}
}

// NewSketch describes a column. Censored is nil, or is negative where the true
// value is below the given one and positive where it is above.
func NewSketch(x, weights []float64, censored []int8) (Sketch, error) {
	if err := checkData([][]float64{x}, weights); err != nil {
		return Sketch{}, err
	}
	all, err := newSample([][]float64{x}, weights)
	if err != nil {
		return Sketch{}, err
	}
	x, weights = all.x[0], all.weights
	n := float64(len(x))
	s := Sketch{Bins: binsFor(x, min(5+math.Sqrt(n), 30))}
	s.Shares = make([]float64, s.Bins.Count)
	if censored != nil {
		s.Censored = make([]float64, s.Bins.Count)
	}
	var limits []limitShare
	exact := slices.Clone(weights)
	for i, v := range x {
		row, bin, share := i, s.Bins.of(v), weights[i]/n
		if all.rows != nil {
			row = int(all.rows[i])
		}
		if censored != nil && censored[row] != 0 {
			if censored[row] < 0 { // A limit on an edge belongs to the bin below.
				bin = s.Bins.of(v - 1e-6*s.Bins.Width)
			}
			s.Censored[bin], exact[i] = s.Censored[bin]+share, 0
			limits = append(limits, limitShare{v, share, censored[row] < 0})
		}
		s.Shares[bin] += share
	}
	roundShares(s.Shares)
	roundShares(s.Censored)
	_, totals := weighted.Distinct(x, exact)
	s.Tied = slices.Max(totals) / n
	s.addQuantiles(x, weights, limits)
	return s, nil
}

type limitShare struct {
	limit, share float64
	below        bool
}

func (s *Sketch) addQuantiles(x, weights []float64, limits []limitShare) {
	count := min(len(x)/3, 41)
	if count < 3 {
		return
	}
	s.FirstScore = max(-3.5, distuv.UnitNormal.Quantile(1.5/float64(len(x))))
	s.ScoreStep = -2 * s.FirstScore / float64(count-1)
	levels := make([]float64, count)
	for k := range levels {
		levels[k] = distuv.UnitNormal.CDF(s.FirstScore + float64(k)*s.ScoreStep)
	}
	q := weighted.Quantiles(x, weights, levels...)
	// A quantile is hidden if the values that could lie on either side of it
	// make up a tenth of the tail that they would move into, or if limits fill that tail.
	hidden := func(k int, below bool, tail float64) bool {
		all, doubt := 0.0, 0.0
		for _, l := range limits {
			if l.below != below {
				continue
			}
			if all += l.share; l.limit == q[k] || l.limit > q[k] == below {
				doubt += l.share
			}
		}
		return doubt > tail/10 || all >= tail
	}
	first := sort.Search(count, func(k int) bool { return !hidden(k, true, levels[k]) })
	end := sort.Search(count, func(k int) bool { return hidden(k, false, 1-levels[k]) })
	s.FirstScore, s.Quantiles = s.FirstScore+float64(first)*s.ScoreStep, q[first:max(first, end)]
}

func roundShares(shares []float64) {
	for k, share := range shares {
		shares[k] = math.Round(share*1e6) / 1e6
	}
}

var errSketch = errors.New("a sketch does not match its bins")

// Check returns an error if a decoded sketch cannot be drawn.
func (s Sketch) Check() error {
	if !s.Bins.valid() || len(s.Shares) != s.Bins.Count || s.Censored != nil && len(s.Censored) != s.Bins.Count {
		return errSketch
	}
	return nil
}

// A PairSketch is a coarse histogram of two columns together.
type PairSketch struct {
	Columns     [2]int  `json:"columns"`
	Correlation float64 `json:"correlation"`
	Bins        [2]Bins `json:"bins"`
	// Shares has a cell for each two bins, and the first column's run fastest.
	Shares []float64 `json:"shares"`
}

// Check returns an error if a decoded sketch cannot be of so many columns.
func (p PairSketch) Check(columns int) error {
	x, y := p.Bins[0], p.Bins[1]
	if !x.valid() || !y.valid() || max(x.Count, y.Count) > len(p.Shares) || len(p.Shares) != x.Count*y.Count ||
		min(p.Columns[0], p.Columns[1]) < 0 || max(p.Columns[0], p.Columns[1]) >= columns {
		return errSketch
	}
	return nil
}

// SketchPairs describes the most strongly correlated pairs of columns, up to a
// count, strongest first. It looks at an even spread of at most 10,000 rows.
func SketchPairs(x [][]float64, weights []float64, count int) ([]PairSketch, error) {
	const mostRows = 10_000
	if err := checkData(x, weights); err != nil || len(x) < 2 {
		return nil, err
	}
	if n := len(x[0]); n > mostRows {
		rows := make([]int32, mostRows)
		for k := range rows {
			_, at := math.Modf(float64(k) * math.Phi)
			rows[k] = int32(at * float64(n))
		}
		if weights == nil {
			weights = slices.Repeat([]float64{1}, n)
		}
		some := sample{x: x, weights: weights}.subset(rows)
		x, weights = some.x, some.weights
	}
	var pairs []PairSketch
	for j := range x {
		for k := range j {
			if s, err := newSample([][]float64{x[k], x[j]}, weights); err == nil && len(s.weights) > 2 {
				pairs = append(pairs, PairSketch{Columns: [2]int{k, j}, Correlation: weighted.Correlation(s.x[0], s.x[1], s.weights)})
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b PairSketch) int { return cmp.Compare(math.Abs(b.Correlation), math.Abs(a.Correlation)) })
	pairs = pairs[:min(count, len(pairs))]
	for k := range pairs {
		p := &pairs[k]
		s, _ := newSample([][]float64{x[p.Columns[0]], x[p.Columns[1]]}, weights) // It succeeded above.
		// Finer cells on few rows would give those rows away.
		bins := min(math.Sqrt(float64(len(s.weights))/2), 12)
		p.Bins = [2]Bins{binsFor(s.x[0], bins), binsFor(s.x[1], bins)}
		p.Shares = make([]float64, p.Bins[0].Count*p.Bins[1].Count)
		for i, w := range s.weights {
			p.Shares[p.Bins[0].of(s.x[0][i])+p.Bins[0].Count*p.Bins[1].of(s.x[1][i])] += w / float64(len(s.weights))
		}
		roundShares(p.Shares)
	}
	return pairs, nil
}
