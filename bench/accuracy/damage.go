package main

import (
	"context"
	"log"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/anamorph/anamorph/gp"
	"github.com/anamorph/anamorph/validate"
)

// A trial fits the defaults to damaged training values, and scores them on sound ones.
type trial struct{ train, test gp.Samples }

// trials returns the data set's own parts or, with folds, so many splits of its
// training part, which leave the test part unread.
func (d dataSet) trials(ctx context.Context, folder string, folds int) (trials []trial, err error) {
	train, err := d.read(ctx, filepath.Join(folder, d.name+"_train.csv"))
	if err != nil {
		return nil, err
	}
	if folds == 0 {
		test, err := d.read(ctx, filepath.Join(folder, d.name+"_test.csv"))
		return slices.Repeat([]trial{{train, test}}, draws), err
	}
	rows := rand.New(rand.NewPCG(1, 1)).Perm(train.Len())
	for k := range folds {
		first, end := k*len(rows)/folds, (k+1)*len(rows)/folds
		trials = append(trials, trial{train.Subset(slices.Concat(rows[:first], rows[end:])), train.Subset(rows[first:end])})
	}
	return trials, nil
}

const (
	censoredShare = 0.3
	wrongShare    = 0.02
	wrongFactor   = 50
	// draws is how many sets of wrong values are tried against a test part.
	draws = 5
)

// censored returns the samples of one variable with the lowest of them below a limit,
// and with half of that limit in their place.
func censored(s gp.Samples) (limits, halves gp.Samples) {
	values := s.Values[0]
	limit := slices.Sorted(slices.Values(values))[int(math.Round(censoredShare*float64(len(values))))]
	limits, halves = s, s
	limits.Values, limits.Censored = [][]float64{slices.Clone(values)}, [][]int8{make([]int8, len(values))}
	halves.Values = [][]float64{slices.Clone(values)}
	for i, v := range values {
		if v < limit {
			limits.Values[0][i], limits.Censored[0][i], halves.Values[0][i] = limit, -1, limit/2
		}
	}
	return limits, halves
}

// spoiled returns the samples of one variable with a few values multiplied, and their rows.
func spoiled(s gp.Samples, rng *rand.Rand) (_ gp.Samples, wrong []int) {
	s.Values, wrong = [][]float64{slices.Clone(s.Values[0])}, rng.Perm(s.Len())[:int(math.Round(wrongShare*float64(s.Len())))]
	for _, i := range wrong {
		s.Values[0][i] *= wrongFactor
	}
	return s, wrong
}

// A tally sums the CRPS of some fits, and the means of their predictions.
type tally struct{ crps, mean float64 }

// damage is what one variable's trials add up to.
type damage struct {
	clean, limits, halves, spoiled tally
	// These count the values that were multiplied, those of them that were flagged,
	// the others that were, and those that were in the clean fit.
	wrong, found, falseAlarms, cleanAlarms int
}

// fit adds the default model to a tally, and returns the rows that it flags.
func (t trial) fit(ctx context.Context, train gp.Samples, sum *tally) (flagged []int, err error) {
	model, _, err := validate.Auto(ctx, train, validate.Options{})
	if err != nil {
		return nil, err
	}
	report, err := validate.Test(ctx, model, t.test)
	if err != nil {
		return nil, err
	}
	scores := report.Variables[0].Model
	sum.crps, sum.mean = sum.crps+scores.CRPS, sum.mean+scores.Bias+stat.Mean(t.test.Values[0], nil)
	for i, chance := range model.Outliers()[0] {
		if chance > 0.5 {
			flagged = append(flagged, i)
		}
	}
	return flagged, nil
}

func (d *damage) add(ctx context.Context, t trial, rng *rand.Rand) error {
	limits, halves := censored(t.train)
	dirty, wrong := spoiled(t.train, rng)
	var flagged [4][]int
	for k, train := range []gp.Samples{t.train, limits, halves, dirty} {
		var err error
		if flagged[k], err = t.fit(ctx, train, []*tally{&d.clean, &d.limits, &d.halves, &d.spoiled}[k]); err != nil {
			return err
		}
	}
	d.wrong, d.cleanAlarms = d.wrong+len(wrong), d.cleanAlarms+len(flagged[0])
	for _, i := range flagged[3] {
		if slices.Contains(wrong, i) {
			d.found++
		} else {
			d.falseAlarms++
		}
	}
	return nil
}

// printDamage prints what detection limits and gross errors cost the defaults.
func (d dataSet) printDamage(ctx context.Context, folder string, folds int) error {
	trials, err := d.trials(ctx, folder, folds)
	if err != nil {
		return err
	}
	log.Printf("\n%-11s CRPS over the clean fit's       mean over its     flagged", strings.ToUpper(d.name))
	log.Printf("  %-9s %-9s %-11s %-9s %-8s %-8s %-12s %-7s in clean fits", "", "limits", "half limit", "errors", "limits", "errors", "errors", "others")
	var limits, halves, errors []float64
	for j, name := range d.vars {
		var sum damage
		for k, t := range trials {
			if err := sum.add(ctx, trial{t.train.Select(j), t.test.Select(j)}, rand.New(rand.NewPCG(uint64(j), uint64(k)))); err != nil {
				return err
			}
		}
		limits, halves, errors = append(limits, sum.limits.crps/sum.clean.crps), append(halves, sum.halves.crps/sum.clean.crps), append(errors, sum.spoiled.crps/sum.clean.crps)
		log.Printf("  %-9s %-9.4f %-11.4f %-9.4f %-8.3f %-8.3f %3d of %-5d %-7d %d", name, limits[j], halves[j], errors[j],
			sum.limits.mean/sum.clean.mean, sum.spoiled.mean/sum.clean.mean, sum.found, sum.wrong, sum.falseAlarms, sum.cleanAlarms)
	}
	log.Printf("  %-9s %-9.4f %-11.4f %.4f", "mean", stat.Mean(limits, nil), stat.Mean(halves, nil), stat.Mean(errors, nil))
	return nil
}
