package gp

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"
)

// A weak correlation is the hard case: the two variables then differ the most in what
// is known of them.
func TestAMixingChainUsesIncompleteRows(t *testing.T) {
	for _, name := range []string{"nested", "overlapping"} {
		p, o := pair{0.6, 0.6}, options("pca", "")
		var ratios, errs, dropped [2]float64
		for seed := range uint64(2) {
			all, held := holdOut(p.draw(seed, 400), 300)
			s := thin(all, func(j, i int) bool { return layouts[name](all, j, i) })
			m, complete := fit(t, s, o), fit(t, s.Subset(placedRows(s.Values)), o)
			drawn := realizations(t, m, held.Coords, SimulationOptions{}, 0, 96)
			for j, got := range predict(t, m, held.Coords, Query{}) {
				exact, spread := p.cokrige(s.Select(j, 1-j), held.Coords), 0.0
				for i, sd := range got.SD {
					ratios[j] += sd / math.Sqrt(exact.Variance[i]) / 200
					spread += stat.StdDev(atTarget(drawn, j, i), nil) / sd / 100
				}
				within(t, name+": the realizations' spread over the stated one", spread, 1, 0.05)
				errs[j] += meanSquare(got.Mean, exact.Mean)
				dropped[j] += meanSquare(predict(t, complete, held.Coords, Query{})[j].Mean, exact.Mean)
			}
		}
		for j := range 2 {
			within(t, name+": the standard deviation over cokriging's", ratios[j], 1, 0.1)
			if errs[j] > dropped[j]/2 {
				t.Errorf("%s: variable %d is %.3f from cokriging, and %.3f without the incomplete rows", name, j, errs[j], dropped[j])
			}
		}
	}
}

func TestACompositionWithGapsKeepsItsTotal(t *testing.T) {
	s := thin(soil(120).Select(0, 1, 2), func(j, i int) bool { return i%3 != 0 || j == 0 || j == 1 && i%2 == 0 })
	m, targets := fit(t, s, options("ilr | pca", "")), scatter(random(1), 10, 2)
	blocks := predict(t, m, targets, Query{Block: Block{Size: []float64{4, 4}}})
	for _, x := range append(realizations(t, m, targets, SimulationOptions{}, 0, 4), [][]float64{blocks[0].Mean, blocks[1].Mean, blocks[2].Mean}) {
		for i := range targets[0] {
			within(t, "sum", x[0][i]+x[1][i]+x[2][i], 100, 1e-9)
		}
	}
}
