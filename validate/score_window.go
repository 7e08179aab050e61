package validate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/anamorph/anamorph/gp"
	"github.com/anamorph/anamorph/internal/vec"
)

// A window is the range within which a variable's true values are known. Outside
// it, both they and the predictions count as its ends. For the CRPS that is the
// threshold-weighted one (Gneiting and Ranjan, 2011), which is proper because the
// ends are the same for every value, censored or not.
type window struct{ lo, hi float64 }

var wideOpen = window{math.Inf(-1), math.Inf(1)}

// windows returns that of each variable. An end takes in nine tenths of the limits
// on its side, so that one odd limit cannot close the window.
func windows(s gp.Samples) []window {
	all := make([]window, len(s.Values))
	for j, values := range s.Values {
		end := func(side int8) float64 {
			limits := []float64{}
			for i, v := range values {
				if s.Side(j, i) == side && !math.IsNaN(v) {
					limits = append(limits, float64(side)*v)
				}
			}
			slices.Sort(limits)
			return float64(side) * append(limits, math.Inf(1))[len(limits)/10]
		}
		all[j] = window{end(-1), end(1)}
	}
	return all
}

// judge is [judge] within the window, for values that lie on some side of the truth.
// It overwrites the prediction. A limit inside the window is not scored.
func (w window) judge(dst []outcome, p gp.Prediction, truth []float64, side func(i int) int8) {
	if w == wideOpen {
		judge(dst, p, truth)
		return
	}
	clamped, spans := make([]float64, len(truth)), make([][2]float64, len(truth))
	atZero, means := make([]float64, len(truth)), slices.Clone(p.Mean)
	for i, y := range truth {
		if clamped[i] = min(max(y, w.lo), w.hi); side(i) < 0 && y > w.lo || side(i) > 0 && y < w.hi || w.lo >= w.hi {
			clamped[i] = math.NaN()
		}
		spans[i], atZero[i] = ranks(p, i, clamped[i]), distuv.UnitNormal.CDF(ranks(p, i, 0)[1])
		for k, weight := range levelWeights {
			q := p.Quantiles[k][i]
			p.Mean[i] += weight / 2 * (min(max(q, w.lo), w.hi) - q)
		}
		p.Mean[i] = min(max(p.Mean[i], w.lo), w.hi)
	}
	for _, q := range p.Quantiles {
		vec.Clamp(q, q, w.lo, w.hi)
	}
	judge(dst, p, clamped)
	for i, y := range clamped {
		dst[i].atZero, dst[i].rawError = atZero[i], means[i]-y
		switch y {
		case w.lo:
			dst[i].spread(-certain, spans[i][1])
		case w.hi:
			dst[i].spread(spans[i][0], certain)
		}
	}
}

// spread says that the value's normal score in its prediction is anywhere from lo
// to hi. It is then within an interval by the chance of that.
func (o *outcome) spread(lo, hi float64) {
	from, to := distuv.UnitNormal.CDF(lo), distuv.UnitNormal.CDF(hi)
	within := func(tail float64) float64 {
		return max(0, min(to, 1-tail)-max(from, tail)) / max(to-from, math.SmallestNonzeroFloat64)
	}
	o.ranks, o.in50, o.in90 = [2]float64{lo, hi}, within(0.25), within(0.05)
}

// ends returns those that are finite.
func (w window) ends() (lo, hi *float64) {
	if w.lo > wideOpen.lo {
		lo = &w.lo
	}
	if w.hi < wideOpen.hi {
		hi = &w.hi
	}
	return lo, hi
}
