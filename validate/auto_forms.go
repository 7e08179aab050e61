package validate

import (
	"slices"

	"github.com/anamorph/anamorph/gp"
	"github.com/anamorph/anamorph/warp"
)

// withoutWarping returns the options that fit a model's form of covariance to
// the values as they are. A warped variable's variances and mean were on the
// latent scale, so they are fitted even if they were stated.
func withoutWarping(m *gp.Model) gp.Options {
	o, w := m.Options(), m.Warping()
	o.Warping = nil
	if !w.Shape().Elementwise {
		o.Covariances = o.Covariances[:1]
	}
	for k := range o.Covariances {
		if w.Shape().Elementwise && isIdentity(warp.Column(w, k)) {
			continue
		}
		c := &o.Covariances[k]
		if c.Mean = gp.Free(); c.Noise != gp.Fixed(0) {
			c.Noise = gp.Free()
		}
		for s := range c.Structures {
			c.Structures[s].Sill = gp.Free()
		}
	}
	return o
}

func params(c *gp.Covariance) []*gp.Param {
	all := []*gp.Param{&c.Noise, &c.Mean}
	for k := range c.Structures {
		s := &c.Structures[k]
		all = append(all, &s.Sill, &s.Range, &s.Minor, &s.Vertical, &s.Azimuth, &s.Dip, &s.Rake)
	}
	return all
}

// parameterCount returns how many numbers were fitted. Those of an affine link
// are left out, since they only do what the mean and the sill would.
func parameterCount(m *gp.Model) (count int) {
	for _, c := range m.Covariances() {
		for _, p := range params(&c) {
			if p.IsFitted() {
				count++
			}
		}
	}
	for _, link := range warp.Links(m.Warping()) {
		if !link.Shape().Affine {
			count += len(warp.NewCoordinates(link).Start)
		}
	}
	return count
}

// chains returns the warpings to try on a column, simplest first. No warping is
// the identity, so that a covariance stated in the data's units holds.
func chains(values []float64) []warp.Warping {
	candidates := warp.Candidates(values)
	candidates[0] = warp.Identity()
	return candidates
}

// shapes are the structures to try. The first serves while the chain is chosen.
var shapes = [][]gp.Kind{
	{gp.Exponential},
	{gp.Spherical},
	{gp.Matern32},
	{gp.Matern52},
	{gp.Matern32, gp.Exponential},
}

// shaped returns a covariance with the noise, mean and local share of another,
// and free structures of the given kinds.
func shaped(c gp.Covariance, kinds []gp.Kind) gp.Covariance {
	c.Structures = make([]gp.Structure, len(kinds))
	for k, kind := range kinds {
		c.Structures[k].Kind = kind
	}
	return c
}

// anisotropic returns a covariance with its horizontal ranges and azimuths free.
func anisotropic(c gp.Covariance) gp.Covariance {
	c.Structures = slices.Clone(c.Structures)
	for k := range c.Structures {
		c.Structures[k].Minor = gp.Free()
	}
	return c
}
