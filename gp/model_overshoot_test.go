package gp

import (
	"math"
	"slices"
	"testing"

	"github.com/anamorph/anamorph/warp"
)

// Under exp(z^(1/δ)) a mean that is sound among the samples is astronomical away from them.
func TestOvershootsSeesATailThatIsWildOnlyFarFromTheSamples(t *testing.T) {
	for _, tail := range []float64{0.55, 1} {
		s := lognormal(3, 300, 2, 2)
		curve := warp.SinhArcsinh(warp.Skewness(0), warp.TailWeight(tail), warp.Fixed())
		chains := map[string]warp.Warping{"elementwise": warp.Chain(warp.Log(), curve), "mixing": warp.Chain(warp.Log(), curve, warp.PCA())}
		for name, chain := range chains {
			m := fit(t, s, Options{Warping: chain, Covariances: []Covariance{covariance("exponential(sill=2, range=40) + noise(0.01) + mean(0)")}})
			among, away := predict(t, m, s.Coords, Query{})[1], predict(t, m, [][]float64{{-10}, {-10}}, Query{})[1]
			top := slices.Max(s.Values[1])
			within(t, "the highest mean among the samples", math.Log(slices.Max(among.Mean)/top), 0, 0.3)
			if wild := tail < 1; must(m.Overshoots(t.Context(), 1)) != wild || (away.SD[0] > 100*top) != wild {
				t.Errorf("%s, tail weight %g: the deviation is %g times the highest sample", name, tail, away.SD[0]/top)
			}
		}
	}
}
