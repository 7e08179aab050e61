package validate

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/anamorph/anamorph/gp"
)

// Scores measure predictions of one variable against the true values, in the
// data's units.
type Scores struct {
	// RMSE and Bias are those of the predicted mean. A positive bias means that
	// predictions are too high.
	RMSE float64 `json:"rmse"`
	Bias float64 `json:"bias"`
	// MAE is the mean absolute error of the predicted median.
	MAE float64 `json:"mae"`
	// CRPS is the continuous ranked probability score, which judges the whole
	// predicted distribution. For a single number it is the absolute error.
	CRPS float64 `json:"crps"`
	// Cover50 and Cover90 are the shares of the values within the central 50%
	// and 90% intervals, ends included.
	Cover50 float64 `json:"cover50"`
	Cover90 float64 `json:"cover90"`
}

// An outcome is how one prediction fared. A gap has NaN for its CRPS.
type outcome struct {
	value, meanError, medianError, crps float64
	in50, in90                          float64 // chances, which are 0 or 1 for an exact value
	// rawError is that of the mean, whatever window the rest is scored in.
	rawError float64
	atZero   float64 // the predicted chance of 0 or less, for a censored variable
	ranks    [2]float64
}

func (o outcome) isGap() bool { return math.IsNaN(o.crps) }

// The CRPS is 2∫ρ(y − Q(τ))dτ, with Q the quantile function and ρ the pinball
// loss (Gneiting and Ranjan, 2011). The integral is taken by the midpoint rule
// over τ's normal score, on which a warped Gaussian's quantiles are smooth.
const (
	crpsNodes = 64
	crpsReach = 4.0
)

// The query's quantiles are the rule's nodes, and then these.
const (
	p5 = crpsNodes + iota
	p25
	p50
	p75
	p95
)

var levels, levelWeights = crpsRule()

func crpsRule() (levels, weights []float64) {
	const step = 2 * crpsReach / crpsNodes
	for k := range crpsNodes {
		z := -crpsReach + (float64(k)+0.5)*step
		levels, weights = append(levels, distuv.UnitNormal.CDF(z)), append(weights, 2*step*distuv.UnitNormal.Prob(z))
	}
	return append(levels, 0.05, 0.25, 0.5, 0.75, 0.95), weights
}

// judge compares a prediction of [levels] with the true values.
func judge(dst []outcome, p gp.Prediction, truth []float64) {
	q := p.Quantiles
	for i, y := range truth {
		dst[i] = outcome{
			value: y, meanError: p.Mean[i] - y, rawError: p.Mean[i] - y, medianError: q[p50][i] - y, ranks: ranks(p, i, y),
			in50: inside(y, q[p25][i], q[p75][i]), in90: inside(y, q[p5][i], q[p95][i]),
		}
	}
	for k, weight := range levelWeights {
		for i, y := range truth {
			miss := y - q[k][i]
			dst[i].crps += weight * max(levels[k]*miss, (levels[k]-1)*miss)
		}
	}
}

func inside(y, lo, hi float64) float64 {
	if lo <= y && y <= hi {
		return 1
	}
	return 0
}

// An exam is how predictions are asked for and judged.
type exam struct {
	known     []window // by variable
	given     []int    // as in [Test]
	neighbors int      // as in [gp.Query]
}

// outcomes predicts at some samples, and returns how that fared for each variable.
func (x exam) outcomes(ctx context.Context, m *gp.Model, truth gp.Samples) ([][]outcome, error) {
	const piece = 1 << 14 // bounds the memory for quantiles
	all := make([][]outcome, len(truth.Values))
	for j := range all {
		all[j] = slices.Repeat([]outcome{{crps: math.NaN()}}, truth.Len())
	}
	for first := 0; first < truth.Len(); first += piece {
		end, targets := min(first+piece, truth.Len()), truth.Targets()
		for a := range targets {
			targets[a] = targets[a][first:end]
		}
		predictions, err := m.Predict(ctx, targets, gp.Query{Quantiles: levels, Known: knownAt(truth, x.given, first, end), Neighbors: x.neighbors, Extrapolate: true})
		if err != nil {
			return nil, err
		}
		for j, p := range predictions {
			if !slices.Contains(x.given, j) {
				x.known[j].judge(all[j][first:end], p, truth.Values[j][first:end], func(i int) int8 { return truth.Side(j, first+i) })
			}
		}
	}
	return all, nil
}

// summarize returns the weighted scores of the outcomes that are not gaps, and
// their count. Nil weights are equal.
func summarize(outcomes []outcome, weights []float64) (s Scores, count int) {
	total := 0.0
	for i, o := range outcomes {
		w := 1.0
		if weights != nil {
			w = weights[i]
		}
		if o.isGap() || w == 0 {
			continue
		}
		count, total = count+1, total+w
		s.RMSE += w * o.meanError * o.meanError
		s.Bias += w * o.meanError
		s.MAE += w * math.Abs(o.medianError)
		s.CRPS += w * o.crps
		s.Cover50 += w * o.in50
		s.Cover90 += w * o.in90
	}
	if count == 0 {
		return s, 0
	}
	return Scores{math.Sqrt(s.RMSE / total), s.Bias / total, s.MAE / total, s.CRPS / total, s.Cover50 / total, s.Cover90 / total}, count
}
