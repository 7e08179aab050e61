package warp

import (
	"context"
	"math"
	"slices"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/optim"
	"github.com/anamorph/anamorph/internal/vec"
)

// A Report says how training went.
type Report struct {
	// Runs has an entry for each optimization that took place.
	Runs []Run
	// OnBounds lists the parameters that ended on a bound.
	OnBounds []Param
	// Rankings holds, for each column that [Auto] chose a chain for, the
	// candidates from best to worst.
	Rankings [][]Candidate
	// FilledGaps means that a mixing warping learned from completed rows. Otherwise it
	// left out those with a gap.
	FilledGaps bool
}

// A Run is one optimization.
type Run struct {
	// Column is the one that was trained, or -1 for all together.
	Column     int
	Iterations int
	Converged  bool
	// Reason says why the optimizer stopped.
	Reason string
}

// Converged reports whether every run did.
func (r Report) Converged() bool {
	return !slices.ContainsFunc(r.Runs, func(run Run) bool { return !run.Converged })
}

// ZeroSpikes reports for each column whether [Auto] chose to take its zeros for limits:
// any latent value up to the image of zero, all of which come back as zero. It is nil
// if there is no such column. [MarkZeros] marks them.
func (r Report) ZeroSpikes() (spikes []bool) {
	for j, ranking := range r.Rankings {
		if slices.ContainsFunc(ranking, func(c Candidate) bool { return c.Chosen && c.ZeroSpike }) {
			if spikes == nil {
				spikes = make([]bool, len(r.Rankings))
			}
			spikes[j] = true
		}
	}
	return spikes
}

// Fit is [Train] without the report.
func Fit(ctx context.Context, w Warping, x [][]float64, weights []float64) (Warping, error) {
	w, _, err := Train(ctx, w, x, weights)
	return w, err
}

// Train initializes w and then maximizes Σ wᵢ (log N(zᵢ; 0, I) + log-detᵢ), plus
// the parameters' log prior, by bounded L-BFGS. Each column of an elementwise
// warping is trained on its own rows.
//
// A chain with a trainable shape is closed with a [ZScore] if it does not end in
// one. A chain of only affine or fixed links is initialized and left as written.
// The links before a rigid one, such as [NormalScore], are trained first.
// A chain with a flow is trained only for as long as that helps held-out rows.
func Train(ctx context.Context, w Warping, x [][]float64, weights []float64) (Warping, Report, error) {
	return learnAsGiven(ctx, w, partial{x: x}, weights, trainer{})
}

// learnAsGiven gives each column of an elementwise warping a copy of the trainer, or
// one to the complete rows of a mixing warping, which must have no limits.
func learnAsGiven(ctx context.Context, w Warping, p partial, weights []float64, how trainer) (Warping, Report, error) {
	trainers := slices.Repeat([]trainer{how}, len(p.x))
	w, err := learn(ctx, w, p.x, weights, func(column int, w Warping, s sample) (Warping, error) {
		t := &trainers[max(column, 0)]
		t.column, s.sides = column, pickSides(p.sides(column), s.rows)
		return t.train(ctx, w, s)
	})
	if err != nil {
		return nil, Report{}, err
	}
	report := Report{OnBounds: OnBounds(w)}
	for j, t := range trainers {
		report.Runs = append(report.Runs, t.runs...)
		if t.ranking != nil {
			if report.Rankings == nil {
				report.Rankings = make([][]Candidate, len(p.x))
			}
			report.Rankings[j] = t.ranking
		}
	}
	return w, report, nil
}

// A trainer trains one column, or all together, and records how it went.
type trainer struct {
	startsOnly, triesZeroSpike bool
	leavesOpen                 bool // other links will follow, so no closing z-score is added
	search                     optim.Settings

	column  int
	runs    []Run
	ranking []Candidate
}

// roughSearch is for a fit that is only scored, or trained further. Its mean log
// density is right to about four decimals.
var roughSearch = optim.Settings{GradientTolerance: 1e-4}

// fitSample is [Fit] for data that are already checked.
func fitSample(ctx context.Context, w Warping, s sample) (Warping, error) {
	return new(trainer).train(ctx, w, s)
}

func (t *trainer) train(ctx context.Context, w Warping, s sample) (Warping, error) {
	err := s.checkSpread()
	if t.startsOnly && (err == nil || s.sides == nil) { // not every start needs spread
		return s.start(ctx, w, false)
	}
	if err != nil {
		return nil, err
	}
	if isAuto(w) {
		var chosen contender
		if chosen, t.ranking, err = choose(ctx, s, t.triesZeroSpike); err != nil {
			return nil, err
		}
		w, s = chosen.chain, chosen.view(s)
	}
	stages := splitAtRigid(Links(w))
	return s.inTurn(ctx, stages, func(k int, s sample) (Warping, error) {
		return t.trainStage(ctx, stages[k], s, k == len(stages)-1 && !t.leavesOpen)
	})
}

// splitAtRigid cuts a chain before each rigid link.
func splitAtRigid(links []Warping) []Warping {
	var stages []Warping
	first := 0
	for k := 1; k <= len(links); k++ {
		if k == len(links) || links[k].Shape().Rigid {
			stages, first = append(stages, Chain(links[first:k]...)), k
		}
	}
	return stages
}

// trainStage trains links together. Only the last stage keeps a closing z-score.
func (t *trainer) trainStage(ctx context.Context, w Warping, s sample, last bool) (Warping, error) {
	links := Links(w)
	if len(s.x) > 1 && w.Shape().Elementwise && slices.ContainsFunc(links, differsByColumn) {
		return t.trainColumns(ctx, w, s, last)
	}
	w, err := s.start(ctx, w, true)
	if err != nil {
		return nil, err
	}
	links = Links(w)
	written := len(links)
	if !slices.ContainsFunc(links[firstTrainable(links):], hasTrainableShape) {
		return w, nil
	}
	if links, err = closed(ctx, links, s); err != nil {
		return nil, err
	}
	method := t.maximize
	if slices.ContainsFunc(links[firstTrainable(links):], isFlow) {
		method = maximizeFlow
	}
	w, result, err := method(ctx, links, s)
	if err != nil {
		return nil, err
	}
	t.runs = append(t.runs, Run{t.column, result.Iterations, result.Converged, result.Reason})
	if !last {
		w = Chain(Links(w)[:written]...)
	}
	return w, nil
}

func differsByColumn(link Warping) bool {
	_, ok := link.(*perColumn)
	return ok || isAuto(link)
}

// trainColumns trains an elementwise stage as each column would be trained alone.
func (t *trainer) trainColumns(ctx context.Context, w Warping, s sample, last bool) (Warping, error) {
	each := make([]trainer, len(s.x))
	w, err := byColumn(len(s.x), func(j int) (Warping, error) {
		each[j].column = t.column
		return each[j].trainStage(ctx, Column(w, j), sample{x: s.x[j : j+1], weights: s.weights}, last)
	})
	for _, column := range each {
		t.runs = append(t.runs, column.runs...)
	}
	return w, err
}

func hasTrainableShape(link Warping) bool { return !link.Shape().Affine && hasFreeParams(link) }

// closed returns initialized links with a z-score at their end.
func closed(ctx context.Context, links []Warping, s sample) ([]Warping, error) {
	if endsInZScore(links[len(links)-1].Spec()) {
		return links, nil
	}
	parts := []Warping{Chain(links...), ZScore()}
	w, err := s.inTurn(ctx, parts, func(k int, s sample) (Warping, error) {
		if k == 0 {
			return parts[0], nil
		}
		return s.start(ctx, parts[1], false)
	})
	return Links(w), err
}

func endsInZScore(spec Spec) bool {
	switch spec.Kind {
	case chainKind:
		return endsInZScore(spec.Links[len(spec.Links)-1])
	case perColumnKind:
		return !slices.ContainsFunc(spec.Links, func(column Spec) bool { return !endsInZScore(column) })
	}
	return spec.Kind == zScoreKind
}

// maximize trains initialized links as they stand.
func (t *trainer) maximize(ctx context.Context, links []Warping, s sample) (Warping, optim.Result, error) {
	tape, err := s.tape(0, links)
	if err != nil {
		return nil, optim.Result{}, err
	}
	if s.sides != nil {
		return tape.maximizeCensored(ctx, s, t.search)
	}
	result, err := tape.minimize(ctx, t.search)
	return tape.Warping(), result, err
}

// minimize moves the tape to the least Gaussian loss that it finds.
func (t *Tape) minimize(ctx context.Context, settings optim.Settings) (optim.Result, error) {
	result, err := minimizeChange(ctx, optim.Problem{Lower: t.Lower, Upper: t.Upper, Eval: t.gaussianLoss(ctx)}, t.Start, settings)
	if err != nil {
		return result, err
	}
	_, _, err = t.Forward(ctx, result.X)
	return result, err
}

// minimizeChange minimizes a loss less its first value. The data's unit adds a
// constant to the loss, which must not decide when to stop.
func minimizeChange(ctx context.Context, problem optim.Problem, start []float64, settings optim.Settings) (optim.Result, error) {
	loss, first := problem.Eval, math.NaN()
	problem.Eval = func(u, grad []float64) (float64, error) {
		f, err := loss(u, grad)
		if math.IsNaN(first) {
			first = f
		}
		return f - first, err
	}
	return optim.Minimize(ctx, problem, start, settings)
}

// gaussianLoss returns the objective of [Train], negated, per row and less a
// constant. A nil grad skips the gradient.
func (t *Tape) gaussianLoss(ctx context.Context) func(u, grad []float64) (float64, error) {
	n := float64(len(t.weights))
	var dz [][]float64
	return func(u, grad []float64) (float64, error) {
		z, logTerms, err := t.Forward(ctx, u)
		if err != nil || math.IsInf(logTerms, -1) {
			return math.Inf(1), err
		}
		if dz == nil {
			dz = cols.New(len(z), len(t.weights))
		}
		for j := range z {
			vec.MulScale(dz[j], z[j], t.weights, -1)
			logTerms += vec.Dot(dz[j], z[j]) / 2
		}
		if grad != nil {
			err = t.Pullback(ctx, grad, dz)
			vec.Affine(grad, grad, -1/n, 0)
		}
		return -logTerms / n, err
	}
}
