package gp

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// A Param is one number of a covariance, and what fitting may do with it. The
// zero value leaves it to the default, which is to fit it unless its field says
// otherwise.
type Param struct {
	value float64
	role  role
}

type role int

const (
	unstated role = iota
	fixed
	fitted
	free
	tied
)

// Fixed returns a parameter that keeps its value.
func Fixed(value float64) Param { return Param{value, fixed} }

// From returns a parameter that is fitted, starting from a value. A model's
// fitted parameters have this form, so its covariance can start another fit.
func From(start float64) Param { return Param{start, fitted} }

// Free returns a parameter that is fitted, from a start found in the data.
func Free() Param { return Param{role: free} }

// Tied returns a minor or vertical range that equals the major one.
func Tied() Param { return Param{role: tied} }

// Value returns the number, or 0 if there is none. See also [Structure.Ranges].
func (p Param) Value() float64 { return p.value }

// IsFitted reports whether the parameter came from [From] or [Free].
func (p Param) IsFitted() bool { return p.role == fitted || p.role == free }

func (p Param) hasValue() bool { return p.role == fixed || p.role == fitted }

// A term names one of a covariance's parameters.
type term int

const (
	sillTerm term = iota
	rangeTerm
	minorTerm
	verticalTerm
	azimuthTerm
	dipTerm
	rakeTerm
	noiseTerm
	meanTerm
	localTerm
	outliersTerm
	spikeTerm

	// The terms before this one belong to a structure.
	structureTerms = noiseTerm
)

var termNames = []string{"sill", "range", "minor", "vertical", "azimuth", "dip", "rake", "noise", "mean", "local", "outliers", "spike"}

// termDimensions is the number of coordinates that each term needs.
var termDimensions = []int{1, 1, 2, 3, 2, 3, 3, 1, 1}

func (t term) String() string { return termNames[t] }

func (t term) isRange() bool { return t >= rangeTerm && t <= verticalTerm }

func (t term) isAngle() bool { return t >= azimuthTerm && t <= rakeTerm }

func (s *Structure) param(t term) *Param {
	return [...]*Param{&s.Sill, &s.Range, &s.Minor, &s.Vertical, &s.Azimuth, &s.Dip, &s.Rake}[t]
}

// A slot is the place of a parameter in a covariance.
type slot struct {
	term      term
	structure int
}

func (c *Covariance) param(at slot) *Param {
	switch at.term {
	case noiseTerm:
		return &c.Noise
	case meanTerm:
		return &c.Mean
	case localTerm:
		return &c.Local
	case outliersTerm:
		return &c.Outliers
	case spikeTerm:
		return &c.Spike
	}
	return c.Structures[at.structure].param(at.term)
}

// slots lists every parameter of the likelihood, with the mean last.
func (c *Covariance) slots() (all []slot) {
	for k := range c.Structures {
		for t := range structureTerms {
			all = append(all, slot{t, k})
		}
	}
	return append(all, slot{term: noiseTerm}, slot{term: meanTerm})
}

func (c *Covariance) fittedSlots() []slot {
	return slices.DeleteFunc(c.slots(), func(at slot) bool { return !c.param(at).IsFitted() })
}

func (p Param) check(t term, dim int) error {
	switch {
	case p.role == tied && t != minorTerm && t != verticalTerm:
		return errors.New("cannot be tied to the range")
	case p.role == unstated || p.role == tied:
		return nil
	case dim < termDimensions[t]:
		return fmt.Errorf("needs %d coordinates, and the samples have %d", termDimensions[t], dim)
	case !(math.Abs(p.value) <= largest || p.role == fitted && (t == sillTerm || t == noiseTerm) && p.value <= largest*largest):
		return fmt.Errorf("must be a number within ±%g", largest)
	case t.isRange() && p.hasValue() && p.value < 1/largest:
		return errors.New("must be positive")
	case (t == sillTerm || t == noiseTerm) && p.value < 0:
		return errors.New("cannot be negative")
	}
	return nil
}
