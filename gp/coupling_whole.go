package gp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/anamorph/anamorph/internal/cols"
)

// A Whole is some variables that are parts of a total. Realizations and predicted
// means are rescaled so that they do not exceed it.
type Whole struct {
	Parts []int   `json:"parts"`
	Total float64 `json:"total"`
	// Filled means that they do not fall short of it either.
	Filled bool `json:"filled,omitempty"`
}

func (w *Whole) isSound(variables int) bool {
	return w == nil || len(w.Parts) > 1 && w.Total > 0 && w.Total < largest &&
		w.Parts[0] >= 0 && slices.IsSorted(w.Parts) && w.Parts[len(w.Parts)-1] < variables
}

// findWhole judges by the values that are what they say: no limit, spike above zero
// or gross error. If a trace is nearly always a limit, that leaves too few rows, so
// it then takes limits at their face value.
func (m *Model) findWhole() *Whole {
	sound, exact := m.samples.clone(), m.samples.clone()
	for j, chances := range m.Outliers() {
		spike := m.latents[j].Covariance.Spike.value
		for i, v := range m.samples.Values[j] {
			if chances != nil && chances[i] > 0.5 {
				sound.Values[j][i], exact.Values[j][i] = math.NaN(), math.NaN()
			} else if m.samples.Side(j, i) != 0 || spike > 0 && v <= spike {
				exact.Values[j][i] = math.NaN()
			}
		}
	}
	nonNegative := m.settings.nonNegative
	if w := findWhole(exact, nonNegative); w != nil {
		return w
	}
	return findWhole(sound, nonNegative)
}

// findWhole returns nil unless the samples are plainly parts of 1, 100, 1000 or a
// million. It tries all variables, and those whose sum is the most nearly constant.
func findWhole(s Samples, nonNegative []bool) *Whole {
	eligible := slices.DeleteFunc(cols.Sequence(len(s.Values)), func(j int) bool { return !nonNegative[j] })
	if len(eligible) < 2 {
		return nil
	}
	slopes := slopesOfOne(completeRows(cols.Pick(s.Values, eligible)))
	for _, filled := range []bool{true, false} {
		for _, total := range []float64{1, 100, 1000, 1e6} {
			var steady []int
			for k, slope := range slopes {
				if math.Abs(slope*total-1) < 0.25 {
					steady = append(steady, eligible[k])
				}
			}
			candidates := [][]int{eligible, steady}
			if filled {
				slices.Reverse(candidates) // A trace that is no part would pass among them all.
			}
			for _, parts := range candidates {
				if w := (&Whole{parts, total, filled}); len(parts) > 1 && w.suits(completeRows(cols.Pick(s.Values, parts))) {
					return w
				}
			}
		}
	}
	return nil
}

func completeRows(table [][]float64) [][]float64 { return cols.PickRows(table, placedRows(table)) }

// slopesOfOne returns the combination of the columns that is closest to 1 in every
// row, or nil if there is no single one.
func slopesOfOne(x [][]float64) []float64 {
	n := len(x[0])
	if n < max(fewestShared, 2*len(x)) {
		return nil
	}
	var slopes mat.VecDense
	if slopes.SolveVec(mat.NewDense(len(x), n, slices.Concat(x...)).T(), mat.NewVecDense(n, slices.Repeat([]float64{1}, n))) != nil {
		return nil
	}
	return slopes.RawVector().Data
}

// suits reports whether complete rows of the parts bear the whole out. Nearly all
// sums must keep to the total, within 2%. The parts must also grow at each other's
// expense, since grades in ppm can stay below 100 by chance.
func (w *Whole) suits(x [][]float64) bool {
	const slack, rounding, tradeOff = 0.02, 0.005, 0.8
	sums := make([]float64, len(x[0]))
	for _, column := range x {
		floats.Add(sums, column)
	}
	least, typical, sound := 0.0, 0.5, 0.995
	if w.Filled {
		least, typical, sound = 1-slack, 1-rounding, 0.95
	}
	rows := slices.DeleteFunc(cols.Sequence(len(sums)), func(i int) bool { return sums[i] < least*w.Total || sums[i] > (1+slack)*w.Total })
	if len(rows) < fewestShared || float64(len(rows)) < sound*float64(len(sums)) {
		return false
	}
	sums = cols.Pick(sums, rows)
	if slices.Sort(sums); sums[len(sums)/2] < typical*w.Total {
		return false
	}
	apart := 0.0
	for _, column := range x {
		apart += stat.Variance(cols.Pick(column, rows), nil)
	}
	return stat.Variance(sums, nil) < tradeOff*apart
}

// A holding says which parts have their value already. Nil means none.
type holding func(variable, row int) bool

// room returns what the parts that are held leave of the total in a row of a table
// of all variables. It appends the other parts to free.
func (w *Whole) room(x [][]float64, row int, held holding, free []int) (float64, []int) {
	room := w.Total
	if !w.Filled {
		room *= 1 - 1e-14 // so that rounding does not take the sum past it
	}
	for _, j := range w.Parts {
		if held != nil && held(j, row) {
			room -= x[j][row]
		} else {
			free = append(free, j)
		}
	}
	return max(0, room), free
}

// close rescales the free parts of each row to their room. A nil whole does nothing.
func (w *Whole) close(x [][]float64, held holding) {
	if w == nil {
		return
	}
	spare := make([]int, 0, len(w.Parts))
	for i := range x[w.Parts[0]] {
		room, free := w.room(x, i, held, spare)
		sum := 0.0
		for _, j := range free {
			x[j][i] = min(max(x[j][i], 0), largest)
			sum += x[j][i]
		}
		for _, j := range free {
			switch {
			case !w.Filled && sum <= room:
			case sum == 0:
				x[j][i] = room / float64(len(free))
			default:
				x[j][i] = x[j][i] / sum * room
			}
		}
	}
}

// bound closes the predicted means, and keeps each part's distribution within its
// room. The last free part of a filled whole is certain.
func (w *Whole) bound(all []Prediction, cutoffs []float64, held holding) {
	if w == nil {
		return
	}
	means, spare := make([][]float64, len(all)), make([]int, 0, len(w.Parts))
	for j, p := range all {
		means[j] = p.Mean
	}
	w.close(means, held)
	for i := range means[0] {
		room, free := w.room(means, i, held, spare)
		least := 0.0
		if w.Filled && len(free) == 1 {
			least = room
		}
		for _, j := range free {
			all[j].confine(i, least, room, cutoffs)
		}
	}
}

// confine keeps the distribution at one target within an interval.
func (p Prediction) confine(i int, lo, hi float64, cutoffs []float64) {
	if math.IsNaN(p.Mean[i]) {
		return
	}
	p.SD[i] = min(p.SD[i], (hi-lo)/2)
	for _, column := range p.Quantiles {
		column[i] = min(max(column[i], lo), hi)
	}
	for k, column := range p.Above {
		if cutoffs[k] >= hi {
			column[i] = 0
		} else if cutoffs[k] < lo {
			column[i] = 1
		}
	}
}

func (m *Model) whole() *Whole {
	if m.coupling == nil {
		return nil
	}
	return m.coupling.Whole
}
