package validate

import (
	"cmp"
	"context"
	"slices"

	"github.com/anamorph/anamorph/gp"
	"github.com/anamorph/anamorph/internal/par"
	"github.com/anamorph/anamorph/warp"
)

// Options say what [Auto] may choose. The zero value leaves it everything.
type Options struct {
	// Warping is chosen for each variable if it is nil or [warp.Auto]. For no
	// warping, state [warp.Identity].
	Warping warp.Warping
	// Covariance serves every latent column. If it has no structures they are
	// chosen, as is its local share unless stated, and its noise and mean are kept.
	// Outliers and a spike are added where they help, unless they are stated.
	Covariance gp.Covariance
	// NoTrain is as in [gp.Options].
	NoTrain bool
	// Groups and Progress are as in [CrossOptions].
	Groups   []int
	Progress func(done, total int)
}

// A Ranking lists the models that were tried for a variable, best first.
type Ranking struct {
	// Variable counts from 0, and is -1 for the variables of a mixing chain.
	Variable int   `json:"variable"`
	Folds    Folds `json:"folds"`
	// Fitted is the number of samples that the candidates were fitted to.
	Fitted     int         `json:"fitted"`
	Candidates []Candidate `json:"candidates"`
	// Outliers is nil unless some values looked like gross errors, and stood out enough to be scored.
	Outliers *Trial `json:"outliers,omitempty"`
}

// A Candidate is a model that [Auto] tried.
type Candidate struct {
	// Warping and Covariance give its form, as [warp.Parse] and
	// [gp.ParseCovariance] read it.
	Warping    string `json:"warping"`
	Covariance string `json:"covariance"`
	Parameters int    `json:"parameters"`
	// CRPS is that of held-out values. Under a mixing chain it is the mean over
	// the variables, each in standard deviations.
	CRPS float64 `json:"crps"`
	// StdError is the standard error of its difference from the best CRPS.
	StdError float64 `json:"std_error"`
	// LogLikelihood is that of the samples that it was fitted to.
	LogLikelihood float64 `json:"log_likelihood"`
	Chosen        bool    `json:"chosen,omitempty"`
	// Biased means that it was passed over because its means were far off.
	Biased bool `json:"biased,omitempty"`
}

// minSamples is the fewest that can be cross-validated.
const minSamples = 20

// Auto fits a model, after choosing whatever the options leave open on held-out
// CRPS. Of the candidates that are within noise of the best it takes the
// simplest. There is a ranking for each variable, or one for a mixing chain,
// unless there was nothing to choose or too few samples to choose on. Then what
// is open becomes no warping and an exponential covariance.
func Auto(ctx context.Context, samples gp.Samples, o Options) (*gp.Model, []Ranking, error) {
	if err := cmp.Or(samples.Check(), checkGroups(o.Groups, samples)); err != nil {
		return nil, nil, err
	}
	if o.Warping != nil && o.Warping.Spec().Kind == warp.Auto().Spec().Kind {
		o.Warping = nil
	}
	final := gp.Options{Warping: o.Warping, NoTrain: o.NoTrain, Covariances: []gp.Covariance{o.Covariance}}
	searches := newSearches(samples, o)
	steps := newCounter(o.Progress, searchSteps*len(searches)+1)
	choices, rankings := make([]gp.Options, len(searches)), make([]Ranking, len(searches))
	err := par.For(len(searches), func(k int) (err error) {
		s := searches[k] // a copy, so that its memory is freed when it is done
		choices[k], rankings[k], err = s.run(ctx, steps)
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	if len(choices) > 0 {
		final.Covariances = nil
		var columns []warp.Warping
		for _, choice := range choices {
			columns, final.Covariances = append(columns, choice.Warping), append(final.Covariances, choice.Covariances...)
		}
		if o.Warping == nil {
			final.Warping = warp.PerColumn(columns...)
		}
	}
	m, err := gp.Fit(ctx, samples, final)
	if err != nil {
		return nil, nil, err
	}
	steps.add(1)
	return m, slices.DeleteFunc(rankings, func(r Ranking) bool { return r.Candidates == nil }), nil
}

// newSearches returns one for each variable, one for all under a mixing chain,
// or none if all is stated.
func newSearches(samples gp.Samples, o Options) (searches []search) {
	if o.Warping != nil && len(o.Covariance.Structures) > 0 {
		return nil
	}
	if o.Warping != nil && !o.Warping.Shape().Elementwise {
		return []search{{Options: o, variable: -1, samples: samples}}
	}
	for j := range samples.Values {
		one, stated := samples.Select(j), o
		if o.Warping != nil {
			stated.Warping = warp.Column(o.Warping, j)
		}
		searches = append(searches, search{Options: stated, variable: j, samples: one})
	}
	return searches
}
