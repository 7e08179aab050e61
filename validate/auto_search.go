package validate

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/anamorph/anamorph/gp"
	"github.com/anamorph/anamorph/internal/cols"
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
	cleaned bool // whether gross errors have been taken out
}

const (
	// Candidates are fitted to at most maxFitted samples, and scored on about
	// enoughToChoose.
	maxFitted      = 6000
	enoughToChoose = 5000
	// choosingNeighbors is half of what a map uses. Candidates rank alike, in a third of the time.
	choosingNeighbors = 32
	// searchSteps is the number of stages in a search.
	searchSteps = 4
)

// run chooses the chain under the plainest covariance, then the covariance for
// that chain, and then its local share. It returns the options that fit its
// choice. If no candidate can be scored they are the plainest, so that fitting
// them reports what is wrong.
func (s *search) run(ctx context.Context, steps *counter) (gp.Options, Ranking, error) {
	rows := usableRows(s.samples, len(s.samples.Values))
	s.samples, s.Groups = s.samples.Subset(rows), cols.Pick(s.Groups, rows)
	open, plain := len(s.Covariance.Structures) == 0, s.Covariance
	if open {
		plain = shaped(plain, shapes[0])
	}
	fallback := gp.Options{Warping: cmp.Or(s.Warping, warp.Identity()), Covariances: []gp.Covariance{plain}}
	if s.samples.Len() < minSamples {
		return fallback, Ranking{}, nil
	}
	folds, err := s.prepare(ctx)
	if err != nil {
		return fallback, Ranking{}, err
	}
	first, kriging := s.tryChains(ctx, plain)
	if len(first) == 0 {
		return fallback, Ranking{}, ctx.Err()
	}
	trial, sound := s.tryOutliers(ctx, first)
	if trial != nil && trial.Adopted {
		rest := search{Options: s.Options, variable: s.variable, samples: s.samples.Subset(sound), cleaned: true}
		rest.Groups = cols.Pick(s.Groups, sound)
		o, ranking, err := rest.run(ctx, steps)
		o.Covariances[0].Outliers, ranking.Outliers = gp.Free(), trial
		return o, ranking, err
	}
	steps.add(1)
	chosen := s.chooseChain(ctx, first)
	if kriging != nil && kriging.score < chosen.score {
		chosen = kriging
	}
	if open {
		chosen = s.chooseLocal(ctx, s.chooseCovariance(ctx, chosen, steps))
		steps.add(1)
	} else {
		steps.add(searchSteps - 1)
	}
	return chosen.model.Options(), Ranking{s.variable, folds, s.fitted.Len(), ranked(s.tried, chosen), trial}, ctx.Err()
}

// entries returns one for the stated warping, or for each chain that suits the values.
func (s *search) entries(values []float64, c gp.Covariance) (entries []*entry) {
	warpings := []warp.Warping{s.Warping}
	if s.Warping == nil {
		warpings = chains(values)
	}
	for _, w := range warpings {
		entries = append(entries, &entry{warping: w, covariance: c})
	}
	return entries
}

// tryChains returns the entries of the first round, whose likelihoods can be compared.
//
// Many ties at the least value are an interval to them. As a density, a warping
// could fit those at the cost of the values above: it would win on CRPS, and its map
// lose half the metal. Plain kriging cannot, and is then a rival on CRPS alone.
func (s *search) tryChains(ctx context.Context, c gp.Covariance) (rivals []*entry, kriging *entry) {
	values := s.samples.Values[0]
	least, share := s.samples.Spike(0)
	plain := s.entries(values, c)
	if share == 0 || len(s.samples.Values) > 1 || c.Spike != (gp.Param{}) {
		return s.try(ctx, plain), nil
	}
	c.Spike = gp.Fixed(least)
	rivals = s.try(ctx, s.entries(values, c))
	if len(rivals) == 0 {
		return s.try(ctx, plain[:1]), nil
	}
	if isIdentity(plain[0].warping) && len(s.try(ctx, plain[:1])) > 0 {
		kriging = plain[0]
	}
	return rivals, kriging
}

func (s *search) choose(rivals []*entry) *entry {
	return simplestGood(earning(tame(rivals), s.fitted.Len()))
}

// chooseChain also passes over a chain of several curves if it overshoots under the largest
// local share. That widens the predictions around extremes, and shows a tail that is
// otherwise seen only at a few nodes of a map. A lone curve's tail follows all the samples.
func (s *search) chooseChain(ctx context.Context, rivals []*entry) *entry {
	for {
		e := s.choose(s.plausible(tame(rivals)))
		curves := slices.DeleteFunc(warp.Links(e.warping), func(link warp.Warping) bool { return link.Shape().Affine })
		if e.inflated || s.Warping != nil || len(curves) < 2 {
			return e
		}
		if m, err := e.model.WithLocal(slices.Max(localShares)); err == nil {
			e.inflated, _ = m.Overshoots(ctx, 0)
		}
		if !e.inflated {
			return e
		}
	}
}

// chooseCovariance tries the other shapes, and then anisotropy for the most
// promising.
func (s *search) chooseCovariance(ctx context.Context, plain *entry, steps *counter) *entry {
	var others, turned []*entry
	for _, kinds := range shapes[1:] {
		others = append(others, &entry{warping: plain.warping, covariance: shaped(plain.covariance, kinds)})
	}
	rivals := append([]*entry{plain}, s.try(ctx, others)...)
	if steps.add(1); len(s.samples.Coords) > 1 {
		for _, e := range slices.Compact([]*entry{s.choose(rivals), best(earning(tame(rivals), s.fitted.Len()))}) {
			turned = append(turned, e.turned())
		}
	}
	rivals = append(rivals, s.try(ctx, turned)...)
	steps.add(1)
	chosen := s.choose(rivals)
	for _, e := range tame(rivals) {
		if e.isotropic == chosen && e.showsDirection(s.fitted.Len()) {
			return e
		}
	}
	return chosen
}

// turned returns the anisotropic form of a fitted entry. It starts from that fit:
// from scratch, nested structures often end at a lower likelihood.
func (e *entry) turned() *entry {
	starts := e.model.Options().Covariances
	for k, c := range starts {
		starts[k] = anisotropic(c)
	}
	return &entry{warping: e.warping, covariance: anisotropic(e.covariance), starts: starts, isotropic: e}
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
	return best(tame(rivals))
}

func (s *search) prepare(ctx context.Context) (Folds, error) {
	p, err := newPlan(ctx, s.samples, s.Groups)
	if err != nil {
		return Folds{}, err
	}
	s.splits, s.fitted = p.splits(enoughToChoose), s.samples
	scored := scoredRows(s.splits)
	s.weights = cols.Pick(p.weights, scored)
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
		if m := s.fit(ctx, e); m != nil {
			s.score(ctx, e, m)
		}
		return nil
	})
	entries = slices.DeleteFunc(entries, func(e *entry) bool { return e.model == nil })
	s.tried = append(s.tried, entries...)
	return entries
}

// fit returns an entry's model, or nil if it cannot be fitted.
func (s *search) fit(ctx context.Context, e *entry) *gp.Model {
	if e.starts == nil {
		e.starts = []gp.Covariance{e.covariance}
	}
	m, err := gp.Fit(ctx, s.fitted, gp.Options{Warping: e.warping, NoTrain: s.NoTrain, Covariances: e.starts})
	if err != nil {
		return nil
	}
	return m
}

// score predicts each fold from the others, and reports whether the entry could
// be given the model.
func (s *search) score(ctx context.Context, e *entry, m *gp.Model) bool {
	keeping := m.Subset
	if s.fitted.Len() < s.samples.Len() {
		keeping = func(rows []int) (*gp.Model, error) { return m.Given(s.samples.Subset(rows)) }
	}
	scored, err := exam{known: windows(s.samples), neighbors: choosingNeighbors}.heldOut(ctx, s.samples, s.splits, keeping)
	if err != nil {
		return false
	}
	e.parameters, e.losses, e.outcomes = parameterCount(m), make([]float64, s.blocks.count), scored[0]
	for j, column := range scored {
		scale := 1.0
		if len(scored) > 1 {
			scale /= float64(len(scored)) * stat.PopStdDev(s.samples.Values[j], nil)
		}
		for k, o := range column {
			if !math.IsNaN(o.value) { // Some limits cannot be scored.
				e.losses[s.blocks.of[k]] += scale * s.weights[k] * o.crps
				e.squaredError += s.weights[k] * (scale * o.rawError) * (scale * o.rawError)
			}
		}
	}
	if len(scored) == 1 {
		overshoots, err := m.Overshoots(ctx, 0)
		e.inflated = err != nil || overshoots || inflates(e.outcomes, s.weights)
	}
	// A sill stated on another scale can make a warped model's quantiles overflow.
	const largestScore = 1e150
	e.score, e.logLikelihood = floats.Sum(e.losses), m.Report().LogLikelihood
	if e.score < largestScore && math.Abs(e.logLikelihood) < math.Inf(1) {
		e.model = m
	}
	return e.model != nil
}
