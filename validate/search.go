package validate

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/anamorph/anamorph/gp"
	"github.com/anamorph/anamorph/internal/par"
	"github.com/anamorph/anamorph/warp"
)

// A search chooses the model of one variable, or of all under a mixing chain.
type search struct {
	Options
	variable int
	samples  gp.Samples // Run drops the rows with a gap.

	fitted  gp.Samples // those that candidates are fitted to
	splits  []split
	weights []float64 // of the scored samples, with sum 1
	blocks  partition // of the scored samples
	tried   []*entry
}

const (
	// Candidates are fitted to at most maxFitted samples, and scored on about
	// enoughToChoose.
	maxFitted      = 6000
	enoughToChoose = 5000
	// searchSteps is the number of stages in a search.
	searchSteps = 4
)

// run chooses the chain under the plainest covariance, then the covariance for
// that chain, and then its local share. It returns the options that fit its
// choice. If no candidate can be scored they are the plainest, so that fitting
// them reports what is wrong.
func (s *search) run(ctx context.Context, steps *counter) (gp.Options, Ranking, error) {
	rows := usableRows(s.samples, len(s.samples.Values))
	s.samples, s.Groups = s.samples.Subset(rows), pick(s.Groups, rows)
	open, plain, warpings := len(s.Covariance.Structures) == 0, s.Covariance, []warp.Warping{s.Warping}
	if open {
		plain = shaped(plain, shapes[0])
	}
	if s.Warping == nil {
		warpings = chains(s.samples.Values[0])
	}
	fallback := gp.Options{Warping: warpings[0], Covariances: []gp.Covariance{plain}}
	if s.samples.Len() < minSamples {
		return fallback, Ranking{}, nil
	}
	folds, err := s.prepare(ctx)
	if err != nil {
		return fallback, Ranking{}, err
	}
	var entries []*entry
	for _, w := range warpings {
		entries = append(entries, &entry{warping: w, covariance: plain})
	}
	first := s.try(ctx, entries)
	if steps.add(1); len(first) == 0 {
		return fallback, Ranking{}, ctx.Err()
	}
	chosen := s.choose(first)
	if open {
		chosen = s.chooseLocal(ctx, s.chooseCovariance(ctx, chosen, steps))
		steps.add(1)
	} else {
		steps.add(searchSteps - 1)
	}
	return chosen.model.Options(), Ranking{s.variable, folds, s.fitted.Len(), ranked(s.tried, chosen)}, ctx.Err()
}

func (s *search) choose(rivals []*entry) *entry {
	return simplestGood(earning(unbiased(rivals), s.fitted.Len()))
}

// chooseCovariance tries the other shapes, and then anisotropy for the most
// promising.
func (s *search) chooseCovariance(ctx context.Context, plain *entry, steps *counter) *entry {
	var others, turned []*entry
	for _, kinds := range shapes[1:] {
		others = append(others, &entry{warping: plain.warping, covariance: shaped(s.Covariance, kinds)})
	}
	rivals := append([]*entry{plain}, s.try(ctx, others)...)
	if steps.add(1); len(s.samples.Coords) > 1 {
		for _, e := range slices.Compact([]*entry{s.choose(rivals), best(earning(rivals, s.fitted.Len()))}) {
			turned = append(turned, e.turned())
		}
	}
	rivals = append(rivals, s.try(ctx, turned)...)
	steps.add(1)
	return s.choose(rivals)
}

// turned returns the anisotropic form of a fitted entry. It starts from that fit:
// from scratch, nested structures often end at a lower likelihood.
func (e *entry) turned() *entry {
	starts := e.model.Options().Covariances
	for k, c := range starts {
		starts[k] = anisotropic(c)
	}
	return &entry{warping: e.warping, covariance: anisotropic(e.covariance), starts: starts}
}

// localShares are the values of [gp.Covariance.Local] to try.
var localShares = []float64{0.35, 0.7}

// chooseLocal lets the variance follow the samples nearby, if that scores better.
func (s *search) chooseLocal(ctx context.Context, plain *entry) *entry {
	if s.Covariance.Local != (gp.Param{}) {
		return plain
	}
	rivals := []*entry{plain}
	for _, share := range localShares {
		e := &entry{warping: plain.warping, covariance: plain.covariance}
		e.covariance.Local = gp.Fixed(share)
		if m, err := plain.model.WithLocal(share); err == nil && s.score(ctx, e, m) {
			rivals, s.tried = append(rivals, e), append(s.tried, e)
		}
	}
	return best(unbiased(rivals))
}

func (s *search) prepare(ctx context.Context) (Folds, error) {
	p, err := newPlan(ctx, s.samples, s.Groups)
	if err != nil {
		return Folds{}, err
	}
	s.splits, s.fitted = p.splits(enoughToChoose), s.samples
	scored := scoredRows(s.splits)
	s.weights = pick(p.weights, scored)
	floats.Scale(1/floats.Sum(s.weights), s.weights)
	s.blocks = partitionBy(len(scored), func(k int) int { return p.blocks.of[scored[k]] })
	if s.samples.Len() > maxFitted {
		s.fitted = s.samples.Subset(p.survey.patches(maxFitted))
	}
	return p.Folds, nil
}

// patches returns about so many rows, in compact patches all over the survey.
// Distances within them tell the noise and the shape, and those between them
// the range. A thinned survey would lose the first.
func (s *survey) patches(rows int) (picked []int) {
	const size = 64
	rng := rand.New(rand.NewPCG(1, 1))
	for _, patch := range rng.Perm(len(s.points) / size)[:rows/size] {
		for position := range size {
			picked = append(picked, s.row(int32(patch*size+position)))
		}
	}
	return picked
}

// try fits and scores some entries, and returns those that work.
func (s *search) try(ctx context.Context, entries []*entry) []*entry {
	_ = par.For(len(entries), func(k int) error {
		e := entries[len(entries)-1-k] // The slowest go first.
		if e.starts == nil {
			e.starts = []gp.Covariance{e.covariance}
		}
		if m, err := gp.Fit(ctx, s.fitted, gp.Options{Warping: e.warping, NoTrain: s.NoTrain, Covariances: e.starts}); err == nil {
			s.score(ctx, e, m)
		}
		return nil
	})
	entries = slices.DeleteFunc(entries, func(e *entry) bool { return e.model == nil })
	s.tried = append(s.tried, entries...)
	return entries
}

// score predicts each fold from the others, and reports whether the entry could
// be given the model.
func (s *search) score(ctx context.Context, e *entry, m *gp.Model) bool {
	scored, err := heldOut(ctx, s.samples, s.splits, m.Given)
	if err != nil {
		return false
	}
	e.parameters, e.losses = parameterCount(m), make([]float64, s.blocks.count)
	for j, column := range scored {
		scale := 1.0
		if len(scored) > 1 {
			scale /= float64(len(scored)) * stat.PopStdDev(s.samples.Values[j], nil)
		}
		for k, o := range column {
			e.losses[s.blocks.of[k]] += scale * s.weights[k] * o.crps
		}
	}
	if len(scored) == 1 {
		e.bias = spikeBias(s.samples.Values[0], scored[0], s.weights)
	}
	// A sill stated on another scale can make a warped model's quantiles overflow.
	const largestScore = 1e150
	e.score, e.logLikelihood = floats.Sum(e.losses), m.Report().LogLikelihood
	if e.score < largestScore && math.Abs(e.logLikelihood) < math.Inf(1) {
		e.model = m
	}
	return e.model != nil
}
