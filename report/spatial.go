package report

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/anamorph/anamorph/decluster"
	"github.com/anamorph/anamorph/gp"
	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/draw"
	"github.com/anamorph/anamorph/internal/par"
	"github.com/anamorph/anamorph/internal/sphere"
	"github.com/anamorph/anamorph/validate"
	"github.com/anamorph/anamorph/warp"
)

// A study is a spatial model that is reported on.
type study struct {
	model *gp.Model
	names Names
	// samples has a gap wherever the model left a value out.
	samples gp.Samples
	// places are the coordinates, with longitudes in one piece.
	places  [][]float64
	all     *campaign
	byVar   []*campaign
	suspect [][]float64
}

// A campaign is some rows of the samples. Variables with the same gaps share one.
type campaign struct {
	rows []int
	// weights has one for every row of the samples, and is 0 outside the campaign.
	weights   []float64
	footprint *validate.Footprint
}

// Spatial returns the report on a spatial model, given its cross-validation, which
// is the zero value if there could be none.
func Spatial(ctx context.Context, m *gp.Model, names Names, crossed validate.Report) (*Page, error) {
	s, err := newStudy(ctx, m, names)
	if err != nil {
		return nil, err
	}
	r, err := s.distributions()
	if err != nil {
		return nil, err
	}
	if r.Coords, r.Rows = names.Coords, len(s.all.rows); s.samples.LonLat {
		r.RangeUnit = ", km"
	}
	for j := range r.Variables {
		v := &r.Variables[j]
		v.Verdict = crossed.Verdict(j).WithFit(s.converged(j), len(s.suspects(j)))
		v.Test, v.Survey, v.Tables = s.test(crossed, j), s.survey(j, v.Distribution), s.suspectTable(j)
	}
	r.Tables = s.couplingTable()
	return r, cmp.Or(s.addVariograms(ctx, r), s.addMaps(ctx, r))
}

func (s *study) converged(j int) bool {
	fit := s.model.Report()
	return fit.Converged() || s.model.Warping().Shape().Elementwise && j < len(fit.Columns) && fit.Columns[j].Converged
}

func newStudy(ctx context.Context, m *gp.Model, names Names) (*study, error) {
	s := &study{model: m, names: names, samples: m.Samples(), suspect: m.Outliers()}
	if err := names.check(len(s.samples.Values), len(m.Covariances()), len(s.samples.Coords), len(s.samples.Covariates)); err != nil {
		return nil, err
	}
	if s.places = slices.Clone(s.samples.Coords); s.samples.LonLat {
		s.places[0] = sphere.Unwrapped(s.places[0])
	}
	needed, used := s.samples.Targets(), []int{}
	rows := make([][]int, len(s.samples.Values))
	for i := range s.samples.Len() {
		usable, seen := !cols.HasGap(needed, i), false
		for j, column := range s.samples.Values {
			if !usable {
				column[i] = math.NaN()
			} else if !math.IsNaN(column[i]) {
				rows[j], seen = append(rows[j], i), true
			}
		}
		if seen {
			used = append(used, i)
		}
	}
	s.all = &campaign{rows: used}
	distinct := []*campaign{s.all}
	for _, own := range rows {
		k := slices.IndexFunc(distinct, func(c *campaign) bool { return slices.Equal(c.rows, own) })
		if k < 0 {
			k, distinct = len(distinct), append(distinct, &campaign{rows: own})
		}
		s.byVar = append(s.byVar, distinct[k])
	}
	return s, par.For(len(distinct), func(k int) error { return s.measure(ctx, distinct[k]) })
}

func (s *study) measure(ctx context.Context, c *campaign) (err error) {
	flat := gp.Samples{Coords: cols.PickRows(s.samples.Coords, c.rows), LonLat: s.samples.LonLat}.Flat()
	if c.footprint, err = validate.NewFootprint(ctx, cols.PickRows(s.places, c.rows)); err != nil {
		return err
	}
	weights := cols.Pick(s.samples.Weights, c.rows)
	if weights == nil {
		var o decluster.Options
		if !s.samples.LonLat {
			o.Cell = c.footprint.Spacing // It is the default, and need not be found twice.
		}
		if weights, err = decluster.Weights(ctx, flat, o); err != nil {
			return err
		}
	}
	c.weights = make([]float64, s.samples.Len())
	for k, i := range c.rows {
		c.weights[i] = weights[k]
	}
	return nil
}

// trusted returns a variable with gaps for its suspected gross errors, which its
// warping may be unable to take.
func (s *study) trusted(j int) []float64 {
	values := slices.Clone(s.samples.Values[j])
	for _, i := range s.suspects(j) {
		values[i] = math.NaN()
	}
	return values
}

// distributions describes the samples before and after the warping, declustered.
func (s *study) distributions() (*Page, error) {
	w, x := s.model.Warping(), slices.Clone(s.samples.Values)
	for j := range x {
		x[j] = s.trusted(j)
	}
	measured := x
	if !w.Shape().Elementwise { // a row of limits may be no valid composition
		measured = cols.WithoutLimits(x, s.samples.Censored)
	}
	z, _, err := warp.Forward(w, measured)
	if err != nil {
		return nil, err
	}
	z, latentSides := latentLimits(w, z, s.samples.Censored)
	columns := slices.Concat(x, z)
	measures, all := make([]warp.Normality, len(columns)), make([]warp.Sketch, len(columns))
	err = par.For(len(columns), func(k int) error {
		j, censored := k, s.samples.Censored
		if k >= len(x) {
			j, censored = k-len(x), latentSides
		}
		weights := s.all.weights
		if k < len(x) || w.Shape().Elementwise {
			weights = s.byVar[j].weights
		}
		d, err := warp.Diagnose(columns[k:k+1], weights)
		if err != nil {
			return err
		}
		measures[k] = d.Columns[0]
		all[k], err = sketchOf(columns[k], weights, sidesOf(censored, j))
		return err
	})
	if err != nil {
		return nil, err
	}
	sketches := &Sketches{Data: all[:len(x)], Latent: all[len(x):]}
	if sketches.Pairs, err = warp.SketchPairs(cols.WithoutLimits(z, latentSides), s.all.weights, mostPairs); err != nil {
		return nil, err
	}
	r, err := distributions(w, s.names, measures[:len(x)], measures[len(x):], sketches)
	if err != nil {
		return nil, err
	}
	for k, p := range r.Pairs {
		a, b := p.Columns[0], p.Columns[1]
		sides := make([]int8, s.samples.Len())
		for _, own := range [][]int8{sidesOf(latentSides, a), sidesOf(latentSides, b)} {
			for i, side := range own {
				sides[i] = cmp.Or(side, sides[i])
			}
		}
		r.Pairs[k].Points = &draw.Points{X: z[a], Y: z[b], Censored: sides}
	}
	return r, nil
}

func (s *study) addVariograms(ctx context.Context, r *Page) error {
	variograms, err := s.model.Variograms(ctx)
	if err != nil {
		return err
	}
	covariances := s.model.Covariances()
	for k, l := range latents(r) {
		l.Covariance, l.Variograms = covariances[k], variograms[k]
		if s.samples.Covariates != nil {
			l.VariogramNote = "The covariates’ effects have been taken out. "
		}
		if r.Mixed == nil && (sidesOf(s.samples.Censored, k) != nil || s.suspects(k) != nil) {
			l.VariogramNote += "Censored and suspect values count by what the model believes of them, so they favour it."
		}
	}
	return nil
}

func (s *study) test(crossed validate.Report, j int) *draw.Test {
	if crossed.HeldOut == nil || len(crossed.HeldOut[j]) == 0 {
		return nil
	}
	held, t := crossed.HeldOut[j], &draw.Test{Result: crossed.Variables[j]}
	suspects, p := s.suspects(j), &t.Scatter
	for k, h := range held {
		side := s.samples.Side(j, h.Row)
		if t.From != nil && h.Value == *t.From {
			side = -1
		} else if t.To != nil && h.Value == *t.To {
			side = 1
		}
		p.X, p.Y, p.Censored = append(p.X, h.Mean), append(p.Y, h.Value), append(p.Censored, side)
		if _, found := slices.BinarySearch(suspects, h.Row); found {
			p.Ringed = append(p.Ringed, k)
		}
	}
	for k := 1; k < 10; k++ {
		probability := float64(k) / 10
		t.Calibration.X, t.Calibration.Y = append(t.Calibration.X, probability), append(t.Calibration.Y, validate.Coverage(held, probability))
	}
	strips := min(max(int(math.Sqrt(float64(len(held)))/2), 4), 20)
	for _, a := range s.axes() {
		bands := validate.Swath(held, strips, func(h validate.HeldOut) float64 { return s.places[a][h.Row] })
		t.Swaths = append(t.Swaths, draw.Swath{Axis: s.names.Coords[a], Bands: bands})
	}
	if t.From != nil {
		t.Note = fmt.Sprintf("Values and predictions under %g are scored and averaged as that limit. ", *t.From)
	}
	if t.To != nil {
		t.Note += fmt.Sprintf("Values and predictions over %g are scored and averaged as that limit.", *t.To)
	}
	return t
}
