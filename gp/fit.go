package gp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/anamorph/anamorph/internal/par"
	"github.com/anamorph/anamorph/warp"
)

// Options say what to fit. The zero value is no warping and one exponential
// structure.
type Options struct {
	// Warping is started from the data as [warp.Fit] leaves it, and then
	// trained with the covariances. With nil the latent columns are the data.
	Warping warp.Warping
	// NoTrain leaves the warping as [warp.Initialize] makes it.
	NoTrain bool
	// Covariances holds none, one for all latent columns, or one for each.
	Covariances []Covariance
	// Neighbors is how many earlier samples the likelihood conditions each one
	// on. The default is 31.
	Neighbors int
	// Signed lets predictions be negative even where no sample is.
	Signed bool
	// Progress, unless nil, is told the number of passes over the samples so
	// far. Calls come from several goroutines, but one at a time.
	Progress func(passes int)
}

const (
	defaultFitNeighbors = 31
	maxNeighbors        = 1000
)

// halved returns how many neighbours serve where a quarter of the work matters more than
// the last digits of the parameters. Few are not made fewer.
func halved(neighbors int) int { return max(neighbors/2, min(neighbors, defaultFitNeighbors/2)) }

func checkNeighbors(n int) error {
	if n < 0 || n > maxNeighbors {
		return fmt.Errorf("the number of neighbours must be from 1 to %d, not %d", maxNeighbors, n)
	}
	return nil
}

// Fit returns the model of greatest likelihood. An elementwise warping fits
// each variable by itself, on the rows that have it, and then their [Coupling]. A
// mixing one uses the rows that have any variable.
func Fit(ctx context.Context, samples Samples, o Options) (*Model, error) {
	return fitFrom(ctx, samples, o, nil)
}

// fitFrom is Fit, which saves searches if the samples are a fold of another model's.
func fitFrom(ctx context.Context, samples Samples, o Options, part *fold) (*Model, error) {
	if err := cmp.Or(samples.Check(), checkNeighbors(o.Neighbors)); err != nil {
		return nil, err
	}
	if o.Warping == nil {
		o.Warping = warp.Identity()
	}
	s := settings{cmp.Or(o.Neighbors, defaultFitNeighbors), o.NoTrain, samples.nonNegative()}
	if o.Signed {
		clear(s.nonNegative)
	}
	return (&fitter{settings: s, warping: o.Warping, covariances: o.Covariances, fold: part, countPass: passCounter(o.Progress)}).fit(ctx, samples.clone())
}

func (c *Covariance) forgetStarts() {
	for _, at := range c.fittedSlots() {
		*c.param(at) = Free()
	}
}

// A fitter is one call of Fit.
type fitter struct {
	settings
	warping     warp.Warping
	covariances []Covariance
	fold        *fold // or nil
	countPass   func()
}

// passCounter returns what tells progress, which may be nil, of one more pass.
func passCounter(progress func(passes int)) func() {
	var mu sync.Mutex
	var passes int
	return func() {
		if progress != nil {
			mu.Lock()
			defer mu.Unlock()
			passes++
			progress(passes)
		}
	}
}

func (f *fitter) fit(ctx context.Context, samples Samples) (*Model, error) {
	for _, c := range f.covariances {
		if err := c.check(len(samples.Coords)); err != nil {
			return nil, err
		}
	}
	shape := f.warping.Shape()
	if shape.In > 0 && shape.In != len(samples.Values) {
		return nil, fmt.Errorf("the warping takes %d variables, and the samples have %d", shape.In, len(samples.Values))
	}
	if err := checkUnmixed(shape, len(samples.Values), f.covariances...); err != nil {
		return nil, err
	}
	groups := samples.groups(shape.Elementwise)
	fits := make([]groupFit, len(groups))
	err := par.For(len(groups), func(k int) (err error) {
		fit := f.fitPlainly
		if outliers := f.covariance(k).Outliers; outliers.IsFitted() || outliers.value > 0 {
			fit = f.fitRobustly
		}
		fits[k], err = fit(ctx, groups[k], k, len(groups), samples.Len())
		return err
	})
	if err != nil {
		return nil, err
	}
	m := &Model{samples: samples, settings: f.settings, warping: fits[0].warping}
	var warpings []warp.Warping
	for k, fit := range fits {
		if gaps := samples.Len() - groups[k].Len(); gaps > 0 {
			m.report.Notices = append(m.report.Notices, Notice{groups[k].variable(), fmt.Sprintf("gaps leave out %d of the %d rows", gaps, samples.Len())})
		}
		warpings, m.latents = append(warpings, fit.warping), append(m.latents, fit.latents...)
		m.report.add(fit.report)
	}
	if len(fits) > 1 {
		m.warping = warp.PerColumn(warpings...)
	}
	if m, err = m.conditioned(); err != nil {
		return nil, err
	}
	return m.couple(ctx)
}

// checkUnmixed refuses what only a variable's own latent column can have.
func checkUnmixed(shape warp.Shape, variables int, covariances ...Covariance) error {
	if !shape.Elementwise && variables > 1 && slices.ContainsFunc(covariances, func(c Covariance) bool { return c.Outliers.role != unstated || c.Spike.role != unstated }) {
		return errors.New("outliers and spike belong to one variable, so a warping that mixes variables cannot have them; use an elementwise one")
	}
	return nil
}

// covariance returns the one that is asked for in a latent column.
func (f *fitter) covariance(column int) Covariance {
	if len(f.covariances) == 0 {
		return Covariance{}
	}
	return f.covariances[min(column, len(f.covariances)-1)]
}

// A groupFit is one group's share of a model.
type groupFit struct {
	warping warp.Warping
	latents []Latent
	report  Report
}

// fitPlainly fits the k-th of some groups, which are drawn from so many rows.
func (f *fitter) fitPlainly(ctx context.Context, g group, k, groups, rows int) (fit groupFit, err error) {
	j, err := f.fitGroup(ctx, g, k, groups)
	if err != nil {
		return fit, err
	}
	fit.warping, fit.latents = j.warping, j.conclude(&fit.report, rows)
	return fit, nil
}

// fitGroup fits the k-th of some groups.
func (f *fitter) fitGroup(ctx context.Context, all group, k, groups int) (*joint, error) {
	noiseless := slices.ContainsFunc(f.covariances, func(c Covariance) bool { return c.Noise == Fixed(0) })
	j := &joint{group: all.withoutRepeats(noiseless), warping: groupWarping(f.warping, k, groups)}
	j.repeats = all.Len() - j.Len()
	if j.Len() == 0 {
		return nil, j.blame(errNoRows)
	}
	where, basis := j.sites(), j.basis()
	j.layout = newSites(j.Flat()).layout()
	wanted := func(column int) Covariance {
		c := f.covariance(column).withDefaults(where.dim, j.layout)
		if c.Spike.IsFitted() {
			c.Spike = Fixed(slices.Min(j.Values[0]))
		}
		return c
	}
	j.group = j.withSpike(wanted(k))
	if err := cmp.Or(j.checkEnough(wanted(k)), j.checkExact(wanted(k))); err != nil {
		return nil, err
	}
	if f.fold != nil {
		j.Weights = f.fold.weights(k, j.group)
	}
	z, err := j.startWarping(ctx, f.noTrain)
	if err != nil {
		return nil, j.locate(err)
	}
	if columns := groups * len(z); len(f.covariances) > 1 && len(f.covariances) != columns {
		return nil, fmt.Errorf("there are %d covariances for %d latent columns", len(f.covariances), columns)
	}
	for c := range z {
		column := &field{sites: where, neighbors: f.neighbors, progress: f.countPass, cov: wanted(k + c), basis: basis, keepFactor: j.tape != nil || basis != nil}
		column.setValues(z[c])
		if err := cmp.Or(j.checkEnough(column.cov), j.checkVaries(column)); err != nil {
			return nil, err
		}
		if f.fold != nil {
			column.ofFold = true
			if column.sets, err = f.fold.neighbourhoods(ctx, k, c, j.group, where); err != nil {
				return nil, err
			}
		}
		j.fields = append(j.fields, column)
	}
	return j, j.locate(j.fit(ctx))
}

// groupWarping returns the part of a warping that the k-th of some groups has.
func groupWarping(w warp.Warping, k, groups int) warp.Warping {
	if groups == 1 {
		return w
	}
	return warp.Column(w, k)
}

// checkEnough asks for two samples for each fitted parameter.
func (j *joint) checkEnough(c Covariance) error {
	slots := c.fittedSlots()
	if count := len(slots) + j.design().terms(); j.Len() < 2*count && len(slots) > 1 {
		return j.blame(fmt.Errorf("%w: fitting %d parameters takes at least %d, and there are %d distinct ones; add samples or state the covariance",
			ErrTooFew, count, 2*count, j.Len()))
	}
	if j.layout.rank == 0 && slices.ContainsFunc(slots, func(at slot) bool { return at.term.isRange() }) {
		return j.blame(fmt.Errorf("%w: all are at one place, so no range can be fitted; check the coordinates or state the covariance", ErrTooFew))
	}
	return nil
}

func isConstant(values []float64) bool { return slices.Min(values) == slices.Max(values) }

func (j *joint) checkVaries(f *field) error {
	if isConstant(f.z) && slices.ContainsFunc(f.cov.fittedSlots(), func(at slot) bool { return at.term != meanTerm }) {
		return j.blame(warp.ErrConstant)
	}
	return nil
}
