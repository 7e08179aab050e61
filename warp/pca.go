package warp

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/anamorph/anamorph/internal/linear"
	"github.com/anamorph/anamorph/internal/vec"
)

// PCA returns the warping z = Λ^(−½) Vᵀ (x − mean), where V Λ Vᵀ is the data's
// population covariance: uncorrelated columns of unit variance, the component of
// largest variance first. Nothing is trained. The option [Components] keeps only
// the leading ones.
//
// The parts of a composition have a constant sum, as after [CenteredLogRatio], and
// give one component fewer. Any other collinearity is an error.
func PCA(options ...Option) Warping { return construct("pca", options) }

// Components sets the number of columns that [PCA] or [RobustPCA] gives out.
func Components(count int) Option { return Option{"n_components", strconv.Itoa(count)} }

func init() {
	Register(Kind{Name: "pca", Options: []string{"n_components"}, Build: func(spec Spec) (Warping, error) {
		return newPCA(newSettings(spec), nil)
	}})
}

// A refinement replaces the classical whitening of a sample by another.
type refinement func(ctx context.Context, classical linear.Whitening, s sample) (linear.Whitening, error)

type pca struct {
	untrained
	linearMap
	shape  Shape
	count  int // of the components asked for, or 0 for all
	refine refinement
}

func newPCA(s *settings, refine refinement) (Warping, error) {
	p := &pca{untrained: untrained{s.spec}, count: s.integer("n_components", 0, 1, math.MaxInt32), refine: refine}
	p.shape = Shape{Out: p.count, Affine: true, Rigid: true}
	if !s.initialized() {
		return &pending{spec: s.spec, shape: p.shape, start: p.Initialize}, s.err
	}
	p.mean = s.learned("mean")
	std, forward, backward := s.learned("std"), s.learned("forward"), s.learned("backward")
	in, out := len(p.mean), len(std)
	s.require(out <= in && len(forward) == in*out && len(backward) == in*out, "the learned matrices must have %d × %d values", out, in)
	s.require(s.err != nil || slices.Min(std) > 0, "std must be positive")
	if s.err != nil {
		return nil, s.err
	}
	p.shape.In, p.shape.Out = in, out
	p.forward, p.backward = vec.Dense(forward, out, in), vec.Dense(backward, in, out)
	logs := make([]float64, out)
	vec.Log(logs, std)
	p.logDet = -floats.Sum(logs)
	return p, nil
}

func (p *pca) Shape() Shape { return p.shape }

func (p *pca) Initialize(ctx context.Context, x [][]float64, weights []float64) (Warping, error) {
	if p.count > len(x) {
		return nil, dataError(-1, -1, "mismatched widths: %s cannot give %d components from %d columns", p.spec.Kind, p.count, len(x))
	}
	white, err := whiten(p.spec.Kind, x, weights, p.count)
	if err == nil && p.refine != nil {
		white, err = p.refine(ctx, white, sample{x: x, weights: weights})
	}
	if err != nil {
		return nil, err
	}
	white, std := white.Principal(cmp.Or(p.count, white.Rank()))
	if slices.Min(std) == 0 {
		return nil, unevenScales(p.spec.Kind)
	}
	return Load(p.spec.with(Values{
		"mean": white.Mean, "std": std,
		"forward": white.Forward.RawMatrix().Data, "backward": white.Backward.RawMatrix().Data,
	}))
}
