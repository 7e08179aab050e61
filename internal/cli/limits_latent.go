package cli

import (
	"context"
	"math"
	"slices"

	"github.com/anamorph/anamorph/warp"
)

// A latentScale is the Gaussian of each latent column, within which a limit gets its
// conditional mean. It is not standard under a chain such as a lone log.
type latentScale struct{ mean, std []float64 }

// latentScale returns the scale that has the given moments. Those that are nearly
// standard, or that a mixing chain has standardized, are taken as exactly so.
func (m *model) latentScale(moments []warp.Normality) latentScale {
	const near = 0.05
	width := m.warping.Shape().Out
	scale := latentScale{make([]float64, width), slices.Repeat([]float64{1}, width)}
	for j, c := range moments {
		if c.Std > 0 && max(math.Abs(c.Mean), math.Abs(c.Std-1)) > near && !m.whitens() {
			scale.mean[j], scale.std[j] = c.Mean, c.Std
		}
	}
	return scale
}

// whitens reports whether the chain mixes the variables and has a link that standardizes them.
func (m *model) whitens() bool {
	standardizing := []string{"pca", "robustpca", "zscore", "normalscore", "percolumn"}
	return !m.warping.Shape().Elementwise && slices.ContainsFunc(warp.Links(m.warping), func(link warp.Warping) bool {
		return slices.Contains(standardizing, link.Spec().Kind)
	})
}

func (s latentScale) prior(rows int) (p warp.Prior) {
	if !slices.ContainsFunc(s.std, func(std float64) bool { return std != 1 }) && slices.Min(s.mean) == 0 && slices.Max(s.mean) == 0 {
		return p
	}
	for j, mean := range s.mean {
		p.Mean = append(p.Mean, slices.Repeat([]float64{mean}, rows))
		p.Variance = append(p.Variance, slices.Repeat([]float64{s.std[j] * s.std[j]}, rows))
	}
	return p
}

// impute spreads the limits over their intervals. It returns the values, and a diagnosis
// of their latent values that has the moments which [model.latentScale] needs.
func (m *model) impute(ctx context.Context, x [][]float64, censored [][]int8, weights []float64) (values [][]float64, latent warp.Diagnosis, err error) {
	elementwise, passes := m.warping.Shape().Elementwise, 1
	var moments []warp.Normality
	if elementwise {
		moments = m.censoredMoments(ctx, x, censored, weights)
	} else if !m.whitens() {
		passes = 6 // each draws on the scale that the last one found
	}
	for range passes {
		var z [][]float64
		scale := m.latentScale(moments)
		standard := warp.Chain(m.warping, warp.ZScore(warp.Mean(scale.mean...), warp.Std(scale.std...)))
		if values, z, err = warp.Impute(ctx, standard, x, censored); err != nil {
			return nil, latent, err
		}
		if latent, err = warp.Diagnose(z, weights); err != nil {
			return nil, latent, err
		}
		for j := range latent.Columns {
			c := &latent.Columns[j]
			if c.Mean, c.Std = scale.mean[j]+scale.std[j]*c.Mean, scale.std[j]*c.Std; elementwise && moments[j].Std > 0 {
				c.Mean, c.Std = moments[j].Mean, moments[j].Std
			}
		}
		moments = latent.Columns
	}
	return values, latent, nil
}

// censoredMoments returns the most likely moments of an elementwise warping's latent
// columns. They are zero for a column that has too few measured values.
func (m *model) censoredMoments(ctx context.Context, x [][]float64, censored [][]int8, weights []float64) []warp.Normality {
	moments := make([]warp.Normality, len(x))
	for j := range x {
		z, _, err := warp.Forward(warp.Column(m.warping, j), x[j:j+1])
		if err != nil {
			continue
		}
		if w, err := warp.InitializeCensored(ctx, warp.ZScore(), z, censored[j:j+1], weights); err == nil {
			learned := w.Spec().Learned[0]
			moments[j] = warp.Normality{Mean: learned["mean"][0], Std: learned["std"][0]}
		}
	}
	return moments
}
