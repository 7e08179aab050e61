package warp

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/linear"
	"github.com/anamorph/anamorph/internal/quad"
)

// A rule integrates over independent standard normal columns.
type rule struct {
	nodes   [][]float64 // one column for each latent column, or one for all
	weights []float64
	early   []stage
}

func hermiteRule() *rule {
	nodes, weights := quad.FineHermite()
	return &rule{nodes: [][]float64{nodes}, weights: weights}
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
	for _, share := range []int{16, 8, 4} {
		r.early = append(r.early, sync.OnceValue(func() []float64 { return smoothWeights(cols.View(r.nodes, 0, count/share)) }))
	}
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

// A stage gives weights for the first of a rule's nodes.
type stage func() []float64

// stages ends with the rule's own weights. Where rows are costly, those for a sixteenth,
// an eighth and a quarter of its nodes come first. In many columns they would settle nothing.
func (r *rule) stages(costly bool) []stage {
	all := []stage{func() []float64 { return r.weights }}
	if costly && len(r.nodes) <= 8 {
		return slices.Concat(r.early, all)
	}
	return all
}

// smoothWeights returns the best for a smooth function: those of Bayesian quadrature under
// Mehler's kernel K(x, y) = Σ tⁿ Hₙ(x) Hₙ(y)/n!. Its normal mean is 1, so they are K⁻¹1.
// Up to a factor, K is a bell in x − y, divided by a bell in x and one in y.
func smoothWeights(nodes [][]float64) []float64 {
	const t, ridge = 0.2, 1e-4
	width, count := len(nodes), len(nodes[0])
	weights := make([]float64, count)
	points, among, bells := mat.NewDense(width, count, slices.Concat(nodes...)), new(mat.SymDense), make([]float64, count)
	among.SymOuterK(1, points.T())
	for i := range count {
		bells[i] = math.Exp(-t * among.At(i, i) / (2 * (1 + t)))
		for j := i + 1; j < count; j++ {
			among.SetSym(i, j, math.Exp(-t*(among.At(i, i)+among.At(j, j)-2*among.At(i, j))/(2*(1-t*t))))
		}
		among.SetSym(i, i, 1+ridge)
	}
	var factor mat.Cholesky
	factor.Factorize(among)
	_ = factor.SolveVecTo(mat.NewVecDense(count, weights), mat.NewVecDense(count, bells)) // It only warns of the condition number.
	floats.Mul(weights, bells)
	floats.Scale(1/floats.Sum(weights), weights)
	return weights
}
