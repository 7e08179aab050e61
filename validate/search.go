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
	searchSteps = 3
)

// run chooses the chain under the plainest covariance, then tries the other
// shapes with that chain, and then anisotropy. It returns the options that fit
// its choice. If no candidate can be scored they are the plainest, so that
// fitting them reports what is wrong.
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
	s.try(ctx, warpings, plain)
	if steps.add(1); len(s.tried) == 0 {
		return fallback, Ranking{}, ctx.Err()
	}
	chosen := simplestGood(earning(s.tried, s.fitted.Len()))
	if open {
		chosen = s.chooseCovariance(ctx, chosen, steps)
	} else {
		steps.add(searchSteps - 1)
	}
	return chosen.model.Options(), Ranking{s.variable, folds, s.fitted.Len(), ranked(s.tried, chosen)}, ctx.Err()
}

func (s *search) chooseCovariance(ctx context.Context, plain *entry, steps *counter) *entry {
	chain, earlier := []warp.Warping{plain.warping}, len(s.tried)
	rivals := func() []*entry { return earning(append([]*entry{plain}, s.tried[earlier:]...), s.fitted.Len()) }
	var others []gp.Covariance
	for _, kinds := range shapes[1:] {
		others = append(others, shaped(s.Covariance, kinds))
	}
	s.try(ctx, chain, others...)
	if steps.add(1); len(s.samples.Coords) > 1 {
		var turned []gp.Covariance
		for _, e := range slices.Compact([]*entry{simplestGood(rivals()), best(rivals())}) {
			turned = append(turned, anisotropic(e.covariance))
		}
		s.try(ctx, chain, turned...)
	}
	steps.add(1)
	return simplestGood(rivals())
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

// try scores each warping with each covariance, and keeps those that work.
func (s *search) try(ctx context.Context, warpings []warp.Warping, covariances ...gp.Covariance) {
	var entries []*entry
	for _, w := range warpings {
		for _, c := range covariances {
			entries = append(entries, &entry{warping: w, covariance: c})
		}
	}
	_ = par.For(len(entries), func(k int) error {
		s.score(ctx, entries[len(entries)-1-k]) // The slowest go first.
		return nil
	})
	s.tried = append(s.tried, slices.DeleteFunc(entries, func(e *entry) bool { return e.model == nil })...)
}

// score fits a candidate once, and predicts each fold from the others.
func (s *search) score(ctx context.Context, e *entry) {
	m, err := gp.Fit(ctx, s.fitted, gp.Options{Warping: e.warping, NoTrain: s.NoTrain, Covariances: []gp.Covariance{e.covariance}})
	if err != nil {
		return
	}
	scored, err := heldOut(ctx, s.samples, s.splits, m.Given)
	if err != nil {
		return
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
	// A sill stated on another scale can make a warped model's quantiles overflow.
	const largestScore = 1e150
	e.score, e.logLikelihood = floats.Sum(e.losses), m.Report().LogLikelihood
	if e.score < largestScore && math.Abs(e.logLikelihood) < math.Inf(1) {
		e.model = m
	}
}
