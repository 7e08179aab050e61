package gp

import (
	"context"

	"gonum.org/v1/gonum/mat"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/par"
	"github.com/anamorph/anamorph/internal/vec"
)

// A team draws the variables of a coupled model together.
//
// All take one path through the points and the pool's rows, each with its own
// weights, and the random numbers at a node are correlated between them. Their
// simulated measurements then lose the rows that the samples lack, and are completed
// as the samples are, so that the simulated errors are those of the prediction.
type team struct {
	ground, noise mat.Triangular // the roots of the correlations
	completer     *completer     // nil if no row lacks a variable
}

// newTeam also returns each variable's column.
func (m *Model) newTeam(ctx context.Context, points [][]float64) (t *team, columns []*conditional, err error) {
	t = &team{ground: lowerRoot(m.coupling.Ground), noise: lowerRoot(m.coupling.Noise)}
	if p := m.pool(); !p.isComplete() {
		if t.completer, err = p.newCompleter(ctx, m.coupling.Loans); err != nil {
			return nil, nil, err
		}
	}
	var shared route
	for j := range m.parts {
		c, err := m.parts[j].onAllRows(ctx, points, &shared)
		if err != nil {
			return nil, nil, err
		}
		columns = append(columns, c)
	}
	return t, columns, nil
}

// onAllRows returns a variable's column, with a measurement at each row of the pool.
func (p *part) onAllRows(ctx context.Context, points [][]float64, shared *route) (*conditional, error) {
	b, err := p.borrower()
	if err != nil {
		return nil, err
	}
	if b == nil {
		return newConditional(ctx, p.krigers[0], points, shared)
	}
	c, err := newConditional(ctx, b.completed, points, shared)
	if err != nil {
		return nil, err
	}
	return c, c.restate(ctx, p, 0, points)
}

// restate takes on what a part predicts for a column, where that is more than its kriging.
func (w *weights) restate(ctx context.Context, p *part, column int, points [][]float64) error {
	stated, err := p.column(ctx, column, points, defaultNeighbors, false)
	w.state(0, stated)
	return err
}

// A route is the rank of each node on a path. The first path that takes it sets it.
type route struct{ ranks []int32 }

// ordering returns the max-min order for a nil route.
func (r *route) ordering(places *sites, c *Covariance) ordering {
	if r != nil && r.ranks != nil {
		ix := places.index(c)
		return ordering{ix, ix.tree.Ranked(r.ranks)}
	}
	o := places.ordering(c)
	if r != nil {
		r.ranks = make([]int32, len(places.points))
		for position, i := range o.tree.Order() {
			r.ranks[i] = int32(o.ranks.Rank(position))
		}
	}
	return o
}

// draw draws all columns, each with its own streams.
func (t *team) draw(ctx context.Context, columns []*conditional, draws []draw, random func(column int) *streams) error {
	// A column's numbers are those of the nodes, of the mean, and of the rows' noise.
	nodes, rows := len(columns[0].path.nodes), len(columns[0].sites.points)
	ground, noise, streams := make([][]float64, len(columns)), make([][]float64, len(columns)), make([]*streams, len(columns))
	_ = par.For(len(columns), func(j int) error {
		normals := resize(&draws[j].normals, nodes+1+rows)
		ground[j], noise[j], streams[j] = vec.Flat(normals[:nodes+1]), vec.Flat(normals[nodes+1:]), random(j)
		for i := range normals {
			streams[j].normals(&normals[i])
		}
		return nil
	})
	mix(ground, t.ground)
	mix(noise, t.noise)
	err := par.For(len(columns), func(j int) error { return columns[j].draw(ctx, &draws[j], streams[j]) })
	if err == nil && t.completer != nil {
		t.complete(columns, draws)
	}
	return err
}

func (t *team) complete(columns []*conditional, draws []draw) {
	tables, orders := make([][]vec.Lanes, len(columns)), make([][]int32, len(columns))
	for j, c := range columns {
		ix, _ := c.prepare()
		tables[j], orders[j] = make([]vec.Lanes, len(ix.points)), ix.tree.Order()
		for position, row := range orders[j] {
			tables[j][row] = draws[j].measured[position]
		}
	}
	t.completer.complete(tables)
	for j, order := range orders {
		for position, row := range order {
			draws[j].measured[position] = tables[j][row]
		}
	}
}

// mix gives independent columns the correlation of a root, in place.
func mix(columns [][]float64, root mat.Triangular) {
	const tile = 2048
	for first := 0; first < len(columns[0]); first += tile {
		some := cols.View(columns, first, min(first+tile, len(columns[0])))
		for j := len(some) - 1; j > 0; j-- {
			vec.Affine(some[j], some[j], root.At(j, j), 0)
			for k := range j {
				vec.AddAffine(some[j], some[k], root.At(j, k), 0)
			}
		}
	}
}
