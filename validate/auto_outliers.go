package validate

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/anamorph/anamorph/gp"
	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/par"
)

// A Trial is the comparison that decided on mixture noise.
type Trial struct {
	// Blamed counts the values that mixture noise takes for gross errors.
	Blamed int `json:"blamed"`
	// With and Without are the CRPS of the other held-out values.
	With    float64 `json:"with"`
	Without float64 `json:"without"`
	// Apart is the blamed values' mean distance from the median, over that of the
	// farthest other value.
	Apart float64 `json:"apart"`
	// Supported is the normal score of a rank test of whether the blamed values lie
	// where their neighbours point the same way, as real high grades do.
	Supported float64 `json:"supported"`
	// Gain is the log-likelihood with it less the best without, each less its count of
	// parameters. It is scaled up to all samples if only some were fitted.
	Gain float64 `json:"gain"`
	// Adopted means that the model has mixture noise, and that the candidates were
	// compared without the blamed values.
	Adopted bool `json:"adopted"`
}

// These are the bars of a trial.
const (
	clearLead, mostSupport   = 0.98, 1.5
	wellApart, farApart      = 4, 10
	leastGain, leastGainEach = 5, 4
	decisiveGain, leastApart = 10, 3
)

// validates reports whether the comparison speaks for mixture noise.
//
// Both sides are scored on the values that are not blamed, since nothing predicts a
// gross error. That alone would also reward trimming real high grades. So the blamed
// must lie far apart from the rest. Failing that, their neighbours must not bear them
// out, and they must be unlikely under any warping's tail, or lie well apart and not be
// much likelier under one. A decisive gain in likelihood asks for less of both: long tails
// seldom give one.
func (t *Trial) validates() bool {
	if t.Apart >= farApart {
		return t.With < t.Without
	}
	decisive := t.Gain > decisiveGain && t.Apart >= leastApart
	unsupported := t.Supported < mostSupport && (t.Apart >= wellApart && t.Gain > -leastGain || t.Gain > leastGain+leastGainEach*float64(t.Blamed))
	return t.With < clearLead*t.Without && (decisive || unsupported)
}

// isOpen reports whether held-out scores could still matter. If not, they are not
// worth their time.
func (t *Trial) isOpen() bool {
	return t.Apart >= leastApart || t.Gain > leastGain+leastGainEach*float64(t.Blamed)
}

// tryOutliers sets mixture noise against the choice among some entries, if a quick
// screen finds cause. It also returns the rows that are not blamed.
func (s *search) tryOutliers(ctx context.Context, entries []*entry) (trial *Trial, sound []int) {
	if s.Covariance.Outliers != (gp.Param{}) || len(s.samples.Values) > 1 || s.cleaned {
		return nil, nil
	}
	suspects := s.samples.Suspects(0)
	if len(suspects) == 0 {
		return nil, nil
	}
	robust := s.fitRobustly(ctx, entries[0].covariance, suspects)
	if robust == nil {
		return nil, nil
	}
	all, err := robust.model.Given(s.samples)
	if err != nil {
		return nil, nil
	}
	chances := all.Outliers()[0]
	sound = slices.DeleteFunc(cols.Sequence(len(chances)), func(i int) bool { return chances[i] > 0.5 })
	if len(sound) == len(chances) || len(sound) < minSamples {
		return nil, nil
	}
	trial = &Trial{
		Blamed: len(chances) - len(sound), Apart: apart(s.samples.Values[0], sound),
		Gain: (robust.akaike() - slices.MaxFunc(entries, byAkaike).akaike()) * float64(s.samples.Len()) / float64(s.fitted.Len()),
	}
	if !trial.isOpen() || !s.score(ctx, robust, robust.model) {
		return nil, nil
	}
	trial.Supported, trial.With, trial.Without = s.support(robust, chances), s.soundScore(robust, chances), s.soundScore(s.choose(entries), chances)
	trial.Adopted = trial.validates()
	return trial, sound
}

// apart returns [Trial.Apart], given the rows that are not blamed.
func apart(values []float64, sound []int) (mean float64) {
	kept := cols.Pick(values, sound)
	centre := median(kept)
	reach := max(slices.Max(kept)-centre, centre-slices.Min(kept), 1e-100)
	for i, v := range values {
		if _, found := slices.BinarySearch(sound, i); !found {
			mean += math.Abs(v-centre) / reach / float64(len(values)-len(sound))
		}
	}
	return mean
}

// support returns [Trial.Supported], from the ranks of an entry's held-out medians.
func (s *search) support(e *entry, chances []float64) float64 {
	var medians []float64
	for _, o := range e.outcomes {
		if !o.isGap() {
			medians = append(medians, o.value+o.medianError)
		}
	}
	slices.Sort(medians)
	var sum, count float64
	for k, i := range scoredRows(s.splits) {
		if o := e.outcomes[k]; chances[i] > 0.5 && !o.isGap() {
			rank, _ := slices.BinarySearch(medians, o.value+o.medianError)
			sum, count = sum+math.Copysign(1, -o.medianError)*(float64(rank)/float64(len(medians))-0.5), count+1
		}
	}
	return sum * math.Sqrt(12/max(1, count))
}

func (e *entry) akaike() float64 { return e.logLikelihood - e.freedom() }

func byAkaike(a, b *entry) int { return cmp.Compare(a.akaike(), b.akaike()) }

// fitRobustly returns, of the chains that suit all values but the suspects, the one
// that Akaike's criterion prefers under mixture noise, or nil if none can be fitted.
func (s *search) fitRobustly(ctx context.Context, c gp.Covariance, suspects []int) *entry {
	values := slices.Clone(s.samples.Values[0])
	for _, i := range suspects {
		values[i] = math.NaN()
	}
	c.Outliers = gp.Free()
	entries := s.entries(values, c)
	_ = par.For(len(entries), func(k int) error {
		if e, m := entries[k], s.fit(ctx, entries[k]); m != nil {
			e.model, e.logLikelihood, e.parameters = m, m.Report().LogLikelihood, parameterCount(m)
		}
		return nil
	})
	if entries = slices.DeleteFunc(entries, func(e *entry) bool { return e.model == nil }); len(entries) == 0 {
		return nil
	}
	return slices.MaxFunc(entries, byAkaike)
}

// soundScore returns an entry's CRPS on the values that are likelier right than wrong.
func (s *search) soundScore(e *entry, chances []float64) float64 {
	var sum, total float64
	for k, i := range scoredRows(s.splits) {
		if o := e.outcomes[k]; chances[i] <= 0.5 && !o.isGap() {
			sum, total = sum+s.weights[k]*o.crps, total+s.weights[k]
		}
	}
	return sum / total
}
