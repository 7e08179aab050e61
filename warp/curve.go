package warp

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/anamorph/anamorph/internal/par"
	"github.com/anamorph/anamorph/internal/vec"
)

// A curve is an increasing map of one variable. Its methods are those of a
// [Warping] on a single column, and [curves] does all the rest.
type curve interface {
	// support returns the values that forward takes and backward may give.
	support() support
	forward(z, logDet, x []float64, s *Scratch)
	backward(x, z []float64, s *Scratch)
	pullback(g slopes, s *Scratch)
	// params returns the parameters, each under its name in the learned values.
	params() []Param
}

// slopes holds the arguments of a pullback. It writes dx and adds into dParams.
type slopes struct {
	x, z, dz, dLogDet []float64
	dx, dParams       []float64
}

// support is an interval, with advice for values outside it.
type support struct {
	lo, hi float64
	open   bool // backward may reach the ends, but forward cannot take them
	advice string
	// Backward puts a value on an end if it is within that end's slack, so that
	// rounding in a chain does not keep a zero from coming back as zero.
	slackLo, slackHi float64
}

var realLine = support{lo: -math.MaxFloat64, hi: math.MaxFloat64}

func (b support) check(kind string, x []float64, column int) error {
	if b.open {
		b.lo, b.hi = math.Nextafter(b.lo, b.hi), math.Nextafter(b.hi, b.lo)
	}
	i := vec.Outside(x, b.lo, b.hi)
	switch {
	case i < 0:
		return nil
	case x[i] > b.hi:
		return dataError(i, column, "%s cannot take %g, which is too high: %s", kind, x[i], b.advice)
	}
	return dataError(i, column, "%s cannot take %g, which is too low: %s", kind, x[i], b.advice)
}

// hold keeps what backward gave within the support. This also stops an overflow
// at the largest number, so that the next link sees a finite value.
func (b *support) hold(x []float64) {
	nearLo, nearHi := b.lo+b.slackLo, b.hi-b.slackHi
	if !vec.Within(x, nearLo, nearHi) {
		vec.Snap(x, x, b.lo, nearLo, nearHi, b.hi)
	}
}

// A curveKind is an elementwise kind of link.
type curveKind struct {
	name          string
	options       []string
	affine, rigid bool
	// build makes the curve of one column.
	build func(*settings) curve
	// start learns values from one column. Those that it leaves out keep what
	// the user stated, or their default.
	start func(context.Context, column) (Values, error)
}

// A column is the data that a curve starts from, and its options.
type column struct {
	*settings
	x, weights []float64
	sides      []int8 // as in a sample
	rough      bool   // training will follow, so the start need only be near
}

func (c column) sample() sample {
	return sample{x: [][]float64{c.x}, weights: c.weights, sides: c.sides}
}

func registerCurve(kind curveKind) {
	Register(Kind{Name: kind.name, Options: kind.options, Build: kind.load})
}

// curves is the warping that applies a curve to each column. Until its width is
// known it has one curve, for any number of columns.
type curves struct {
	kind    *curveKind
	spec    Spec
	width   int
	each    []curve
	bounds  []support
	values  []Values
	offsets []int // of each curve's parameters, and lastly their count
}

func (k *curveKind) load(spec Spec) (Warping, error) {
	c := &curves{kind: k, spec: spec, width: len(spec.Learned), offsets: []int{0}}
	for _, name := range slices.Sorted(maps.Keys(spec.Options)) {
		if n := len(splitList(spec.Options[name])); n > 1 {
			if c.width > 0 && c.width != n {
				return nil, fmt.Errorf("%s: %s has %d values for %d columns", k.name, name, n, c.width)
			}
			c.width = n
		}
	}
	for j := range max(c.width, 1) {
		s := newSettings(c.columnSpec(j))
		built := k.build(s)
		if s.err != nil {
			return nil, s.err
		}
		if built == nil {
			return &pending{spec: spec, shape: c.Shape(), start: c.Initialize, unstarted: c}, nil
		}
		c.each, c.values = append(c.each, built), append(c.values, s.used)
		c.bounds = append(c.bounds, built.support())
		c.offsets = append(c.offsets, c.offsets[j]+len(paramValues(built.params())))
	}
	return c, nil
}

// columnSpec returns the spec of column j alone.
func (c *curves) columnSpec(j int) Spec {
	spec := Spec{Kind: c.spec.Kind, Options: maps.Clone(c.spec.Options)}
	for name, text := range spec.Options {
		if items := splitList(text); items != nil {
			spec.Options[name] = items[min(j, len(items)-1)]
		}
	}
	if len(c.spec.Learned) > 0 {
		spec.Learned = c.spec.Learned[j : j+1]
	}
	return spec
}

// index returns which of the curves serves column j.
func (c *curves) index(j int) int { return min(j, len(c.each)-1) }

func (c *curves) Shape() Shape {
	return Shape{In: c.width, Out: c.width, Elementwise: true, Affine: c.kind.affine, Rigid: c.kind.rigid}
}

func (c *curves) Spec() Spec { return c.spec.clone() }

func (c *curves) Column(j int) Warping {
	if c.width <= 1 {
		return c
	}
	return build(c.columnSpec(j))
}

func (c *curves) Initialize(ctx context.Context, x [][]float64, weights []float64) (Warping, error) {
	return c.start(ctx, sample{x: x, weights: weights}, false)
}

func (c *curves) start(ctx context.Context, s sample, rough bool) (Warping, error) {
	x, learned := s.x, make([]Values, len(s.x))
	err := par.For(len(x), func(j int) (err error) {
		learned[j], err = c.startColumn(ctx, j, column{x: x[j], weights: s.weights, sides: s.sides, rough: rough})
		return inColumn(err, j)
	})
	if err != nil {
		return nil, err
	}
	return c.kind.load(c.spec.with(learned...))
}

func (c *curves) startColumn(ctx context.Context, j int, data column) (Values, error) {
	spec := c.spec
	spec.Learned = nil
	s := newSettings((&curves{spec: spec}).columnSpec(j))
	if unstarted := c.kind.build(s); unstarted != nil {
		if err := unstarted.support().check(c.kind.name, data.x, j); err != nil {
			return nil, err
		}
	}
	if c.kind.start == nil {
		return s.used, nil
	}
	data.settings = s
	started, err := c.kind.start(ctx, data)
	maps.Copy(s.used, started)
	return s.used, err
}

func (c *curves) Forward(t Tile, s *Scratch) error {
	mark := s.Mark()
	for j, x := range t.X {
		k := c.index(j)
		if bounds := &c.bounds[k]; bounds.lo > realLine.lo || bounds.hi < realLine.hi {
			if err := bounds.check(c.kind.name, x, j); err != nil {
				return err
			}
		}
		c.each[k].forward(t.Z[j], t.LogDet, x, s)
		s.Release(mark)
	}
	return nil
}

func (c *curves) Backward(t Tile, s *Scratch) error {
	mark := s.Mark()
	for j, x := range t.X {
		k := c.index(j)
		c.each[k].backward(x, t.Z[j], s)
		c.bounds[k].hold(x)
		s.Release(mark)
	}
	return nil
}

func (c *curves) Pullback(t, grad Tile, dParams []float64, s *Scratch) error {
	mark := s.Mark()
	for j := range t.X {
		k := c.index(j)
		c.each[k].pullback(slopes{
			x: t.X[j], z: t.Z[j], dz: grad.Z[j], dLogDet: grad.LogDet,
			dx: grad.X[j], dParams: dParams[c.offsets[k]:c.offsets[k+1]],
		}, s)
		s.Release(mark)
	}
	return nil
}

func (c *curves) Params() []Param {
	var params []Param
	for j, f := range c.each {
		for _, p := range f.params() {
			p.Kind, p.Column, p.Value = c.kind.name, j, slices.Clone(p.Value)
			params = append(params, p)
		}
	}
	return params
}

func (c *curves) WithParams(values []float64) Warping {
	if len(values) == 0 {
		return c
	}
	learned := make([]Values, len(c.each))
	for j, f := range c.each {
		learned[j] = maps.Clone(c.values[j])
		for _, p := range f.params() {
			learned[j][p.Name], values = values[:len(p.Value)], values[len(p.Value):]
		}
	}
	return build(c.spec.with(learned...))
}

// scalarParam returns a parameter of one number.
func scalarParam(name string, value float64, domain Domain, frozen bool) Param {
	return Param{Name: name, Value: []float64{value}, Domain: domain, Frozen: frozen}
}

// noParams is embedded by curves that have nothing to train.
type noParams struct{}

func (noParams) params() []Param { return nil }

// addConstant adds a log-derivative that is the same in every row.
func addConstant(logDet []float64, constant float64) {
	if logDet != nil {
		vec.ShiftScale(logDet, logDet, constant, 1)
	}
}
