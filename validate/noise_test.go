package validate

import (
	"testing"

	"github.com/anamorph/anamorph/gp"
	"github.com/anamorph/anamorph/warp"
)

// Among its candidates auto has anisotropic ones, which can always find some
// direction in which a few independent values happen to agree.
func TestAutoSeldomFindsStructureInNoise(t *testing.T) {
	const trials = 24
	fooled := 0
	for seed := range uint64(trials) {
		rng := random(seed)
		s := gp.Samples{Coords: scatter(rng, 150), Values: [][]float64{make([]float64, 150)}}
		for i := range s.Values[0] {
			s.Values[0][i] = rng.NormFloat64()
		}
		if m, _ := auto(t, s, Options{Warping: warp.Identity()}); !m.Report().Columns[0].Flat {
			fooled++
		}
	}
	if fooled > 1 {
		t.Errorf("%d of %d maps of pure noise are not flat", fooled, trials)
	}
}
