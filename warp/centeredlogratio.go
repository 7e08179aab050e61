package warp

import (
	"math"

	"github.com/anamorph/anamorph/internal/vec"
)

// CenteredLogRatio returns the warping zⱼ = log pⱼ − mean log p, for the D positive
// shares p of a composition (Aitchison, 1986). Its inverse is the softmax, and its
// log-determinant −log D − Σ log pⱼ, between the planes on which p and z lie. The
// latent columns sum to zero, so follow it with [PCA], or use [IsometricLogRatio].
// It takes the options [Total] and [Remainder].
func CenteredLogRatio(options ...Option) Warping { return construct("centeredlogratio", options) }

func init() {
	registerComposition(compositionKind{
		name: "centeredlogratio", aliases: []string{"clr"},
		build: func(_ *settings, c closure) simplexMap { return centeredLogRatio{c.parts()} },
	})
}

type centeredLogRatio struct{ parts int }

func (f centeredLogRatio) width() int { return f.parts }

func (f centeredLogRatio) forward(z [][]float64, logDet []float64, shares [][]float64, s *Scratch) {
	sums := s.Zeros(len(z[0]))
	for j, share := range shares {
		vec.Log(z[j], share)
		vec.Add(sums, sums, z[j])
	}
	addLogRatioDet(logDet, sums, f.parts)
	for _, column := range z {
		vec.AddAffine(column, sums, -1/float64(f.parts), 0)
	}
}

// addLogRatioDet adds −log D − Σ log p, given that sum.
func addLogRatioDet(logDet, sums []float64, parts int) {
	if logDet != nil {
		vec.AddAffine(logDet, sums, -1, -math.Log(float64(parts)))
	}
}

// backward takes off each row's greatest value first, so that nothing overflows.
func (centeredLogRatio) backward(shares, z [][]float64, s *Scratch) {
	greatest := acrossColumns(z, vec.Max, s)
	for j, share := range shares {
		vec.ExpSub(share, z[j], greatest)
	}
}

func (f centeredLogRatio) pullback(shares [][]float64, grad Tile, s *Scratch) {
	common := s.Floats(len(grad.LogDet))
	copy(common, grad.LogDet)
	for _, dz := range grad.Z {
		vec.AddAffine(common, dz, 1/float64(f.parts), 0)
	}
	for j, dShare := range grad.X {
		vec.Sub(dShare, grad.Z[j], common)
		vec.Div(dShare, dShare, shares[j])
	}
}
