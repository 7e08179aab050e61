package gp

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/anamorph/anamorph/internal/cols"
)

// A GradeTonnage gathers, over the realizations of one variable, what lies above
// each of some cut-offs.
type GradeTonnage struct {
	cutoffs, tonnes []float64
	tonnage, metal  [][]float64 // by cut-off and realization
}

// NewGradeTonnage takes the cut-offs in rising order, and the tonnes of each
// block, with 0 for one that is masked out.
func NewGradeTonnage(cutoffs, tonnes []float64) (*GradeTonnage, error) {
	if !slices.IsSorted(cutoffs) || slices.ContainsFunc(cutoffs, func(c float64) bool { return !isFinite(c) }) {
		return nil, errors.New("the cut-offs must be finite, and in rising order")
	}
	if i := slices.IndexFunc(tonnes, func(t float64) bool { return !(t >= 0 && t <= largest) }); i >= 0 {
		return nil, fmt.Errorf("block %d cannot weigh %g tonnes", i, tonnes[i])
	}
	return &GradeTonnage{slices.Clone(cutoffs), slices.Clone(tonnes), cols.New(len(cutoffs), 0), cols.New(len(cutoffs), 0)}, nil
}

// Add counts a realization. A block whose grade is NaN is left out.
func (g *GradeTonnage) Add(grades []float64) error {
	if len(grades) != len(g.tonnes) {
		return fmt.Errorf("there are %d grades for %d blocks", len(grades), len(g.tonnes))
	}
	// A block goes in the class of how many cut-offs it exceeds, which for NaN is none.
	tonnage, metal := make([]float64, len(g.cutoffs)+1), make([]float64, len(g.cutoffs)+1)
	for i, grade := range grades {
		class, _ := slices.BinarySearch(g.cutoffs, grade)
		tonnage[class], metal[class] = tonnage[class]+g.tonnes[i], metal[class]+g.tonnes[i]*grade
	}
	for c := len(g.cutoffs) - 1; c >= 0; c-- {
		g.tonnage[c], g.metal[c] = append(g.tonnage[c], tonnage[c+1]), append(g.metal[c], metal[c+1])
		tonnage[c], metal[c] = tonnage[c]+tonnage[c+1], metal[c]+metal[c+1]
	}
	return nil
}

// A Band describes a quantity across realizations, at each cut-off.
type Band struct {
	Mean, P10, P50, P90 []float64
}

// Bands returns the tonnage above each cut-off, its mean grade, and its metal,
// which is tonnes times grade. The grade's mean is the mean metal over the mean
// tonnage. Its quantiles are among the realizations that have any tonnage, and
// without one it is NaN.
func (g *GradeTonnage) Bands() (tonnage, grade, metal Band) {
	for c := range g.cutoffs {
		var grades []float64
		for k, t := range g.tonnage[c] {
			if t > 0 {
				grades = append(grades, g.metal[c][k]/t)
			}
		}
		tonnage.add(stat.Mean(g.tonnage[c], nil), g.tonnage[c])
		metal.add(stat.Mean(g.metal[c], nil), g.metal[c])
		grade.add(metal.Mean[c]/tonnage.Mean[c], grades)
	}
	return tonnage, grade, metal
}

func (b *Band) add(mean float64, sample []float64) {
	q := cols.New(3, 1)
	if len(sample) == 0 {
		sample = []float64{math.NaN()}
	}
	if sample = slices.Clone(sample); len(sample) == 1 {
		q = slices.Repeat([][]float64{sample}, 3)
	} else {
		newSampleQuantiles([]float64{0.1, 0.5, 0.9}, len(sample)).write(q, 0, sample)
	}
	b.Mean, b.P10, b.P50, b.P90 = append(b.Mean, mean), append(b.P10, q[0][0]), append(b.P50, q[1][0]), append(b.P90, q[2][0])
}
