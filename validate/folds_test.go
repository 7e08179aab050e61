package validate

import (
	"math"
	"slices"
	"testing"

	"github.com/anamorph/anamorph/gp"
	"github.com/anamorph/anamorph/internal/cols"
)

func planFor(t *testing.T, coords [][]float64, groups []int) *plan {
	t.Helper()
	return must(newPlan(t.Context(), gp.Samples{Coords: coords}, groups))
}

func checkWhole(t *testing.T, p *plan, labels []int) {
	t.Helper()
	for i, label := range labels {
		if first := slices.Index(labels, label); p.fold[i] != p.fold[first] {
			t.Fatalf("samples %d and %d belong together, and are in folds %d and %d", first, i, p.fold[first], p.fold[i])
		}
	}
}

func TestHolesAreFoundAndKeptWhole(t *testing.T) {
	for _, lean := range []float64{0, 0.6} {
		coords, labels := drill(random(1), 36, lean)
		p := planFor(t, coords, nil)
		if checkWhole(t, p, labels); p.Unit != holeUnit || p.Units != 36 {
			t.Errorf("lean %g: got %v", lean, p.Folds)
		}
	}
}

func TestTwinsAreKeptTogether(t *testing.T) {
	coords, labels := drill(random(1), 12, 0)
	checkWhole(t, planFor(t, coords[:2], nil), labels)
}

func TestACloudHasNoHoles(t *testing.T) {
	rng := random(1)
	if p := planFor(t, append(scatter(rng, 500), scatter(rng, 500)[0]), nil); p.Unit != blockUnit {
		t.Errorf("got %v", p.Folds)
	}
}

func TestGroupsAreKeptWhole(t *testing.T) {
	coords, groups := scatter(random(1), 60), make([]int, 60)
	if _, err := newPlan(t.Context(), gp.Samples{Coords: coords}, groups); err == nil {
		t.Error("a single group was accepted")
	}
	for i := range groups {
		groups[i] = 100 * (i % 4)
	}
	p := planFor(t, coords, groups)
	if checkWhole(t, p, groups); p.String() != "4 folds of 4 whole groups" {
		t.Errorf("got %v", p.Folds)
	}
}

// Among tight clusters, a sample left out alone has a neighbour twenty times as
// near as a node of the map has.
func TestHeldOutDistancesResembleTheMaps(t *testing.T) {
	rng := random(1)
	coords := scatter(rng, 800)
	for i := range coords[0] {
		for _, column := range coords {
			column[i] = column[i%80] + 0.3*rng.NormFloat64()
		}
	}
	p, mean := planFor(t, coords, nil), 0.0
	for i := range p.fold {
		nearest := math.Inf(1)
		for j := range p.fold {
			if p.fold[j] != p.fold[i] {
				nearest = min(nearest, math.Hypot(coords[0][i]-coords[0][j], coords[1][i]-coords[1][j]))
			}
		}
		mean += p.weights[i] * nearest / 800
	}
	within(t, "the reported distance", p.HeldOutDistance, mean, 1e-9)
	within(t, "the map's distance", p.MapDistance, 100/math.Sqrt(80)/2, 1) // Poisson's
	within(t, "the held-out distance", mean, p.MapDistance, 0.5*p.MapDistance)
}

func TestSplitsScoreEachSampleOnceAndNeverKeepIt(t *testing.T) {
	p := planFor(t, scatter(random(1), 300), nil)
	splits := p.splits(1000)
	if got := slices.Sorted(slices.Values(scoredRows(splits))); !slices.Equal(got, cols.Sequence(300)) {
		t.Errorf("scored %v", got)
	}
	for _, s := range splits {
		if all := slices.Sorted(slices.Values(slices.Concat(s.kept, s.scored))); !slices.Equal(all, cols.Sequence(300)) {
			t.Errorf("kept %v and scored %v", s.kept, s.scored)
		}
	}
	if few := p.splits(10); len(few) != 1 || len(few[0].scored) != 10 || !slices.Equal(few[0].kept, splits[0].kept) {
		t.Errorf("for ten scores, got %v", few)
	}
}
