// Package mcd estimates a weighted table's mean and covariance from its most
// concentrated rows: the minimum covariance determinant, found by FastMCD
// (Rousseeuw and Van Driessen, 1999).
package mcd

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/anamorph/anamorph/internal/par"
	"github.com/anamorph/anamorph/internal/weighted"
)

// ErrExactFit reports that the concentrated rows have a singular covariance.
var ErrExactFit = errors.New("the most concentrated rows lie on a line or a plane")

const (
	// The search starts in this many groups of rows, and keeps the best few
	// candidates from one stage to the next.
	groups, survivors = 5, 10
	// earlySteps are enough to tell a good start from a bad one.
	earlySteps, lastSteps = 2, 100
	// inliers is the share of Gaussian data that the reweighting keeps.
	inliers = 0.975
)

// Estimate returns the reweighted estimate, which is consistent for Gaussian
// data. The columns must be of order 1, and support is the share of the weight
// that the raw estimate rests on.
func Estimate(ctx context.Context, x [][]float64, weights []float64, support float64, seed uint64) ([]float64, *mat.SymDense, error) {
	all := sample{x, weights, support}
	raw, err := all.search(ctx, seed)
	if err != nil {
		return nil, nil, err
	}
	if raw.singular() {
		return nil, nil, ErrExactFit
	}
	w := all.newWorkspace()
	w.measure(raw)
	final := w.within(consistency(len(x), support) * chiSquared(len(x)).Quantile(inliers))
	if final.singular() {
		return nil, nil, ErrExactFit
	}
	final.covariance.ScaleSym(consistency(len(x), inliers), final.covariance)
	return final.mean, final.covariance, nil
}

func chiSquared(degrees int) distuv.ChiSquared { return distuv.ChiSquared{K: float64(degrees)} }

// consistency returns the factor by which a Gaussian's covariance exceeds that of
// its central share (Croux and Haesbroeck, 1999).
func consistency(width int, share float64) float64 {
	if share == 1 {
		return 1
	}
	return share / chiSquared(width+2).CDF(chiSquared(width).Quantile(share))
}

// search concentrates many starts in small groups of rows, the best of them in
// the groups together, and the very best in the whole sample.
func (s sample) search(ctx context.Context, seed uint64) (ellipsoid, error) {
	random := rand.New(rand.NewPCG(seed, 0))
	rows, groupRows := len(s.weights), max(300, 10*len(s.x))
	picked := random.Perm(rows)[:min(rows, groups*groupRows)]
	pool, count := s.subset(picked), max(1, len(picked)/groupRows)

	candidates := []ellipsoid{pool.medianStart()}
	for g := range count {
		group := s.subset(picked[g*len(picked)/count : (g+1)*len(picked)/count])
		best, err := group.refine(ctx, group.randomStarts(startCount(len(s.x))/count, random), earlySteps, survivors)
		if err != nil {
			return ellipsoid{}, err
		}
		candidates = append(candidates, best...)
	}
	for _, stage := range []struct {
		sample
		steps, keep int
	}{{pool, earlySteps, survivors}, {pool, lastSteps, 1}, {s, lastSteps, 1}} {
		var err error
		if candidates, err = stage.refine(ctx, candidates, stage.steps, stage.keep); err != nil {
			return ellipsoid{}, err
		}
	}
	return candidates[0], nil
}

// startCount is the paper's 500, and fewer in many dimensions, where a random
// start is hardly ever free of outliers and the median start does the work.
func startCount(width int) int {
	if width > 25 {
		return 50
	}
	return 500
}

// refine concentrates each candidate and returns those of least volume.
func (s sample) refine(ctx context.Context, candidates []ellipsoid, steps, keep int) ([]ellipsoid, error) {
	err := par.Spans(len(candidates), survivors/2, func(_, lo, hi int) error {
		w := s.newWorkspace()
		for k := lo; k < hi; k++ {
			candidates[k] = w.concentrate(ctx, candidates[k], steps)
		}
		return ctx.Err()
	})
	slices.SortStableFunc(candidates, func(a, b ellipsoid) int { return cmp.Compare(a.logVolume, b.logVolume) })
	return candidates[:min(keep, len(candidates))], err
}

// randomStarts fits ellipsoids to as few random rows as give them a volume.
func (s sample) randomStarts(count int, random *rand.Rand) (starts []ellipsoid) {
	rows := random.Perm(len(s.weights))
	for range count {
		for size := len(s.x) + 1; size < 2*len(rows); size *= 2 {
			size := min(size, len(rows))
			for i := range size {
				other := i + random.IntN(len(rows)-i)
				rows[i], rows[other] = rows[other], rows[i]
			}
			few := s.subset(rows[:size])
			if start := fit(few.x, few.weights); !start.singular() {
				starts = append(starts, start)
				break
			}
		}
	}
	return starts
}

// medianStart is centred on the columns' medians, with their interquartile
// ranges for axes. It needs no luck, however many columns there are.
func (s sample) medianStart() ellipsoid {
	width := len(s.x)
	start := ellipsoid{mean: make([]float64, width), whiten: make([]float64, width*width)}
	for j, column := range s.x {
		q := weighted.Quantiles(column, s.weights, 0.25, 0.5, 0.75)
		start.mean[j], start.whiten[j*width+j] = q[1], 1/max(q[2]-q[0], math.Sqrt(leastVariance))
	}
	return start
}
