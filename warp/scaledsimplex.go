package warp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anamorph/anamorph/internal/vec"
)

// ScaledSimplex returns the warping zⱼ = pⱼ/mⱼ, for the shares p of a composition
// and their means m. It takes no logarithm, so parts may be zero. On the way back,
// what a row lacks of the total is spread in proportion to m, and a row with a
// negative part moves toward m until it has none. The latent columns lie on a plane,
// so follow it with [PCA]. It takes the options [Total] and [Remainder].
func ScaledSimplex(options ...Option) Warping { return construct("scaledsimplex", options) }

func init() {
	registerComposition(compositionKind{name: "scaledsimplex", takesZeros: true, build: newScaledSimplex, start: startScaledSimplex})
}

type scaledSimplex struct {
	means  []float64
	logDet float64
}

func startScaledSimplex(learned Values, shares [][]float64, weights []float64) error {
	for j, share := range shares {
		mean := vec.Dot(share, weights) / float64(len(weights))
		if mean < 1/farthest {
			if j == len(learned["total"]) {
				return dataError(-1, -1, "scaledsimplex: no row leaves a remainder; state remainder=false")
			}
			return dataError(-1, j, "scaledsimplex: the part is zero throughout, or too small a share of the total; leave it out")
		}
		learned["mean"] = append(learned["mean"], mean)
	}
	return nil
}

func newScaledSimplex(s *settings, c closure) simplexMap {
	f := &scaledSimplex{means: s.values("mean", make([]float64, c.parts()))}
	s.require(slices.Min(f.means) > 0 && math.Abs(floats.Sum(f.means)-1) < 1e-9, "the mean shares must be positive and sum to 1")
	for _, mean := range f.means {
		f.logDet -= math.Log(mean)
	}
	// The plane of the shares is stretched by a further ‖m‖/√D. A full composition
	// leaves that constant out, to agree with geoML.
	if c.remainder {
		f.logDet += math.Log(floats.Norm(f.means, 2) / math.Sqrt(float64(c.parts())))
	}
	return f
}

func (f *scaledSimplex) width() int { return len(f.means) }

func (f *scaledSimplex) forward(z [][]float64, logDet []float64, shares [][]float64, _ *Scratch) {
	for j, share := range shares {
		vec.Affine(z[j], share, 1/f.means[j], 0)
	}
	addConstant(logDet, f.logDet)
}

// backward makes both corrections at once. With d = z − min z, the shares are in
// proportion to m·(d + max(1 − Σ m d, 0)), a form that cannot cancel.
func (f *scaledSimplex) backward(shares, z [][]float64, s *Scratch) {
	z = heldNear(z, s)
	least, lift := acrossColumns(z, vec.Min, s), s.Floats(len(z[0]))
	vec.Fill(lift, 1)
	for j, share := range shares {
		vec.Sub(share, z[j], least)
		vec.AddAffine(lift, share, -f.means[j], 0)
	}
	vec.ZeroBelow(lift, lift, 0)
	for j, share := range shares {
		vec.Add(share, share, lift)
		vec.ZeroBelow(share, share, roundingShare) // so that zeros come back as zeros
		vec.Affine(share, share, f.means[j], 0)
	}
}

func (f *scaledSimplex) pullback(_ [][]float64, grad Tile, s *Scratch) {
	f.forward(grad.X, nil, grad.Z, s)
}
