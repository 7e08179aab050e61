package gp

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/par"
	"github.com/anamorph/anamorph/internal/vec"
)

// A relation predicts a variable as a smooth function of some known ones, plus a
// spatial process of its own. Correlations alone would miss that such functions bend.
type relation struct {
	curve  curve
	kriger *kriger // whose last covariates are the curve's terms
}

// relationShare is the relation's weight against the correlations. Their errors
// differ, so the blend does better than either.
const relationShare = 2.0 / 3

// relate blends each wanted variable's relation into a belief about measurements,
// at the targets where all clues are exact.
func (m *Model) relate(ctx context.Context, b belief, wanted []int, clues []clue, targets [][]float64, neighbors int) error {
	given, inputs := make([]int, len(clues)), make([][]float64, len(clues))
	rows := slices.DeleteFunc(placedRows(targets), func(i int) bool {
		return slices.ContainsFunc(clues, func(c clue) bool { return math.IsNaN(c.z[i]) || c.sides[i] != 0 })
	})
	for a, c := range clues {
		given[a], inputs[a] = c.variable, c.z
	}
	return par.For(len(wanted), func(w int) error {
		j := wanted[w]
		for some := range slices.Chunk(rows, 1<<15) { // bounds the memory for the terms
			r, err := m.relation(ctx, j, given)
			if err != nil || r == nil {
				return err
			}
			k, err := r.kriger.krige(ctx, slices.Concat(cols.PickRows(targets, some), r.curve.terms(cols.PickRows(inputs, some))), neighbors, false)
			if err != nil {
				return err
			}
			for t, i := range some {
				b.mean[j][i] += relationShare * (k.Mean[t] - b.mean[j][i])
				b.variance[j][i] += relationShare * (k.Variance[t] + r.kriger.Covariance.Noise.value - b.variance[j][i])
			}
		}
		return nil
	})
}

// relations holds those that have been fitted, so that pieces of a table share them.
type relations = sync.Map

// relation returns nil if too few samples have all the variables.
func (m *Model) relation(ctx context.Context, j int, given []int) (*relation, error) {
	key := fmt.Sprint(j, given)
	if r, ok := m.relations.Load(key); ok {
		return r.(*relation), nil
	}
	r, err := m.pool().fitRelation(ctx, j, given, m.settings.neighbors)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		r = nil // The correlations can do without it.
	}
	m.relations.Store(key, r)
	return r, nil
}

func (p *pool) fitRelation(ctx context.Context, j int, given []int, neighbors int) (*relation, error) {
	const fewest, perTerm = 30, 5
	v := &p.members[j]
	rows := p.rows(func(row int) bool {
		return v.has(row) && !slices.ContainsFunc(given, func(k int) bool { return !p.members[k].knows(row) })
	})
	// Most samples must take part, or the variable's own kriging would be the better one.
	if len(rows) < fewest+perTerm*(len(given)+p.design().terms()) || 4*len(rows) < 3*len(v.byPosition) {
		return nil, nil
	}
	g := group{rows: rows, Samples: p.Subset(rows)}
	for _, k := range append([]int{j}, given...) {
		g.Values = append(g.Values, floats.AddTo(make([]float64, len(rows)), cols.Pick(p.members[k].z, rows), cols.Pick(p.means(&p.members[k]), rows)))
	}
	g = g.withoutRepeats(v.Covariance.Noise == Fixed(0))
	f := &field{sites: g.sites(), neighbors: neighbors, progress: func() {}, cov: v.Covariance.withFreeVariances(), keepFactor: true}
	if f.setValues(g.Values[0]); slices.Max(cols.Pick(v.extra, g.rows)) > 0 {
		f.extra = cols.Pick(v.extra, g.rows)
		f.variance = v.Covariance.TotalSill()
	}
	c, err := f.fitCurve(ctx, g.Samples, g.Values[1:])
	if err != nil {
		return nil, err
	}
	f.conclude()
	l := Latent{Trend: f.trend(), MeanVariance: 1 / f.score.oo}
	l.Covariance = f.cov
	return &relation{c, newKriger(f.sites, g.withTerms(c.terms(g.Values[1:])), l, f.readings)}, nil
}

// withFreeVariances returns the form of a fitted covariance, for another scale.
func (c Covariance) withFreeVariances() Covariance {
	if c = c.clone(); c.PartialSill() == 0 {
		c.forgetStarts()
	}
	if c.Mean = Free(); c.Noise != Fixed(0) {
		c.Noise = Free()
	}
	for k := range c.Structures {
		c.Structures[k].Sill = Free()
	}
	return c
}

// withTerms returns the samples with more numeric covariates.
func (s Samples) withTerms(terms [][]float64) Samples {
	s.Covariates = slices.Clone(s.Covariates)
	for _, column := range terms {
		s.Covariates = append(s.Covariates, Covariate{Values: column})
	}
	return s
}

// The widths of a curve's bends to try, in standard deviations of its inputs, and
// their heights, in those of the variable.
var (
	curveWidths  = []float64{1.5, 3}
	curveHeights = []float64{0.2, 0.45, 1}
)

// gainByBending is the log evidence that the best of those can gain by chance.
const gainByBending = 2

// fitCurve fits the field with a straight function of the inputs, and then with the
// curve that has the greatest evidence under that covariance.
func (f *field) fitCurve(ctx context.Context, s Samples, inputs [][]float64) (best curve, err error) {
	straight := newCurve(inputs)
	f.basis = straight.basis(s, inputs, 0)
	if err := f.fit(ctx); err != nil {
		return best, err
	}
	u, err := f.factor(ctx)
	if err != nil {
		return best, err
	}
	best, basis, most := straight, f.basis, math.Inf(-1)
	try := func(c curve, height float64) error {
		f.basis = c.basis(s, inputs, height)
		if u.terms, err = u.regression(ctx, f); err != nil {
			return err
		}
		p, err := u.profile(ctx, f.z)
		if evidence := p.logLikelihood() + u.terms.occam(); evidence > most {
			best, basis, most = c, f.basis, evidence
		}
		return err
	}
	if err := try(straight, 0); err != nil {
		return best, err
	}
	most += gainByBending
	for _, width := range curveWidths {
		bent := straight.bent(inputs, width)
		for _, height := range curveHeights {
			if err := try(bent, height); err != nil {
				return best, err
			}
		}
	}
	f.basis, f.estimate, f.factored = basis, nil, true
	return best, f.regress(ctx)
}

// occam returns what the log-likelihood at the best effects loses when they are
// integrated over their prior.
func (r *regression) occam() float64 {
	return (float64(len(r.columns))*math.Log(r.ridge) - r.precision.LogDet()) / 2
}

// A curve's terms are its standardized inputs, and bends that make it a Gaussian
// process in them: Nyström's features for a Matérn correlation at some knots.
type curve struct {
	centre, scale []float64
	shape         Structure
	knots         [][]float64
	// whitener takes the correlations with the knots to terms with independent effects.
	whitener *mat.TriDense
}

func newCurve(inputs [][]float64) (c curve) {
	for _, column := range inputs {
		mean, sd := stat.PopMeanStdDev(column, nil)
		c.centre, c.scale = append(c.centre, mean), append(c.scale, 1/max(sd, 1/largest))
	}
	return c
}

// bent returns the curve with knots at samples that are each far from the earlier ones.
func (c curve) bent(inputs [][]float64, width float64) curve {
	const maxKnots = 40
	x := c.terms(inputs)
	c.shape = Structure{Kind: Matern32, Sill: Fixed(1), Range: Fixed(2 * width * math.Sqrt(float64(len(x))))}
	room := squaredDistances(x, make([]float64, len(x)))
	next := floats.MinIdx(room)
	vec.Fill(room, math.Inf(1))
	for len(c.knots) < min(maxKnots, len(room)/3) && room[next] > 1e-4 {
		knot := slices.Concat(cols.PickRows(x, []int{next})...)
		c.knots = append(c.knots, knot)
		vec.Min(room, room, squaredDistances(x, knot))
		next = floats.MaxIdx(room)
	}
	byInput := cols.New(len(x), len(c.knots))
	for k, knot := range c.knots {
		for a, v := range knot {
			byInput[a][k] = v
		}
	}
	among := c.correlations(byInput)
	for k := range among {
		among[k][k] += 1e-6
	}
	c.whitener = new(mat.TriDense)
	_ = c.whitener.InverseTri(lowerRoot(among)) // It only warns of the condition number.
	return c
}

func squaredDistances(x [][]float64, from []float64) []float64 {
	squares, lag := make([]float64, len(x[0])), make([]float64, len(x[0]))
	for a, column := range x {
		vec.ShiftScale(lag, column, -from[a], 1)
		vec.AddMul(squares, lag, lag)
	}
	return squares
}

// correlations returns those of standardized inputs with each knot.
func (c curve) correlations(x [][]float64) (columns [][]float64) {
	for _, knot := range c.knots {
		squares := squaredDistances(x, knot)
		vec.Affine(squares, squares, 1/(c.shape.Range.value*c.shape.Range.value), 0)
		c.shape.evaluate(squares, nil)
		columns = append(columns, squares)
	}
	return columns
}

func (c curve) terms(inputs [][]float64) [][]float64 {
	terms := cols.New(len(inputs)+len(c.knots), len(inputs[0]))
	for a, column := range inputs {
		vec.ShiftScale(terms[a], column, -c.centre[a], c.scale[a])
	}
	for k, column := range c.correlations(terms[:len(inputs)]) {
		for t := k; t < len(c.knots); t++ {
			vec.AddAffine(terms[len(inputs)+t], column, c.whitener.At(t, k), 0)
		}
	}
	return terms
}

// basis returns that of the samples' covariates and the curve's terms. The bends keep
// their proportions, times a height, since those are their prior.
func (c curve) basis(s Samples, inputs [][]float64, height float64) *basis {
	b := s.withTerms(c.terms(inputs)).basis()
	for t := len(b.columns) - len(c.knots); t < len(b.columns); t++ {
		if b.scale[t] > 0 {
			vec.Affine(b.columns[t], b.columns[t], height/b.scale[t], 0)
			b.scale[t] = height
		}
	}
	return b
}
