package cli

import (
	"context"
	"fmt"
	"math"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/table"
	"github.com/anamorph/anamorph/warp"
)

type forwardCommand struct {
	applyFlags
	Mark *bool `negatable:"" help:"Add A_censored for each variable: -1 below a limit, 1 above, else 0. The default is to do so if the model was fitted with limits."`
}

func (forwardCommand) Help() string {
	return `The output has every row and column of the table. It adds A_z for each variable A or,
if the chain mixes the variables, z1, z2 and so on; and then log_det. A limit such as
<0.01 gets its conditional mean on the latent scale.

Examples:

	anamorph forward model.json soil.csv -o latent.csv
	zcat soil.csv.gz | anamorph forward model.json - -o -`
}

func (c *forwardCommand) Run(ctx context.Context) error {
	m, err := loadModel(c.Model)
	if err != nil {
		return err
	}
	// The columns follow from the model and the flags, since a stream's header is
	// written before its rows are seen.
	names := append(m.latentNames(), "log_det")
	width, marked := len(names)-1, m.Limits != nil
	if c.Mark != nil {
		marked = *c.Mark
	}
	if marked {
		names = append(names, suffixed(m.Vars, "_censored")...)
	}
	met := false
	err = c.apply(ctx, m, variables(m.Vars, m.Codes), names, func(dst [][]float64, b *table.Batch) error {
		x, z, logDet := b.Columns, dst[:width], dst[width]
		censored := m.withZeros(x, marks(b, len(x)))
		writeMarks(dst[width+1:], x, censored)
		if err := warp.ForwardTo(z, logDet, m.warping, cols.WithoutLimits(x, censored)); err != nil || censored == nil {
			return err
		}
		met = true
		return m.forwardLimits(ctx, z, logDet, x, censored)
	})
	if err == nil && met && !marked && c.Mark == nil {
		notify(fmt.Sprintf("each limit got its conditional mean; the model was fitted without limits, so pass --mark for a column such as %s_censored", m.Vars[0]))
	}
	return err
}

func writeMarks(dst, x [][]float64, censored [][]int8) {
	for j, column := range dst {
		for i, v := range x[j] {
			if column[i] = v; !math.IsNaN(v) {
				column[i] = float64(cols.Side(censored, j, i))
			}
		}
	}
}
