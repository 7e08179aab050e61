package gp

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/anamorph/anamorph/internal/near"
	"github.com/anamorph/anamorph/internal/vec"
)

// A Covariance describes one latent column: a constant mean, nested structures
// that add up, and measurement noise. Its zero value is one exponential
// structure with everything fitted. As text it has the syntax of
// [ParseCovariance].
type Covariance struct {
	// Structures holds at most two.
	Structures []Structure
	// Noise is the variance of a measurement's own error: the nugget.
	Noise Param
	Mean  Param
	// Local is the share, from 0 to 1, of the ground's kriging variance that follows
	// how much the samples around a target vary. It is never fitted, plays no part
	// in the likelihood, and defaults to 0, which is plain kriging.
	Local Param
	// Outliers, unless left out, makes the noise a mixture: this share of the values,
	// at most a quarter, are gross errors that say nothing of the ground. See
	// [Model.Outliers]. Predictions are those of a sound measurement.
	Outliers Param
	// Spike, unless left out, is a value in the data's units that stands for all
	// latent values up to its own, as 0 does for ground without ore. Predictions
	// stop at it. [Free] means the least value of the samples.
	Spike Param
}

const maxStructures = 2

// A Structure is a partial sill times a correlation that fades with distance.
// Its ranges and angles, in degrees, are those of GSLIB's programs.
type Structure struct {
	Kind Kind
	Sill Param
	// Range is the practical range along the major axis, and Minor across it.
	// Minor defaults to Range, unless an azimuth is given.
	Range, Minor Param
	// Vertical is the range along the third axis. It is for three dimensions.
	Vertical Param
	// Azimuth turns the major axis clockwise from north, which is +y. By
	// default it is fitted wherever it makes a difference.
	Azimuth Param
	// Dip raises the major axis above the horizontal. Rake then raises the left
	// end of the minor axis, as seen looking along the major. Both default to 0.
	Dip, Rake Param
}

// A Kind is the shape of a correlation. With h the distance in ranges, each
// falls to e⁻³, about 5%, at h = 1, except the spherical, which reaches 0.
type Kind int

// The kinds, from the roughest to the smoothest.
const (
	Exponential Kind = iota // e⁻³ʰ
	Spherical               // 1 − 1.5h + 0.5h³
	Matern32                // (1 + t)e⁻ᵗ, with t = 4.749h
	Matern52                // (1 + t + t²/3)e⁻ᵗ, with t = 5.924h
	Gaussian                // exp(−3h²)
)

var kindNames = []string{"exponential", "spherical", "matern32", "matern52", "gaussian"}

func (k Kind) valid() bool { return k >= 0 && int(k) < len(kindNames) }

func (k Kind) String() string {
	if !k.valid() {
		return fmt.Sprintf("Kind(%d)", int(k))
	}
	return kindNames[k]
}

// evaluate turns each h² into a covariance, in place, and writes its derivative
// in h² to slope unless that is nil.
func (s *Structure) evaluate(squared, slope []float64) {
	switch sill := s.Sill.value; s.Kind {
	case Exponential:
		vec.Matern(squared, slope, squared, 3, sill, 0, 0)
	case Spherical:
		vec.Spherical(squared, slope, squared, sill)
	case Matern32:
		vec.Matern(squared, slope, squared, 4.749031386012701, sill, sill, 0)
	case Matern52:
		vec.Matern(squared, slope, squared, 5.924462618951796, sill, sill, sill/3)
	case Gaussian:
		vec.Bell(squared, slope, squared, 3, sill)
	}
}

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
func (t term) isRange() bool  { return t >= rangeTerm && t <= verticalTerm }
func (t term) isAngle() bool  { return t >= azimuthTerm && t <= rakeTerm }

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

func (c Covariance) clone() Covariance {
	c.Structures = slices.Clone(c.Structures)
	return c
}

// Ranges returns the major, minor and vertical range. One that has no value of
// its own is the major.
func (s Structure) Ranges() [3]float64 {
	ranges := [3]float64{s.Range.value, s.Range.value, s.Range.value}
	for axis, p := range []Param{s.Range, s.Minor, s.Vertical} {
		if p.hasValue() {
			ranges[axis] = p.value
		}
	}
	return ranges
}

// PartialSill returns the sum of the structures' sills: the ground's variance.
func (c Covariance) PartialSill() (sum float64) {
	for _, s := range c.Structures {
		sum += s.Sill.value
	}
	return sum
}

// TotalSill returns the partial sill plus the noise: a measurement's variance.
func (c Covariance) TotalSill() float64 { return c.PartialSill() + c.Noise.value }

// diagonal is what a sample's own variance has on top of the partial sill. The
// jitter keeps twin samples and smooth fields without noise from being singular.
func (c *Covariance) diagonal() float64 { return c.Noise.value + 1e-10*c.PartialSill() }

// At returns the ground's covariance between two places, given their difference
// in up to three coordinates. The sills and ranges must have values.
func (c Covariance) At(lag ...float64) (sum float64) {
	var p near.Point
	copy(p[:], lag)
	for _, s := range c.Structures {
		h := s.metric(3).apply(p)
		value := []float64{h[0]*h[0] + h[1]*h[1] + h[2]*h[2]}
		s.evaluate(value, nil)
		sum += value[0]
	}
	return sum
}

// check returns an error if the covariance makes no sense in dim dimensions.
func (c *Covariance) check(dim int) error {
	if len(c.Structures) > maxStructures {
		return fmt.Errorf("the covariance has %d structures, and the limit is %d", len(c.Structures), maxStructures)
	}
	varies := len(c.Structures) == 0 || c.Noise != Fixed(0)
	for _, s := range c.Structures {
		if !s.Kind.valid() {
			return fmt.Errorf("the covariance has the unknown %v", s.Kind)
		}
		varies = varies || s.Sill != Fixed(0)
	}
	if !varies {
		return errors.New("the covariance's sill and noise cannot both be 0")
	}
	if l := c.Local; l.role != unstated && !(l.role == fixed && l.value >= 0 && l.value <= 1) {
		return errors.New("the covariance's local share must be a stated number from 0 to 1")
	}
	if o := c.Outliers; o.role == tied || o.hasValue() && !(o.value >= 0 && o.value <= greatestShare) || o == From(0) {
		return fmt.Errorf("the covariance's share of outliers must be from 0 to %g, and above 0 as a start", greatestShare)
	}
	if s := c.Spike; s.role == tied || s.role == fitted || !(math.Abs(s.value) <= largest) {
		return errors.New("the covariance's spike must be a stated number, or free for the least value")
	}
	for _, at := range c.slots() {
		if err := c.param(at).check(at.term, dim); err != nil {
			return fmt.Errorf("the covariance's %v %w", at.term, err)
		}
	}
	return nil
}

// largest bounds every number that comes in, so that no square overflows.
const largest = 1e100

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
