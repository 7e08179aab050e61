package gp

import (
	"fmt"

	"github.com/anamorph/anamorph/internal/vec"
)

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

// kinds is all that the package knows of each kind. Models are saved by its names.
var kinds = [...]struct {
	name string
	// smooth means that the correlation is flat at h = 0.
	smooth bool
	// evaluate turns each h² into sill times the correlation, in place, and writes
	// the derivative in h² to slope unless that is nil. It is finite even at h = 0.
	evaluate func(squared, slope []float64, sill float64)
}{
	Exponential: {"exponential", false, func(squared, slope []float64, sill float64) {
		vec.Matern(squared, slope, squared, 3, sill, 0, 0)
	}},
	Spherical: {"spherical", false, func(squared, slope []float64, sill float64) {
		vec.Spherical(squared, slope, squared, sill)
	}},
	Matern32: {"matern32", true, func(squared, slope []float64, sill float64) {
		vec.Matern(squared, slope, squared, 4.749031386012701, sill, sill, 0)
	}},
	Matern52: {"matern52", true, func(squared, slope []float64, sill float64) {
		vec.Matern(squared, slope, squared, 5.924462618951796, sill, sill, sill/3)
	}},
	Gaussian: {"gaussian", true, func(squared, slope []float64, sill float64) {
		vec.Bell(squared, slope, squared, 3, sill)
	}},
}

func kindNames() (names []string) {
	for _, k := range kinds {
		names = append(names, k.name)
	}
	return names
}

func (k Kind) valid() bool { return k >= 0 && int(k) < len(kinds) }

// String returns the name that [ParseCovariance] reads.
func (k Kind) String() string {
	if !k.valid() {
		return fmt.Sprintf("Kind(%d)", int(k))
	}
	return kinds[k].name
}

func (s *Structure) evaluate(squared, slope []float64) {
	kinds[s.Kind].evaluate(squared, slope, s.Sill.value)
}
