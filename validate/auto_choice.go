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
	// starts, unless nil, is the covariance of each latent column, with the values
	// that an earlier fit has found.
	starts []gp.Covariance
	// isotropic, unless nil, is the entry to which this one adds anisotropy.
	isotropic *entry

	model         *gp.Model
	parameters    int
	logLikelihood float64
	// score is the held-out CRPS, and losses holds each block's part of it.
	score  float64
	losses []float64
	// squaredError is that of the held-out means.
	squaredError float64
	// inflated means that they are far too high on average, or that the model overshoots.
	inflated bool
	// outcomes holds those of the first variable at each scored sample.
	outcomes []outcome
}

func best(entries []*entry) *entry {
	return slices.MinFunc(entries, func(a, b *entry) int { return cmp.Compare(a.score, b.score) })
}

// tame drops the entries whose means are off by ten times as much as another's. A
// warping's tail can all but overflow, and the standard error of such a score is so
// large that no lead over it would count. It also drops the inflated ones, unless all are.
func tame(entries []*entry) []*entry {
	if sober := slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return e.inflated }); len(sober) > 0 {
		entries = sober
	}
	least := slices.MinFunc(entries, func(a, b *entry) int { return cmp.Compare(a.squaredError, b.squaredError) }).squaredError
	return slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return e.squaredError > 100*least })
}

// inflates reports whether held-out means exceed the values by half their size, and by
// three standard errors of their mean. The CRPS hardly sees a tail beyond the last
// sample, and a warping that bends to a few extremes can put most of a map's metal there.
func inflates(outcomes []outcome, weights []float64) bool {
	const excess, stdErrors = 0.5, 3
	var values, kept []float64
	var bias, size float64
	for k, o := range outcomes {
		if !o.isGap() {
			values, kept = append(values, o.value), append(kept, weights[k])
			bias, size = bias+weights[k]*o.meanError, size+weights[k]*math.Abs(o.value)
		}
	}
	return len(values) > 0 && bias > max(excess*size, stdErrors*stat.PopStdDev(values, kept)*floats.Norm(kept, 2))
}

// stdError returns that of the difference between two scores. Blocks, not
// samples, count as independent.
func stdError(a, b *entry) float64 {
	differences := floats.SubTo(make([]float64, len(a.losses)), a.losses, b.losses)
	return stat.PopStdDev(differences, nil) * math.Sqrt(float64(len(differences)))
}

// freedom is the count of parameters, and a half more for the choice of a lone
// structure other than the exponential.
func (e *entry) freedom() float64 {
	if s := e.covariance.Structures; len(s) == 1 && s[0].Kind != gp.Exponential {
		return float64(e.parameters) + 0.5
	}
	return float64(e.parameters)
}

// simplestGood returns, of the entries within a standard error of the best, the
// first with the least freedom. A few wild values make a large standard error,
// which must not excuse a large loss. Nor is a lead noise if the likelihood bears
// it out decisively.
func simplestGood(entries []*entry) *entry {
	const largestExcusedLoss, decisiveGain = 0.01, 5
	top := best(entries)
	good := slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool {
		return e.score-top.score > min(stdError(e, top), largestExcusedLoss*top.score) ||
			top.logLikelihood-e.logLikelihood > decisiveGain*max(1, top.freedom()-e.freedom())
	})
	return slices.MinFunc(good, func(a, b *entry) int { return cmp.Compare(a.freedom(), b.freedom()) })
}

// earning drops the entries that owe their score to chance. A lead that chance
// could give must be backed by the likelihood: 2 for each extra parameter, which
// is about a 5% test. No lead counts if there are too few samples for the extra
// parameters.
func earning(entries []*entry, n int) []*entry {
	const leastGain, samplesPerExtra = 2, 15
	return slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool {
		return slices.ContainsFunc(entries, func(simpler *entry) bool {
			extra := e.freedom() - simpler.freedom()
			if samplesPerExtra*extra > float64(n) {
				return true
			}
			return extra > 0 && e.logLikelihood-simpler.logLikelihood < leastGain*extra && !e.clearlyLeads(simpler, extra/float64(n))
		})
	})
}

// clearlyLeads reports whether a lead is beyond chance. The entries were fitted
// to the samples that score them, so the CRPS can fall by some multiple of the
// extra parameters per sample, and the model be no better.
func (e *entry) clearlyLeads(simpler *entry, extraPerSample float64) bool {
	const multiple, largestByChance, stdErrors = 10, 0.05, 3
	return simpler.score-e.score >= max(e.score*min(multiple*extraPerSample, largestByChance), stdErrors*stdError(simpler, e))
}

// showsDirection reports whether an entry's anisotropy is beyond chance. The likelihood
// tells that far better than the CRPS, which has only a veto. With the prior on the ratio
// of the ranges, a gain of 2 is about a 5% test. On many samples the gain must be larger,
// since a fit's own choice of neighbours moves the likelihood by more than that.
func (e *entry) showsDirection(n int) bool {
	leastGain := max(2, float64(n)/250)
	return e.logLikelihood-e.isotropic.logLikelihood > leastGain && e.score-e.isotropic.score < stdError(e, e.isotropic)
}

func ranked(entries []*entry, chosen *entry) (candidates []Candidate) {
	top := best(entries)
	for _, e := range entries {
		candidates = append(candidates, Candidate{
			Warping: e.warping.Spec().String(), Covariance: e.covariance.String(), Parameters: e.parameters,
			CRPS: e.score, StdError: stdError(e, top), LogLikelihood: e.logLikelihood, Chosen: e == chosen, Biased: e.inflated && !chosen.inflated,
		})
	}
	slices.SortStableFunc(candidates, func(a, b Candidate) int { return cmp.Compare(a.CRPS, b.CRPS) })
	return candidates
}
