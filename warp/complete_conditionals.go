package warp

import (
	"context"
	"errors"
	"sync"
)

// Conditionals is [Complete] for a whole distribution, under a mixing warping. It visits
// each row that has a gap or a limit with some 512 completions of it, in the data's
// units, and their weights, which sum to 1. They last for the visit, and visits come
// from several goroutines. A row that says nothing is not visited.
func Conditionals(ctx context.Context, w Warping, x [][]float64, censored [][]int8, prior Prior, visit func(row int, points [][]float64, weights []float64)) error {
	c, err := newCompleter(w, partial{x, censored}, prior)
	if err != nil {
		return err
	}
	if c.rest == nil {
		return errors.New("the warping does not mix its columns")
	}
	in, err := newIntegrator(c)
	if err != nil {
		return err
	}
	var failure error
	var once sync.Once
	nodes := func(width, _ int) (*rule, error) { return sobolRuleOf(width, max(512, 8*width)) }
	err = in.each(ctx, in.incompleteRows(), nodes, func(_, i int, points cloud) {
		if c.lead != nil {
			var err error
			if points.y, err = Backward(c.lead, points.y); err != nil {
				once.Do(func() { failure = err })
				return
			}
		}
		visit(i, points.y, points.weights)
	})
	return errors.Join(err, failure)
}
