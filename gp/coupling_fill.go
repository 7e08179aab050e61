package gp

import (
	"context"
	"slices"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/par"
	"github.com/anamorph/anamorph/internal/vec"
)

// A filler estimates a pool's members at the rows where they are not known. It is
// linear, and works on a table of lanes for each member, so that it treats the samples
// and a simulation's measurements alike.
type filler struct {
	*pool
	unknown [][]int
	weights []*weights // of each member's own samples, at its unknown rows
}

// newFiller, if it is thrifty, takes only as many neighbours as screen off the rest.
func (p *pool) newFiller(ctx context.Context, thrifty bool) (f *filler, err error) {
	f = &filler{p, make([][]int, len(p.members)), make([]*weights, len(p.members))}
	for j, v := range p.members {
		f.unknown[j] = p.rows(func(row int) bool { return !v.knows(row) })
		neighbors := defaultNeighbors
		if thrifty {
			if neighbors, err = v.neighborsToScreen(ctx, cols.PickRows(p.Targets(), spreadOut(f.unknown[j])), neighbors); err != nil {
				return nil, err
			}
		}
		if f.weights[j], err = newWeights(ctx, v.kriger, cols.PickRows(p.Targets(), f.unknown[j]), neighbors); err != nil {
			return nil, err
		}
	}
	return f, nil
}

// tables returns each member's readings in the first lane.
func (p *pool) tables() [][]vec.Lanes {
	tables := make([][]vec.Lanes, len(p.members))
	for j, v := range p.members {
		tables[j] = make([]vec.Lanes, p.Len())
		for _, row := range v.byPosition {
			tables[j][row][0] = v.z[row]
		}
	}
	return tables
}

func firstLane(table []vec.Lanes) []float64 {
	column := make([]float64, len(table))
	for i := range table {
		column[i] = table[i][0]
	}
	return column
}

// krige applies member j's weights to any table. It has a result for each of j's unknown rows.
func (f *filler) krige(j int, table []vec.Lanes) []vec.Lanes {
	samples, kriged := cols.Pick(table, f.members[j].byPosition), make([]vec.Lanes, len(f.unknown[j]))
	for i := range kriged {
		f.weights[j].apply(&kriged[i], samples, i)
	}
	return kriged
}

// fill kriges each table's unknown rows from the member's own samples.
func (f *filler) fill(tables [][]vec.Lanes) {
	for j, table := range tables {
		for i, kriged := range f.krige(j, table) {
			table[f.unknown[j][i]] = kriged
		}
	}
}

// rates returns member j's at each of its unknown rows.
func (f *filler) rates(j int, l Loan) []*rate {
	if len(l.From) == 0 {
		return nil
	}
	rates, byPattern := make([]*rate, len(f.unknown[j])), map[uint]*rate{}
	for i, row := range f.unknown[j] {
		var present uint
		for a, k := range l.From {
			if f.members[k].knows(row) {
				present |= 1 << a
			}
		}
		if byPattern[present] == nil {
			byPattern[present] = new(l.rate(present))
		}
		rates[i] = byPattern[present]
	}
	return rates
}

// A completer is a filler that also borrows.
type completer struct {
	*filler
	loans []Loan
	rates [][]*rate
}

func (p *pool) newCompleter(ctx context.Context, loans []Loan) (*completer, error) {
	f, err := p.newFiller(ctx, false)
	if err != nil {
		return nil, err
	}
	c := &completer{filler: f, loans: loans}
	for j, l := range loans {
		c.rates = append(c.rates, f.rates(j, l))
	}
	return c, nil
}

// complete overwrites the rows that each member lacks. Its weights miss the lenders'
// values there by known errors, and so its own kriged value is corrected by its
// regression on those.
func (c *completer) complete(tables [][]vec.Lanes) {
	filled := make([][]vec.Lanes, len(tables))
	for j, table := range tables {
		filled[j] = slices.Clone(table)
	}
	c.fill(filled)
	_ = par.For(len(tables), func(j int) error {
		estimates := cols.Pick(filled[j], c.unknown[j])
		for a, k := range c.loans[j].From {
			for i, kriged := range c.krige(j, filled[k]) {
				for lane, value := range filled[k][c.unknown[j][i]] {
					estimates[i][lane] += c.rates[j][i].slopes[a] * (value - kriged[lane])
				}
			}
		}
		for i, row := range c.unknown[j] {
			if !c.members[j].has(row) {
				tables[j][row] = estimates[i]
			}
		}
		return nil
	})
}
