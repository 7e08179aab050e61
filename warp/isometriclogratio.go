package warp

import (
	"math"

	"github.com/anamorph/anamorph/internal/vec"
)

// IsometricLogRatio returns the D − 1 balances of a composition's D positive shares
// p (Egozcue and others, 2003):
//
//	zₖ = √(k/(k+1)) · (mean(log p₁, …, log pₖ) − log pₖ₊₁).
//
// They are [CenteredLogRatio] in an orthonormal basis of its plane, and have its
// log-determinant. It takes the options [Total] and [Remainder].
func IsometricLogRatio(options ...Option) Warping { return construct("isometriclogratio", options) }

func init() {
	registerComposition(compositionKind{
		name: "isometriclogratio", aliases: []string{"ilr"},
		build: func(_ *settings, c closure) simplexMap { return isometricLogRatio{centeredLogRatio{c.parts()}} },
	})
}

type isometricLogRatio struct{ centered centeredLogRatio }

func (f isometricLogRatio) width() int { return f.centered.parts - 1 }

// balance returns the coefficients of balance k, from 1, on each of the first k
// parts and on the next.
func balance(k int) (earlier, next float64) {
	earlier = 1 / math.Sqrt(float64(k*(k+1)))
	return earlier, -float64(k) * earlier
}

func (isometricLogRatio) forward(z [][]float64, logDet []float64, shares [][]float64, _ *Scratch) {
	sums := shares[0]
	vec.Log(sums, sums)
	for k, column := range z {
		earlier, next := balance(k + 1)
		logs := shares[k+1]
		vec.Log(logs, logs)
		vec.Affine(column, sums, earlier, 0)
		vec.AddAffine(column, logs, next, 0)
		vec.Add(sums, sums, logs)
	}
	addLogRatioDet(logDet, sums, len(shares))
}

// unbalance writes the centred log-ratios that have the balances z.
func unbalance(centered, z [][]float64) {
	later := centered[0]
	clear(later)
	for k := len(z); k > 0; k-- {
		earlier, next := balance(k)
		vec.Affine(centered[k], z[k-1], next, 0)
		vec.Add(centered[k], centered[k], later)
		vec.AddAffine(later, z[k-1], earlier, 0)
	}
}

func (f isometricLogRatio) backward(shares, z [][]float64, s *Scratch) {
	unbalance(shares, heldNear(z, s))
	f.centered.backward(shares, shares, s)
}

func (f isometricLogRatio) pullback(shares [][]float64, grad Tile, s *Scratch) {
	unbalance(grad.X, grad.Z)
	f.centered.pullback(shares, Tile{grad.X, grad.X, grad.LogDet}, s)
}
