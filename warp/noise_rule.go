package warp

import (
	"fmt"
	"math"
	"math/bits"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/anamorph/anamorph/internal/linear"
	"github.com/anamorph/anamorph/internal/quad"
)

// A rule integrates over independent standard normal columns.
type rule struct {
	nodes   [][]float64 // one column for each latent column, or one for all
	weights []float64
}

func (r *rule) node(column, k int) float64 { return r.nodes[min(column, len(r.nodes)-1)][k] }

func hermiteRule() *rule {
	nodes, weights := quad.FineHermite()
	return &rule{[][]float64{nodes}, weights}
}

var sobolRules sync.Map // by width and count

// sobolRule returns 512 points or more for each column, and 4096 at most.
func sobolRule(width int) (*rule, error) {
	return sobolRuleOf(width, min(512<<bits.Len(uint(width-1)), 4096))
}

// sobolRuleOf returns points that are moved to have exactly the normal mean and
// covariance, so that only a warping's departure from a linear map is left to chance.
func sobolRuleOf(width, count int) (*rule, error) {
	if width > quad.MaxDimensions {
		return nil, fmt.Errorf("noise can be integrated over at most %d mixed columns, not %d", quad.MaxDimensions, width)
	}
	key := [2]int{width, count}
	if r, ok := sobolRules.Load(key); ok {
		return r.(*rule), nil
	}
	r := widenedNormal(quad.ScrambledSobol(width, count, 1))
	white, err := linear.Whiten(linear.Moments(r.nodes, r.weights))
	if err != nil {
		return nil, err
	}
	r.nodes = white.Symmetric().Apply(r.nodes)
	sobolRules.Store(key, r)
	return r, nil
}

// widenedNormal maps uniform points to a normal distribution that is somewhat too
// wide, and weights them back to the standard one. That samples the tails, where a
// skewed variable has its variance. The excess falls as 1/√width, which keeps the
// weights about as even in any width.
func widenedNormal(points [][]float64) *rule {
	r := &rule{nodes: points, weights: make([]float64, len(points[0]))}
	excess := 1.5 / math.Sqrt(float64(len(points)))
	for _, column := range points {
		for k, u := range column {
			g := distuv.UnitNormal.Quantile(u)
			column[k] = math.Sqrt(1+excess) * g
			r.weights[k] -= excess * g * g / 2
		}
	}
	total := floats.LogSumExp(r.weights)
	for k, logWeight := range r.weights {
		r.weights[k] = math.Exp(logWeight - total)
	}
	return r
}
