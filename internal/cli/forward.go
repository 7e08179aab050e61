package cli

import (
	"context"

	"github.com/anamorph/anamorph/warp"
)

type forwardCommand struct{ applyFlags }

func (forwardCommand) Help() string {
	return `The output has every row and column of the table. It adds A_z for each variable A or,
if the chain mixes the variables, z1, z2 and so on; and then log_det.

Examples:

	anamorph forward model.json soil.csv -o latent.csv
	zcat soil.csv.gz | anamorph forward model.json - -o -`
}

func (c *forwardCommand) Run(ctx context.Context) error {
	m, err := loadModel(c.Model)
	if err != nil {
		return err
	}
	names := append(m.latentNames(), "log_det")
	return c.apply(ctx, m, columns(m.Vars, m.Codes), names, func(dst, x [][]float64) error {
		last := len(dst) - 1
		return warp.ForwardTo(dst[:last], dst[last], m.warping, x)
	})
}
