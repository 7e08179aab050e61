package gp

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/anamorph/anamorph/internal/near"
)

// A Query says what to predict. The zero value asks for the mean and standard
// deviation of a measurement.
type Query struct {
	// Quantiles holds probabilities strictly between 0 and 1. Each costs one
	// back-transform a target, so that a hundred, for a CRPS, are cheap.
	Quantiles []float64
	// Cutoffs asks for the chance that each variable exceeds each of them.
	Cutoffs []float64
	// Ground asks about the ground, which is a measurement with the noise
	// integrated out. The two share their mean.
	Ground bool
	// Block asks about the mean of the ground over a block around each target.
	Block Block
	// Known holds other variables' values at the targets.
	Known Known
	// Neighbors is how many samples around it a target uses. The default is 64.
	Neighbors int
	// Extrapolate allows targets that would otherwise fail with [ErrFar].
	Extrapolate bool
}

const defaultNeighbors = 64

// A Prediction describes one variable at each target, in the data's units. A
// target with a gap in a coordinate or a covariate has NaN throughout.
type Prediction struct {
	Mean, SD []float64
	// Quantiles and Above have a column for each of the query's quantiles and
	// cut-offs.
	Quantiles, Above [][]float64
}

// A Normal describes one latent column at each target.
type Normal struct {
	Mean, Variance []float64
}

// Predict returns a prediction for each variable, at targets given as columns
// of coordinates, followed by those of any covariates. A target's result does not
// depend on the others, so a large grid can be predicted in pieces; pieces of
// 50,000 or more are the quickest.
func (m *Model) Predict(ctx context.Context, targets [][]float64, q Query) (all []Prediction, err error) {
	switch {
	case q.Known.Values != nil:
		return m.predictKnown(ctx, targets, q)
	case q.Block.isPoint():
		all, err = collect(ctx, m, targets, q, func(p *part, b belief) ([]Prediction, error) { return p.backTransform(ctx, b, q) })
	default:
		all, err = m.predictBlocks(ctx, targets, q)
	}
	if err != nil {
		return nil, err
	}
	m.whole().bound(all, q.Cutoffs, nil)
	return all, nil
}

// PredictLatent is [Model.Predict] before the back-transform. It returns each
// latent column's distribution, and takes no notice of quantiles, cut-offs,
// the block and what is known.
func (m *Model) PredictLatent(ctx context.Context, targets [][]float64, q Query) ([]Normal, error) {
	return collect(ctx, m, targets, q, func(p *part, b belief) (columns []Normal, _ error) {
		if b = p.withoutSlack(b); !q.Ground {
			b.variance = b.measured()
		}
		for k := range b.mean {
			columns = append(columns, Normal{b.mean[k], b.variance[k]})
		}
		return columns, nil
	})
}

// collect kriges each part of the model, and joins what convert makes of them.
func collect[T any](ctx context.Context, m *Model, targets [][]float64, q Query, convert func(*part, belief) ([]T, error)) ([]T, error) {
	if err := m.checkQuery(targets, q); err != nil {
		return nil, err
	}
	var all []T
	for _, p := range m.parts {
		b, err := p.krige(ctx, targets, cmp.Or(q.Neighbors, defaultNeighbors))
		if err != nil {
			return nil, err
		}
		some, err := convert(&p, b)
		if err != nil {
			return nil, err
		}
		all = append(all, some...)
	}
	return all, nil
}

// krigingPiece is how many targets are kriged at once, which bounds the working memory.
const krigingPiece = 1 << 18

func (p *part) krige(ctx context.Context, targets [][]float64, neighbors int) (belief, error) {
	b := belief{noise: p.prior().noise}
	columns := make([]kriged, len(p.krigers))
	for c, k := range p.krigers {
		var err error
		if s := p.slackAt(c); s == nil {
			columns[c], err = p.column(ctx, c, targets, neighbors, false)
		} else { // Its full column has been kriged already.
			columns[c], err = k.krige(ctx, targets, neighbors, false)
			columns[c].narrow(columns[slices.Index(p.krigers, s.full)])
		}
		if err != nil {
			return belief{}, err
		}
		b.mean, b.variance = append(b.mean, columns[c].Mean), append(b.variance, columns[c].Variance)
	}
	return b, nil
}

func (m *Model) checkQuery(targets [][]float64, q Query) error {
	dim, d := len(m.samples.Coords), m.samples.design()
	switch {
	case len(targets) == dim+len(d):
	case d == nil:
		return fmt.Errorf("the model has %d coordinates, and the targets have %d", dim, len(targets))
	default:
		return fmt.Errorf("the model has %d coordinates and %d covariates, and the targets have %d columns", dim, len(d), len(targets))
	}
	for _, p := range q.Quantiles {
		if !(p > 0 && p < 1) {
			return fmt.Errorf("a quantile must lie strictly between 0 and 1, and %g does not", p)
		}
	}
	if i := slices.IndexFunc(q.Cutoffs, func(c float64) bool { return !isFinite(c) }); i >= 0 {
		return fmt.Errorf("a cut-off must be a finite number, not %g", q.Cutoffs[i])
	}
	err := cmp.Or(checkCoords(targets[:dim]), d.check(targets), checkNeighbors(q.Neighbors))
	if err == nil && m.samples.LonLat {
		err = checkDegrees(targets)
	}
	if err != nil || q.Extrapolate {
		return err
	}
	return m.checkNear(targets)
}

// checkNear refuses a target that is outside the samples' bounding box by more
// than three times its diagonal and more than any range. That is nearly always
// a mix-up of columns, units or projections.
func (m *Model) checkNear(targets [][]float64) error {
	bounds := m.samples.geometry().boundingBox(m.samples.Coords)
	limit := 3 * bounds.extent()
	for _, l := range m.latents {
		for _, s := range l.Covariance.Structures {
			ranges := s.Ranges()
			limit = max(limit, slices.Max(ranges[:]))
		}
	}
	for i := range targets[0] {
		var outside near.Point
		for a, v := range bounds.place(targets, i) {
			outside[a] = max(0, math.Abs(v)-bounds.span[a]/2)
		}
		if squared := dot(outside, outside); squared > limit*limit {
			return &PlaceError{i, fmt.Errorf("%w: it is %.4g away from them, and they span %.4g; check the order, units and projection of the coordinates",
				ErrFar, math.Sqrt(squared), bounds.extent())}
		}
	}
	return m.samples.checkCovariatesNear(targets)
}
