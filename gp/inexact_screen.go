package gp

import (
	"math"
	"slices"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/near"
)

// These are in robust standard deviations.
const (
	// A value that stands startingScore out from its neighbours is left out of the
	// first fit under mixture noise.
	startingScore = 3.5
	// A value is suspect if it stands suspectScore out from them, and is also
	// suspectExtreme out among all values.
	suspectScore, suspectExtreme = 4.5, 3
)

// Suspects lists the rows whose value of a variable looks like a gross error: far
// from its neighbours' and from all others, both as it is and on a logarithmic
// scale. It is a quick screen without a model, for whether [Covariance.Outliers]
// is worth trying. The samples must pass [Samples.Check].
func (s Samples) Suspects(variable int) []int {
	g := s.group([]int{variable})
	return cols.Pick(g.rows, g.wild(suspectScore, suspectExtreme))
}

// wild lists the rows of a group of one variable that stand out by at least local
// from the median of their neighbours, and by overall from that of all values.
func (g group) wild(local, overall float64) []int {
	const neighbors, fewest = 8, 20
	if g.Len() < fewest {
		return nil
	}
	raw := g.Values[0]
	sorted := slices.Sorted(slices.Values(raw))
	tied := sorted[0] == sorted[1]
	// Limits and ties at the least value have no spread to offer as a yardstick.
	free := slices.DeleteFunc(cols.Sequence(g.Len()), func(i int) bool { return g.Side(0, i) != 0 || tied && raw[i] == sorted[0] })
	if len(free) < fewest {
		return nil
	}
	scales := [][]float64{raw, logarithmic(raw, cols.Pick(raw, free))}
	rows := slices.Clone(free)
	for _, x := range scales {
		rows = keepExtreme(rows, x, cols.Pick(x, free), overall)
	}
	if len(rows) == 0 {
		return nil
	}
	ix := g.sites().index(&Covariance{Structures: []Structure{{Sill: Fixed(1), Range: Fixed(1)}}})
	for _, x := range scales {
		var search near.Searcher
		around := make([]float64, 0, neighbors+1)
		standout := func(i int) float64 {
			around = around[:0]
			for _, position := range search.Nearest(ix.tree, ix.chart.locate(ix.points[i]), neighbors+1) {
				if other := int(ix.tree.Order()[position]); other != i {
					around = append(around, x[other])
				}
			}
			slices.Sort(around)
			return math.Abs(x[i] - (around[neighbors/2-1]+around[neighbors/2])/2)
		}
		var usual []float64
		for k := 0; k < len(free); k += 1 + len(free)/2048 {
			usual = append(usual, standout(free[k]))
		}
		slices.Sort(usual)
		sd := usual[len(usual)*4/5] / ninthDecile
		rows = slices.DeleteFunc(rows, func(i int) bool { return !(standout(i) > local*sd) || sd == 0 })
	}
	return rows
}

// ninthDecile is that of the standard normal distribution.
const ninthDecile = 1.2815515655446004

// keepExtreme keeps the rows of x that lie so far from the median of some values.
// Each side has its own standard deviation.
func keepExtreme(rows []int, x, values []float64, score float64) []int {
	slices.Sort(values)
	n := len(values)
	median := values[n/2]
	lo, hi := median+score*(values[n/10]-median)/ninthDecile, median+score*(values[n*9/10]-median)/ninthDecile
	return slices.DeleteFunc(rows, func(i int) bool { return x[i] >= lo && x[i] <= hi })
}

// logarithmic returns x on a scale that is so beyond the smaller of some values.
func logarithmic(x, values []float64) []float64 {
	for k, v := range values {
		values[k] = math.Abs(v)
	}
	slices.Sort(values)
	unit, y := max(values[len(values)/10], values[len(values)*9/10]/1000, 1/largest), make([]float64, len(x))
	for i, v := range x {
		y[i] = math.Asinh(v / unit)
	}
	return y
}
