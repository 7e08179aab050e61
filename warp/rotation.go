package warp

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/anamorph/anamorph/internal/ica"
	"github.com/anamorph/anamorph/internal/vec"
)

// Rotation returns the warping z = R x, with R orthogonal and so a log-determinant
// of zero. R starts on the data's independent components, the least Gaussian
// first, which is where a following [Spline] has most to do. It is trained among
// the orthogonal matrices. To unmix correlated columns, put [PCA] before it. It
// takes the options [Fixed] and [Seed].
func Rotation(options ...Option) Warping { return construct("rotation", options) }

func init() {
	Register(Kind{Name: "rotation", Options: []string{"fixed", "seed"}, Build: newRotation})
}

type rotation struct {
	linearMap
	spec   Spec
	matrix []float64
	fixed  bool
	seed   uint64
}

func newRotation(spec Spec) (Warping, error) {
	s := newSettings(spec)
	r := &rotation{spec: spec, matrix: s.learned("matrix"), fixed: s.fixed("matrix"), seed: seedOf(s)}
	if !s.initialized() || s.err != nil {
		return &pending{spec: spec, shape: r.Shape(), start: r.Initialize}, s.err
	}
	width := int(math.Sqrt(float64(len(r.matrix))))
	s.require(width*width == len(r.matrix) && isOrthogonal(mat.NewDense(width, width, r.matrix)), "the matrix must be square and orthogonal")
	forward := vec.Dense(r.matrix, width, width)
	r.linearMap = linearMap{mean: make([]float64, width), forward: forward, backward: forward.T()}
	return r, s.err
}

func isOrthogonal(a *mat.Dense) bool {
	var square mat.Dense
	square.Mul(a, a.T())
	width, _ := a.Dims()
	return mat.EqualApprox(&square, mat.NewDiagDense(width, slices.Repeat([]float64{1}, width)), 1e-8)
}

func (r *rotation) Shape() Shape { return Shape{In: len(r.mean), Out: len(r.mean), Affine: true} }
func (r *rotation) Spec() Spec   { return r.spec.clone() }

func (r *rotation) Initialize(ctx context.Context, x [][]float64, weights []float64) (Warping, error) {
	white, err := whiten(r.spec.Kind, x, weights, len(x))
	if err != nil {
		return nil, err
	}
	stds := make([]float64, len(x))
	for j := range stds {
		stds[j] = floats.Norm(white.Backward.RawRowView(j), 2)
	}
	if slices.Max(stds)+floats.Norm(white.Mean, math.Inf(1)) > 1e8*slices.Min(stds) {
		return nil, unevenScales(r.spec.Kind)
	}
	matrix, err := ica.Rotation(ctx, x, weights, white, r.seed)
	if err != nil {
		return nil, err
	}
	return r.WithParams(matrix.RawMatrix().Data), nil
}

func (r *rotation) Params() []Param {
	return []Param{{
		Kind: r.spec.Kind, Name: "matrix", Column: -1, Value: slices.Clone(r.matrix),
		Domain: Orthogonal(len(r.mean)), Frozen: r.fixed,
	}}
}

func (r *rotation) WithParams(values []float64) Warping {
	return build(r.spec.with(Values{"matrix": values}))
}

func (r *rotation) Pullback(t, grad Tile, dParams []float64, s *Scratch) error {
	if !r.fixed {
		for k, dz := range grad.Z {
			for j, x := range t.X {
				dParams[k*len(t.X)+j] += vec.Dot(dz, x)
			}
		}
	}
	return r.linearMap.Pullback(t, grad, nil, s)
}
