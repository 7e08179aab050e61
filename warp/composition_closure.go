package warp

import (
	"math"

	"github.com/anamorph/anamorph/internal/vec"
)

const (
	// slack is the share of the total by which rounding and assay error may make a
	// full row miss it.
	slack = 0.02
	// rounding is the share by which rounding alone may.
	rounding = 0.002
	// vicinity is the share within which rows are plainly parts of that total, even
	// if some of them exceed it.
	vicinity = 0.15
	// noRemainder is what floating point leaves of a total that is exactly filled.
	noRemainder = 1e-14
)

// A closure takes columns in their own units to shares that sum to 1, and back.
type closure struct {
	totals []float64
	// remainder means that what a row leaves of the total is a last share, and
	// anySum that a row is rescaled however far it is from the total.
	remainder, anySum, takesZeros bool
	logStretch                    float64
}

func (c *closure) parts() int {
	if c.remainder {
		return len(c.totals) + 1
	}
	return len(c.totals)
}

// stretch returns the log of the simplex's volume over that of the data, which
// fill a solid if there is a remainder, and otherwise the plane Σ xⱼ/totalⱼ = 1.
func (c *closure) stretch() float64 {
	stretch, normal := math.Log(float64(c.parts()))/2, 0.0
	for _, total := range c.totals {
		stretch, normal = stretch-math.Log(total), math.Hypot(normal, 1/total)
	}
	if !c.remainder {
		stretch -= math.Log(normal)
	}
	return stretch
}

// close returns the shares, and the sums that the rows were divided by.
func (c *closure) close(x [][]float64, s *Scratch) (shares [][]float64, sums []float64, err error) {
	shares, sums = s.Columns(c.parts(), len(x[0])), s.Zeros(len(x[0]))
	for j, column := range x {
		vec.AddAffine(sums, column, 1/c.totals[j], 0)
	}
	if err := c.check(x, sums); err != nil {
		return nil, nil, err
	}
	if c.remainder {
		left := shares[len(x)]
		vec.Affine(left, sums, -1, 1)
		vec.ZeroBelow(left, left, noRemainder)
		vec.Clamp(sums, sums, 1, math.Inf(1))
	}
	inverse := reciprocals(sums, s)
	for j, column := range x {
		vec.MulScale(shares[j], column, inverse, 1/c.totals[j])
	}
	return shares, sums, nil
}

func reciprocals(x []float64, s *Scratch) []float64 {
	inverse := s.Floats(len(x))
	vec.Fill(inverse, 1)
	vec.Div(inverse, inverse, x)
	return inverse
}

// check returns an error for a row that is no composition of this total.
func (c *closure) check(x [][]float64, sums []float64) error {
	for j, column := range x {
		if err := c.checkPart(column, j); err != nil {
			return err
		}
	}
	lo, hi, advice := c.allowedSums()
	if i := vec.Outside(sums, lo, hi); i >= 0 {
		return dataError(i, -1, "the parts sum to %.6g of a total of %g: %s", sums[i]*c.totals[0], c.totals[0], advice)
	}
	return nil
}

func (c *closure) checkPart(column []float64, j int) error {
	least := math.SmallestNonzeroFloat64
	if c.takesZeros {
		least = 0
	}
	switch i := vec.Outside(column, least, math.MaxFloat64); {
	case i < 0:
		return nil
	case column[i] < 0:
		return dataError(i, j, "a part cannot be negative, and this is %g", column[i])
	default:
		return dataError(i, j, "a part of zero has no log-ratio: use scaledsimplex, or write it as a detection limit, such as <0.01")
	}
}

// allowedSums returns the shares of the total that a row may fill.
func (c *closure) allowedSums() (lo, hi float64, advice string) {
	switch {
	case c.anySum:
		return 1 / farthest, farthest, "such a row cannot be rescaled"
	case !c.remainder:
		return 1 - slack, 1 + slack, "correct the row, or state remainder=false to rescale every row to the total"
	case c.takesZeros:
		return 0, 1 + rounding, "correct the row, or state a larger total, such as total=1e6 for ppm"
	}
	return 0, 1 - noRemainder, "that leaves no remainder to take a ratio to; correct the row, " +
		"state a larger total, such as total=1e6 for ppm, or remainder=false to rescale every row to the total"
}

// open writes the columns, given numbers in proportion to the shares.
func (c *closure) open(x, shares [][]float64, s *Scratch) {
	inverse := reciprocals(acrossColumns(shares, vec.Add, s), s)
	for j, column := range x {
		vec.MulScale(column, shares[j], inverse, c.totals[j])
	}
}

// pullbackShares writes dx, given the gradient in the shares. Raising a part lowers the
// remainder if there is any, and otherwise every share in proportion.
func (c *closure) pullbackShares(dx, dShares, shares [][]float64, sums []float64, s *Scratch) {
	lowered := s.Zeros(len(sums))
	for j, share := range shares {
		vec.AddMul(lowered, share, dShares[j])
	}
	if c.remainder {
		vec.Where(lowered, shares[len(dx)], noRemainder, lowered, dShares[len(dx)])
	}
	for j, column := range dx {
		vec.Sub(column, dShares[j], lowered)
		vec.Div(column, column, sums)
		vec.Affine(column, column, 1/c.totals[j], 0)
	}
}

// rowSums adds up the columns, each as a share of its total.
func rowSums(x [][]float64, totals []float64) []float64 {
	sums := make([]float64, len(x[0]))
	for j, column := range x {
		vec.AddAffine(sums, column, 1/totals[j], 0)
	}
	return sums
}

// crowd reports whether most sums lie within a share of the total.
func crowd(sums []float64, total, share float64) bool {
	near := 0
	for _, sum := range sums {
		if math.Abs(sum-total) <= share*total {
			near++
		}
	}
	return 4*near >= 3*len(sums)
}

// fill reports whether rows with these sums are meant to fill the total: most are
// close to it, and they do not all stop short.
func fill(sums []float64, total float64) bool {
	_, hi := vec.MinMax(sums)
	return hi >= total*(1-rounding) && crowd(sums, total, slack)
}

// usualTotal returns the total that rows with these sums fill, or else the least
// usual one that holds them.
func usualTotal(sums []float64) float64 {
	for _, total := range []float64{1, 100, 1000, 1e6, 1e9} {
		if fill(sums, total) {
			return total
		}
	}
	lo, hi := vec.MinMax(sums)
	if len(sums) > 1 && lo > 0 && hi-lo <= 1e-9*hi {
		return hi
	}
	for _, total := range []float64{1, 100, 1e6} {
		if hi <= total*(1+slack) || crowd(sums, total, vicinity) {
			return total
		}
	}
	return 1e9
}

// acrossColumns folds each row into one value by a kernel such as [vec.Max].
func acrossColumns(x [][]float64, kernel func(dst, x, y []float64), s *Scratch) []float64 {
	folded, sofar := s.Floats(len(x[0])), x[0]
	for _, column := range x[1:] {
		kernel(folded, sofar, column)
		sofar = folded
	}
	return sofar
}

// heldNear returns latent columns whose sums cannot overflow.
func heldNear(z [][]float64, s *Scratch) [][]float64 {
	held := s.Columns(len(z), len(z[0]))
	for k := range z {
		vec.Clamp(held[k], z[k], -farthest, farthest)
	}
	return held
}
