package report

import (
	"cmp"
	"errors"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/par"
	"github.com/anamorph/anamorph/internal/vec"
	"github.com/anamorph/anamorph/warp"
)

// Sketches are what a warping alone keeps of its samples.
type Sketches struct {
	Data   []warp.Sketch     `json:"data"`
	Latent []warp.Sketch     `json:"latent"`
	Pairs  []warp.PairSketch `json:"pairs,omitempty"`
}

const mostPairs = 6

// Sketch describes samples x and their latent values z. Censored is as in gp.Samples.
func Sketch(w warp.Warping, x, z [][]float64, weights []float64, censored [][]int8) (s *Sketches, err error) {
	s = &Sketches{Data: make([]warp.Sketch, len(x)), Latent: make([]warp.Sketch, len(z))}
	z, latentSides := latentLimits(w, z, censored)
	err = par.For(len(x)+len(z), func(k int) (err error) {
		if j := k - len(x); j >= 0 {
			s.Latent[j], err = sketchOf(z[j], weights, sidesOf(latentSides, j))
		} else {
			s.Data[k], err = sketchOf(x[k], weights, sidesOf(censored, k))
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	s.Pairs, err = warp.SketchPairs(cols.WithoutLimits(z, latentSides), weights, mostPairs)
	return s, err
}

// sketchOf returns the zero sketch for a column of gaps. A mixing warping gives
// those if every row has a limit or a gap.
func sketchOf(column, weights []float64, sides []int8) (warp.Sketch, error) {
	if lo, hi := vec.MinMax(column); lo > hi {
		return warp.Sketch{}, nil
	}
	return warp.NewSketch(column, weights, sides)
}

// Check returns an error unless decoded sketches fit a warping's shape.
func (s *Sketches) Check(shape warp.Shape) error {
	if s == nil {
		return nil
	}
	if len(s.Data) != shape.In || len(s.Latent) != shape.Out {
		return errors.New("its sketches do not match its warping")
	}
	var faults []error
	for _, sketch := range append(s.Data[:shape.In:shape.In], s.Latent...) {
		if sketch.Shares != nil {
			faults = append(faults, sketch.Check())
		}
	}
	for _, pair := range s.Pairs {
		faults = append(faults, pair.Check(shape.Out))
	}
	return cmp.Or(faults...)
}
