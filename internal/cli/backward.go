package cli

import (
	"context"
	"strings"

	"github.com/anamorph/anamorph/table"
	"github.com/anamorph/anamorph/warp"
)

type backwardCommand struct {
	applyFlags
	Latent []string `placeholder:"COL" help:"Columns of latent values, in the model's order. The default is those that forward writes."`
}

func (backwardCommand) Help() string {
	return `The output has every row and column of the table, and adds A_back for each variable A.

Examples:

	anamorph backward model.json latent.csv -o back.csv
	anamorph backward model.json simulated.csv --latent sim1,sim2 -o grades.csv`
}

func (c *backwardCommand) Run(ctx context.Context) error {
	m, err := loadModel(c.Model)
	if err != nil {
		return err
	}
	latent := m.latentNames()
	if c.Latent != nil {
		if len(c.Latent) != len(latent) {
			return usagef("--latent names %s, and the model needs one for each of %s",
				plural(len(c.Latent), "column"), strings.Join(latent, ", "))
		}
		latent = c.Latent
	}
	// Other programs mark unestimated nodes with −999, which is no value on a
	// Gaussian scale. A chain that does not standardize can really give it.
	codes := table.Codes{Literal: !m.isStandardized()}
	return c.apply(ctx, m, columns(latent, codes), suffixed(m.Vars, "_back"), func(dst [][]float64, b *table.Batch) error {
		return warp.BackwardTo(dst, m.warping, b.Columns)
	})
}

// isStandardized reports whether the samples' latent values lie well above −999.
func (m *model) isStandardized() bool {
	for _, column := range m.Summary.Latent.Columns {
		if column.Mean-50*column.Std < -999 {
			return false
		}
	}
	return true
}
