package report

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/draw"
	"github.com/anamorph/anamorph/validate"
	"github.com/anamorph/anamorph/warp"
)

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
		z = cols.WithoutLimits(z, slices.Repeat([][]int8{sides}, len(z)))
	}
	return z, nil
}

// Warping returns the report on a warping alone, given what [warp.Diagnose] says of
// the data and of their latent values. With nil for those of [Sketch] it has no histograms.
func Warping(w warp.Warping, names Names, data, latent []warp.Normality, s *Sketches) (*Page, error) {
	if err := cmp.Or(names.check(len(data), len(latent), 0, 0), s.Check(w.Shape())); err != nil {
		return nil, err
	}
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

func distributions(w warp.Warping, names Names, data, latent []warp.Normality, s *Sketches) (r *Page, err error) {
	r = &Page{Variables: make([]draw.Variable, len(data))}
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

func latents(r *Page) (all []*draw.Latent) {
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
