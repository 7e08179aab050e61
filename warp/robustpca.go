package warp

import (
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anamorph/anamorph/internal/linear"
	"github.com/anamorph/anamorph/internal/mcd"
	"github.com/anamorph/anamorph/internal/weighted"
)

// RobustPCA is [PCA] on the minimum covariance determinant's mean and covariance,
// so that outliers do not set the axes. The estimate is reweighted, and is
// consistent for Gaussian data. It takes the options [Components],
// [SupportFraction] and [Seed].
func RobustPCA(options ...Option) Warping { return construct("robustpca", options) }

// SupportFraction sets the share of the weight, from 0.5 to 1, that [RobustPCA]
// trusts to be free of outliers. The default is 0.75.
func SupportFraction(share float64) Option { return numberOption("support_fraction", share) }

func init() {
	Register(Kind{Name: "robustpca", Options: []string{"n_components", "support_fraction", "seed"}, Build: func(spec Spec) (Warping, error) {
		s := newSettings(spec)
		r := robustness{support: s.number("support_fraction", 0.75), seed: seedOf(s)}
		s.require(r.support >= 0.5 && r.support <= 1, "support_fraction must be from 0.5 to 1, not %g", r.support)
		return newPCA(s, r.refine)
	}})
}

type robustness struct {
	support float64
	seed    uint64
}

// refine works on the whitened data. The estimate is affine equivariant, so that
// changes nothing, except that a composition's flat direction is gone.
func (r robustness) refine(ctx context.Context, classical linear.Whitening, s sample) (linear.Whitening, error) {
	if rows, least := len(s.weights), 2*classical.Rank()+1; rows < least {
		return classical, dataError(-1, -1, "too few rows: robustpca needs %d complete ones here, and has %d; pca needs fewer", least, rows)
	}
	mean, covariance, err := mcd.Estimate(ctx, classical.Apply(s.x), s.weights, r.support, r.seed)
	if errors.Is(err, mcd.ErrExactFit) {
		err = explainExactFit(s)
	}
	if err != nil {
		return classical, err
	}
	robust, err := linear.Whiten(mean, covariance)
	if err != nil || len(robust.Relations) > 0 {
		return classical, explainExactFit(s)
	}
	return classical.Then(robust), nil
}

// explainExactFit looks for the usual cause, a column that is mostly one value.
func explainExactFit(s sample) error {
	const advice = "raise support_fraction, or use pca"
	for j, column := range s.x {
		_, totals := weighted.Distinct(column, s.weights)
		if share := slices.Max(totals) / floats.Sum(totals); share >= 0.5 {
			return dataError(-1, j, "robustpca finds no spread, as one value has %.0f%% of a column's weight; leave it out, %s", 100*share, advice)
		}
	}
	return dataError(-1, -1, "robustpca finds no spread, as %w; %s", mcd.ErrExactFit, advice)
}
