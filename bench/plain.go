package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"

	"github.com/anamorph/anamorph/internal/vec"
	"github.com/anamorph/anamorph/warp"
)

func init() { groups["plain"] = group{jobs: plainJobs} }

// plainJobs sets the plain Go path beside ordinary scalar Go, both on one thread.
func plainJobs(b *bench) (err error) {
	defer vec.Use(vec.Go)()
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	b.report.tableHead("Job", "Plain Go path", "Scalar Go", "Ratio")
	for _, c := range warpingCases {
		if formula, ok := scalarFormulas[c.task]; ok {
			err = errors.Join(err, b.plainWarping(c, formula))
		}
	}
	for _, order := range []int{32, 64} {
		err = errors.Join(err, b.plainCholesky(order))
	}
	return err
}

// besideScalar times two ways to the same outputs. The times are divided by values, unless that is 0.
func (b *bench) besideScalar(name string, values int, ours, scalar func() error, outputs func() (ours, scalar []float64)) error {
	if !b.filter.MatchString(name) {
		return nil
	}
	ourTime, ourErr := bestTime(b.budget, ours)
	theirTime, theirErr := bestTime(b.budget, scalar)
	if err := errors.Join(ourErr, theirErr, within(1e-9)(outputs())); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	ratio := b.report.marked(fmt.Sprintf("%.2f×", theirTime/ourTime), ourTime <= theirTime)
	b.report.tableRow(name, duration(ourTime, values), duration(theirTime, values), ratio)
	return nil
}

func (b *bench) plainWarping(c warpingCase, formula func(warp.Values) scalarLoops) error {
	const rows = 100_000
	x := [][]float64{draw(1, rows, c.data)}
	w, err := warp.Parse(c.chain)
	if err == nil {
		w, err = warp.Initialize(context.Background(), w, x, nil)
	}
	if err != nil {
		return err
	}
	// The formulas have no tails for normal scores.
	vec.Clamp(x[0], x[0], slices.Min(x[0]), slices.Max(x[0])-1e-6)
	z, logDet, err := warp.Forward(w, x)
	if err != nil {
		return err
	}
	loops, name := formula(w.Spec().Learned[0]), "`"+c.chain+"`"
	back, theirs, theirLogDet := [][]float64{make([]float64, rows)}, make([]float64, rows), make([]float64, rows)
	return errors.Join(
		b.besideScalar(name+" forward", rows,
			func() error { return warp.ForwardTo(z, logDet, w, x) },
			func() error { loops.forward(theirs, theirLogDet, x[0]); return checkFinite(theirs) },
			func() (_, _ []float64) { return slices.Concat(z[0], logDet), slices.Concat(theirs, theirLogDet) }),
		b.besideScalar(name+" backward", rows,
			func() error { return warp.BackwardTo(back, w, z) },
			func() error { loops.backward(theirs, z[0]); return checkFinite(theirs) },
			func() (_, _ []float64) { return back[0], theirs }))
}

// checkFinite is the least that a scalar program needs to refuse a value that it cannot warp.
func checkFinite(x []float64) error {
	for _, v := range x {
		if math.IsNaN(v - v) {
			return errors.New("a result is not finite")
		}
	}
	return nil
}

// plainCholesky factors a batch of exponential covariance matrices, of the size of a neighbourhood.
func (b *bench) plainCholesky(n int) error {
	packed, dense := make([]vec.Lanes, vec.Triangle(n)), make([]float64, vec.Batch*n*n)
	eachEntry := func(visit func(lanes *vec.Lanes, l, i, j, at int), of []vec.Lanes) {
		for l := range vec.Batch {
			for i := range n {
				for j := range i + 1 {
					visit(&of[vec.Triangle(i)+j], l, i, j, (l*n+i)*n+j)
				}
			}
		}
	}
	eachEntry(func(lanes *vec.Lanes, l, i, j, at int) {
		lanes[l] = math.Exp(-math.Sqrt(float64(i-j)) / float64(l+2))
		dense[at] = lanes[l]
	}, packed)
	ours, theirs := slices.Clone(packed), slices.Clone(dense)
	outputs := func() (our, their []float64) {
		eachEntry(func(lanes *vec.Lanes, l, i, j, at int) {
			if j < i { // Our diagonal holds reciprocals.
				our, their = append(our, lanes[l]), append(their, theirs[at])
			}
		}, ours)
		return our, their
	}
	return b.besideScalar(fmt.Sprintf("%d Cholesky factors of order %d", vec.Batch, n), 0,
		func() error { copy(ours, packed); vec.BatchCholesky(ours, n); return nil },
		func() error {
			copy(theirs, dense)
			for a := range slices.Chunk(theirs, n*n) {
				scalarCholesky(a, n)
			}
			return nil
		}, outputs)
}
