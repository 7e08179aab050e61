package warp

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/linear"
	"github.com/anamorph/anamorph/internal/vec"
)

// learnIncomplete fits a mixing chain to rows with limits and gaps.
//
// The leading elementwise links learn from each column's own values and limits, and then
// stand still. The others learn from completed rows (Wei and Tanner, 1990). Those come
// from a Gaussian, of the log-ratios for a composition, which is cheap to iterate. Links
// that are not affine then complete the rows themselves, and learn again.
func learnIncomplete(ctx context.Context, w Warping, p partial, weights []float64, train bool) (Warping, Report, error) {
	if err := checkWidth(w.Shape().In, len(p.x)); err != nil {
		return nil, Report{}, err
	}
	if _, err := completeRows(nil, p.x); err != nil {
		return nil, Report{}, err
	}
	var rows []int32
	for i := range p.x[0] {
		if _, gaps := p.count(i); gaps < len(p.x) && (weights == nil || weights[i] > 0) {
			rows = append(rows, int32(i))
		}
	}
	if weights == nil {
		weights = slices.Repeat([]float64{1}, len(p.x[0]))
	}
	w, report, err := incomplete{p.subset(rows), cols.Pick(weights, rows)}.learn(ctx, w, trainer{startsOnly: !train})
	return w, report, inRows(err, func(row int) int { return int(rows[row]) })
}

// incomplete is a table whose rows all have some value and some weight.
type incomplete struct {
	partial
	weights []float64
}

func (d incomplete) learn(ctx context.Context, w Warping, how trainer) (Warping, Report, error) {
	lead, rest := splitAtMixing(w)
	pursues := Links(rest)[0].Spec().Kind == "ppmt"
	if pursues { // its marginal curves can use the limits as they are
		if lead == nil {
			lead = Auto()
		} else {
			lead = Chain(lead, Auto())
		}
	}
	if lead == nil {
		return d.learnMixing(ctx, rest, how)
	}
	unclosed := how
	unclosed.leavesOpen = true
	lead, report, err := learnAsGiven(ctx, lead, d.partial, d.weights, unclosed)
	if err == nil && pursues {
		lead, err = Load(frozen(lead.Spec()))
	}
	if err == nil {
		d.partial, _, err = d.through(lead)
	}
	if err != nil {
		return nil, Report{}, err
	}
	mixing, later, err := d.learnMixing(ctx, rest, how)
	if err != nil {
		return nil, Report{}, blame(err, []Warping{lead, rest}, 1)
	}
	w = Chain(lead, mixing)
	report.Runs, report.OnBounds, report.FilledGaps = append(report.Runs, later.Runs...), OnBounds(w), later.FilledGaps
	return w, report, nil
}

func (d incomplete) learnMixing(ctx context.Context, rest Warping, how trainer) (Warping, Report, error) {
	for j := range d.x {
		s, err := newSample(d.x[j:j+1], d.weights)
		if s.sides = pickSides(d.sides(j), s.rows); err == nil {
			err = s.checkSpread()
		}
		if err != nil {
			return nil, Report{}, inColumn(err, j)
		}
	}
	links, gaussian := Links(rest), PCA()
	var whole *closure
	if head := compositionOf(links[0]); head != nil {
		found, err := d.findClosure(head)
		if err != nil {
			return nil, Report{}, err
		}
		whole, links[0] = &found, head.within(found)
		rest, gaussian = Chain(links...), Chain(links[0], gaussian)
	}
	rough, err := d.roughlyFilled(whole)
	if err != nil {
		return nil, Report{}, err
	}
	model, err := d.settle(ctx, gaussian, rough)
	if e, ok := errors.AsType[*DataError](err); ok && e.Row < 0 {
		// Without a Gaussian of full rank the gaps cannot be filled. The links may yet
		// take the other rows, or say what is wrong with them.
		return learnAsGiven(ctx, rest, partial{x: d.withGapsOf(rough)}, d.weights, how)
	}
	rounds := 1
	if formOf(rest) == curved && d.incompleteShare() > 0.05 {
		rounds = 3
	}
	var report Report
	for round := 0; round < rounds && err == nil; round++ {
		model, report, _, err = d.refit(ctx, rest, model, how)
		if err == nil && model.Shape().Costly {
			rounds = min(rounds, 2)
		}
	}
	report.FilledGaps = true
	return model, report, err
}

func (d incomplete) incompleteShare() (share float64) {
	for i := range d.weights {
		if limits, gaps := d.count(i); limits+gaps > 0 {
			share++
		}
	}
	return share / float64(len(d.weights))
}

// withGapsOf returns a filled table with this one's gaps.
func (d incomplete) withGapsOf(filled [][]float64) [][]float64 {
	x := cols.Clone(filled)
	for j, column := range d.x {
		for i, v := range column {
			if math.IsNaN(v) {
				x[j][i] = v
			}
		}
	}
	return x
}

// settle fits a Gaussian chain by expectation and maximization, on a few thousand rows at most.
func (d incomplete) settle(ctx context.Context, gaussian Warping, rough [][]float64) (Warping, error) {
	const maxRounds, leastGain = 40, 1e-4 // for each value of a row
	// Rows without gaps are the better start, if there are enough: filled gaps hide correlation.
	start := d.withGapsOf(rough)
	rows, _ := completeRows(nil, start)
	if len(rows) < 3*len(d.x) {
		start = rough
	}
	if compositionOf(Links(gaussian)[0]) == nil && d.isFlat(rows) {
		return nil, dataError(-1, -1, "the columns are collinear")
	}
	model, err := Initialize(ctx, gaussian, start, d.weights)
	if err != nil {
		model, err = Initialize(ctx, gaussian, rough, d.weights)
	}
	if err != nil {
		return nil, err
	}
	few, rows := d, spreadRows(len(d.weights))
	if rows != nil {
		few = incomplete{d.subset(rows), cols.Pick(d.weights, rows)}
	}
	for round, last := 0, math.Inf(-1); round < maxRounds; round++ {
		next, _, logProb, err := few.refit(ctx, gaussian, model, trainer{startsOnly: true})
		if err != nil || logProb-last < leastGain*float64(len(d.x)) {
			break // a row at fault is met again, with the whole table
		}
		model, last = next, logProb
	}
	return model, ctx.Err()
}

// isFlat reports whether the given rows lie in a plane, though they are varied and enough not to.
func (d incomplete) isFlat(rows []int32) bool {
	x := d.subset(rows).x
	if len(rows) <= len(x)+1 || checkSpread(x) != nil {
		return false
	}
	white, err := linear.Whiten(linear.Moments(x, cols.Pick(d.weights, rows)))
	return err == nil && white.Rank() < len(x)
}

// refit fits w to the rows as the model completes them. It also returns the mean log
// probability of the incomplete ones under the model.
func (d incomplete) refit(ctx context.Context, w, model Warping, how trainer) (Warping, Report, float64, error) {
	// Copies of a row lessen the noise of the draws. Links that hold rows out, or count
	// them against a prior, would be misled by them.
	const maxCopies, enoughRows = 16, 20_000
	copies := 1
	if formOf(w) != curved && len(d.weights) > 2*len(d.x) {
		copies = min(maxCopies, 1+enoughRows/len(d.weights))
	}
	c, err := newCompleter(model, d.partial, Prior{})
	if err != nil {
		return nil, Report{}, 0, err
	}
	x, origins, err := c.draw(ctx, copies)
	if err == nil && c.lead != nil { // a single copy, since only curved links have a lead here
		x, err = c.values(x)
	}
	if err != nil {
		return nil, Report{}, 0, err
	}
	weights := cols.Pick(d.weights, origins)
	for k, i := range origins {
		if limits, gaps := d.count(int(i)); limits+gaps > 0 {
			weights[k] /= float64(copies)
		}
	}
	w, report, err := learnAsGiven(ctx, w, partial{x: x}, weights, how)
	return w, report, vec.Dot(c.logDet, d.weights) / vec.Sum(d.weights), inRows(err, func(row int) int { return int(origins[row]) })
}

// findClosure settles a composition's closure with half of each upper limit in its place.
// Only rows without a gap can show that they fill the total, but all must fit within it.
func (d incomplete) findClosure(c *composition) (closure, error) {
	x := cols.Clone(d.x)
	var bounded []int32
	for i := range d.weights {
		open := false
		for j := range x {
			if lo, hi := d.interval(j, i); math.IsInf(hi, 1) {
				x[j][i], open = max(lo, 0), true
			} else if lo < hi {
				x[j][i] = hi / 2
			}
		}
		if !open {
			bounded = append(bounded, int32(i))
		}
	}
	if len(bounded) > 0 {
		if found, err := c.findClosure(partial{x: x}.subset(bounded).x); err != nil || !found.remainder {
			return found, err
		}
	}
	return c.findClosure(x)
}

// roughlyFilled returns the table with a first guess for each unknown: its limit, or its
// column's mean, moved well within the row's region.
func (d incomplete) roughlyFilled(whole *closure) ([][]float64, error) {
	x, means := cols.Clone(d.x), make([]float64, len(d.x))
	for j := range x {
		s, _ := newSample(d.x[j:j+1], d.weights)
		means[j] = vec.Dot(s.x[0], s.weights) / float64(len(s.weights))
	}
	row := make([]float64, len(x))
	for i := range d.weights {
		limits, gaps := d.count(i)
		if limits+gaps == 0 {
			continue
		}
		u, err := newUnknowns(d.partial, i, whole)
		if e, ok := errors.AsType[*DataError](err); ok {
			return nil, &DataError{Row: i, Column: e.Column, Err: e.Err}
		}
		u.walk(row, func(k int, lo, hi float64) float64 {
			j := u.order[u.measured+k]
			if whole == nil {
				return min(max(means[j], lo), hi)
			}
			margin := min(0.5, (hi-lo)/2)
			return min(max(math.Log(means[j]/u.units[j]), lo+margin), hi-margin)
		})
		for k, j := range u.order {
			if x[j][i] = row[k] * u.units[j]; whole != nil && whole.anySum && u.measured == 0 {
				x[j][i] = math.NaN()
			}
		}
	}
	return x, nil
}
