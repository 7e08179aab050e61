package mcd

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/linear"
	"github.com/anamorph/anamorph/internal/vec"
)

const (
	// A column is flat if what the earlier ones leave of its variance is under
	// leastShare of it, or under leastVariance.
	leastShare, leastVariance = 1e-12, 1e-22
	// settled is a fall in log-volume too small to outlast the reweighting.
	settled = 1e-5
)

type sample struct {
	x       [][]float64
	weights []float64
	support float64
}

func (s sample) subset(rows []int) sample {
	return sample{cols.PickRows(s.x, rows), cols.Pick(s.weights, rows), s.support}
}

// An ellipsoid is a mean and a covariance UᵀU.
type ellipsoid struct {
	mean       []float64
	covariance *mat.SymDense
	whiten     []float64 // U⁻¹, by rows
	logVolume  float64   // log det U
}

func (e ellipsoid) singular() bool { return math.IsInf(e.logVolume, -1) }

func fit(x [][]float64, weights []float64) ellipsoid {
	width := len(x)
	var e ellipsoid
	e.mean, e.covariance = linear.Moments(x, weights)
	factor := e.covariance.RawSymmetric()
	factor.Data = slices.Clone(factor.Data)
	e.whiten = factor.Data
	_, ok := lapack64.Potrf(factor)
	for j := range width {
		pivot := e.whiten[j*width+j]
		if !ok || !(pivot*pivot > leastShare*e.covariance.At(j, j)+leastVariance) {
			return ellipsoid{logVolume: math.Inf(-1)}
		}
		e.logVolume += math.Log(pivot)
	}
	lapack64.Trtri(blas64.Triangular{Uplo: blas.Upper, Diag: blas.NonUnit, N: width, Stride: width, Data: e.whiten})
	return e
}

// A workspace concentrates ellipsoids in one sample, one at a time.
type workspace struct {
	sample
	distances, kept []float64
	ranked          []weightedValue
}

func (s sample) newWorkspace() *workspace {
	rows := len(s.weights)
	return &workspace{s, make([]float64, rows), make([]float64, rows), make([]weightedValue, rows)}
}

// concentrate refits e to the rows nearest to it, which shrinks it, until it
// settles. If those rows are flat, the last ellipsoid with a volume comes back
// marked singular: in a larger sample it may yet do well.
func (w *workspace) concentrate(ctx context.Context, e ellipsoid, steps int) ellipsoid {
	e.logVolume = math.Inf(1)
	for gain := e.logVolume; steps > 0 && gain > settled && ctx.Err() == nil; steps-- {
		w.measure(e)
		for i, distance := range w.distances {
			w.ranked[i] = weightedValue{distance, w.weights[i]}
		}
		next := w.within(selectByWeight(w.ranked, w.support*vec.Sum(w.weights)))
		if next.singular() {
			e.logVolume = next.logVolume
			break
		}
		e, gain = next, e.logVolume-next.logVolume
	}
	return e
}

// measure finds each row's squared Mahalanobis distance from e.
func (w *workspace) measure(e ellipsoid) {
	width := len(w.x)
	linear.Sweep{X: w.x, Centre: e.mean, Spare: width}.Run(func(t linear.Tile, _ []float64) {
		vec.Combine(t.Spare, vec.Dense(e.whiten, width, width).T(), t.Panel, t.Rows)
		distances := w.distances[t.First:][:t.Rows]
		clear(distances)
		for j := range width {
			vec.AddMul(distances, t.Column(t.Spare, j), t.Column(t.Spare, j))
		}
	})
}

// within fits an ellipsoid to the rows whose distance is at most the limit.
func (w *workspace) within(limit float64) ellipsoid {
	vec.Step(w.kept, w.distances, math.Nextafter(limit, math.Inf(1)), 1, 0)
	vec.Mul(w.kept, w.kept, w.weights)
	return fit(w.x, w.kept)
}

type weightedValue struct{ value, weight float64 }

// selectByWeight returns the least value with at least the given weight at or
// below it. It is Hoare's quickselect, and reorders the items.
func selectByWeight(items []weightedValue, weight float64) float64 {
	for len(items) > 1 {
		a, b, c := items[0].value, items[len(items)/2].value, items[len(items)-1].value
		pivot := max(min(a, b), min(max(a, b), c))
		count, below := partition(items, pivot)
		if count == 0 { // the pivot is the least value: split off its ties
			if count, below = partition(items, math.Nextafter(pivot, math.Inf(1))); below >= weight || count%len(items) == 0 {
				return pivot
			}
		}
		if below >= weight {
			items = items[:count]
		} else {
			items, weight = items[count:], weight-below
		}
	}
	return items[0].value
}

// partition moves the items below the pivot to the front, and returns their count
// and weight. It swaps at every step, since a branch would be a coin toss.
func partition(items []weightedValue, pivot float64) (count int, weight float64) {
	for i, item := range items {
		items[i], items[count] = items[count], item
		below := 0
		if item.value < pivot {
			below = 1
		}
		count += below
	}
	for _, item := range items[:count] {
		weight += item.weight
	}
	return count, weight
}
