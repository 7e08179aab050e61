package gp

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/anamorph/anamorph/internal/vec"
)

// A Covariate is something known at samples and targets alike, such as the rock
// type or the distance to a river. It adds linear terms to each latent column's mean.
type Covariate struct {
	// Values holds numbers or, if there are categories, positions in Categories.
	Values     Column   `json:"values"`
	Categories []string `json:"categories,omitempty"`
}

// MaxTerms is the most numeric covariates and categories that a model may have in all.
const MaxTerms = 200

// A CovariateError is a fault in a covariate of a sample or a target.
type CovariateError struct {
	// Both count from 0.
	Row, Covariate int
	Err            error
}

func (e *CovariateError) Error() string {
	return fmt.Sprintf("row %d, covariate %d: %v", e.Row, e.Covariate, e.Err)
}

func (e *CovariateError) Unwrap() error { return e.Err }

// Targets returns the samples' places as [Model.Predict] takes them: the
// coordinates, and then the covariates. The columns are not copied.
func (s Samples) Targets() [][]float64 {
	targets := slices.Clone(s.Coords)
	for _, c := range s.Covariates {
		targets = append(targets, c.Values)
	}
	return targets
}

// A design holds each covariate's number of categories, which is 0 for a numeric one.
type design []int

func (s Samples) design() (d design) {
	for _, c := range s.Covariates {
		d = append(d, len(c.Categories))
	}
	return d
}

// terms counts one for each numeric covariate and each category.
func (d design) terms() (count int) {
	for _, categories := range d {
		count += max(1, categories)
	}
	return count
}

// expand writes the terms of row i of a table that ends in the covariates: a
// number as it is, and a category as a 1 among 0s.
func (d design) expand(terms []float64, table [][]float64, i int) {
	clear(terms)
	for c, column := range table[len(table)-len(d):] {
		if d[c] == 0 {
			terms[0] = column[i]
		} else {
			terms[int(column[i])] = 1
		}
		terms = terms[max(1, d[c]):]
	}
}

// check takes a table that ends in the covariates.
func (d design) check(table [][]float64) error {
	if d.terms() > MaxTerms {
		return fmt.Errorf("there are %d numeric covariates and categories in all, and the limit is %d", d.terms(), MaxTerms)
	}
	for c, column := range table[len(table)-len(d):] {
		if len(column) != len(table[0]) {
			return fmt.Errorf("covariate %d has %d rows, and the coordinates have %d", c, len(column), len(table[0]))
		}
		for i, v := range column {
			switch {
			case isHuge(v):
				return &CovariateError{i, c, fmt.Errorf("the value %g is beyond ±%g", v, largest)}
			case d[c] > 0 && (v < 0 || v >= float64(d[c]) || v > math.Floor(v)):
				return &CovariateError{i, c, fmt.Errorf("%g is not the position of one of its %d categories", v, d[c])}
			}
		}
	}
	return nil
}

// checkCovariatesNear refuses a number that is outside the samples' by more than
// three times their span. A linear term would carry it to an absurd prediction.
func (s Samples) checkCovariatesNear(targets [][]float64) error {
	for c, covariate := range s.Covariates {
		if covariate.Categories != nil {
			continue
		}
		lo, hi := vec.MinMax(covariate.Values)
		column := targets[len(s.Coords)+c]
		if i := slices.IndexFunc(column, func(v float64) bool { return math.Abs(v-(lo+hi)/2) > 3.5*(hi-lo) }); i >= 0 {
			return &CovariateError{i, c, fmt.Errorf("%w: it has %.4g, and they have %.4g to %.4g; check its unit and missing codes", ErrFar, column[i], lo, hi)}
		}
	}
	return nil
}

var errOtherCovariates = errors.New("the samples differ from the model's in their covariates, categories or kind of coordinates")
