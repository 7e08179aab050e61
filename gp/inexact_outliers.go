package gp

import (
	"context"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/normal"
	"github.com/anamorph/anamorph/warp"
)

// Outliers returns, for each variable and each row of the samples, the chance that
// the value is a gross error. A variable's column is nil unless its covariance has
// [Covariance.Outliers]. A gap has NaN, and a limit 0.
func (m *Model) Outliers() [][]float64 {
	all := make([][]float64, len(m.samples.Values))
	for j, p := range m.parts {
		if p.chances != nil {
			all[j] = slices.Repeat([]float64{math.NaN()}, m.samples.Len())
			for k, i := range p.rows {
				all[j][i] = p.chances[k]
			}
		}
	}
	return all
}

const (
	// startingShare of the values are taken for gross errors until that is fitted,
	// and at most greatestShare ever.
	startingShare = 0.01
	greatestShare = 0.25
	// wideSpread and plausibleShare shape [wideDensity].
	wideSpread, plausibleShare = 1.7, 0.005
)

// wideDensity returns the log density of a gross error. With
// u = asinh((x − median)/spread)/1.7 it is nearly u⁸φ(u)/105: hollow among the usual values,
// and logarithmic in both tails, so that it covers wrong units, signs and decimal
// points. It is in the data's units and owes nothing to the warping, which therefore
// gains nothing by bending toward such an error.
func wideDensity(values []float64) func(x float64) float64 {
	distinct := slices.Compact(slices.Sorted(slices.Values(values)))
	n := len(distinct)
	centre, spread := distinct[n/2], (distinct[3*n/4]-distinct[n/4])/2
	if spread == 0 {
		spread = 1
	}
	return func(x float64) float64 {
		u := math.Asinh((x-centre)/spread) / wideSpread
		return normal.LogPDF(u) + math.Log((plausibleShare+(1-plausibleShare)*math.Pow(u, 8)/105)/(wideSpread*math.Hypot(spread, x-centre)))
	}
}

// A suspicion weighs, for the exact values of one variable, the narrow component of
// the noise against the wide one.
type suspicion struct {
	rows []int
	// logWide is the wide component's density on the latent scale. It is +Inf for a
	// value that the warping cannot take.
	z, logWide []float64
	share      float64
	fitShare   bool

	chances []float64
	// logOdds is that of a gross error, from which a chance may lag behind.
	logOdds []float64
	sweeps  int
}

// span returns what the warping of one variable makes of the lowest and the highest
// latent value.
func span(w warp.Warping) (ends []float64, err error) {
	ends = make([]float64, 2)
	return ends, warp.BackwardTo([][]float64{ends}, w, [][]float64{{-largest, largest}})
}

// exactRows lists those of a group of one variable that have no limit.
func (g group) exactRows() []int {
	return slices.DeleteFunc(cols.Sequence(g.Len()), func(i int) bool { return g.Side(0, i) != 0 })
}

// suspect returns the latent values of a group of one variable, and the suspicion
// of its exact ones. The exact values of samples shape the wide component.
func (g group) suspect(w warp.Warping, share float64, samples group) ([][]float64, *suspicion, error) {
	ends, err := span(w)
	if err != nil {
		return nil, nil, err
	}
	s := &suspicion{rows: g.exactRows(), share: share}
	values := slices.Clone(g.Values[0])
	for _, i := range s.rows {
		if values[i] < floats.Min(ends) || values[i] > floats.Max(ends) {
			values[i] = math.NaN()
		}
	}
	z, logDet, err := warp.Forward(w, [][]float64{values})
	usual := cols.Pick(samples.Values[0], samples.exactRows())
	if err != nil || len(usual) == 0 {
		s.rows = nil
		return z, s, err
	}
	wide := wideDensity(usual)
	for _, i := range s.rows {
		logWide := wide(values[i]) - logDet[i]
		if math.IsNaN(values[i]) {
			z[0][i], logWide = 0, math.Inf(1)
		}
		s.z, s.logWide = append(s.z, z[0][i]), append(s.logWide, logWide)
	}
	s.chances, s.logOdds = make([]float64, len(s.rows)), make([]float64, len(s.rows))
	return z, s, nil
}

// tilt gives a value with chance p of being a gross error a say of 1 − p, which
// moves the mean exactly as the mixture does. It returns no probabilities.
func (s *suspicion) tilt(prior Normal) Normal {
	tilted, priorOdds := newNormal(len(s.rows)), math.Log(s.share/(1-s.share))
	for k, z := range s.z {
		m, v := prior.Mean[k], prior.Variance[k]
		s.logOdds[k] = priorOdds + s.logWide[k] - normal.LogPDF((z-m)/math.Sqrt(v)) + math.Log(v)/2
		p := 1 / (1 + math.Exp(-s.logOdds[k]))
		if math.Abs(p-s.chances[k]) < 0.25 || s.hasTurn(k) {
			s.chances[k] = p
		} else {
			p = s.chances[k] + 0.05*(p-s.chances[k]) // enough to show that it has not settled
		}
		tilted.Mean[k], tilted.Variance[k] = m+(1-p)*(z-m), p*v
	}
	if s.sweeps++; s.fitShare {
		s.share = min((floats.Sum(s.chances)+0.5)/float64(len(s.rows)+1), greatestShare)
	}
	return tilted
}

// hasTurn reports whether a chance may jump in this sweep. Two neighbours that
// disagree would otherwise be blamed together and cleared together, for ever.
func (s *suspicion) hasTurn(k int) bool {
	const golden = 0x9e3779b97f4a7c15
	return s.sweeps < 2 || bits.OnesCount64(uint64(k+1)*golden*uint64(2*s.sweeps+1))%2 == 0
}

// fitRobustly fits one variable under mixture noise. It takes turns: the warping
// and the covariance are fitted without the values that are likelier gross errors
// than not, and then every value is judged again.
func (f *fitter) fitRobustly(ctx context.Context, g group, k, groups, rows int) (fit groupFit, err error) {
	const maxRounds = 6
	stated := f.covariance(k).Outliers
	share := stated.value
	if !stated.hasValue() {
		share = startingShare
	}
	next, out := *f, g.wild(startingScore, 0) // Each round starts from the last.
	for round := 1; ; round++ {
		kept := slices.DeleteFunc(cols.Sequence(g.Len()), func(i int) bool { _, found := slices.BinarySearch(out, i); return found })
		if fit, err = next.fitPlainly(ctx, group{g.variables, cols.Pick(g.rows, kept), g.Subset(kept)}, k, groups, rows); err != nil {
			return fit, err
		}
		c := &fit.latents[0].Covariance
		c.Outliers = Param{share, fixed}
		_, s, err := g.read(ctx, fit.warping, fit.latents, nil, stated.IsFitted())
		if err != nil {
			return fit, g.locate(err)
		}
		if share = s.share; stated.IsFitted() {
			c.Outliers = From(share)
		}
		blamed := s.blamed()
		if settled := countChanged(out, blamed) <= g.Len()/2000; settled || round == maxRounds {
			fit.report.LogLikelihood += s.logLikelihood(g, out)
			if len(blamed) > 0 {
				fit.report.Notices = append(fit.report.Notices, Notice{g.variable(), fmt.Sprintf(
					"gross errors: %d of the %d values are likelier wrong than right, and have little or no say in the map%s", len(blamed), g.Len(), metalOf(g.Values[0], blamed))})
			}
			return fit, nil
		}
		if out = blamed; !fit.report.Columns[0].Flat {
			next.covariances = []Covariance{*c}
		}
	}
}

// metalOf says how much of a grade's sum some rows hold, if that is worth saying. It
// is what the map has lost if they are real.
func metalOf(values []float64, rows []int) string {
	if share := floats.Sum(cols.Pick(values, rows)) / floats.Sum(values); slices.Min(values) >= 0 && share >= 0.01 {
		return fmt.Sprintf("; they hold %.0f%% of the samples' sum, so check them", 100*share)
	}
	return ""
}

// blamed lists the rows that are likelier gross errors than not.
func (s *suspicion) blamed() (rows []int) {
	for k, p := range s.chances {
		if p > 0.5 {
			rows = append(rows, s.rows[k])
		}
	}
	return rows
}

// countChanged returns how many rows are in only one of two lists.
func countChanged(a, b []int) int {
	either := slices.Concat(a, b)
	slices.Sort(either)
	return 2*len(slices.Compact(either)) - len(a) - len(b)
}

// logLikelihood returns what the mixture adds to the log-likelihood of a fit that
// left some rows out. That fit is one term of the sum over all ways to tell right
// values from wrong ones, and each value's odds give the terms next to it.
func (s *suspicion) logLikelihood(g group, out []int) (sum float64) {
	if len(s.rows) == 0 {
		return 0
	}
	wide := wideDensity(cols.Pick(g.Values[0], s.rows))
	for k, i := range s.rows {
		flipped := s.logOdds[k]
		if _, found := slices.BinarySearch(out, i); found {
			sum, flipped = sum+math.Log(s.share)+wide(g.Values[0][i]), -flipped
		} else {
			sum += math.Log1p(-s.share)
		}
		sum += floats.LogSumExp([]float64{0, flipped})
	}
	return sum
}
