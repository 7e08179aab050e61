package gp

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/near"
	"github.com/anamorph/anamorph/internal/par"
	"github.com/anamorph/anamorph/internal/vec"
)

// A borrower predicts a variable that some rows lack, from all rows once they are
// completed. If the variables have one form of covariance and its samples are
// among its lenders', that is exactly cokriging.
//
// The mean is kriged from the completed rows. Had they been measured, the variance
// would fall from v to v′. It falls by the share of v − v′ that the lenders explain.
type borrower struct {
	completed *kriger
	// explained holds that share at each of the places that were completed, by position.
	places    index
	explained []float64
}

// tie lets the parts borrow as the model's coupling says. The work is put off until
// it is needed.
func (m *Model) tie() {
	if m.coupling == nil {
		return
	}
	m.pool, m.relations = sync.OnceValue(m.newPool), new(relations)
	all := sync.OnceValues(func() ([]*borrower, error) { return m.pool().borrowers(context.Background(), m.coupling.Loans) })
	for j := range m.parts {
		m.parts[j].borrows = len(m.coupling.Loans[j].From) > 0
		m.parts[j].borrower = func() (*borrower, error) {
			borrowers, err := all()
			if err != nil {
				return nil, err
			}
			return borrowers[j], nil
		}
	}
}

// borrowers has nil for a member that all rows have.
func (p *pool) borrowers(ctx context.Context, loans []Loan) ([]*borrower, error) {
	all := make([]*borrower, len(p.members))
	if p.isComplete() {
		return all, nil
	}
	c, err := p.newCompleter(ctx, loans)
	if err != nil {
		return nil, err
	}
	tables, where := p.tables(), p.sites()
	c.complete(tables)
	for j, v := range p.members {
		lacking, explained := []int(nil), []float64(nil)
		for i, row := range c.unknown[j] {
			if !v.has(row) {
				if lacking, explained = append(lacking, row), append(explained, 0); c.rates[j] != nil {
					explained[len(explained)-1] = c.rates[j][i].explained
				}
			}
		}
		if lacking != nil {
			z, l := firstLane(tables[j]), v.Latent
			vec.Add(z, z, p.means(&v))
			l.Covariance.Local = Param{}
			all[j] = newBorrower(newKriger(where, p.Samples, l, readings{z, v.extra}), lacking, explained)
		}
	}
	return all, nil
}

func (p *pool) isComplete() bool {
	return !slices.ContainsFunc(p.members, func(v member) bool { return len(v.byPosition) < p.Len() })
}

// newBorrower takes the share that is explained at each of the rows that were completed.
func newBorrower(completed *kriger, rows []int, explained []float64) *borrower {
	b := &borrower{completed: completed, explained: make([]float64, len(rows))}
	b.places = (&sites{completed.sites.box, cols.Pick(completed.sites.points, rows)}).index(&completed.Covariance)
	vec.Gather(b.explained, explained, b.places.tree.Order())
	return b
}

// A kriged is one latent column at some targets.
type kriged struct {
	Normal
	// plain is the variance without the local share.
	plain []float64
	// excess is the variance over what it would be if all rows had been measured.
	// Nil means 1.
	excess []float64
	// noisy is the share of the variance that comes of the samples' noise.
	noisy []float64
}

// krige returns the ground at some targets, from the kriger's own samples.
func (k *kriger) krige(ctx context.Context, targets [][]float64, neighbors int, detailed bool) (kriged, error) {
	n := len(targets[0])
	out := kriged{Normal: newNormal(n), plain: make([]float64, n)}
	if detailed {
		out.noisy = make([]float64, n)
	}
	for first := 0; first < n; first += krigingPiece {
		end := min(n, first+krigingPiece)
		job := k.start(Normal{out.Mean[first:end], out.Variance[first:end]}, cols.View(targets, first, end), neighbors)
		if job.plain = out.plain[first:end]; detailed {
			job.keep = func(v []vec.Lanes, b *batch, cells []cell, t int) { b.squareWeights(out.noisy[first:], v, cells, t) }
		}
		if err := job.run(ctx); err != nil {
			return out, err
		}
	}
	for i, squares := range out.noisy {
		out.noisy[i] = min(1, squares*k.Covariance.Noise.value/max(out.plain[i], math.SmallestNonzeroFloat64))
	}
	return out, nil
}

// squareWeights writes the sum of the squared weights of each cell's t-th target.
func (b *batch) squareWeights(dst []float64, v []vec.Lanes, cells []cell, t int) {
	weights := b.solveWeights(v)
	squares := vec.BatchDot(weights, weights)
	for lane, c := range cells {
		if t < len(c.targets) {
			dst[c.targets[t]] = squares[lane]
		}
	}
}

// column returns one of the part's latent columns at some targets. Its excess and
// its noisy share are details, which take time.
func (p *part) column(ctx context.Context, c int, targets [][]float64, neighbors int, detailed bool) (kriged, error) {
	own, err := p.krigers[c].krige(ctx, targets, neighbors, detailed)
	if s := p.slackAt(c); s != nil && err == nil {
		full, err := s.full.krige(ctx, targets, neighbors, false)
		own.narrow(full)
		return own, err
	}
	if err != nil || !p.borrows && !detailed {
		return own, err
	}
	b, err := p.borrower()
	if err != nil || b == nil {
		return own, err
	}
	full, err := b.completed.krige(ctx, targets, neighbors, false)
	if err != nil {
		return own, err
	}
	if own.excess = make([]float64, len(own.Mean)); p.borrows {
		own.Mean = full.Mean
	}
	return own, par.Spans(len(own.Mean), 512, func(_, first, end int) error {
		var search near.Searcher
		for i := first; i < end; i++ {
			if own.excess[i] = 1; own.plain[i] > full.plain[i] {
				left := max(full.plain[i]/own.plain[i], 1e-12)
				kept := 1 - (1-left)*b.explainedAt(&search, b.places.place(targets, i))
				own.Variance[i], own.plain[i], own.excess[i] = kept*own.Variance[i], kept*own.plain[i], kept/left
			}
		}
		return ctx.Err()
	})
}

// explainedAt averages the shares at the nearest completed places, by inverse
// squared distance.
func (b *borrower) explainedAt(search *near.Searcher, place near.Point) float64 {
	const nearest = 6
	var sum, total float64
	at := b.places.chart.locate(place)
	for _, position := range search.Nearest(b.places.tree, at, nearest) {
		p := b.places.chart.locate(b.places.points[b.places.tree.Order()[position]])
		lag := near.Point{p[0] - at[0], p[1] - at[1], p[2] - at[2]}
		weight := 1 / min(dot(lag, lag)+1/largest, largest)
		sum, total = sum+weight*b.explained[position], total+weight
	}
	return sum / total
}
