package validate

import (
	"sort"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/anamorph/anamorph/gp"
)

// A HeldOut is a value, and how it was predicted while it was left out.
type HeldOut struct {
	// Row is the model's sample, and Block numbers what was left out with it.
	Row, Block int
	Weight     float64
	// Value is what was measured, and Mean what was predicted. Both stop at
	// the ends of a censored variable's [Result].
	Value, Mean float64
	CRPS        float64
	// Below and AtOrBelow are the predicted chances of a lower value, and of one
	// that is not higher. They differ where the prediction has a spike.
	Below, AtOrBelow float64
}

// certain is a normal score that is never passed.
const certain = 10

// ranks returns the normal scores of [HeldOut.Below] and [HeldOut.AtOrBelow] for
// a value y at target i, by interpolating between the quantiles of the CRPS rule.
func ranks(p gp.Prediction, i int, y float64) (scores [2]float64) {
	const step = 2 * crpsReach / crpsNodes
	q := p.Quantiles
	k := sort.Search(crpsNodes, func(k int) bool { return q[k][i] >= y })
	for side := range scores {
		switch k {
		case 0:
			scores[side] = -certain
		case crpsNodes:
			scores[side] = certain
		default:
			scores[side] = -crpsReach + step*(float64(k)-0.5+(y-q[k-1][i])/(q[k][i]-q[k-1][i]))
		}
		for k < crpsNodes && q[k][i] <= y {
			k++
		}
	}
	return scores
}

// heldOutValues lists each variable's outcomes, which are those of the scored
// samples. Rows leads from the samples to the model's.
func (p *plan) heldOutValues(rows, scored []int, outcomes [][]outcome) [][]HeldOut {
	all := make([][]HeldOut, len(outcomes))
	for j := range all {
		for k, i := range scored {
			if o := outcomes[j][k]; !o.isGap() && p.weights[i] > 0 {
				all[j] = append(all[j], HeldOut{
					Row: rows[i], Block: p.blocks.of[i], Weight: p.weights[i], Value: o.value, Mean: o.value + o.meanError, CRPS: o.crps,
					Below: distuv.UnitNormal.CDF(o.ranks[0]), AtOrBelow: distuv.UnitNormal.CDF(o.ranks[1]),
				})
			}
		}
	}
	return all
}
