package gp

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/warp"
)

func oneOf[T any](rng *rand.Rand, choices ...T) T { return choices[rng.IntN(len(choices))] }

// oddSamples draws few samples in awkward places, with awkward values.
func oddSamples(rng *rand.Rand) Samples {
	n, dim := oneOf(rng, 31, 33, 40, 70, 130), 1+rng.IntN(3)
	s := Samples{Coords: scatter(rng, n, dim), Values: cols.New(1, n)}
	unit, offset := oneOf(rng, 1e-6, 1, 1e5), oneOf(rng, 0, 1e6)
	for a := range s.Coords {
		shape := oneOf(rng,
			func(v float64) float64 { return v },
			func(v float64) float64 { return 25 * math.Round(v/25) },     // twins
			func(v float64) float64 { return v + 1e5*math.Round(v/100) }, // two far clusters
			func(v float64) float64 { return math.Exp(v / 8) },
		)
		s.Coords[a] = mapped(s.Coords[a], func(v float64) float64 { return (shape(v) + offset) * unit })
	}
	shape := oneOf(rng,
		func(v float64) float64 { return v },
		func(v float64) float64 { return 1e9 + v },
		func(v float64) float64 { return math.Exp(3 * v) },
		func(v float64) float64 { return max(0, v) },
		math.Round,
	)
	size, noise := oneOf(rng, 1e-12, 1, 1e12), oneOf(rng, 0, 0.1, 2)
	for i := range n {
		s.Values[0][i] = size * shape(2*math.Sin((s.Coords[0][i]/unit-offset)/15)+noise*rng.NormFloat64())
	}
	return s
}

func TestOddInputGivesAnErrorOrFiniteResults(t *testing.T) {
	const trials = 120
	refused := 0
	for seed := range uint64(trials) {
		rng := random(seed)
		s := oddSamples(rng)
		chain := oneOf(rng, "", "zscore", "zscore | yeojohnson", "arcsinh", "zscore | spline", "normalscore", "zscore | sinharcsinh")
		cov := oneOf(rng, kindNames()...) + oneOf(rng, "", "", " + exponential", " + noise(0)")
		o := options(chain, cov)
		if len(s.Coords) > 1 && rng.IntN(2) == 0 {
			o.Covariances[0].Structures[0].Minor = Free()
		}
		name := fmt.Sprintf("seed %d, %q, %v", seed, chain, o.Covariances)
		m, err := Fit(t.Context(), s, o)
		if err != nil {
			refused++
			if !errors.Is(err, ErrTooFew) && !errors.Is(err, warp.ErrConstant) {
				t.Errorf("%s: %v", name, err)
			}
			continue
		}
		targets := slices.Clone(s.Coords)
		targets[0] = mapped(targets[0], func(float64) float64 { return oneOf(rng, s.Coords[0]...) })
		p := predict(t, must(Load(m.Spec())), targets, fullQuery)[0]
		if slices.ContainsFunc(append(slices.Concat(columnsOf(p)...), m.Report().LogLikelihood), func(v float64) bool { return !(math.Abs(v) < 1e90) }) {
			t.Errorf("%s: %v gives %v", name, m.Covariances(), m.Report())
		}
	}
	if refused > trials/10 {
		t.Errorf("%d of %d were refused", refused, trials)
	}
}
