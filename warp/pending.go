package warp

import (
	"context"
	"fmt"
)

// pending is a warping that has no meaning before it has seen data.
type pending struct {
	spec  Spec
	shape Shape
	start func(ctx context.Context, x [][]float64, weights []float64) (Warping, error)
	err   error // why it cannot be applied, if not for want of data
	// unstarted, unless nil, is the warping whose Initialize is start.
	unstarted Warping
}

// broken returns a warping whose every use fails with err.
func broken(spec Spec, err error) Warping {
	fail := func(context.Context, [][]float64, []float64) (Warping, error) { return nil, err }
	return &pending{spec: spec, start: fail, err: err}
}

func (p *pending) Initialize(ctx context.Context, x [][]float64, weights []float64) (Warping, error) {
	return p.start(ctx, x, weights)
}

func (p *pending) unusable() error {
	if p.err != nil {
		return p.err
	}
	return fmt.Errorf("%s: %w", p.spec.Kind, ErrNotInitialized)
}

func (p *pending) Shape() Shape                                      { return p.shape }
func (p *pending) Forward(Tile, *Scratch) error                      { return p.unusable() }
func (p *pending) Backward(Tile, *Scratch) error                     { return p.unusable() }
func (p *pending) Pullback(_, _ Tile, _ []float64, _ *Scratch) error { return p.unusable() }
func (p *pending) Params() []Param                                   { return nil }
func (p *pending) WithParams([]float64) Warping                      { return p }
func (p *pending) Column(int) Warping                                { return p }
func (p *pending) Spec() Spec                                        { return p.spec.clone() }
