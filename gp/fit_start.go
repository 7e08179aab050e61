package gp

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/anamorph/anamorph/internal/near"
	"github.com/anamorph/anamorph/internal/vec"
)

// withDefaults marks as free whatever is fitted by default, and drops from the
// fit whatever the layout of the samples cannot tell.
func (c Covariance) withDefaults(dim int, l layout) Covariance {
	c = c.withStructure()
	freeIf := func(p *Param, wanted bool) {
		if p.role == unstated && wanted {
			*p = Free()
		}
	}
	freeIf(&c.Mean, true)
	freeIf(&c.Noise, true)
	for k := range c.Structures {
		s := &c.Structures[k]
		freeIf(&s.Sill, true)
		freeIf(&s.Range, true)
		freeIf(&s.Vertical, dim == 3)
		freeIf(&s.Minor, s.Azimuth.role != unstated)
		tilted := s.Dip.IsFitted() || s.Rake.IsFitted() || s.Dip.value != 0 || s.Rake.value != 0
		freeIf(&s.Azimuth, s.Minor.hasValue() || s.Minor.IsFitted() || tilted)
		for t := minorTerm; t < structureTerms; t++ {
			if p := s.param(t); p.IsFitted() && !l.tells(t, dim) {
				if *p = Fixed(0); t.isRange() {
					*p = Tied()
				}
			}
		}
	}
	return c
}

// tells reports whether samples so laid out say anything about a term of the
// anisotropy.
func (l layout) tells(t term, dim int) bool {
	switch {
	case l.rank == dim:
		return true
	case l.isLevel():
		return t == minorTerm || t == azimuthTerm
	}
	return l.rank == 2 && t == verticalTerm
}

// A guess fills in the free parameters of a covariance.
type guess struct {
	// reach is the major range, and minor and vertical are shares of it.
	reach, minor, vertical float64
	azimuth                float64
}

// fill returns the covariance with a value for everything that is fitted.
func (f *field) fill(g guess) Covariance {
	c := f.cov.clone()
	for _, at := range c.fittedSlots() {
		p := c.param(at)
		if p.role == free {
			*p = From(f.guessed(&c, at, g))
		}
		if at.term != meanTerm && !at.term.isAngle() {
			lo, hi := f.bounds(at.term)
			p.value = min(max(p.value, lo), hi)
		}
	}
	return c
}

func (f *field) guessed(c *Covariance, at slot, g guess) float64 {
	const noiseShare = 0.2
	s := &c.Structures[at.structure]
	switch at.term {
	case sillTerm:
		return (1 - noiseShare) * f.variance / float64(len(c.Structures))
	case rangeTerm: // Of two structures the first starts short, and the second long.
		return g.reach * math.Pow(2.5, float64(2*at.structure+1-len(c.Structures)))
	case minorTerm:
		return g.minor * s.Range.value
	case verticalTerm:
		return g.vertical * s.Range.value
	case azimuthTerm:
		return g.azimuth
	case noiseTerm:
		return noiseShare * f.variance
	case meanTerm:
		return stat.Mean(f.z, nil)
	}
	return 0
}

// isOpen reports whether any structure leaves a term without a start.
func (c *Covariance) isOpen(t term) bool {
	return slices.ContainsFunc(c.Structures, func(s Structure) bool { return s.param(t).role == free })
}

// A sketch is a field with few and small neighbourhoods. Its passes are cheap,
// and tell well enough where the true optimum lies.
type sketch struct {
	field
	guess      guess
	best       Covariance
	bestSets   *vecchia
	likelihood float64 // of the best, per sample
}

const sketchSize = 1024

// start gives every free parameter a value, found on a sketch.
func (f *field) start(ctx context.Context) (err error) {
	if err := f.regressPlainly(); err != nil {
		return err
	}
	if !slices.ContainsFunc(f.cov.fittedSlots(), func(at slot) bool { return f.cov.param(at).role == free }) {
		f.cov = f.fill(guess{})
		return nil
	}
	s := &sketch{field: *f, likelihood: math.Inf(-1)}
	s.sets, s.sketchy, s.keepFactor = nil, true, false
	if err := s.scan(ctx); err != nil {
		return err
	}
	s.cov, s.sets = s.best, s.bestSets
	if f.cov.isOpen(rangeTerm) { // Ranges that have a start may be better than a sketch's.
		err = s.maximize(ctx)
	}
	f.cov, f.passes = s.cov, s.passes
	return err
}

// draw makes sure of neighbourhoods that suit c.
func (s *sketch) draw(ctx context.Context, c *Covariance) (err error) {
	if !s.suits(c) {
		ix := s.sites.index(c)
		s.sets, err = ordering{ix, ix.tree.Scattered()}.neighbourhoods(ctx, halved(s.neighbors), sketchSize)
	}
	return err
}

// scan finds the likeliest guess. The likelihood is flat wherever a range is far too
// short, so it tries ranges from the samples' spacing to their extent, at several
// vertical ratios, and then a few azimuths.
func (s *sketch) scan(ctx context.Context) error {
	for _, vertical := range s.verticalRatios() {
		if err := s.tryRanges(ctx, guess{reach: s.sites.extent(), minor: 1, vertical: vertical}); err != nil {
			return err
		}
	}
	if math.IsInf(s.likelihood, -1) {
		return errOverflow
	}
	if !s.cov.isOpen(azimuthTerm) {
		return nil
	}
	g := s.guess
	s.sets, s.likelihood = s.bestSets, math.Inf(-1) // An isotropic start could not turn.
	for g.minor = 0.7; g.azimuth < 180; g.azimuth += 45 {
		if err := s.try(ctx, g); err != nil {
			return err
		}
	}
	return nil
}

func (s *sketch) tryRanges(ctx context.Context, g guess) error {
	c := s.fill(g)
	if err := s.draw(ctx, &c); err != nil {
		return err
	}
	if !s.cov.isOpen(rangeTerm) {
		return s.try(ctx, g)
	}
	const steps = 5
	longest := g.reach
	shortest := min(longest/10, 3*s.sets.spacing())
	for k := range steps {
		g.reach = shortest * math.Pow(longest/shortest, float64(k)/steps)
		if err := s.try(ctx, g); err != nil {
			return err
		}
	}
	return nil
}

func (s *sketch) try(ctx context.Context, g guess) error {
	c := s.fill(g)
	score, err := s.evaluate(ctx, c, nil)
	if p := score.profile(&c); err == nil && p.logLikelihood()/score.count > s.likelihood {
		s.guess, s.best, s.bestSets, s.likelihood = g, p.applyTo(c), s.sets, p.logLikelihood()/score.count
	}
	return err
}

// verticalRatios spans massive to finely layered ground. The shape of the
// sampled box joins in if it is far from those, as when depth has its own unit.
func (f *field) verticalRatios() []float64 {
	if !f.cov.isOpen(verticalTerm) {
		return []float64{1}
	}
	ratios, span := []float64{1, 1.0 / 6, 1.0 / 36}, f.sites.span
	if box := span[2] / math.Hypot(span[0], span[1]); box > 6 || box < 1.0/200 {
		ratios = append(ratios, box)
	}
	return ratios
}

// spacing returns a typical distance to the nearest earlier sample, in the
// search metric, leaving out twins.
func (v *vecchia) spacing() float64 {
	order, distances := v.tree.Order(), []float64{}
	for k := range v.batches() {
		members := v.batch(k)
		nearest, own := members[0], members[(v.size-1)*vec.Batch]
		if int(nearest) < len(order) {
			p, q := v.points[order[nearest]], v.points[order[own]]
			if lag := v.chart.metric.apply(near.Point{p[0] - q[0], p[1] - q[1], p[2] - q[2]}); lag != (near.Point{}) {
				distances = append(distances, math.Sqrt(dot(lag, lag)))
			}
		}
	}
	if len(distances) == 0 {
		return v.extent()
	}
	slices.Sort(distances)
	return distances[len(distances)/2]
}
