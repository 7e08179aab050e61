package validate

import (
	"context"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"

	"github.com/anamorph/anamorph/decluster"
	"github.com/anamorph/anamorph/internal/near"
	"github.com/anamorph/anamorph/internal/par"
	"github.com/anamorph/anamorph/internal/weighted"
)

// A Footprint is the ground that some samples speak for.
type Footprint struct {
	// Spacing is that of the sparse samples along each axis, as in [decluster.CellSize].
	Spacing []float64

	origin, unit []float64
	survey       *survey // in units
	hull         []face
	// gap is how far from a sample a place within the hull may be.
	gap float64
}

// NewFootprint takes the coordinates of one or more samples, without gaps.
func NewFootprint(ctx context.Context, coords [][]float64) (*Footprint, error) {
	spacing, err := decluster.CellSize(ctx, coords)
	if err != nil {
		return nil, err
	}
	f, scaled := &Footprint{Spacing: spacing, unit: slices.Clone(spacing)}, make([][]float64, len(coords))
	if len(coords) == 3 {
		f.unit[2] /= 3 // The hull has no top or bottom to stop at.
	}
	for a, column := range coords {
		f.origin, scaled[a] = append(f.origin, floats.Min(column)), slices.Clone(column)
		floats.Scale(1/f.unit[a], scaled[a])
	}
	f.survey = newSurvey(scaled)
	f.hull, f.gap = f.survey.hull(), max(2, math.Hypot(f.survey.span[0], f.survey.span[1])/16)
	for k := range f.hull {
		side := &f.hull[k]
		side.limit += 0.75 * math.Hypot(side.normal[0], side.normal[1])
	}
	return f, nil
}

// Contains reports, for places given as columns, whether each is within a spacing
// of a sample. In or beside the samples' hull it may be two spacings away, or a
// sixteenth of their diagonal. Vertical distances count three times.
func (f *Footprint) Contains(places [][]float64) []bool {
	inside := make([]bool, len(places[0]))
	_ = par.Spans(len(inside), 2048, func(_, lo, hi int) error {
		var search near.Searcher
		for i := lo; i < hi; i++ {
			var p near.Point
			for a, column := range places {
				p[a] = (column[i] - f.origin[a]) / f.unit[a]
			}
			distance := search.Reach(f.survey.tree, p, 1)
			inside[i] = distance <= 1 || distance <= f.gap && encloses(f.hull, p)
		}
		return nil
	})
	return inside
}

func encloses(hull []face, p near.Point) bool {
	return !slices.ContainsFunc(hull, func(side face) bool { return side.height(p) > side.limit })
}

// untested returns the share of some sorted distances that are over 1.5 times as
// long as 95% of the held-out ones.
func (p *plan) untested(toMap []float64) float64 {
	tested := sort.SearchFloat64s(toMap, 1.5*weighted.Quantiles(p.distances, p.shares, 0.95)[0])
	return float64(len(toMap)-tested) / float64(len(toMap))
}
