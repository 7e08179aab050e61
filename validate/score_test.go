package validate

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/anamorph/anamorph/gp"
)

func judged(quantile func(float64) float64, mean, y float64) outcome {
	p, o := gp.Prediction{Mean: []float64{mean}}, make([]outcome, 1)
	for _, level := range levels {
		p.Quantiles = append(p.Quantiles, []float64{quantile(level)})
	}
	judge(o, p, []float64{y})
	return o[0]
}

// The closed forms are those of Gneiting and Raftery (2007) and of Baran and
// Lerch (2015).
func TestCRPSAgreesWithClosedForms(t *testing.T) {
	cdf, pdf := distuv.UnitNormal.CDF, distuv.UnitNormal.Prob
	const sigma = 1.2
	for name, c := range map[string]struct{ quantile, crps func(float64) float64 }{
		"normal": {distuv.Normal{Mu: 2, Sigma: 3}.Quantile, func(y float64) float64 {
			z := (y - 2) / 3
			return 3 * (z*(2*cdf(z)-1) + 2*pdf(z) - 1/math.SqrtPi)
		}},
		"lognormal": {distuv.LogNormal{Sigma: sigma}.Quantile, func(y float64) float64 {
			z := math.Log(y) / sigma
			return y*(2*cdf(z)-1) - 2*math.Exp(sigma*sigma/2)*(cdf(z-sigma)+cdf(sigma/math.Sqrt2)-1)
		}},
		"exponential": {distuv.Exponential{Rate: 1}.Quantile, func(y float64) float64 { return y + 2*math.Exp(-y) - 1.5 }},
		"one number":  {func(float64) float64 { return 4 }, func(y float64) float64 { return math.Abs(y - 4) }},
	} {
		for _, y := range []float64{0.001, 0.3, 1, 2, 2.2, 7, 40, 1e4} {
			within(t, name, judged(c.quantile, 0, y).crps, c.crps(y), 0.005*c.crps(y))
		}
	}
}

func TestScoresOfKnownOutcomes(t *testing.T) {
	uniform := distuv.Uniform{Min: 0, Max: 10}.Quantile
	var all []outcome
	for _, y := range []float64{4, 9, 9.9, math.NaN()} {
		all = append(all, judged(uniform, 6, y))
	}
	s, count := summarize(all, []float64{2, 1, 1, 5})
	within(t, "count", float64(count), 3, 0)
	within(t, "RMSE", s.RMSE, math.Sqrt((2*4+9+3.9*3.9)/4), 1e-12)
	within(t, "bias", s.Bias, (2*2-3-3.9)/4, 1e-12)
	within(t, "MAE", s.MAE, (2*1+4+4.9)/4, 1e-12)
	within(t, "50% coverage", s.Cover50, 0.5, 0)
	within(t, "90% coverage", s.Cover90, 0.75, 0)
}
