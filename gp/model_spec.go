package gp

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"encoding/json"
	"math"

	"github.com/anamorph/anamorph/warp"
)

// A Spec describes a model exactly. It is plain data, fit for encoding/json.
type Spec struct {
	Warping warp.Spec `json:"warping"`
	Latents []Latent  `json:"latents"`
	// NonNegative says of each variable whether predictions stop at zero.
	NonNegative []bool `json:"non_negative"`
	// Neighbors and NoTrain are as in [Options].
	Neighbors int    `json:"neighbors"`
	NoTrain   bool   `json:"no_train,omitempty"`
	Report    Report `json:"report"`
	// Without a coupling, the variables of an elementwise warping are independent.
	Coupling *Coupling `json:"coupling,omitempty"`

	Coords  []Column `json:"coords"`
	Values  []Column `json:"values"`
	Weights Column   `json:"weights,omitempty"`
	// Censored is nil, or has an entry for each variable.
	Censored []Limits `json:"censored,omitempty"`

	LonLat     bool        `json:"lonlat,omitempty"`
	Covariates []Covariate `json:"covariates,omitempty"`
}

// Spec returns what [Load] needs to rebuild the model.
func (m *Model) Spec() Spec {
	s := m.Samples()
	return Spec{
		Warping: m.warping.Spec(), Latents: cloneLatents(m.latents), Report: m.Report(), Coupling: m.Coupling(),
		NonNegative: slices.Clone(m.settings.nonNegative), Neighbors: m.settings.neighbors, NoTrain: m.settings.noTrain,
		Coords: retype[Column](s.Coords), Values: retype[Column](s.Values), Weights: s.Weights, Censored: s.limits(),
		LonLat: s.LonLat, Covariates: s.Covariates,
	}
}

func retype[To, From ~[]float64](table []From) []To {
	converted := make([]To, len(table))
	for j, column := range table {
		converted[j] = To(column)
	}
	return converted
}

// Load builds the model that a spec describes.
func Load(spec Spec) (*Model, error) {
	w, err := warp.Load(spec.Warping)
	if err != nil {
		return nil, err
	}
	samples := Samples{
		Coords: retype[[]float64](spec.Coords), Values: retype[[]float64](spec.Values), Weights: spec.Weights,
		LonLat: spec.LonLat, Covariates: spec.Covariates,
	}
	if err := cmp.Or(samples.setLimits(spec.Censored), samples.Check(), checkNeighbors(spec.Neighbors), spec.check(w.Shape())); err != nil {
		return nil, fmt.Errorf("the saved model is damaged: %w", err)
	}
	return (&Model{
		samples: samples.clone(), warping: w, latents: cloneLatents(spec.Latents), report: spec.Report.clone(), coupling: spec.Coupling.clone(),
		settings: settings{cmp.Or(spec.Neighbors, defaultFitNeighbors), spec.NoTrain, slices.Clone(spec.NonNegative)},
	}).conditioned()
}

func (s *Spec) check(shape warp.Shape) error {
	variables := len(s.Values)
	if columns := cmp.Or(shape.Out, variables); cmp.Or(shape.In, variables) != variables || len(s.NonNegative) != variables ||
		len(s.Latents) != columns || len(s.Report.Columns) != columns {
		return errors.New("its warping, covariances and samples differ in width")
	}
	for _, l := range s.Latents {
		c := l.Covariance
		if err := cmp.Or(c.check(len(s.Coords)), checkUnmixed(shape, variables, c), l.Trend.check(Samples{Covariates: s.Covariates}.design().terms())); err != nil {
			return err
		}
		incomplete := slices.ContainsFunc(c.slots(), func(at slot) bool {
			p := c.param(at)
			return p.role == free || !p.hasValue() && (at.term <= rangeTerm || at.term >= structureTerms)
		})
		if incomplete || c.Outliers.role == free || c.Spike.role == free || len(c.Structures) == 0 || c.TotalSill() == 0 || !(l.MeanVariance >= 0 && isFinite(l.MeanVariance)) {
			return fmt.Errorf("the covariance %v lacks a value", c)
		}
	}
	return s.Coupling.check(variables, shape.Elementwise)
}

// A Column is numbers whose gaps are null in JSON.
type Column []float64

// MarshalJSON writes numbers that read back exactly.
func (c Column) MarshalJSON() ([]byte, error) {
	cells := make([]*float64, len(c))
	for i := range c {
		if !math.IsNaN(c[i]) {
			cells[i] = &c[i]
		}
	}
	return json.Marshal(cells)
}

// UnmarshalJSON reads null as NaN.
func (c *Column) UnmarshalJSON(text []byte) error {
	if !bytes.Contains(text, []byte("null")) { // That spares an allocation for each number.
		return json.Unmarshal(text, (*[]float64)(c))
	}
	var cells []*float64
	if err := json.Unmarshal(text, &cells); err != nil {
		return err
	}
	*c = make(Column, len(cells))
	for i, cell := range cells {
		if (*c)[i] = math.NaN(); cell != nil {
			(*c)[i] = *cell
		}
	}
	return nil
}

// Limits lists the rows of one variable whose values are limits.
type Limits struct {
	Below []int `json:"below,omitempty"`
	Above []int `json:"above,omitempty"`
}

// limits returns the saved form of the censoring.
func (s Samples) limits() (all []Limits) {
	for _, sides := range s.Censored {
		var l Limits
		for i, side := range sides {
			if side < 0 {
				l.Below = append(l.Below, i)
			} else if side > 0 {
				l.Above = append(l.Above, i)
			}
		}
		all = append(all, l)
	}
	return all
}

// setLimits is the inverse of limits.
func (s *Samples) setLimits(all []Limits) error {
	for _, l := range all {
		var sides []int8
		for k, i := range slices.Concat(l.Below, l.Above) {
			if sides == nil {
				sides = make([]int8, s.Len())
			}
			if i < 0 || i >= len(sides) || sides[i] != 0 {
				return fmt.Errorf("the censored row %d is repeated or out of range", i)
			}
			if sides[i] = 1; k < len(l.Below) {
				sides[i] = -1
			}
		}
		s.Censored = append(s.Censored, sides)
	}
	return nil
}
