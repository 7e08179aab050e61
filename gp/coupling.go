package gp

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/anamorph/anamorph/internal/cols"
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
	all := m.samples.group(cols.Sequence(len(m.parts)))
	if distinct := all.withoutRepeats(false); distinct.Len() < all.Len() {
		return m.coupleOn(ctx, distinct.rows)
	}
	loans, p, err := m.arrangeLoans(ctx)
	if err != nil {
		return nil, err
	}
	n := len(m.parts)
	c := &Coupling{Ground: cols.New(n, n), Noise: cols.New(n, n), Loans: loans, Whole: m.findWhole()}
	if err := par.For(len(p.overlaps), func(i int) error { return p.correlate(ctx, c, p.overlaps[i]) }); err != nil {
		return nil, err
	}
	makeDefinite(c.Ground)
	makeDefinite(c.Noise)
	m.coupling = c
	m.tie()
	return m, nil
}

// coupleOn fits the coupling to some rows. In a copy of a row every variable's error is
// nearly 0, which would pass for correlated noise.
func (m *Model) coupleOn(ctx context.Context, rows []int) (*Model, error) {
	some, err := m.Subset(rows)
	if err == nil {
		some, err = some.couple(ctx)
	}
	if err != nil {
		return nil, err
	}
	some.samples = m.samples
	return some.conditioned()
}

// arrangeLoans may change the model's covariances. It returns the study of the last.
func (m *Model) arrangeLoans(ctx context.Context) ([]Loan, *study, error) {
	loans, p, err := m.fitLoans(ctx)
	if err != nil {
		return nil, nil, err
	}
	if changed, err := m.adoptShapes(ctx, p.pool, loans); err != nil || !changed {
		return loans, p, err
	}
	if _, err := m.conditioned(); err != nil {
		return nil, nil, err
	}
	return m.fitLoans(ctx)
}

// A study is a pool, with what fitting its coupling takes.
type study struct {
	*pool
	overlaps []overlap
	roster   *roster // nil unless scattered gaps give each pair of variables its own overlap
}

func (m *Model) newStudy(ctx context.Context) (s *study, err error) {
	const manyOverlaps = 10
	p := m.newPool()
	if s = (&study{pool: p, overlaps: p.findOverlaps()}); len(s.overlaps) > manyOverlaps {
		s.roster, err = p.newRoster(ctx)
	}
	return s, err
}
