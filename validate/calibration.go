package validate

import "math"

// Coverage returns the share of the held-out values that lie within the central
// interval of a probability, which it equals if the intervals are honest. A value
// on a predicted spike counts by the part of the spike that the interval holds
// (Czado, Gneiting and Held, 2009).
func Coverage(values []HeldOut, probability float64) float64 {
	return average(values, func(h HeldOut) float64 { return h.within(probability) }).mean
}

func (h HeldOut) within(probability float64) float64 {
	lo, hi := (1-probability)/2, (1+probability)/2
	switch {
	case h.AtOrBelow > h.Below:
		return max(0, min(hi, h.AtOrBelow)-max(lo, h.Below)) / (h.AtOrBelow - h.Below)
	case lo <= h.Below && h.Below <= hi:
		return 1
	}
	return 0
}

// An estimate is a weighted mean, and its standard error with blocks as the
// independent units.
type estimate struct{ mean, stdError float64 }

func average(values []HeldOut, of func(HeldOut) float64) (e estimate) {
	type sums struct{ weight, total float64 }
	var all sums
	var blocks []sums
	for _, h := range values {
		blocks = append(blocks, make([]sums, max(0, h.Block+1-len(blocks)))...)
		v, b := h.Weight*of(h), &blocks[h.Block]
		b.weight, b.total = b.weight+h.Weight, b.total+v
		all.weight, all.total = all.weight+h.Weight, all.total+v
	}
	e.mean = all.total / all.weight
	count, squares := 0.0, 0.0
	for _, b := range blocks {
		if off := (b.total - e.mean*b.weight) / all.weight; b.weight > 0 {
			count, squares = count+1, squares+off*off
		}
	}
	e.stdError = math.Sqrt(squares * count / max(count-1, 1))
	return e
}

// beyond reports whether the mean exceeds a target by over a tolerance, and by
// more than chance explains.
func (e estimate) beyond(target, tolerance float64) bool {
	return e.mean-target > max(tolerance, 2*e.stdError)
}

// A Band compares measured and predicted values within one strip of a swath plot.
type Band struct {
	// At is the mean position of its Count values.
	At, Measured, Predicted float64
	Count                   int
}

// Swath cuts the held-out values into so many strips of equal width by their
// position, and returns the weighted means of those strips that are not empty.
func Swath(values []HeldOut, strips int, position func(HeldOut) float64) (bands []Band) {
	lo, hi := math.Inf(1), math.Inf(-1)
	for _, h := range values {
		lo, hi = min(lo, position(h)), max(hi, position(h))
	}
	all, weights := make([]Band, strips), make([]float64, strips)
	for _, h := range values {
		k, at := 0, position(h)
		if hi > lo {
			k = min(int(float64(strips)*((at-lo)/(hi-lo))), strips-1)
		}
		weights[k] += h.Weight
		b, share := all[k], h.Weight/weights[k]
		all[k] = Band{
			At: b.At + share*(at-b.At), Count: b.Count + 1,
			Measured: b.Measured + share*(h.Value-b.Measured), Predicted: b.Predicted + share*(h.Mean-b.Predicted),
		}
	}
	for _, b := range all {
		if b.Count > 0 {
			bands = append(bands, b)
		}
	}
	return bands
}
