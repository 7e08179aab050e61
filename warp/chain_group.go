package warp

import "slices"

// group is what warpings that are made of other warpings have in common.
type group struct {
	kind    string
	parts   []Warping
	offsets []int
}

func newGroup(kind string, parts []Warping) group {
	return group{kind, slices.Clone(parts), paramOffsets(parts)}
}

// loadGroup loads the links of a spec and joins them.
func loadGroup(spec Spec, join func([]Warping) (Warping, error)) (Warping, error) {
	parts := make([]Warping, len(spec.Links))
	for k, link := range spec.Links {
		var err error
		if parts[k], err = Load(link); err != nil {
			return nil, err
		}
	}
	return join(parts)
}

func (g group) Spec() Spec {
	spec := Spec{Kind: g.kind}
	for _, part := range g.parts {
		spec.Links = append(spec.Links, part.Spec())
	}
	return spec
}

func (g group) Params() []Param {
	var params []Param
	for _, part := range g.parts {
		params = append(params, part.Params()...)
	}
	return params
}

// share returns part k's share of the parameters, laid end to end.
func (g group) share(values []float64, k int) []float64 { return values[g.offsets[k]:g.offsets[k+1]] }

func (g group) partsWith(values []float64) []Warping {
	parts := make([]Warping, len(g.parts))
	for k, part := range g.parts {
		parts[k] = part.WithParams(g.share(values, k))
	}
	return parts
}
