package warp

import (
	"github.com/anamorph/anamorph/internal/vec"
	"github.com/anamorph/anamorph/internal/weighted"
)

// standardizes reports whether a link only subtracts a "mean" from each column
// and divides it by a scale.
func standardizes(w Warping) bool {
	c, ok := w.(*curves)
	return ok && c.kind.affine
}

// A follower keeps such a link in step with its input during training. With m
// and s the moments of a column, it holds (mean − m)/s and scale/s at their
// starting values, which are 0 and 1 for a plain z-score.
type follower struct {
	link      Warping
	params    []Param
	ratios    []float64
	mean, std []float64 // of the columns, at the last call of at
}

func newFollower(link Warping, x [][]float64, weights []float64) *follower {
	f := &follower{link: link, params: link.Params(), mean: make([]float64, len(x)), std: make([]float64, len(x))}
	f.measure(x, weights)
	for _, p := range f.params {
		f.ratios = append(f.ratios, (p.Value[0]-f.origin(p))/f.std[p.Column])
	}
	return f
}

func (f *follower) measure(x [][]float64, weights []float64) {
	for j := range x {
		f.mean[j], f.std[j] = weighted.MeanStd(x[j], weights)
	}
}

// origin returns the value of a parameter whose ratio is zero.
func (f *follower) origin(p Param) float64 {
	if p.Name == "mean" {
		return f.mean[p.Column]
	}
	return 0
}

// at returns the link for the input x.
func (f *follower) at(x [][]float64, weights []float64) Warping {
	f.measure(x, weights)
	values := paramValues(f.params)
	for k, p := range f.params {
		if !p.Frozen {
			values[k] = f.origin(p) + f.ratios[k]*f.std[p.Column]
		}
	}
	return f.link.WithParams(values)
}

// pullback adds what reaches x through the moments into dx, by ∂m/∂xᵢ = wᵢ/n and
// ∂s/∂xᵢ = wᵢ (xᵢ − m)/(n s).
func (f *follower) pullback(dx [][]float64, dParams []float64, x [][]float64, weights []float64) {
	n := float64(len(weights))
	dMean, dStd := make([]float64, len(x)), make([]float64, len(x))
	for k, p := range f.params {
		if p.Frozen {
			continue
		}
		if p.Name == "mean" {
			dMean[p.Column] += dParams[k]
		}
		dStd[p.Column] += dParams[k] * f.ratios[k]
	}
	_ = tilingFor(f.link.Shape(), len(weights)).run(len(weights), func(_, lo, hi int, s *Scratch) error {
		through := s.Floats(hi - lo)
		for j := range x {
			vec.ShiftScale(through, x[j][lo:hi], -f.mean[j], 1/f.std[j])
			vec.Affine(through, through, dStd[j]/n, dMean[j]/n)
			vec.AddMul(dx[j][lo:hi], through, weights[lo:hi])
		}
		return nil
	})
}
