package validate

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/anamorph/anamorph/decluster"
	"github.com/anamorph/anamorph/gp"
	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/near"
	"github.com/anamorph/anamorph/internal/weighted"
)

// Folds describes how samples were left out.
type Folds struct {
	// Count is the number of folds, and Used how many of them were scored. Large
	// data need only some.
	Count int `json:"count"`
	Used  int `json:"used"`
	// Unit is what was never split: "groups", "holes" or "blocks". Units counts
	// them.
	Unit  string `json:"unit"`
	Units int    `json:"units"`
	// BlockSize is the side of a block, or 0 if no samples or holes were put
	// together in blocks.
	BlockSize float64 `json:"block_size"`
	// HeldOutDistance is the mean distance from a held-out sample to the nearest
	// that was kept. MapDistance is that from a place within the samples' hull to
	// the nearest sample, or 0 if the hull is flat.
	HeldOutDistance float64 `json:"held_out_distance"`
	MapDistance     float64 `json:"map_distance"`
	// Untested is the share of the hull that is much further from a sample than
	// the held-out ones are.
	Untested float64 `json:"-"`
}

// String returns a phrase such as "10 folds of 224 whole holes".
func (f Folds) String() string {
	text := fmt.Sprintf("%d folds of %d whole %s", f.Count, f.Units, f.Unit)
	if f.Unit == blockUnit {
		text = fmt.Sprintf("%d spatial folds", f.Count)
	}
	if f.BlockSize > 0 {
		text += fmt.Sprintf(", in blocks of side %.3g", f.BlockSize)
	}
	if f.Used < f.Count {
		text = fmt.Sprintf("%d of %s", f.Used, text)
	}
	return text
}

const (
	groupUnit = "groups"
	holeUnit  = "holes"
	blockUnit = "blocks"

	foldCount = 10
	// minBlocks keeps a few blocks in each fold.
	minBlocks = 3 * foldCount
)

// A plan deals samples into folds.
type plan struct {
	Folds
	survey  *survey
	blocks  partition // what is left out together
	fold    []int     // by sample
	weights []float64 // the share of the map that each sample stands for
	// distances and shares are the results of [plan.heldOutDistances].
	distances, shares []float64
}

// newPlan takes samples whose coordinates have no gaps, and their groups or nil.
func newPlan(ctx context.Context, samples gp.Samples, groups []int) (p *plan, err error) {
	flat := samples.Flat()
	p = &plan{survey: newSurvey(flat), weights: samples.Weights}
	if p.weights == nil {
		if p.weights, err = decluster.Weights(ctx, flat, decluster.Options{}); err != nil {
			return nil, err
		}
	}
	var units partition
	if p.Unit, units = p.survey.units(groups); units.count < 2 {
		return nil, errors.New("all samples are in one group, so none can be left out")
	}
	p.Units = units.count
	p.deal(units)
	if toMap := p.survey.mapDistances(); len(toMap) > 0 {
		if p.MapDistance = stat.Mean(toMap, nil); groups == nil && median(toMap) > 0 {
			p.matchMap(ctx, units, toMap)
		}
		p.Untested = p.untested(toMap)
	}
	return p, ctx.Err()
}

// units returns the least things that are left out, and what they are called.
func (s *survey) units(groups []int) (string, partition) {
	if groups != nil {
		return groupUnit, partitionBy(len(groups), func(i int) int { return groups[i] })
	}
	if holes, found := s.holes(); found {
		return holeUnit, holes
	}
	if places := partitionBy(len(s.points), func(i int) near.Point { return s.points[i] }); places.count > 1 {
		return blockUnit, places
	}
	return blockUnit, partition{cols.Sequence(len(s.points)), len(s.points)}
}

// deal hands the blocks to the folds in turn, in the order of a k-d tree, so
// that neighbours are seldom left out together.
func (p *plan) deal(blocks partition) {
	p.blocks, p.Count = blocks, min(foldCount, blocks.count)
	p.Used = p.Count
	ofBlock := make([]int, blocks.count)
	for position, block := range near.New(p.survey.centres(blocks)).Order() {
		ofBlock[block] = position % p.Count
	}
	p.fold = cols.Pick(ofBlock, blocks.of)
	p.distances, p.shares = p.heldOutDistances()
	p.HeldOutDistance, _ = weighted.MeanStd(p.distances, p.shares)
}

// heldOutDistances returns those from some samples to the nearest in another
// fold, and the samples' weights.
func (p *plan) heldOutDistances() (distances, weights []float64) {
	s := p.survey
	for _, i := range s.probes() {
		kept := func(position int32) bool { return p.fold[s.row(position)] != p.fold[i] }
		distances = append(distances, s.search.DistanceWhere(s.tree, s.points[i], kept))
		weights = append(weights, max(p.weights[i], math.SmallestNonzeroFloat64))
	}
	return distances, weights
}

// matchMap gathers the units into ever larger blocks, and keeps the size at
// which the held-out distances are closest to the map's in Wasserstein's sense,
// after Linnenbrink et al. (2024). The least size only keeps near twins together.
func (p *plan) matchMap(ctx context.Context, units partition, toMap []float64) {
	centres, trial, least := p.survey.centres(units), *p, math.Inf(1)
	for side := median(toMap) / 4; ctx.Err() == nil; side = max(1.5*side, 2*median(toMap)) {
		cells := partitionBy(len(centres), func(u int) near.Point { return cellOf(centres[u], side) })
		if cells.count < min(minBlocks, units.count) {
			return
		}
		if trial.deal(partition{cols.Pick(cells.of, units.of), cells.count}); cells.count < units.count {
			trial.BlockSize = side
		}
		if gap := wasserstein(trial.distances, trial.shares, toMap); gap < least {
			*p, least = trial, gap
		}
		if trial.HeldOutDistance >= p.MapDistance {
			return
		}
	}
}

// wasserstein returns the mean gap between the quantiles of a weighted sample
// and those of a sorted one.
func wasserstein(x, weights, sorted []float64) (gap float64) {
	probabilities := make([]float64, len(sorted))
	for k := range probabilities {
		probabilities[k] = (float64(k) + 0.5) / float64(len(sorted))
	}
	for k, q := range weighted.Quantiles(x, weights, probabilities...) {
		gap += math.Abs(q-sorted[k]) / float64(len(sorted))
	}
	return gap
}

// A split is one fold's samples to keep, and those to score.
type split struct{ kept, scored []int }

// splits returns those of as many folds as it takes to score the wanted number
// of samples. A fold that has more is thinned evenly.
func (p *plan) splits(wanted int) (splits []split) {
	for fold, total := 0, 0; fold < p.Count && total < wanted; fold++ {
		var s split
		for i, f := range p.fold {
			if f != fold {
				s.kept = append(s.kept, i)
			} else {
				s.scored = append(s.scored, i)
			}
		}
		if all := s.scored; len(all) > wanted {
			s.scored = make([]int, wanted)
			for k := range s.scored {
				s.scored[k] = all[int64(k)*int64(len(all))/int64(wanted)]
			}
		}
		splits, total = append(splits, s), total+len(s.scored)
	}
	p.Used = len(splits)
	return splits
}

// scoredRows returns the splits' scored samples, end to end.
func scoredRows(splits []split) (rows []int) {
	for _, s := range splits {
		rows = append(rows, s.scored...)
	}
	return rows
}
