package cli

import (
	"errors"
	"math"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anamorph/anamorph/gp"
	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/table"
)

// tonnageFlags ask for a grade-tonnage table.
type tonnageFlags struct {
	Tonnage string     `json:"-" group:"Grade and tonnage" placeholder:"FILE" help:"Table for the tonnage, mean grade and metal above each cut-off, or - for standard output."`
	Cutoffs numberList `group:"Grade and tonnage" placeholder:"C,..." help:"The cut-offs, in the data's units."`
	Density float64    `group:"Grade and tonnage" placeholder:"D" help:"Tonnes in a unit of volume or, in 2D, of area."`
	Mask    string     `group:"Grade and tonnage" placeholder:"COL" help:"Column of --at with the share of each block that counts, from 0 to 1."`
}

func (f *tonnageFlags) checkTonnage() error {
	f.Cutoffs = slices.Compact(slices.Sorted(slices.Values(f.Cutoffs)))
	switch {
	case f.Tonnage == "" && (f.Cutoffs != nil || f.Density != 0 || f.Mask != ""):
		return usagef("--cutoffs, --density and --mask are for --tonnage")
	case f.Tonnage != "" && (f.Cutoffs == nil || !(f.Density > 0) || math.IsInf(f.Density, 0)):
		return usagef("--tonnage needs --cutoffs and a positive --density")
	}
	return nil
}

// newCurves weighs the blocks, and starts a curve for each variable.
func (f *tonnageFlags) newCurves(variables int, t *targets, block gp.Block) (curves []*gp.GradeTonnage, err error) {
	for a, axis := range t.grid {
		if axis.Count > 1 && math.Abs(axis.Step/block.Size[a]-1) > 1e-6 {
			return nil, usagef("--tonnage needs blocks that fill the grid, but a side of %g has a step of %g", block.Size[a], axis.Step)
		}
	}
	shares := slices.Repeat([]float64{1}, len(t.coords[0]))
	if f.Mask != "" {
		shares = t.rows.Columns[len(t.coords)]
		if i := slices.IndexFunc(shares, func(share float64) bool { return !(share >= 0 && share <= 1) }); i >= 0 {
			return nil, t.rows.Fault(i, len(t.coords), errors.New("a mask needs a number from 0 to 1 in every row"))
		}
	}
	if err := t.checkApart(block.Size, shares); err != nil {
		return nil, err
	}
	tonnes := floats.ScaleTo(make([]float64, len(shares)), f.Density*floats.Prod(block.Size), shares)
	for range variables {
		curve, err := gp.NewGradeTonnage(f.Cutoffs, tonnes)
		if err != nil {
			return nil, usageError{err}
		}
		curves = append(curves, curve)
	}
	return curves, nil
}

// tonnageContents describes the table that writeTonnage fills.
func (f *tonnageFlags) tonnageContents(variables []string) table.Contents {
	names := []string{"cutoff"}
	for _, variable := range variables {
		for _, name := range []string{variable + "_tonnage", variable + "_grade", variable + "_metal"} {
			names = append(names, name+"_mean", name+"_p10", name+"_p50", name+"_p90")
		}
	}
	return table.Contents{Names: names, Rows: len(f.Cutoffs)}
}

func (f *tonnageFlags) writeTonnage(w *table.Writer, curves []*gp.GradeTonnage) error {
	values := [][]float64{f.Cutoffs}
	for _, curve := range curves {
		tonnage, grade, metal := curve.Bands()
		for _, b := range []gp.Band{tonnage, grade, metal} {
			values = append(values, b.Mean, b.P10, b.P50, b.P90)
		}
	}
	return w.Write(nil, values)
}

func samePath(a, b string) bool {
	a, _ = filepath.Abs(a)
	b, _ = filepath.Abs(b)
	return a == b
}

// checkApart refuses a table whose blocks plainly overlap, since their ground would be
// weighed twice: rows are repeated, or the stated size is not the table's. Centres that
// share a cell of 0.6 of the size are that close, and those of a rotated model are not.
func (t *targets) checkApart(size, shares []float64) error {
	const pitch, rounding = 0.6, 0.02
	if t.rows == nil {
		return nil
	}
	filled := make(map[[3]float64]float64)
	for i, share := range shares {
		if cols.HasGap(t.coords, i) {
			continue
		}
		var cell [3]float64
		for a, side := range size {
			cell[a] = math.Floor(t.coords[a][i] / (pitch * side))
		}
		if filled[cell] += share; filled[cell] > 1+rounding {
			return t.rows.Fault(i, -1, errors.New("this block overlaps an earlier one, so its tonnes would count twice; check --block, or give each row's share with --mask"))
		}
	}
	return nil
}
