package validate

import (
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/anamorph/anamorph/internal/weighted"
)

// A Grade says how far a result can be trusted.
type Grade int

// The grades, from the best to the worst.
const (
	Pass Grade = iota
	Caution
	Fail
)

// A Check is the answer to one question about a model.
type Check struct {
	Name  string
	Grade Grade
	// Finding is the answer in one short sentence, and Detail gives the figures.
	Finding, Detail string
}

// A Verdict says whether the results for one variable can be trusted.
type Verdict struct {
	Checks []Check
	// Skill is the share by which the CRPS is below that of the values' own
	// histogram, which takes no notice of place. It is NaN if nothing was scored.
	Skill float64
}

// Grade returns the worst of the checks' grades.
func (v Verdict) Grade() (worst Grade) {
	for _, c := range v.Checks {
		worst = max(worst, c.Grade)
	}
	return worst
}

const (
	// A test on fewer values or blocks than these would miss even a large fault.
	enoughValues = 50
	enoughBlocks = 10
	mostUntested = 0.1

	leastSkill, goodSkill = 0.02, 0.1
	// These are shares of all values, by which an interval's count may be off.
	slightlyNarrow, farTooNarrow, tooWide = 0.04, 0.1, 0.15
	// A bias may be the lesser of these, and fails at three times as much.
	biasOfMean, biasOfStd = 0.05, 0.1
	// wildMeans is the RMSE, in standard deviations, that makes a map useless.
	wildMeans = 1.25
)

// Verdict judges variable j by its cross-validation. The zero Report, as when
// there were too few samples for one, fails.
func (r Report) Verdict(j int) Verdict {
	if r.HeldOut == nil || len(r.HeldOut[j]) < minSamples {
		return untested("There are too few measured values to leave some out.")
	}
	held, scores := r.HeldOut[j], r.Variables[j].Model
	values, weights := make([]float64, len(held)), make([]float64, len(held))
	for i, h := range held {
		values[i], weights[i] = h.Value, h.Weight
	}
	mean, std := weighted.MeanStd(values, weights)
	if std == 0 {
		return untested("All held-out values are equal.")
	}
	if slices.Min(values) < 0 {
		mean = math.Inf(1) // A share of the mean says nothing about a signed variable.
	}
	gain := skill(held, histogramCRPS(values, weights))
	return Verdict{[]Check{
		checkSkill(gain, scores.RMSE/std), checkIntervals(held, scores), checkBias(held, mean, std), checkEvidence(held, r.Folds),
	}, gain.mean}
}

func untested(why string) Verdict {
	return Verdict{[]Check{{"Evidence", Fail, "The map could not be tested.", why}}, math.NaN()}
}

// Suspects lists the rows whose value is likelier a gross error than not, given a
// column of [gp.Model.Outliers].
func Suspects(chances []float64) (rows []int) {
	for i, chance := range chances {
		if chance > 0.5 {
			rows = append(rows, i)
		}
	}
	return rows
}

// WithFit adds what cross-validation cannot see: a fit that has not converged, and
// a count of values that it set aside.
func (v Verdict) WithFit(converged bool, suspects int) Verdict {
	v.Checks = slices.Clip(v.Checks)
	if suspects > 0 {
		v.Checks = append(v.Checks, Check{"Samples", Caution, "The map sets suspect values aside.",
			fmt.Sprintf("It takes %d of them for gross errors, which the scores include. If they are real, it is wrong around them.", suspects)})
	}
	if !converged {
		v.Checks = append(v.Checks, Check{"Fit", Caution, "The fit has not converged.", "A simpler warping or covariance may do better."})
	}
	return v
}

// histogramCRPS returns the score, E|X − y| − ½E|X − X′|, of predicting any y by
// the values' own distribution.
func histogramCRPS(values, weights []float64) func(y float64) float64 {
	values, weights = weighted.Sorted(values, weights)
	n, least := len(values), values[0]
	shares, moments := make([]float64, n+1), make([]float64, n+1)
	for i, v := range values {
		shares[i+1], moments[i+1] = shares[i]+weights[i], moments[i]+weights[i]*(v-least)
	}
	distance := func(below int, y float64) float64 {
		return ((y-least)*(2*shares[below]-shares[n]) + moments[n] - 2*moments[below]) / shares[n]
	}
	spread := 0.0
	for i, v := range values {
		spread += weights[i] / shares[n] * distance(i, v)
	}
	return func(y float64) float64 { return distance(sort.SearchFloat64s(values, y), y) - spread/2 }
}

func skill(held []HeldOut, reference func(y float64) float64) estimate {
	base := average(held, func(h HeldOut) float64 { return reference(h.Value) }).mean
	return average(held, func(h HeldOut) float64 { return (reference(h.Value) - h.CRPS) / base })
}

func checkSkill(gain estimate, relativeRMSE float64) Check {
	const name = "Skill"
	smaller := fmt.Sprintf("Errors are %.0f%% smaller than those of a guess that ignores location.", 100*gain.mean)
	switch {
	case !(gain.mean > max(leastSkill, gain.stdError)):
		return Check{name, Fail, "The map is no better than a guess that ignores location.", "Any pattern in it may be chance."}
	case !(relativeRMSE < wildMeans):
		return Check{name, Fail, "Some mapped means are far off.", fmt.Sprintf("Their RMSE is %.3g times that of one overall mean.", relativeRMSE)}
	case !gain.beyond(0, goodSkill):
		return Check{name, Caution, "The map shows only broad tendencies.", smaller}
	}
	return Check{name, Pass, "The pattern is real.", smaller}
}

func checkIntervals(held []HeldOut, scores Scores) Check {
	const name = "Intervals"
	outside := average(held, func(h HeldOut) float64 { return 1 - h.within(0.9) })
	outside.mean = 1 - scores.Cover90
	inner := average(held, func(h HeldOut) float64 { return h.within(0.5) })
	holds := fmt.Sprintf("The 90%% intervals hold %.0f%% of the held-out values.", 100*scores.Cover90)
	switch {
	case outside.beyond(0.1, farTooNarrow):
		return Check{name, Fail, "The map is far less certain than it claims.", holds}
	case outside.beyond(0.1, slightlyNarrow):
		return Check{name, Caution, "The map is less certain than it claims.", holds}
	case inner.beyond(0.5, tooWide):
		return Check{name, Caution, "The map overstates its uncertainty.", fmt.Sprintf("The 50%% intervals hold %.0f%% of the held-out values.", 100*inner.mean)}
	case outside.mean > 0.1+slightlyNarrow:
		return Check{name, Pass, "The intervals fall short, but within chance.", holds}
	}
	return Check{name, Pass, "The stated uncertainty is about right.", holds}
}

func checkBias(held []HeldOut, mean, std float64) Check {
	const name = "Bias"
	bias, way := average(held, func(h HeldOut) float64 { return h.Mean - h.Value }), "high"
	if bias.mean < 0 {
		bias.mean, way = -bias.mean, "low"
	}
	size := fmt.Sprintf("On average they are %.3g too %s", bias.mean, way)
	if !math.IsInf(mean, 0) {
		size += fmt.Sprintf(", which is %.1f%% of the mean", 100*bias.mean/mean)
	}
	switch tolerance := min(biasOfMean*mean, biasOfStd*std); {
	case bias.beyond(0, 3*tolerance):
		return Check{name, Fail, "Predictions are far too " + way + ".", size + ". Totals will be wrong."}
	case bias.beyond(0, tolerance):
		return Check{name, Caution, "Predictions run " + way + ".", size + ". Allow for that in totals."}
	case bias.mean > 3*tolerance:
		return Check{name, Caution, "Predictions may run " + way + ".", size + ". That could be chance."}
	case bias.mean > tolerance:
		return Check{name, Pass, "Predictions are unbiased, within chance.", size + "."}
	}
	return Check{name, Pass, "Predictions have little bias.", size + "."}
}

func checkEvidence(held []HeldOut, folds *Folds) Check {
	const name, weak = "Evidence", "The test is too small to be sure."
	blocks := partitionBy(len(held), func(i int) int { return held[i].Block }).count
	switch {
	case len(held) < enoughValues:
		return Check{name, Caution, weak, fmt.Sprintf("With only %d values, even a large fault could be missed.", len(held))}
	case blocks < enoughBlocks:
		return Check{name, Caution, weak, fmt.Sprintf("With only %d %s, even a large fault could be missed.", blocks, folds.Unit)}
	case folds.Untested > mostUntested:
		return Check{name, Caution, "The gaps between the samples are untested.", fmt.Sprintf(
			"%.0f%% of the area is much further from a sample than the held-out values were. Errors there will be larger than these scores.", 100*folds.Untested)}
	}
	return Check{name, Pass, "The test is large enough.", fmt.Sprintf("%d values were each predicted while left out.", len(held))}
}
