package warp

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/anamorph/anamorph/internal/vec"
)

// A chart gives coordinates to the unknown values of a row, in which they are about
// Gaussian and bounded by nothing but their limits.
type chart byte

const (
	// onLine takes each value as it is.
	onLine chart = iota
	// ofRemainder takes each part's log-ratio to what it leaves of the total.
	ofRemainder
	// ofBalance is the same for parts that fill their total: the last takes what is left.
	ofBalance
	// ofMeasured takes each part's log-ratio to the sum of the measured ones, where the
	// total says nothing: any sum is allowed, or the measured parts all but fill it.
	ofMeasured
)

// unknowns is the region in which a row's limits and gaps lie. The parts of a
// composition are held as shares of their totals.
type unknowns struct {
	chart chart
	// order lists the measured columns and then the others: limits first, and gaps last.
	order    []int
	measured int
	// lo and hi bound each column in that order, and least and most the sum of the unknown ones.
	lo, hi      []float64
	least, most float64
	units       []float64 // by column: the totals, or ones
	filled      float64   // the sum of the measured shares
}

var errNoRoom = errors.New("no values within the row's limits fit the total beside its measured parts; correct the row, or state another total")

// newUnknowns returns the region of row i. The closure is nil unless the row is a composition.
func newUnknowns(p partial, i int, c *closure) (*unknowns, error) {
	u := &unknowns{least: math.Inf(-1), most: math.Inf(1), units: slices.Repeat([]float64{1}, len(p.x))}
	if c != nil {
		u.units = c.totals
	}
	rank := make([]int, len(p.x))
	for j := range p.x {
		u.order = append(u.order, j)
		if lo, hi := p.interval(j, i); lo == hi {
			u.measured, u.filled = u.measured+1, u.filled+lo/u.units[j]
		} else if rank[j] = 1; math.IsInf(hi, 1) {
			if rank[j] = 2; math.IsInf(lo, -1) {
				rank[j] = 3
			}
		}
	}
	slices.SortStableFunc(u.order, func(a, b int) int { return cmp.Compare(rank[a], rank[b]) })
	for _, j := range u.order {
		lo, hi := p.interval(j, i)
		u.lo, u.hi = append(u.lo, lo/u.units[j]), append(u.hi, hi/u.units[j])
	}
	if c == nil {
		return u, nil
	}
	return u, u.close(c)
}

// close confines the unknown parts to what the measured ones leave of the total.
func (u *unknowns) close(c *closure) error {
	var lo, hi float64
	for k, j := range u.order {
		switch {
		case k >= u.measured && u.hi[k] <= 0:
			return dataError(-1, j, "a part cannot be below %g", u.hi[k]*u.units[j])
		case k >= u.measured:
			u.lo[k] = max(u.lo[k], 0)
			lo, hi = lo+u.lo[k], hi+u.hi[k]
		default:
			if err := c.checkPart([]float64{u.lo[k] * u.units[j]}, j); err != nil {
				return err
			}
		}
	}
	const inside = 1 - 1e-9
	switch left := 1 - u.filled; {
	case c.remainder:
		u.chart, u.most = ofRemainder, left
	case c.anySum:
		u.chart = ofMeasured
	case left > slack && lo < left && left < hi:
		u.chart, u.least, u.most = ofBalance, left, left
	default:
		u.chart, u.least, u.most = ofMeasured, left-slack*inside, left+slack*inside
	}
	if lo >= u.most || hi <= u.least {
		return &DataError{Row: -1, Column: -1, Err: errNoRoom}
	}
	return nil
}

// free returns the number of coordinates.
func (u *unknowns) free() int {
	if u.chart == ofBalance {
		return len(u.order) - u.measured - 1
	}
	return len(u.order) - u.measured
}

// pattern is the same for rows that have the same features.
func (u *unknowns) pattern() string {
	key := []rune{rune(u.chart), rune(u.measured)}
	for _, j := range u.order {
		key = append(key, rune(j))
	}
	return string(key)
}

// features describes whole rows, given by columns in the data's units: first the measured
// values, on a scale that suits a regression, and then the coordinates. A share counts as
// no less than its floor. It returns as many features as are wanted.
func (u *unknowns) features(wanted int, x [][]float64, floors []float64, s *Scratch) [][]float64 {
	rows := len(x[0])
	features := s.Columns(len(x), rows)
	for k, j := range u.order {
		vec.Affine(features[k], x[j], 1/u.units[j], 0)
	}
	if u.chart == onLine {
		return features[:wanted]
	}
	// Each share is divided by the measured ones' sum, or by what comes after it, or by nothing.
	divisor, later := s.Zeros(rows), s.Floats(rows)
	switch u.chart {
	case ofMeasured:
		copy(divisor, acrossColumns(features[:u.measured], vec.Add, s))
	case ofRemainder:
		vec.Affine(divisor, acrossColumns(features, vec.Add, s), -1, 1)
		vec.Clamp(divisor, divisor, noRemainder, 1)
	}
	for k, share := range slices.Backward(features) {
		vec.Clamp(share, share, floors[u.order[k]], math.Inf(1))
		if u.chart == ofMeasured {
			vec.Div(share, share, divisor)
		} else if k >= u.measured {
			vec.Add(later, divisor, share)
			vec.Div(share, share, divisor)
			divisor, later = later, divisor
		}
		vec.Log(share, share)
	}
	return features[:wanted]
}

// corner returns the row with its unknown values at their lower bounds, as a table.
func (u *unknowns) corner(s *Scratch) [][]float64 {
	x := s.Columns(len(u.order), 1)
	for k, j := range u.order {
		x[j][0] = u.lo[k] * u.units[j]
	}
	return x
}

func sum(values []float64) (total float64) {
	for _, v := range values {
		total += v
	}
	return total
}

// walk writes one point of the region into row. For each coordinate in turn, choose
// picks a value between bounds that leave room for the later ones. It returns the log
// of the volume in the data that a unit of the coordinates stands for.
func (u *unknowns) walk(row []float64, choose func(k int, lo, hi float64) float64) (logVolume float64) {
	copy(row, u.lo)
	used := 0.0
	for k := range u.free() {
		at := u.measured + k
		lo, hi := u.lo[at], u.hi[at]
		if u.chart == onLine {
			row[at] = choose(k, lo, hi)
			continue
		}
		left := u.most - used
		lo, hi = max(lo, u.least-used-sum(u.hi[at+1:])), min(hi, left-sum(u.lo[at+1:]))
		var slope float64
		if u.chart == ofMeasured {
			row[at] = u.filled * math.Exp(choose(k, math.Log(lo/u.filled), math.Log(hi/u.filled)))
			slope = row[at]
		} else {
			odds := math.Exp(choose(k, math.Log(lo/(left-lo)), math.Log(hi/(left-hi))))
			row[at] = left / (1 + 1/odds)
			slope = row[at] / (1 + odds)
		}
		used, logVolume = used+row[at], logVolume+math.Log(slope*u.units[u.order[at]])
	}
	switch u.chart {
	case ofBalance:
		row[len(row)-1] = u.most - used
	case ofMeasured: // the row is rescaled, which shrinks a volume by the sum to the power D
		logVolume -= float64(len(row)) * math.Log(u.filled+used)
	}
	return logVolume
}
