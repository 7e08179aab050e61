package gp

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anamorph/anamorph/decluster"
	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/optim"
	"github.com/anamorph/anamorph/internal/par"
	"github.com/anamorph/anamorph/warp"
)

// A joint fit maximizes one group's likelihood over its warping and its fields.
//
// It takes turns. The covariances need a factorization of every neighbourhood
// for each step, but few steps. The warping needs many steps, but with the
// covariances held, each is only a product with their sparse factors.
type joint struct {
	group
	repeats int
	layout  layout

	warping warp.Warping
	tape    *warp.Tape // nil if the warping has nothing to train
	u       []float64  // where the tape stands
	fields  []*field

	iterations int     // of the warping, over all turns
	settled    bool    // whether the turns came to rest
	logDet     float64 // of the warping, summed over the rows that are not censored

	// With censored rows, offsets holds the first field's readings less the warping's
	// latent values, and correction is that of their [propagation].
	offsets    []float64
	correction float64
}

// startWarping returns the latent columns that the fit starts from.
func (j *joint) startWarping(ctx context.Context, noTrain bool) (z [][]float64, err error) {
	train := !noTrain && !slices.ContainsFunc(j.Values, isConstant) // A stated covariance needs no spread.
	weights, err := j.startingWeights(ctx, j.warping)
	if err != nil {
		return nil, err
	}
	censored := j.censoredRows() != nil
	switch {
	case censored:
		j.warping, err = j.startCensored(ctx, weights, train)
	case train:
		j.warping, err = warp.Fit(ctx, j.warping, j.Values, weights)
	default:
		j.warping, err = warp.Initialize(ctx, j.warping, j.Values, weights)
	}
	if err != nil {
		return nil, err
	}
	if censored && len(j.Values) > 1 { // A limit then has no latent value for a tape to follow.
		_, z, err = warp.Impute(ctx, j.warping, j.Values, j.Censored)
		return z, err
	}
	if !noTrain {
		tape, err := warp.NewTape(j.warping, j.Values, nil)
		if err != nil {
			return nil, err
		}
		if len(tape.Start) > 0 {
			j.tape, j.u = tape, tape.Start
			z, _, err = tape.Forward(ctx, j.u)
			return z, err
		}
	}
	z, _, err = warp.Forward(j.warping, j.Values)
	return z, err
}

// startingWeights returns the given weights, or else declustering weights if
// the warping can use any.
func (s Samples) startingWeights(ctx context.Context, w warp.Warping) ([]float64, error) {
	if s.Weights != nil || w.Spec().Kind == warp.Identity().Spec().Kind {
		return s.Weights, nil
	}
	return decluster.Weights(ctx, s.Flat(), decluster.Options{})
}

func (j *joint) eachField(do func(k int, f *field) error) error {
	return par.For(len(j.fields), func(k int) error { return do(k, j.fields[k]) })
}

func (j *joint) fit(ctx context.Context) (err error) {
	if censored := j.censoredRows(); censored == nil {
		err = j.fitExact(ctx)
	} else {
		err = j.fitIntervals(ctx, censored)
	}
	if err != nil {
		return err
	}
	_, logDet, err := j.forwardExact(j.warping)
	j.logDet = floats.Sum(logDet)
	return err
}

func (j *joint) fitExact(ctx context.Context) error {
	const maxTurns, maxIterations = 12, 400
	if err := j.eachField(func(_ int, f *field) error { return f.fit(ctx) }); err != nil {
		return err
	}
	j.settled = j.tape == nil
	for turn := 0; j.tape != nil && turn < maxTurns && j.iterations < maxIterations; turn++ {
		gain, err := j.trainWarping(ctx)
		if err != nil {
			return err
		}
		if j.settled = gain < 10*float64(len(j.fields))*j.fields[0].tolerance(); j.settled {
			break
		}
		if err := j.eachField(func(_ int, f *field) error { return f.maximize(ctx) }); err != nil {
			return err
		}
	}
	return nil
}

// trainWarping maximizes the likelihood over the warping, the means and each
// field's common scale. It returns what that gained.
func (j *joint) trainWarping(ctx context.Context) (gain float64, err error) {
	loss, err := j.newLoss(ctx)
	if err != nil {
		return 0, err
	}
	n := float64(j.Len())
	result, err := optim.Minimize(ctx, optim.Problem{
		Eval:  func(u, grad []float64) (float64, error) { return loss.eval(ctx, u, grad) },
		Lower: j.tape.Lower, Upper: j.tape.Upper,
	}, j.u, optim.Settings{MaxIterations: 100, GradientTolerance: 0.02 / n, ValueTolerance: j.fields[0].tolerance() / 5 / n})
	if err != nil {
		return 0, err
	}
	if _, err := loss.eval(ctx, result.X, nil); err != nil {
		return 0, err
	}
	j.u, j.warping, j.iterations = result.X, j.tape.Warping(), j.iterations+result.Iterations
	for k, f := range j.fields {
		f.setValues(loss.z[k])
		f.adopt(loss.profiles[k])
	}
	return -n * result.F, nil
}

// A loss is the negative log-likelihood per row, as a function of the warping.
type loss struct {
	tape     *warp.Tape
	factors  []*factor
	z, dz    [][]float64
	offsets  []float64 // as in a joint
	profiles []profile
	// offset makes the first value 0, so that later ones are gains, whatever the
	// data's unit.
	offset  float64
	started bool
}

func (j *joint) newLoss(ctx context.Context) (*loss, error) {
	n := len(j.fields)
	l := &loss{tape: j.tape, offsets: j.offsets, factors: make([]*factor, n), dz: cols.New(n, j.Len()), profiles: make([]profile, n)}
	return l, j.eachField(func(k int, f *field) (err error) {
		l.factors[k], err = f.factor(ctx)
		return err
	})
}

// eval skips the gradient if grad is nil.
func (l *loss) eval(ctx context.Context, u, grad []float64) (float64, error) {
	z, total, err := l.tape.Forward(ctx, u)
	if err != nil || !isFinite(total) {
		return math.Inf(1), err
	}
	if l.offsets != nil {
		z = [][]float64{floats.AddTo(make([]float64, len(l.offsets)), z[0], l.offsets)}
	}
	l.z = z
	for k, factor := range l.factors {
		if l.profiles[k], err = factor.profile(ctx, z[k]); err != nil {
			return 0, err
		}
		total += l.profiles[k].logLikelihood()
		if grad != nil {
			factor.gradient(l.dz[k], l.profiles[k])
		}
	}
	if !l.started {
		l.offset, l.started = total, true
	}
	n := float64(len(z[0]))
	if grad != nil && isFinite(total) {
		err = l.tape.Pullback(ctx, grad, l.dz)
		floats.Scale(-1/n, grad)
	}
	return (l.offset - total) / n, err
}
