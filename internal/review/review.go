// Package review gathers what a report shows about a model. It asks packages
// warp, gp and validate for the statistics, and lays out the maps.
package review

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anamorph/anamorph/internal/draw"
	"github.com/anamorph/anamorph/internal/par"
	"github.com/anamorph/anamorph/internal/vec"
	"github.com/anamorph/anamorph/validate"
	"github.com/anamorph/anamorph/warp"
)

// Names are those of a model's columns and samples.
type Names struct {
	Vars, Latents, Coords, Covariates []string
	// Lines holds each sample's line in its table. Nil numbers them from 1.
	Lines []int
}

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
	s.Pairs, err = warp.SketchPairs(exact(z, latentSides), weights, mostPairs)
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

// sidesOf returns column j, or nil if it has no limit.
func sidesOf(censored [][]int8, j int) []int8 {
	if censored == nil || !slices.ContainsFunc(censored[j], func(side int8) bool { return side != 0 }) {
		return nil
	}
	return censored[j]
}

// latentLimits returns the latent values and their censoring. A mixing warping
// turns a limit into no limit of any latent column, so there its row becomes gaps.
func latentLimits(w warp.Warping, z [][]float64, censored [][]int8) ([][]float64, [][]int8) {
	if w.Shape().Elementwise {
		return z, censored
	}
	for _, sides := range censored {
		z = exact(z, slices.Repeat([][]int8{sides}, len(z)))
	}
	return z, nil
}

// exact returns a table with gaps in place of its limits.
func exact(table [][]float64, censored [][]int8) [][]float64 {
	table = slices.Clone(table)
	for j := range table {
		if sides := sidesOf(censored, j); sides != nil {
			table[j] = slices.Clone(table[j])
			for i, side := range sides {
				if side != 0 {
					table[j][i] = math.NaN()
				}
			}
		}
	}
	return table
}

// Warping returns the report on a warping alone. Without sketches it has no
// histograms.
func Warping(w warp.Warping, names Names, data, latent []warp.Normality, s *Sketches) (*draw.Report, error) {
	r, err := distributions(w, names, data, latent, s)
	if err != nil {
		return nil, err
	}
	for k, l := range latents(r) {
		if r.Mixed != nil {
			l.Verdict = validate.GaussianVerdict(l.Normality, l.Sketch)
		} else {
			r.Variables[k].Verdict = validate.GaussianVerdict(l.Normality, l.Sketch)
		}
	}
	return r, nil
}

func distributions(w warp.Warping, names Names, data, latent []warp.Normality, s *Sketches) (r *draw.Report, err error) {
	r = &draw.Report{Variables: make([]draw.Variable, len(data))}
	all := make([]draw.Latent, len(latent))
	for k := range all {
		if all[k].Distribution = (draw.Distribution{Name: names.Latents[k], Normality: latent[k]}); s != nil && s.Latent[k].Shares != nil {
			all[k].Sketch = &s.Latent[k]
		}
	}
	if !w.Shape().Elementwise {
		r.Mixed = &draw.Mixed{Chain: w.Spec().String(), Latents: all}
	}
	for j := range r.Variables {
		v := &r.Variables[j]
		if v.Distribution = (draw.Distribution{Name: names.Vars[j], Normality: data[j]}); s != nil && s.Data[j].Shares != nil {
			v.Sketch = &s.Data[j]
		}
		if r.Mixed == nil {
			own := warp.Column(w, j)
			v.Chain, v.Latent = own.Spec().String(), &all[j]
			if v.Curve, err = curve(own, all[j].Distribution); err != nil {
				return nil, err
			}
		}
	}
	if s != nil {
		for _, p := range s.Pairs {
			r.Pairs = append(r.Pairs, draw.Pair{Names: [2]string{names.Latents[p.Columns[0]], names.Latents[p.Columns[1]]}, PairSketch: p})
		}
	}
	return r, nil
}

func latents(r *draw.Report) (all []*draw.Latent) {
	if r.Mixed != nil {
		for k := range r.Mixed.Latents {
			all = append(all, &r.Mixed.Latents[k])
		}
		return all
	}
	for _, v := range r.Variables {
		all = append(all, v.Latent)
	}
	return all
}

// curve traces a warping of one column across the bulk of its latent values. It
// is empty if the warping is straight.
func curve(w warp.Warping, latent draw.Distribution) (draw.Line, error) {
	const points = 80
	lo, hi := latent.Mean-2*latent.Std, latent.Mean+2*latent.Std
	if s := latent.Sketch; s != nil && len(s.Quantiles) > 1 {
		lo, hi = s.Quantiles[0], s.Quantiles[len(s.Quantiles)-1]
	}
	z := floats.Span(make([]float64, points), lo, hi)
	x, err := warp.Backward(w, [][]float64{z})
	if err != nil {
		return draw.Line{}, err
	}
	first, last := x[0][0], x[0][points-1]
	if floats.Distance(x[0], floats.Span(make([]float64, points), first, last), math.Inf(1)) <= 1e-6*math.Abs(last-first) {
		return draw.Line{}, nil
	}
	return draw.Line{X: x[0], Y: z}, nil
}
