package gp

import (
	"context"

	"github.com/anamorph/anamorph/internal/par"
	"github.com/anamorph/anamorph/internal/vec"
)

// A factor is the sparse U, with UUᵀ the inverse of a field's covariance.
type factor struct {
	*vecchia
	cov     Covariance
	columns []vec.Lanes
	score   score
	// terms is nil without covariates.
	terms *regression
	// byPosition has room for the blanks, and w and o for the unused lanes.
	byPosition, w, o []float64
}

func (f *field) factor(ctx context.Context) (u *factor, err error) {
	v := f.sets
	if !f.factored {
		if f.score, err = f.evaluate(ctx, f.cov, nil); err != nil {
			return nil, err
		}
	}
	u = &factor{vecchia: v, cov: f.cov, columns: f.columns, score: f.score, byPosition: make([]float64, v.count+v.size)}
	u.w, u.o = make([]float64, v.batches()*vec.Batch), make([]float64, v.batches()*vec.Batch)
	vec.Fill(u.byPosition[:v.count], 1)
	if err := u.whiten(ctx, u.o); err != nil {
		return nil, err
	}
	u.terms, err = u.regression(ctx, f)
	return u, err
}

// whiten sets dst = Uᵀ·byPosition.
func (u *factor) whiten(ctx context.Context, dst []float64) error {
	return par.Spans(u.batches(), 256, func(_, first, end int) error {
		b := borrowBatch(u.size, 1)
		defer batches.Put(b)
		for k := first; k < end; k++ {
			vec.Gather(vec.Flat(b.vectors), u.byPosition, u.batch(k))
			*(*vec.Lanes)(dst[k*vec.Batch:]) = vec.BatchDot(u.columns[k*u.size:][:u.size], b.vectors)
		}
		return ctx.Err()
	})
}

// profile returns the likelihood of latent values, at the best mean, effects and scale.
func (u *factor) profile(ctx context.Context, z []float64) (profile, error) {
	vec.Gather(u.byPosition[:u.count], z, u.tree.Order())
	vec.ShiftScale(u.byPosition[:u.count], u.byPosition[:u.count], -u.cov.Mean.value, 1)
	err := u.whiten(ctx, u.w)
	effects, penalty := u.terms.remove(u.w)
	u.score.ww, u.score.wo = vec.Dot(u.w, u.w)+penalty, vec.Dot(u.w, u.o)
	p := u.score.profile(&u.cov)
	p.estimate = effects
	return p, err
}

// gradient writes that of the last profile in z, which is −UUᵀr over the scale.
func (u *factor) gradient(dz []float64, p profile) {
	vec.AddAffine(u.w, u.o, -p.shift, 0)
	sums := u.byPosition
	clear(sums)
	for k := range u.batches() {
		w, members := (*vec.Lanes)(u.w[k*vec.Batch:]), u.batch(k)
		for i := range u.size {
			column, at := &u.columns[k*u.size+i], (*[vec.Batch]int32)(members[i*vec.Batch:])
			for l := range at {
				sums[at[l]] += column[l] * w[l]
			}
		}
	}
	for position, i := range u.tree.Order() {
		dz[i] = -sums[position] / p.scale
	}
}
