package gp

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/par"
	"github.com/anamorph/anamorph/internal/vec"
)

// A Loan says which variables stand in for one at the samples that lack it.
type Loan struct {
	From []int `json:"from,omitempty"`
	// Moments holds the mean products of the errors that the variable's own kriging
	// weights make on itself, and then on each lender.
	Moments [][]float64 `json:"moments,omitempty"`
}

// maxLenders bounds the time that a variable with gaps takes, and the slopes that
// few samples have to tell.
const maxLenders = 8

func (l Loan) isSound(own, variables int) bool {
	if len(l.From) == 0 {
		return true
	}
	return len(l.From) <= maxLenders && len(l.Moments) == 1+len(l.From) && lowerRoot(l.Moments) != nil &&
		!slices.ContainsFunc(l.From, func(k int) bool { return k < 0 || k >= variables || k == own })
}

// fitLoans returns one for each variable.
func (m *Model) fitLoans(ctx context.Context) ([]Loan, *study, error) {
	loans := make([]Loan, len(m.parts))
	p, err := m.newStudy(ctx)
	if err != nil || p.isComplete() {
		return loans, p, err
	}
	f, err := p.newFiller(ctx, p.roster != nil)
	if err != nil {
		return nil, nil, err
	}
	tables := p.tables()
	f.fill(tables)
	filled := make([][]float64, len(tables))
	for k, table := range tables {
		filled[k] = firstLane(table)
	}
	return loans, p, par.For(len(loans), func(j int) (err error) {
		loans[j], err = p.fitLoan(ctx, j, filled)
		return err
	})
}

// fitLoan regresses one member on others by generalized least squares. Where one of
// them lacks a value it has its kriged one, which leaves the slope unbiased, so the
// variables need share no sample. A lender's correlation must exceed three standard errors.
func (p *study) fitLoan(ctx context.Context, j int, filled [][]float64) (l Loan, err error) {
	const stdErrors, loanNeighbors = 3, 15
	v := &p.members[j]
	rows, lacking := p.rows(v.has), p.rows(func(row int) bool { return !v.has(row) })
	if len(rows) < fewestShared || len(lacking) == 0 {
		return l, nil
	}
	var sets *vecchia
	if p.roster != nil && len(rows) >= len(lacking) {
		sets, err = p.roster.shared(ctx, j, j, loanNeighbors)
		rows = cols.Sequence(p.Len())
	} else {
		sets, err = p.spread(ctx, rows, &v.Covariance)
	}
	if err != nil {
		return l, err
	}
	errs, err := v.innovator(sets, rows, filled...).innovations(ctx, sets)
	if err != nil {
		return l, err
	}
	own, others, n, worth := errs.columns[0], errs.columns[1:], float64(sets.count), make([]float64, len(filled))
	for k, w := range others {
		product := vec.Dot(own, w)
		squared := product / vec.Dot(own, own) * product / vec.Dot(w, w)
		known := len(slices.DeleteFunc(slices.Clone(lacking), func(row int) bool { return !p.members[k].knows(row) }))
		if worth[k] = squared * float64(known); known > 0 && squared*(n-2) > stdErrors*stdErrors*(1-squared) {
			l.From = append(l.From, k)
		}
	}
	if l.From == nil {
		return l, nil
	}
	slices.SortStableFunc(l.From, func(a, b int) int { return cmp.Compare(worth[b], worth[a]) })
	l.From = l.From[:min(len(l.From), maxLenders, sets.count/fewestShared)]
	columns := append([][]float64{own}, cols.Pick(others, l.From)...)
	l.Moments = cols.New(len(columns), len(columns))
	for a := range columns {
		for b := range a + 1 {
			l.Moments[a][b] = vec.Dot(columns[a], columns[b]) / n
			l.Moments[b][a] = l.Moments[a][b]
		}
		l.Moments[a][a] *= 1 + float64(len(l.From))/n // A ridge allows for the slopes' own errors.
	}
	return l, p.sharpen(ctx, v, l, cols.Pick(rows, sets.owners()), columns[1:])
}

// sharpen makes up for lenders that were kriged at a borrower's samples. Where they
// lend they are measured, and so their errors are larger, with the same slopes. It takes
// the lenders' errors at some rows.
func (p *pool) sharpen(ctx context.Context, v *member, l Loan, rows []int, errs [][]float64) error {
	const mostExplained = 0.9
	stretch, before := slices.Repeat([]float64{1}, len(l.From)), l.rate(1<<len(l.From)-1)
	for a, k := range l.From {
		w, err := p.measuredErrors(ctx, v, &p.members[k], rows, errs[a])
		if err != nil {
			return err
		}
		if len(w) >= fewestShared {
			stretch[a] = math.Sqrt(max(1, vec.Dot(w, w)/float64(len(w))/l.Moments[1+a][1+a]))
		}
	}
	explained := 0.0
	for a, row := range l.Moments[1:] {
		for b := range stretch {
			row[1+b] *= stretch[a] * stretch[b]
		}
		row[0] = vec.Dot(row[1:], before.slopes)
		l.Moments[0][1+a], explained = row[0], explained+row[0]*before.slopes[a]
	}
	l.Moments[0][0] = max(l.Moments[0][0], explained/max(mostExplained, before.explained))
	return nil
}

// measuredErrors returns a lender's errors where it is known, under a borrower's
// covariance. If that is at half of the rows, they are among the given errors.
func (p *pool) measuredErrors(ctx context.Context, v, lender *member, rows []int, errs []float64) ([]float64, error) {
	known := slices.DeleteFunc(cols.Sequence(len(rows)), func(i int) bool { return !lender.knows(rows[i]) })
	if 2*len(known) >= len(rows) {
		return cols.Pick(errs, known), nil
	}
	rows = p.rows(lender.knows)
	sets, err := p.spread(ctx, rows, &v.Covariance)
	if err != nil {
		return nil, err
	}
	own, err := (&member{kriger: v.kriger, readings: lender.readings}).innovator(sets, rows).innovations(ctx, sets)
	return own.columns[0], err
}

// A rate is the regression of a variable's kriging error on those of its lenders.
type rate struct {
	slopes    []float64 // 0 for a lender that is absent
	explained float64   // the share of the variance
}

// rate returns that for the lenders whose bits are set.
func (l Loan) rate(present uint) rate {
	n := len(l.From)
	among, with := mat.NewSymDense(n, nil), make([]float64, n)
	for a := range n {
		if among.SetSym(a, a, l.Moments[1+a][1+a]); present>>a&1 == 1 {
			with[a] = l.Moments[0][1+a]
			for b := range a {
				among.SetSym(a, b, float64(present>>b&1)*l.Moments[1+a][1+b])
			}
		}
	}
	var factor mat.Cholesky
	factor.Factorize(among)
	slopes := make([]float64, n)
	_ = factor.SolveVecTo(mat.NewVecDense(n, slopes), mat.NewVecDense(n, with)) // It only warns of the condition number.
	return rate{slopes, vec.Dot(slopes, with) / l.Moments[0][0]}
}
