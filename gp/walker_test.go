package gp

import (
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/anamorph/anamorph/decluster"
	"github.com/anamorph/anamorph/internal/shared"
	"github.com/anamorph/anamorph/internal/weighted"
)

// walkerModel returns the samples under the model that the command chooses for them.
func walkerModel(t *testing.T) *Model {
	return fit(t, walkerLake(t), options("boxcox", "spherical + local(0.7)"))
}

func TestWalkerLakeRealizationsHaveTheDeclusteredHistogram(t *testing.T) {
	m := walkerModel(t)
	values, weights := m.samples.Values[0], must(decluster.Weights(t.Context(), m.samples.Coords, decluster.Options{}))
	x := realize(t, m, nodes("1:260:3,1:300:3"), SimulationOptions{Seed: 1}, 0, 48)[0].RawMatrix().Data
	mean, sd := weighted.MeanStd(values, weights)
	t.Logf("mean %.0f and sd %.0f, declustered %.0f and %.0f", stat.Mean(x, nil), stat.StdDev(x, nil), mean, sd)
	within(t, "mean", stat.Mean(x, nil), mean, 0.08*mean)
	within(t, "sd", stat.StdDev(x, nil), sd, 0.08*sd)
	grades := []float64{25, 100, 250, 500, 750, 1000}
	for i, want := range weighted.SharesAtOrBelow(grades, values, weights) {
		got := float64(floats.Count(func(v float64) bool { return v <= grades[i] }, x)) / float64(len(x))
		t.Logf("up to %g: %.3f, declustered %.3f", grades[i], got, want)
		within(t, "share", got, want, 0.06)
	}
}

// The figures in docs/simulation.md are this test's log.
func TestWalkerLakeBlocks(t *testing.T) {
	exhaustive, truth := shared.Columns(t, shared.Path(t, "data/walker_test.csv"), "X", "Y", "V"), make([]float64, 26*30)
	for i, v := range exhaustive[2] {
		truth[int(exhaustive[0][i]-1)/10+int(exhaustive[1][i]-1)/10*26] += v / 100
	}
	m, centres, block := walkerModel(t), nodes("5.5:255.5:10,5.5:295.5:10"), Block{Size: []float64{10, 10}}
	coverage := func(m *Model) (covered float64) {
		p := predict(t, m, centres, Query{Block: block, Quantiles: []float64{0.05, 0.95}})[0]
		for i, v := range truth {
			if p.Quantiles[0][i] <= v && v <= p.Quantiles[1][i] {
				covered += 1 / float64(len(truth))
			}
		}
		t.Logf("%s: 90%% intervals cover %.1f%%", m.Covariances()[0].Text(3), 100*covered)
		return covered
	}
	within(t, "coverage with one variance", coverage(fit(t, m.samples, options("boxcox", "spherical"))), 0.9, 0.04)
	within(t, "the documented coverage with a local variance, which misses the target of 86% to 94%", coverage(m), 0.841, 0.005)

	const count = 200
	cutoffs := []float64{0, 100, 200, 300, 400, 500, 600, 800}
	bands := func(x *mat.Dense) (tonnage, grade, metal Band) {
		g := must(NewGradeTonnage(cutoffs, mapped(truth, func(float64) float64 { return 1 })))
		for k := range x.RawMatrix().Rows {
			if err := g.Add(x.RawRowView(k)); err != nil {
				t.Fatal(err)
			}
		}
		return g.Bands()
	}
	tonnage, grade, metal := bands(realize(t, m, centres, SimulationOptions{Seed: 1, Block: block}, 0, count)[0])
	trueTonnage, trueGrade, trueMetal := bands(mat.NewDense(1, len(truth), truth))
	for c, cutoff := range cutoffs {
		t.Logf("| %g | %.0f | %.0f to %.0f | %.0f | %.0f to %.0f | %.1f | %.1f to %.1f |", cutoff, trueTonnage.Mean[c], tonnage.P10[c], tonnage.P90[c],
			trueGrade.Mean[c], grade.P10[c], grade.P90[c], trueMetal.Mean[c]/1000, metal.P10[c]/1000, metal.P90[c]/1000)
		within(t, "metal", metal.P50[c], trueMetal.Mean[c], 0.08*trueMetal.Mean[0])
	}
}
