package gp

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/anamorph/anamorph/internal/near"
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
