package cli

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/anamorph/anamorph/gp"
	"github.com/anamorph/anamorph/table"
	"github.com/anamorph/anamorph/validate"
)

// grossErrors holds the chance that each sample is one.
type grossErrors struct {
	// Lines holds each sample's line in the fitted table.
	Lines []int `json:"lines"`
	// Chances has a column for each variable that has mixture noise.
	Chances map[string]gp.Column `json:"chances"`
}

// newGrossErrors returns nil if no variable has mixture noise.
func newGrossErrors(process *gp.Model, vars []string, b *table.Batch) *grossErrors {
	const steps = 1e4 // More digits would only swell the file.
	g := &grossErrors{Chances: map[string]gp.Column{}}
	for j, chances := range process.Outliers() {
		for _, chance := range chances {
			g.Chances[vars[j]] = append(g.Chances[vars[j]], math.Round(chance*steps)/steps)
		}
	}
	if len(g.Chances) == 0 {
		return nil
	}
	for i := range b.Rows() {
		g.Lines = append(g.Lines, b.Line(i))
	}
	return g
}

func (g *grossErrors) check(samples int) error {
	if g == nil {
		return nil
	}
	for _, chances := range g.Chances {
		if len(chances) != samples || len(g.Lines) != samples {
			return errors.New("its chances of gross errors do not match its samples")
		}
	}
	return nil
}

// blamed lists the rows of a variable that are likelier wrong than right.
func (g *grossErrors) blamed(name string) []int {
	if g == nil {
		return nil
	}
	return validate.Suspects(g.Chances[name])
}

// without returns the variables with gaps for the blamed values, which their
// warpings were not fitted to, and may not be able to take.
func (g *grossErrors) without(vars []string, x [][]float64) [][]float64 {
	x = slices.Clone(x)
	for j, name := range vars {
		if rows := g.blamed(name); rows != nil {
			x[j] = slices.Clone(x[j])
			for _, i := range rows {
				x[j][i] = math.NaN()
			}
		}
	}
	return x
}

// unscreenedNotices names the values that look like gross errors under a mixing chain,
// which cannot have mixture noise.
func (m *model) unscreenedNotices(b *table.Batch) (notices []string) {
	if m.warping.Shape().Elementwise {
		return nil
	}
	samples := m.Spatial.process.Samples()
	for j, name := range m.Vars {
		if rows := samples.Suspects(j); len(rows) > 0 {
			notices = append(notices, fmt.Sprintf("%s: possible gross errors: %s, first on line %d; a chain that mixes variables keeps such values, and a fit without --warp judges them",
				name, plural(len(rows), "value"), b.Line(rows[0])))
		}
	}
	return notices
}

func (m *model) printGrossErrors(p *page) {
	const listed, doubtful = 10, 3
	g := m.Spatial.Outliers
	for j, name := range m.Vars {
		rows := g.blamed(name)
		if rows == nil {
			continue
		}
		chances, values := g.Chances[name], m.Spatial.Process.Values[j]
		slices.SortStableFunc(rows, func(a, b int) int {
			return cmp.Or(cmp.Compare(chances[b], chances[a]), cmp.Compare(math.Abs(values[b]), math.Abs(values[a])))
		})
		p.line("\nLikely gross errors in %s\tvalue\tchance", name)
		for _, i := range rows[:min(listed, len(rows))] {
			p.line("  line %d\t%g\t%.0f%%", g.Lines[i], values[i], 100*chances[i])
		}
		if len(rows) > listed {
			p.line("  and %d more; show --json has every sample's chance", len(rows)-listed)
		}
	}
	for _, r := range m.Spatial.Rankings {
		switch t := r.Outliers; {
		case t == nil:
		case t.Adopted:
			p.line("\nMixture noise took the CRPS of the other values of %s from %.5g to %.5g, so its candidates were compared without %s.",
				m.variableName(r.Variable), t.Without, t.With, plural(t.Blamed, "value"))
			p.line("If those are real, fit again with --covariance 'outliers(0)'.")
		case t.With < t.Without && t.Apart >= doubtful:
			p.line("\n%s has %s far from the rest, kept as real for want of clear evidence. Check its extremes, or fit again with --covariance outliers.",
				m.variableName(r.Variable), plural(t.Blamed, "value"))
		}
	}
}
