package validate

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/anamorph/anamorph/gp"
	"github.com/anamorph/anamorph/warp"
)

// An entry is a candidate. It has no model if it could not be fitted or scored.
type entry struct {
	warping    warp.Warping
	covariance gp.Covariance

	model         *gp.Model
	parameters    int
	logLikelihood float64
	// score is the held-out CRPS, and losses holds each block's part of it.
	score  float64
	losses []float64
}

func best(entries []*entry) *entry {
	return slices.MinFunc(entries, func(a, b *entry) int { return cmp.Compare(a.score, b.score) })
}

// stdError returns that of the difference between two scores. Blocks, not
// samples, count as independent.
func stdError(a, b *entry) float64 {
	differences := floats.SubTo(make([]float64, len(a.losses)), a.losses, b.losses)
	return stat.PopStdDev(differences, nil) * math.Sqrt(float64(len(differences)))
}

// simplestGood returns, of the entries within a standard error of the best, the
// first with the fewest parameters. A few wild values make a large standard
// error, which must not excuse a large loss.
func simplestGood(entries []*entry) *entry {
	const largestExcusedLoss = 0.01
	top := best(entries)
	good := slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool {
		return e.score-top.score > min(stdError(e, top), largestExcusedLoss*top.score)
	})
	return slices.MinFunc(good, func(a, b *entry) int { return cmp.Compare(a.parameters, b.parameters) })
}

// earning drops the entries that owe their score to chance. They were
// fitted to the n samples that score them, so each parameter can lower the CRPS
// by some multiple of 1/n and be worth nothing. A lead within that must be backed
// by the likelihood: 2 for each extra parameter, which is about a 5% test. No lead
// counts if there are too few samples for the extra parameters.
func earning(entries []*entry, n int) []*entry {
	const leastGain, leadByChance, largestLeadByChance, samplesPerExtra = 2, 10, 0.05, 15
	return slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool {
		return slices.ContainsFunc(entries, func(simpler *entry) bool {
			extra := float64(e.parameters - simpler.parameters)
			if samplesPerExtra*extra > float64(n) {
				return true
			}
			return extra > 0 && e.logLikelihood-simpler.logLikelihood < leastGain*extra &&
				simpler.score/e.score-1 < min(leadByChance*extra/float64(n), largestLeadByChance)
		})
	})
}

func ranked(entries []*entry, chosen *entry) (candidates []Candidate) {
	top := best(entries)
	for _, e := range entries {
		candidates = append(candidates, Candidate{
			Warping: e.warping.Spec().String(), Covariance: e.covariance.String(), Parameters: e.parameters,
			CRPS: e.score, StdError: stdError(e, top), LogLikelihood: e.logLikelihood, Chosen: e == chosen,
		})
	}
	slices.SortStableFunc(candidates, func(a, b Candidate) int { return cmp.Compare(a.CRPS, b.CRPS) })
	return candidates
}
