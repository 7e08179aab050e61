package gp

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/optim"
	"github.com/anamorph/anamorph/internal/par"
	"github.com/anamorph/anamorph/internal/vec"
)

// A Coupling ties together variables that each have their own warping and covariance.
type Coupling struct {
	// Ground is the correlation, on the latent scale, between what is new in two
	// variables' ground at a place, given the ground around it. Noise is that of
	// their noise in one sample. Both are positive definite.
	Ground [][]float64 `json:"ground"`
	Noise  [][]float64 `json:"noise"`
	// Loans has an entry for each variable.
	Loans []Loan `json:"loans"`
	// Whole is nil unless some variables are plainly parts of one.
	Whole *Whole `json:"whole,omitempty"`
}

// Coupling returns nil if there is one variable, or if the warping mixes them.
func (m *Model) Coupling() *Coupling { return m.coupling.clone() }

func (c *Coupling) clone() *Coupling {
	if c == nil {
		return nil
	}
	copied := &Coupling{Ground: cols.Clone(c.Ground), Noise: cols.Clone(c.Noise)}
	for _, l := range c.Loans {
		copied.Loans = append(copied.Loans, Loan{slices.Clone(l.From), cols.Clone(l.Moments)})
	}
	if w := c.Whole; w != nil {
		copied.Whole = &Whole{slices.Clone(w.Parts), w.Total, w.Filled}
	}
	return copied
}

func (c *Coupling) check(variables int, elementwise bool) error {
	if c == nil {
		return nil
	}
	sound := elementwise && variables > 1 && len(c.Loans) == variables && c.Whole.isSound(variables)
	for _, r := range [][][]float64{c.Ground, c.Noise} {
		sound = sound && len(r) == variables && lowerRoot(r) != nil
		for j := range r {
			sound = sound && r[j][j] == 1
		}
	}
	for j, l := range c.Loans {
		sound = sound && l.isSound(j, variables)
	}
	if !sound {
		return errors.New("its correlations do not match its variables")
	}
	return nil
}

// lowerRoot returns the Cholesky factor of a matrix, or nil unless that is
// symmetric and positive definite.
func lowerRoot(rows [][]float64) mat.Triangular {
	n := len(rows)
	if n == 0 || slices.ContainsFunc(rows, func(row []float64) bool {
		return len(row) != n || vec.Outside(row, -math.MaxFloat64, math.MaxFloat64) >= 0
	}) {
		return nil
	}
	entries := slices.Concat(rows...)
	var factor mat.Cholesky
	if s := mat.NewSymDense(n, entries); !mat.Equal(s, mat.NewDense(n, n, entries)) || !factor.Factorize(s) {
		return nil
	}
	return factor.RawU().TTri()
}

// couple completes a fitted model with what ties its variables together.
func (m *Model) couple(ctx context.Context) (*Model, error) {
	if len(m.parts) < 2 {
		return m, nil
	}
	p, n := m.newPool(), len(m.parts)
	c := &Coupling{Ground: cols.New(n, n), Noise: cols.New(n, n), Whole: m.findWhole()}
	var err error
	if c.Loans, p, err = m.arrangeLoans(ctx, p); err != nil {
		return nil, err
	}
	if err := p.correlateAll(ctx, c); err != nil {
		return nil, err
	}
	makeDefinite(c.Ground)
	makeDefinite(c.Noise)
	m.coupling = c
	m.tie()
	return m, nil
}

// arrangeLoans may change the model's covariances, and then returns a new pool.
func (m *Model) arrangeLoans(ctx context.Context, p *pool) ([]Loan, *pool, error) {
	loans, err := p.fitLoans(ctx)
	if err != nil {
		return nil, nil, err
	}
	if changed, err := m.adoptShapes(ctx, p, loans); err != nil || !changed {
		return loans, p, err
	}
	if _, err := m.conditioned(); err != nil {
		return nil, nil, err
	}
	p = m.newPool()
	loans, err = p.fitLoans(ctx)
	return loans, p, err
}

// An overlap is some pairs of variables that share the same rows.
type overlap [][2]int

func (p *pool) overlaps() (all []overlap) {
	byRows := map[string]int{}
	for j := range p.members {
		for k := range j {
			bits := make([]byte, p.Len()/8+1)
			for _, row := range p.shared(j, k) {
				bits[row/8] |= 1 << (row % 8)
			}
			if byRows[string(bits)] == 0 {
				all = append(all, nil)
				byRows[string(bits)] = len(all)
			}
			at := byRows[string(bits)] - 1
			all[at] = append(all[at], [2]int{j, k})
		}
	}
	return all
}

func (p *pool) shared(j, k int) []int {
	a, b := &p.members[j], &p.members[k]
	return p.rows(func(row int) bool { return a.has(row) && b.has(row) })
}

// Scattered gaps give each pair of variables its own overlap. Beyond manyOverlaps, one
// that has a fifth of the rows takes its neighbours from the pool's wideNeighbors, and
// only fewNeighbors of them. Any that both variables share will show their correlation.
const manyOverlaps, wideNeighbors, fewNeighbors = 10, 63, 11

func (p *pool) correlateAll(ctx context.Context, c *Coupling) (err error) {
	overlaps := p.overlaps()
	var wide *vecchia
	if len(overlaps) > manyOverlaps {
		if wide, err = p.sites().ordering(&p.members[0].Covariance).neighbourhoods(ctx, wideNeighbors, 2*spreadSize); err != nil {
			return err
		}
	}
	return par.For(len(overlaps), func(i int) error { return p.correlate(ctx, c, overlaps[i], wide) })
}

// fewestShared is the fewest samples that tell anything of a correlation.
const fewestShared = 10

// correlate estimates the correlations of an overlap's pairs. Wide may be nil.
func (p *pool) correlate(ctx context.Context, c *Coupling, o overlap, wide *vecchia) (err error) {
	var sets *vecchia
	rows := p.shared(o[0][0], o[0][1])
	switch {
	case len(rows) < fewestShared:
		for _, pair := range o {
			c.Ground[pair[0]][pair[1]] = p.impliedCorrelation(c.Loans, pair[0], pair[1])
		}
		return nil
	case wide != nil && 5*len(rows) >= p.Len():
		sets, err = wide.among(ctx, rows, fewNeighbors)
		rows = cols.Sequence(p.Len())
	default:
		sets, err = p.spread(ctx, rows, &p.members[o[0][0]].Covariance)
	}
	if err != nil {
		return err
	}
	errs := make([]innovations, len(p.members))
	for j := range errs {
		if v := &p.members[j]; slices.ContainsFunc(o, func(pair [2]int) bool { return pair[0] == j || pair[1] == j }) {
			if errs[j], err = v.innovations(ctx, sets, rows, v.z); err != nil {
				return err
			}
			standardize(errs[j].columns[0])
		}
	}
	return par.For(len(o), func(i int) (err error) {
		j, k := o[i][0], o[i][1]
		c.Ground[j][k], c.Noise[j][k], err = fitCorrelations(ctx, errs[j], errs[k])
		return err
	})
}

// standardize gives errors a mean square of 1, after it has held back wild ones.
func standardize(w []float64) {
	const wild = 4
	for _, limit := range []float64{wild, math.Inf(1)} {
		if squares := vec.Dot(w, w); squares > 0 {
			vec.Affine(w, w, math.Sqrt(float64(len(w))/squares), 0)
		}
		vec.Clamp(w, w, -limit, limit)
	}
}

// fitCorrelations returns the likeliest correlations of two variables' ground and
// noise. That of a pair of innovations is ρ = ground·gⱼgₖ + noise·nⱼnₖ. Early samples
// in max-min order are nearly all ground, and late ones have more noise, which tells
// the two apart. Priors draw them toward 0 and toward each other.
func fitCorrelations(ctx context.Context, a, b innovations) (ground, noise float64, err error) {
	const bound, apart = 0.999, 0.3
	n := float64(len(a.ground))
	loss := func(r, grad []float64) (total float64, _ error) {
		difference := (r[0] - r[1]) / apart
		total = (difference*difference - math.Log(1-r[0]*r[0]) - math.Log(1-r[1]*r[1])) / 2
		grad[0], grad[1] = difference/apart+r[0]/(1-r[0]*r[0]), -difference/apart+r[1]/(1-r[1]*r[1])
		for i, x := range a.columns[0] {
			y, ground, noise := b.columns[0][i], a.ground[i]*b.ground[i], a.noise[i]*b.noise[i]
			rho := r[0]*ground + r[1]*noise
			left := 1 - rho*rho
			distance := (x*x + y*y - 2*rho*x*y) / left
			slope := (rho*(distance-1) - x*y) / left
			total, grad[0], grad[1] = total+(math.Log(left)+distance)/2, grad[0]+slope*ground, grad[1]+slope*noise
		}
		grad[0], grad[1] = grad[0]/n, grad[1]/n
		return total / n, nil
	}
	start := vec.Dot(a.columns[0], b.columns[0]) / n
	result, err := optim.Minimize(ctx, optim.Problem{Eval: loss, Lower: []float64{-bound, -bound}, Upper: []float64{bound, bound}},
		[]float64{start, start}, optim.Settings{MaxIterations: 30, GradientTolerance: 0.01 / n})
	if err != nil {
		return 0, 0, err
	}
	return result.X[0], result.X[1], nil
}

// impliedCorrelation returns that of the ground of two variables that share no
// samples, from the slope of the sparser one on the map of the other.
func (p *pool) impliedCorrelation(loans []Loan, j, k int) float64 {
	const bound = 0.95
	if len(p.members[j].byPosition) > len(p.members[k].byPosition) {
		j, k = k, j
	}
	at, sill := 1+slices.Index(loans[j].From, k), p.members[j].Covariance.PartialSill()
	if at == 0 || sill == 0 {
		return 0
	}
	slope := loans[j].Moments[0][at] / loans[j].Moments[at][at]
	return min(max(slope*math.Sqrt(p.members[k].Covariance.PartialSill()/sill), -bound), bound)
}

// makeDefinite turns the lower triangle of pairwise estimates into a correlation
// matrix, by raising the eigenvalues that are next to zero or below it.
func makeDefinite(r [][]float64) {
	const least = 1e-3
	n := len(r)
	s := mat.NewSymDense(n, nil)
	for j := range r {
		r[j][j] = 1
		for k := range j + 1 {
			s.SetSym(j, k, r[j][k])
		}
	}
	var eigen mat.EigenSym
	eigen.Factorize(s, true)
	for i, value := range eigen.RawValues() {
		if value < least {
			s.SymRankOne(s, least-value, mat.NewVecDense(n, mat.Col(nil, i, eigen.RawQ())))
		}
	}
	for j := range r {
		for k := range j {
			r[j][k] = s.At(j, k) / math.Sqrt(s.At(j, j)*s.At(k, k))
			r[k][j] = r[j][k]
		}
	}
}
