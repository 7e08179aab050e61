package warp

import (
	"context"
	"errors"
	"fmt"

	"github.com/anamorph/anamorph/internal/par"
)

const perColumnKind = "percolumn"

func init() {
	Register(Kind{Name: perColumnKind, Nested: true, Build: func(spec Spec) (Warping, error) {
		return loadGroup(spec, newPerColumn)
	}})
}

// PerColumn returns the warping that gives each column an elementwise warping
// of its own. [Fit] returns one for an elementwise chain on several columns.
func PerColumn(columns ...Warping) Warping {
	w, err := newPerColumn(columns)
	if err != nil {
		return broken(newGroup(perColumnKind, columns).Spec(), err)
	}
	return w
}

// Column returns what an elementwise warping does to column j.
func Column(w Warping, j int) Warping {
	shape := w.Shape()
	if separable, ok := w.(Separable); ok && shape.Elementwise && j >= 0 && (j < shape.In || shape.In == 0) {
		return separable.Column(j)
	}
	return broken(w.Spec(), fmt.Errorf("%s has no separable column %d", w.Spec(), j))
}

type perColumn struct {
	group
	shape Shape
}

func newPerColumn(columns []Warping) (Warping, error) {
	if len(columns) == 0 {
		return nil, errors.New("percolumn needs a chain for each column")
	}
	p := &perColumn{newGroup(perColumnKind, columns), Shape{In: len(columns), Out: len(columns), Elementwise: true, Affine: true}}
	for _, w := range columns {
		if unusable, ok := w.(*pending); ok && unusable.err != nil {
			return nil, unusable.err
		}
		shape := w.Shape()
		if !shape.Elementwise || shape.In > 1 {
			return nil, fmt.Errorf("percolumn: %s is not a warping of one column", w.Spec())
		}
		p.shape.Affine = p.shape.Affine && shape.Affine
		p.shape.Rigid = p.shape.Rigid || shape.Rigid
	}
	if len(columns) == 1 && columns[0].Shape().In == 1 {
		return columns[0], nil
	}
	return p, nil
}

// byColumn joins what learn makes of each column.
func byColumn(width int, learn func(j int) (Warping, error)) (Warping, error) {
	columns := make([]Warping, width)
	err := par.For(width, func(j int) (err error) {
		columns[j], err = learn(j)
		return inColumn(err, j)
	})
	if err != nil {
		return nil, err
	}
	return newPerColumn(columns)
}

func (p *perColumn) Shape() Shape                        { return p.shape }
func (p *perColumn) Column(j int) Warping                { return p.parts[j] }
func (p *perColumn) WithParams(values []float64) Warping { return PerColumn(p.partsWith(values)...) }

func (p *perColumn) Params() []Param {
	var params []Param
	for j, part := range p.parts {
		for _, param := range part.Params() {
			param.Column = j
			params = append(params, param)
		}
	}
	return params
}

func (p *perColumn) Initialize(ctx context.Context, x [][]float64, weights []float64) (Warping, error) {
	return byColumn(len(x), func(j int) (Warping, error) {
		return p.parts[j].Initialize(ctx, x[j:j+1], weights)
	})
}

// column returns column j of a tile.
func (t Tile) column(j int) Tile { return Tile{t.X[j : j+1], t.Z[j : j+1], t.LogDet} }

func (p *perColumn) each(s *Scratch, apply func(j int, w Warping) error) error {
	mark := s.Mark()
	for j, w := range p.parts {
		if err := apply(j, w); err != nil {
			return inColumn(err, j)
		}
		s.Release(mark)
	}
	return nil
}

func (p *perColumn) Forward(t Tile, s *Scratch) error {
	return p.each(s, func(j int, w Warping) error { return w.Forward(t.column(j), s) })
}

func (p *perColumn) Backward(t Tile, s *Scratch) error {
	return p.each(s, func(j int, w Warping) error { return w.Backward(t.column(j), s) })
}

func (p *perColumn) Pullback(t, grad Tile, dParams []float64, s *Scratch) error {
	return p.each(s, func(j int, w Warping) error {
		return w.Pullback(t.column(j), grad.column(j), p.share(dParams, j), s)
	})
}
