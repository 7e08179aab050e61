package weighted

import (
	"math"
	"slices"
	"sort"

	"github.com/anamorph/anamorph/internal/vec"
)

// A Distribution is a set of point masses that sum to 1.
type Distribution struct {
	// Values increase. Masses has one for each, and one more at either end for what
	// is only known to lie below Least or above Greatest.
	Values, Masses []float64
	// Least and Greatest are the outermost of the values and the limits that point outward.
	Least, Greatest float64
}

// Turnbull returns the nonparametric maximum-likelihood distribution of a sample in
// which x[i] is an upper limit where sides[i] < 0, and a lower one where it is > 0
// (Turnbull, 1976). With limits on one side it is Kaplan and Meier's. At least one
// value must be measured.
func Turnbull(x []float64, sides []int8, weights []float64) Distribution {
	const maxRounds, tolerance = 10_000, 1e-13
	var groups [3]struct{ x, weights []float64 } // below, measured, above
	for i, side := range sides {
		g := &groups[side+1]
		g.x, g.weights = append(g.x, x[i]), append(g.weights, weights[i])
	}
	values, own := Distinct(groups[1].x, groups[1].weights)
	d := Distribution{Values: values, Least: values[0], Greatest: values[len(values)-1]}
	own = slices.Concat([]float64{0}, own, []float64{0})

	// Each limit spans a run of the masses. The ends of those runs cut the masses into
	// cells, within which they stay in proportion to their own weights.
	type run struct {
		first, end int
		weight     float64
	}
	var runs []run
	cuts := []int{0, 1, len(own) - 1, len(own)}
	for _, k := range []int{0, 2} {
		if len(groups[k].x) == 0 {
			continue
		}
		limits, totals := Distinct(groups[k].x, groups[k].weights)
		for i, limit := range limits {
			r := run{0, len(own), totals[i]}
			if k == 0 {
				r.end, d.Least = 1+sort.SearchFloat64s(values, limit), min(d.Least, limit)
			} else {
				r.first, d.Greatest = 1+sort.SearchFloat64s(values, math.Nextafter(limit, math.Inf(1))), max(d.Greatest, limit)
			}
			runs, cuts = append(runs, r), append(cuts, r.first, r.end)
		}
	}
	slices.Sort(cuts)
	cuts = slices.Compact(cuts)
	sure := make([]float64, len(cuts)-1) // the weight that can be in no other cell
	for c := range sure {
		sure[c] = vec.Sum(own[cuts[c]:cuts[c+1]])
	}
	measured := slices.Clone(sure)
	for k := range runs {
		r := &runs[k]
		if r.first, r.end = sort.SearchInts(cuts, r.first), sort.SearchInts(cuts, r.end); r.end-r.first == 1 {
			sure[r.first], r.weight = sure[r.first]+r.weight, 0
		}
	}

	// Each round shares every limit's weight among its cells as they stand.
	cells, total := slices.Clone(sure), vec.Sum(weights)
	below, steps := make([]float64, len(cuts)), make([]float64, len(cuts))
	for round, change := 0, math.Inf(1); round < maxRounds && change > tolerance*total; round++ {
		for c, mass := range cells {
			below[c+1] = below[c] + mass
		}
		clear(steps)
		for _, r := range runs {
			share := r.weight / (below[r.end] - below[r.first])
			steps[r.first], steps[r.end] = steps[r.first]+share, steps[r.end]-share
		}
		share := 0.0
		change = 0
		for c, mass := range cells {
			share += steps[c]
			cells[c] = sure[c] + mass*share
			change += math.Abs(cells[c] - mass)
		}
	}
	d.Masses = own
	for c, mass := range cells {
		if cell := own[cuts[c]:cuts[c+1]]; len(cell) == 1 {
			cell[0] = mass / total
		} else {
			vec.Affine(cell, cell, mass/total/measured[c], 0)
		}
	}
	return d
}

// Atoms returns the distribution as a weighted sample, with the outer masses at
// Least and Greatest.
func (d Distribution) Atoms() (x, weights []float64) {
	x, weights = slices.Concat([]float64{d.Least}, d.Values, []float64{d.Greatest}), d.Masses
	if weights[0] == 0 {
		x, weights = x[1:], weights[1:]
	}
	if last := len(x) - 1; weights[last] == 0 {
		x, weights = x[:last], weights[:last]
	}
	return x, weights
}
