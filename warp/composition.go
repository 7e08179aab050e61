package warp

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/anamorph/anamorph/internal/cols"
)

// Total states the whole that a composition's columns are parts of, in their
// units: 1, 100 for percent, 1e6 for ppm. Columns in different units take one
// total each. By default it is the least of 1, 100, 1e6 and 1e9 that holds the rows.
func Total(total ...float64) Option { return numberOption("total", total...) }

// Remainder states whether what a row leaves of its [Total] is one more part. By
// default it is, unless the rows fill the total to within 2%. Without it every row
// is rescaled to the total, whatever its sum, and comes back so.
func Remainder(remainder bool) Option { return Option{"remainder", strconv.FormatBool(remainder)} }

// A simplexMap is what a compositional link does with shares: parts that sum to 1.
type simplexMap interface {
	// width returns the number of latent columns.
	width() int
	// forward adds the log of the factor by which it stretches the simplex's own
	// volume. It may overwrite the shares.
	forward(z [][]float64, logDet []float64, shares [][]float64, s *Scratch)
	// backward writes numbers that are in proportion to the shares.
	backward(shares, z [][]float64, s *Scratch)
	// pullback writes grad.X, the gradient in the shares.
	pullback(shares [][]float64, grad Tile, s *Scratch)
}

// A compositionKind is a kind of link whose columns are the parts of a whole.
type compositionKind struct {
	name       string
	aliases    []string
	takesZeros bool
	build      func(s *settings, c closure) simplexMap
	// start, unless nil, learns more values from the shares.
	start func(learned Values, shares [][]float64, weights []float64) error
}

func registerComposition(kind compositionKind) {
	Register(Kind{Name: kind.name, Aliases: kind.aliases, Options: []string{"total", "remainder"}, Build: kind.load})
}

// A composition closes its columns to shares, and maps those.
type composition struct {
	untrained
	closure
	kind           *compositionKind
	stated         []float64 // the totals, if the user gave any
	findsRemainder bool
	onto           simplexMap
}

func (k *compositionKind) load(spec Spec) (Warping, error) {
	s := newSettings(spec)
	c := &composition{untrained: untrained{spec}, kind: k, stated: statedTotals(s)}
	choice := s.choice("remainder", "auto", "true", "false")
	c.closure = closure{takesZeros: k.takesZeros, remainder: choice == "true", anySum: choice == "false"}
	c.findsRemainder = choice == "auto"
	if !s.initialized() {
		return &pending{spec: spec, shape: Shape{Rigid: true}, start: c.Initialize, unstarted: c}, s.err
	}
	c.totals, c.remainder = s.learned("total"), s.values("remainder", []float64{0})[0] != 0
	s.require(c.parts() > 1 && len(c.totals) > 0 && slices.Min(c.totals) > 0, "needs two parts or more, and positive totals")
	if s.err != nil {
		return nil, s.err
	}
	c.logStretch, c.onto = c.stretch(), k.build(s, c.closure)
	return c, s.err
}

func statedTotals(s *settings) (totals []float64) {
	if !s.stated("total") {
		return nil
	}
	items := splitList(s.spec.Options["total"])
	if items == nil {
		items = []string{s.spec.Options["total"]}
	}
	for _, item := range items {
		total, err := strconv.ParseFloat(item, 64)
		s.require(err == nil && total > 1/farthest && total < farthest, "total must be a positive number, not %q", item)
		totals = append(totals, total)
	}
	return totals
}

func (c *composition) Shape() Shape {
	return Shape{In: len(c.totals), Out: c.onto.width(), Rigid: true}
}

func (c *composition) Initialize(_ context.Context, x [][]float64, weights []float64) (Warping, error) {
	found, err := c.findClosure(x)
	if err != nil {
		return nil, err
	}
	var shares [][]float64
	if c.kind.start != nil {
		shares = cols.New(found.parts(), len(weights))
	}
	err = tilingFor(Shape{In: len(x)}, len(weights)).run(len(weights), func(_, lo, hi int, s *Scratch) error {
		tile, _, err := found.close(s.View(x, lo, hi), s)
		for j := range min(len(shares), len(tile)) {
			copy(shares[j][lo:], tile[j])
		}
		return err
	})
	learned := Values{"total": found.totals, "remainder": {float64(found.parts() - len(x))}}
	if err == nil && c.kind.start != nil {
		err = c.kind.start(learned, shares, weights)
	}
	if err != nil {
		return nil, err
	}
	return Load(c.spec.with(learned))
}

// within returns the link unstarted, and bound to find the given closure.
func (c *composition) within(found closure) Warping {
	bound := *c
	bound.closure, bound.stated, bound.findsRemainder = found, found.totals, false
	return &pending{spec: c.spec, shape: Shape{Rigid: true}, start: bound.Initialize, unstarted: &bound}
}

// findClosure settles the totals, and whether there is a remainder.
func (c *composition) findClosure(x [][]float64) (closure, error) {
	found := c.closure
	switch found.totals = c.stated; len(c.stated) {
	case 0:
		ones := slices.Repeat([]float64{1}, len(x))
		found.totals = slices.Repeat([]float64{usualTotal(rowSums(x, ones))}, len(x))
	case 1:
		found.totals = slices.Repeat(c.stated, len(x))
	}
	if err := checkWidth(len(found.totals), len(x)); err != nil {
		return found, fmt.Errorf("%s: total: %w", c.spec.Kind, err)
	}
	if c.findsRemainder {
		found.remainder = !fill(rowSums(x, found.totals), 1)
	}
	if found.parts() < 2 {
		return found, dataError(-1, -1, "%s needs two parts or more", c.spec.Kind)
	}
	return found, nil
}

func (c *composition) Forward(t Tile, s *Scratch) error {
	shares, _, err := c.close(t.X, s)
	if err != nil {
		return err
	}
	addConstant(t.LogDet, c.logStretch)
	c.onto.forward(t.Z, t.LogDet, shares, s)
	return nil
}

func (c *composition) Backward(t Tile, s *Scratch) error {
	shares := s.Columns(c.parts(), t.Rows())
	c.onto.backward(shares, t.Z, s)
	c.open(t.X, shares, s)
	return nil
}

func (c *composition) Pullback(t, grad Tile, _ []float64, s *Scratch) error {
	shares, sums, err := c.close(t.X, s)
	if err != nil {
		return err
	}
	dShares := s.Columns(len(shares), t.Rows())
	c.onto.pullback(shares, Tile{dShares, grad.Z, grad.LogDet}, s)
	c.pullbackShares(grad.X, dShares, shares, sums, s)
	return nil
}
