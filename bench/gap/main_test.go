package main

import (
	"slices"
	"testing"
)

func TestSmallFlowsCloseTheGap(t *testing.T) {
	for chain, r := range map[string]ridge{
		"zscore | flow(inducing_points=16, n_steps=3)":  banana,
		"zscore | tensorproductflow(rank=2, n_steps=2)": sineRidge(2),
	} {
		t.Run(chain, func(t *testing.T) {
			t.Parallel()
			o, err := r.try(chain, size{rows: 400, heldOut: 1000, columns: 2}, 0)
			if err != nil {
				t.Fatal(err)
			}
			// Above the truth would mean a wrong log-determinant.
			if !(o.closed > 0.9 && o.closed < 1.02) {
				t.Errorf("closed %.1f%% of the gap on the %s", 100*o.closed, r.name)
			}
			if worst := slices.Max(o.misses); !(worst < 1e-4) {
				t.Errorf("a round trip is off by %g", worst)
			}
		})
	}
}
