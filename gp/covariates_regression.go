package gp

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/vec"
)

// A basis is the terms of some samples, centred, with the numeric ones in
// standard deviations.
type basis struct {
	columns       [][]float64
	centre, scale []float64
}

// basis returns nil if there are no covariates.
func (s Samples) basis() *basis {
	d, table := s.design(), s.Targets()
	if d == nil {
		return nil
	}
	b, row := &basis{columns: cols.New(d.terms(), s.Len())}, make([]float64, d.terms())
	for i := range s.Len() {
		d.expand(row, table, i)
		for t, v := range row {
			b.columns[t][i] = v
		}
	}
	for _, categories := range d {
		for range max(1, categories) {
			column := b.columns[len(b.centre)]
			mean, sd := stat.PopMeanStdDev(column, nil)
			scale := 1.0
			if categories == 0 {
				if scale = 1 / sd; isConstant(column) {
					scale = 0
				}
			}
			vec.ShiftScale(column, column, -mean, scale)
			b.centre, b.scale = append(b.centre, mean), append(b.scale, scale)
		}
	}
	return b
}

// A regression finds the terms' effects by generalized least squares, as the
// ordinary least squares of whitened columns.
//
// Each effect has a normal prior as wide as the latent column itself. That
// hardly moves one that the samples can tell, and settles the others: terms that
// repeat each other, and a category without samples.
type regression struct {
	columns [][]float64
	// overlap holds each column's own regression on the constant, if the mean is fitted.
	overlap   []float64
	constant  []float64
	ridge     float64
	precision mat.Cholesky // of the effects
}

// newRegression takes the basis and a column of ones, both whitened.
func (f *field) newRegression(columns [][]float64, constant []float64) (*regression, error) {
	r := &regression{columns: columns, overlap: make([]float64, len(columns)), constant: constant, ridge: 1 / f.variance}
	gram, ones := mat.NewSymDense(len(columns), nil), vec.Dot(constant, constant)
	for t, column := range columns {
		if f.cov.Mean.IsFitted() {
			r.overlap[t] = vec.Dot(column, constant) / ones
		}
		for u := range t + 1 {
			gram.SetSym(t, u, vec.Dot(column, columns[u])-r.overlap[t]*r.overlap[u]*ones)
		}
		gram.SetSym(t, t, gram.At(t, t)*(1+1e-12)+r.ridge)
	}
	if !r.precision.Factorize(gram) {
		return nil, errOverflow
	}
	return r, nil
}

// An estimate is the effects of a basis's columns.
type estimate struct {
	*regression
	effects []float64
	// scale is a factor that all variances have taken on since.
	scale float64
}

// remove estimates the effects in whitened residuals, and takes them out. The
// penalty is the prior's share of the sum of squares. A nil regression does nothing.
func (r *regression) remove(w []float64) (e *estimate, penalty float64) {
	if r == nil {
		return nil, 0
	}
	e = &estimate{r, make([]float64, len(r.columns)), 1}
	shared := vec.Dot(r.constant, w)
	for t, column := range r.columns {
		e.effects[t] = vec.Dot(column, w) - r.overlap[t]*shared
	}
	solved := mat.NewVecDense(len(e.effects), e.effects)
	_ = r.precision.SolveVecTo(solved, solved) // It only warns of the condition number.
	for t, column := range r.columns {
		vec.AddAffine(w, column, -e.effects[t], 0)
	}
	return e, r.ridge * floats.Dot(e.effects, e.effects)
}

// residuals returns the latent values less the covariates' effects.
func (f *field) residuals() []float64 {
	if f.estimate == nil {
		return f.z
	}
	residuals := slices.Clone(f.z)
	for t, column := range f.basis.columns {
		vec.AddAffine(residuals, column, -f.estimate.effects[t], 0)
	}
	return residuals
}

// regressPlainly estimates the effects as if the samples were independent.
func (f *field) regressPlainly() error {
	if f.basis == nil {
		return nil
	}
	f.estimate = nil
	for range 2 { // The first round gives the second its noise.
		weight := 1 / math.Sqrt(max(stat.PopVariance(f.residuals(), nil), 1e-6*f.variance))
		columns := cols.New(len(f.basis.columns)+2, len(f.z))
		constant, w, terms := columns[0], columns[1], columns[2:]
		vec.Fill(constant, weight)
		vec.ShiftScale(w, f.z, -f.cov.Mean.value, weight)
		for t, column := range f.basis.columns {
			vec.Affine(terms[t], column, weight, 0)
		}
		r, err := f.newRegression(terms, constant)
		if err != nil {
			return err
		}
		f.estimate, _ = r.remove(w)
	}
	return nil
}

// regression whitens the field's basis. It is nil without one.
func (u *factor) regression(ctx context.Context, f *field) (*regression, error) {
	if f.basis == nil {
		return nil, nil
	}
	columns := cols.New(len(f.basis.columns), len(u.o))
	for t, column := range f.basis.columns {
		vec.Gather(u.byPosition[:u.count], column, u.tree.Order())
		if err := u.whiten(ctx, columns[t]); err != nil {
			return nil, err
		}
	}
	return f.newRegression(columns, u.o)
}

// regress lets the effects and the covariance take turns until neither gains.
func (f *field) regress(ctx context.Context) error {
	const maxTurns = 10
	for turn, last := 0, math.Inf(-1); f.basis != nil; turn++ {
		u, err := f.factor(ctx)
		if err != nil {
			return err
		}
		p, err := u.profile(ctx, f.z)
		if f.adopt(p); err != nil || p.logLikelihood()-last < 2*f.tolerance() || turn == maxTurns {
			return err
		}
		last = p.logLikelihood()
		if err := f.maximize(ctx); err != nil {
			return err
		}
	}
	return nil
}

// trend returns the estimate in the covariates' own units. It moves the field's
// mean to the centre at which its error is independent of the effects'.
func (f *field) trend() *Trend {
	e, b := f.estimate, f.basis
	if e == nil {
		return nil
	}
	var root mat.TriDense
	_ = root.InverseTri(e.precision.RawU()) // as in remove
	t := &Trend{Centre: slices.Clone(b.centre), Effects: make([]float64, len(b.centre)), Errors: cols.New(len(b.centre), len(b.centre))}
	for i, scale := range b.scale {
		if scale > 0 {
			t.Centre[i] += e.overlap[i] / scale
		}
		t.Effects[i] = e.effects[i] * scale
		for k := range t.Errors {
			t.Errors[k][i] = root.At(i, k) * scale * math.Sqrt(e.scale)
		}
	}
	f.cov.Mean.value += floats.Dot(e.overlap, e.effects)
	return t
}
