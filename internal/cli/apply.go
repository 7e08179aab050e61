package cli

import (
	"context"
	"fmt"

	"github.com/anamorph/anamorph/table"
	"github.com/anamorph/anamorph/warp"
)

// applyFlags are what forward and backward share.
type applyFlags struct {
	Model  string `arg:"" help:"Model file that fit wrote."`
	Data   string `arg:"" help:"Table, or - for standard input."`
	Output string `short:"o" required:"" placeholder:"FILE" help:"Table to write (${tables}), or - for CSV on standard output."`
	tableFlags
}

// apply streams the table through a warping, which fills the added columns from
// the wanted ones.
func (f applyFlags) apply(ctx context.Context, m *model, wanted []table.Column, added []string, fill func(dst [][]float64, b *table.Batch) error) error {
	r, err := f.open(ctx, f.Data, wanted)
	if err != nil {
		return err
	}
	defer r.Close()
	out, err := table.NewDestination(f.Output, table.Contents{Input: r, Names: added}, f.Model, f.Data)
	if err != nil {
		return err
	}
	var (
		scratch warp.Scratch
		emptied int
	)
	start := scratch.Mark()
	err = out.Append(ctx, func(b *table.Batch) ([][]float64, error) {
		if !m.warping.Shape().Elementwise {
			emptied += countGaps(b.Columns...)
		}
		scratch.Release(start)
		dst := scratch.Columns(len(added), b.Rows())
		return dst, locate(b, fill(dst, b))
	})
	if err != nil {
		return err
	}
	notify(r.Notices()...)
	notify(out.Notices()...)
	if emptied > 0 {
		notify(fmt.Sprintf("left the new columns empty in %s with a gap, as this chain needs every variable of a row", plural(emptied, "row")))
	}
	return nil
}
