package warp

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/anamorph/anamorph/internal/cols"
)

const chainKind = "chainedwarping"

func init() {
	Register(Kind{Name: chainKind, Aliases: []string{"chain"}, Nested: true, Build: func(spec Spec) (Warping, error) {
		return loadGroup(spec, newChain)
	}})
}

// Chain returns the warping that applies the links in order on the way to the
// latent scale, and in reverse on the way back. Their log-determinants add, and
// each link is initialized on what the earlier ones give.
func Chain(links ...Warping) Warping {
	w, err := newChain(links)
	if err != nil {
		return broken(newGroup(chainKind, links).Spec(), err)
	}
	return w
}

// Links returns the links of a chain, or else w alone.
func Links(w Warping) []Warping {
	if c, ok := w.(*chain); ok {
		return slices.Clone(c.parts)
	}
	return []Warping{w}
}

type chain struct {
	group
	shape Shape
}

func newChain(links []Warping) (Warping, error) {
	var flat []Warping
	for _, link := range links {
		flat = append(flat, Links(link)...)
	}
	flat = centredBeforeChoosing(flat)
	switch len(flat) {
	case 0:
		return nil, errors.New("a chain needs at least one link")
	case 1:
		return flat[0], nil
	}
	c := &chain{newGroup(chainKind, flat), Shape{Elementwise: true, Affine: true}}
	for _, link := range flat {
		shape := link.Shape()
		if c.shape.Out > 0 {
			if err := checkWidth(shape.In, c.shape.Out); err != nil {
				return nil, fmt.Errorf("%s: %w", link.Spec().Kind, err)
			}
		}
		if c.shape.In == 0 && (c.shape.Elementwise || c.shape.Out > 0) {
			c.shape.In = shape.In
		}
		if shape.Out > 0 || !shape.Elementwise { // a mixing link may yet change the width
			c.shape.Out = shape.Out
		}
		c.shape.Elementwise = c.shape.Elementwise && shape.Elementwise
		c.shape.Affine = c.shape.Affine && shape.Affine
		c.shape.Rigid = c.shape.Rigid || shape.Rigid
		c.shape.Costly = c.shape.Costly || shape.Costly
	}
	return c, nil
}

// centredBeforeChoosing puts a [Center] between a nonlinear link and one that guesses
// its support. A log-ratio or a logarithm may merely happen to be positive.
func centredBeforeChoosing(links []Warping) []Warping {
	for k := 1; k < len(links); k++ {
		if guessesSupport(links[k]) && !links[k-1].Shape().Affine {
			links = slices.Insert(links, k, Center())
		}
	}
	return links
}

// guessesSupport reports whether a link will take a column without negative values
// for one that can have none.
func guessesSupport(link Warping) bool {
	p, ok := link.(*pending)
	return ok && (p.spec.Kind == autoKind || p.spec.Kind == "ppmt" || p.spec.Kind == "normalscore" && len(p.spec.Options) == 0)
}

func (c *chain) Shape() Shape { return c.shape }

func (c *chain) WithParams(values []float64) Warping { return Chain(c.partsWith(values)...) }

func (c *chain) Column(j int) Warping {
	links := make([]Warping, len(c.parts))
	for k, link := range c.parts {
		links[k] = Column(link, j)
	}
	return Chain(links...)
}

// blame adapts an error from link k. Past the first link its value is none of the
// data's, and past a mixing link neither is its column.
func blame(err error, links []Warping, k int) error {
	if e, ok := errors.AsType[*DataError](err); ok && k > 0 && e.Row >= 0 {
		err = dataError(e.Row, e.Column, "after %s, %w", lastKind(links[k-1].Spec()), e.Err)
	}
	if slices.ContainsFunc(links[:k], func(w Warping) bool { return !w.Shape().Elementwise }) {
		return inColumn(err, -1)
	}
	return err
}

// flattened restates [ErrConstant] for a column that was not constant in the data.
func flattened(err error, link Warping) error {
	column := -1
	if e, ok := errors.AsType[*DataError](err); ok {
		column = e.Column
	}
	return dataError(-1, column, "after %s the values cannot be told apart; rescale them first, with scale or zscore", lastKind(link.Spec()))
}

// lastKind returns the kind of the last link that a spec holds.
func lastKind(spec Spec) string {
	if spec.Kind == chainKind {
		return lastKind(spec.Links[len(spec.Links)-1])
	}
	return spec.Kind
}

func (c *chain) Initialize(ctx context.Context, x [][]float64, weights []float64) (Warping, error) {
	return inTurn(ctx, c.parts, x, func(k int, x [][]float64) (Warping, error) {
		return c.parts[k].Initialize(ctx, x, weights)
	})
}

// inTurn chains what learn makes of each part, given x as the earlier ones leave it.
func inTurn(ctx context.Context, parts []Warping, x [][]float64, learn func(k int, x [][]float64) (Warping, error)) (Warping, error) {
	learned, data := make([]Warping, len(parts)), x
	for k, part := range parts {
		err := errors.Join(ctx.Err(), checkWidth(part.Shape().In, len(x)))
		if err == nil {
			learned[k], err = learn(k, x)
		}
		if err == nil && k < len(parts)-1 {
			z := cols.New(learned[k].Shape().outWidth(len(x)), len(x[0]))
			x, err = z, ForwardTo(z, nil, learned[k], x)
		}
		if errors.Is(err, ErrConstant) && k > 0 && checkSpread(data) == nil {
			err = flattened(err, parts[k-1])
		}
		if err != nil {
			return nil, blame(err, parts, k)
		}
	}
	return newChain(learned)
}

func (c *chain) Forward(t Tile, s *Scratch) error {
	x := t.X
	for k, link := range c.parts {
		z := t.Z
		if k < len(c.parts)-1 {
			z = s.Columns(link.Shape().outWidth(len(x)), t.Rows())
		}
		mark := s.Mark()
		if err := link.Forward(Tile{x, z, t.LogDet}, s); err != nil {
			return blame(err, c.parts, k)
		}
		s.Release(mark)
		x = z
	}
	return nil
}

func (c *chain) Backward(t Tile, s *Scratch) error {
	z := t.Z
	for k, link := range slices.Backward(c.parts) {
		x := t.X
		if k > 0 {
			x = s.Columns(link.Shape().inWidth(len(z)), t.Rows())
		}
		mark := s.Mark()
		if err := link.Backward(Tile{X: x, Z: z}, s); err != nil {
			return err
		}
		s.Release(mark)
		z = x
	}
	return nil
}

func (c *chain) Pullback(t, grad Tile, dParams []float64, s *Scratch) error {
	return c.pullbackFrom(0, t, grad, dParams, s)
}

// pullbackFrom is the pullback of the links from k on, for which t.X is the input.
func (c *chain) pullbackFrom(k int, t, grad Tile, dParams []float64, s *Scratch) error {
	link := c.parts[k]
	if k < len(c.parts)-1 {
		width := link.Shape().outWidth(len(t.X))
		y, dy := s.Columns(width, t.Rows()), s.Columns(width, t.Rows())
		if err := link.Forward(Tile{X: t.X, Z: y}, s); err != nil {
			return err
		}
		if err := c.pullbackFrom(k+1, Tile{X: y, Z: t.Z}, Tile{dy, grad.Z, grad.LogDet}, dParams, s); err != nil {
			return err
		}
		t.Z, grad.Z = y, dy
	}
	return link.Pullback(t, grad, c.share(dParams, k), s)
}
