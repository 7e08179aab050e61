package validate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"github.com/anamorph/anamorph/gp"
	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/par"
	"github.com/anamorph/anamorph/warp"
)

// A Report says how well a model predicts values that it has not seen.
type Report struct {
	// Folds is nil for a test set.
	Folds *Folds `json:"folds,omitempty"`
	// Refitted says whether the warping and the covariance were fitted again
	// without each fold. Their form is never chosen again.
	Refitted bool `json:"refitted"`
	// Unfitted counts the folds that were exempt from that, since the samples without
	// them have too little of some variable. They keep the model's parameters.
	Unfitted  int      `json:"unfitted,omitempty"`
	Variables []Result `json:"variables"`
	// HeldOut has each variable's scored values, after a cross-validation.
	HeldOut [][]HeldOut `json:"-"`
}

// A Result holds the scores of one variable.
type Result struct {
	// Count is the number of values scored. If it is 0, so are the scores.
	Count int `json:"count"`
	// From and To, unless nil, are limits at which values are censored. All values and
	// predictions beyond them are scored as those limits.
	From  *float64 `json:"from,omitempty"`
	To    *float64 `json:"to,omitempty"`
	Model Scores   `json:"model"`
	// NoWarping is ordinary kriging with a covariance of the same form, fitted
	// to the values as they are.
	NoWarping Scores `json:"no_warping"`
}

// Test scores a model on a test set, with the set's weights if it has any. The
// given variables are not scored: each row's values of them inform its others.
func Test(ctx context.Context, m *gp.Model, test gp.Samples, given ...int) (Report, error) {
	samples := m.Samples()
	if err := cmp.Or(m.CheckTest(test), checkGiven(given, samples)); err != nil {
		return Report{}, err
	}
	x := exam{known: windows(test), given: given}
	warped, err := x.outcomes(ctx, m, test)
	if err != nil {
		return Report{}, err
	}
	plain := warped
	if isWarped(m) {
		unwarped, err := baseline(ctx, m)
		if err != nil {
			return Report{}, err
		}
		if plain, err = x.outcomes(ctx, unwarped, test); err != nil {
			return Report{}, err
		}
	}
	r := Report{Variables: results(warped, plain, test.Weights, x.known)}
	if !slices.ContainsFunc(r.Variables, func(v Result) bool { return v.Count > 0 }) {
		return Report{}, errors.New("no row of the test set has both a place and a value")
	}
	return r, nil
}

// baseline fits a model's form of covariance to its samples as they are.
func baseline(ctx context.Context, m *gp.Model) (*gp.Model, error) {
	plain, err := gp.Fit(ctx, m.Samples(), withoutWarping(m))
	if err != nil {
		return nil, fmt.Errorf("with no warping: %w", err)
	}
	return plain, nil
}

func results(warped, plain [][]outcome, weights []float64, known []window) []Result {
	all := make([]Result, len(warped))
	for j := range all {
		all[j].Model, all[j].Count = summarize(warped[j], weights)
		all[j].From, all[j].To = known[j].ends()
		all[j].NoWarping, _ = summarize(plain[j], weights)
	}
	return all
}

// CrossOptions say how to cross-validate. The zero value finds its own folds.
type CrossOptions struct {
	// Groups, unless nil, labels each of the model's samples. Those with one
	// label are left out together. Without it, drill holes are recognized by
	// their shape.
	Groups []int
	// Given lists variables that are known at the held-out samples, as in [Test].
	Given []int
	// Progress, unless nil, is told of each step. Calls come from several
	// goroutines, but one at a time.
	Progress func(done, total int)
}

const (
	// maxRefitted is the most samples for which each fold is fitted again. Beyond
	// it, leaving out a tenth hardly moves a dozen parameters.
	maxRefitted = 5000
	// enoughScored is the count of held-out values that ends a cross-validation.
	enoughScored = 30_000
)

// CrossValidate scores a model on its own samples, leaving out a fold at a time.
// The scores are weighted so that they stand for the whole area: by the samples'
// weights, or else by cell declustering.
func CrossValidate(ctx context.Context, m *gp.Model, o CrossOptions) (Report, error) {
	all := m.Samples()
	if err := cmp.Or(checkGroups(o.Groups, all), checkGiven(o.Given, all)); err != nil {
		return Report{}, err
	}
	rows := usableRows(all, 1)
	if len(rows) < minSamples {
		return Report{}, fmt.Errorf("%w: cross-validation takes at least %d, and there are %d", gp.ErrTooFew, minSamples, len(rows))
	}
	samples := all.Subset(rows)
	var p *plan
	models := []*gp.Model{m}
	err := par.Do(func() (err error) {
		p, err = newPlan(ctx, samples, cols.Pick(o.Groups, rows))
		return err
	}, func() error {
		if !isWarped(m) {
			return nil
		}
		plain, err := baseline(ctx, m)
		models = append(models, plain)
		return err
	})
	if err != nil {
		return Report{}, err
	}
	x, splits, refit := exam{known: windows(samples), given: o.Given}, p.splits(enoughScored), len(rows) <= maxRefitted
	steps, scored := newCounter(o.Progress, len(models)*len(splits)), make([][][]outcome, len(models))
	unfitted := make([]atomic.Int32, len(models))
	err = par.For(len(models), func(k int) (err error) {
		scored[k], err = x.heldOut(ctx, samples, splits, func(kept []int) (*gp.Model, error) {
			defer steps.add(1)
			if refit {
				refitted, err := models[k].Refit(ctx, cols.Pick(rows, kept))
				if !errors.Is(err, gp.ErrTooFew) && !errors.Is(err, warp.ErrConstant) {
					return refitted, err
				}
				unfitted[k].Add(1)
			}
			return models[k].Subset(cols.Pick(rows, kept))
		})
		return err
	})
	if err != nil {
		return Report{}, err
	}
	order := scoredRows(splits)
	return Report{
		Folds: &p.Folds, Refitted: refit, Unfitted: int(unfitted[0].Load()),
		Variables: results(scored[0], scored[len(scored)-1], cols.Pick(p.weights, order), x.known),
		HeldOut:   p.heldOutValues(rows, order, scored[0]),
	}, nil
}

// heldOut returns each variable's outcomes at the splits' scored samples, end to
// end, from the model that is made of each split's kept samples.
func (x exam) heldOut(ctx context.Context, samples gp.Samples, splits []split, model func(kept []int) (*gp.Model, error)) ([][]outcome, error) {
	bySplit := make([][][]outcome, len(splits))
	err := par.For(len(splits), func(k int) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		m, err := model(splits[k].kept)
		if err != nil {
			return fmt.Errorf("with fold %d left out: %w", k+1, err)
		}
		bySplit[k], err = x.outcomes(ctx, m, samples.Subset(splits[k].scored))
		return err
	})
	if err != nil {
		return nil, err
	}
	all := make([][]outcome, len(samples.Values))
	for _, some := range bySplit {
		for j := range all {
			all[j] = append(all[j], some[j]...)
		}
	}
	return all, nil
}

func checkGroups(groups []int, samples gp.Samples) error {
	if groups != nil && len(groups) != samples.Len() {
		return fmt.Errorf("there are %d group labels for %d samples", len(groups), samples.Len())
	}
	return nil
}

// usableRows returns those with a place, its covariates and at least so many values.
func usableRows(s gp.Samples, values int) []int {
	present := func(table [][]float64, i int) (count int) {
		for _, column := range table {
			if !math.IsNaN(column[i]) {
				count++
			}
		}
		return count
	}
	targets := s.Targets()
	return slices.DeleteFunc(cols.Sequence(s.Len()), func(i int) bool {
		return present(targets, i) < len(targets) || present(s.Values, i) < values
	})
}

// isWarped reports whether any variable has more than the identity.
func isWarped(m *gp.Model) bool {
	w := m.Warping()
	if !w.Shape().Elementwise {
		return true
	}
	return slices.ContainsFunc(cols.Sequence(len(m.Covariances())), func(j int) bool { return !isIdentity(warp.Column(w, j)) })
}

func isIdentity(w warp.Warping) bool { return w.Spec().String() == warp.Identity().Spec().String() }
