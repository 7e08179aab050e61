package gp

import (
	"context"
	"slices"
	"strings"

	"github.com/anamorph/anamorph/internal/cols"
)

// shapeTolerance is the log-likelihood that a lender's shape may cost.
const shapeTolerance = 6

// adoptShapes gives a sparse borrower the covariance of its chief lender, at its own
// scale, unless its samples reject that. They tell little of a range and a noise, and
// may show no structure at all, which would leave nothing to borrow for. It reports
// whether any covariance changed.
func (m *Model) adoptShapes(ctx context.Context, p *pool, loans []Loan) (changed bool, err error) {
	const sparser = 2
	for j, l := range loans {
		if len(l.From) == 0 {
			continue
		}
		v, lender := &p.members[j], &p.members[l.From[0]]
		if len(lender.byPosition) < sparser*len(v.byPosition) || !v.Covariance.isUnstated() || !lender.Covariance.isUnstated() {
			continue
		}
		own, err := p.rescale(ctx, v, v.Covariance)
		if err != nil {
			return false, err
		}
		shape := v.Covariance
		shape.Structures, shape.Noise = slices.Clone(lender.Covariance.Structures), lender.Covariance.Noise
		adopted, err := p.rescale(ctx, v, shape)
		if err != nil {
			return false, err
		}
		if gain := adopted.score.logLikelihood() - own.score.logLikelihood(); gain > -shapeTolerance && shape.PartialSill() > 0 {
			m.adopt(j, adopted, gain)
			changed = true
		}
	}
	return changed, nil
}

// isUnstated reports whether the fit was free to choose the ranges and the variances.
func (c *Covariance) isUnstated() bool {
	return c.scalable() && !slices.ContainsFunc(c.Structures, func(s Structure) bool { return !s.Range.IsFitted() })
}

// rescale returns a member's field under a covariance, at the best mean and scale.
func (p *pool) rescale(ctx context.Context, v *member, c Covariance) (f *field, err error) {
	rows := p.rows(v.has)
	f = &field{sites: v.sites, neighbors: defaultFitNeighbors, progress: func() {}, cov: c, readings: readings{cols.Pick(v.z, rows), cols.Pick(v.extra, rows)}}
	for i := range f.z {
		f.z[i] += c.Mean.value
	}
	if _, err := f.findNeighbourhoods(ctx, &c, len(rows)); err != nil {
		return nil, err
	}
	for range 3 { // The extra variances do not scale with the rest, so one step falls short.
		if f.score, err = f.evaluate(ctx, f.cov, nil); err != nil {
			return nil, err
		}
		f.adopt(f.score.profile(&f.cov))
	}
	return f, nil
}

// adopt replaces a variable's covariance by that of a field.
func (m *Model) adopt(j int, f *field, gain float64) {
	if m.latents[j].Covariance = f.cov; f.cov.Mean.IsFitted() {
		m.latents[j].MeanVariance = 1 / f.score.oo
	}
	r := &m.report
	if r.Columns[j].Flat {
		r.Notices = slices.DeleteFunc(r.Notices, func(n Notice) bool { return n.Variable == j && strings.HasPrefix(n.Text, noStructure) })
	}
	r.LogLikelihood, r.Columns[j].Gain, r.Columns[j].Flat = r.LogLikelihood+gain, r.Columns[j].Gain+gain, false
	r.Notices = append(r.Notices, Notice{j, "it has the ranges and the share of noise of the first variable that it borrows from, which has far more samples"})
}
