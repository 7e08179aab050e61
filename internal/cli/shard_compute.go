package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/part"
	"github.com/anamorph/anamorph/table"
)

func (c *predictCommand) settings() jobSettings {
	return jobSettings{"predict", &c.targetFlags, &c.Output, new(tonnageFlags), &c.crsFlags, c.Shard}
}

// compute predicts at a run of the targets, whose results do not depend on the others.
func (c *predictCommand) compute(ctx context.Context, shard part.Shard, add func([][]float64) error) error {
	m, g, err := c.prepare(ctx)
	if err != nil {
		return err
	}
	if c.At == "" {
		first, end := shard.Span(g.Len())
		return c.predictNodes(ctx, m, g, first, end, add)
	}
	rows, err := c.eachBatch(ctx, m, func(*table.Batch, int) error { return nil })
	if err != nil {
		return err
	}
	first, end := shard.Span(rows)
	update, stop := startProgress("Predicting")
	defer stop()
	errPast := errors.New("the shard's rows are done")
	_, err = c.eachBatch(ctx, m, func(b *table.Batch, start int) error {
		lo, hi := max(first-start, 0), min(end-start, b.Rows())
		switch {
		case first == end || hi <= 0:
			return errPast
		case lo >= hi:
			return nil
		}
		update(start+lo-first, end-first)
		added, err := c.predictBatch(ctx, m, b.Slice(lo, hi))
		if err != nil {
			return err
		}
		return add(added)
	})
	if errors.Is(err, errPast) {
		return nil
	}
	return err
}

// eachBatch visits the table of targets with the number of each batch's first row, and counts the rows.
func (c *predictCommand) eachBatch(ctx context.Context, m *model, visit func(b *table.Batch, start int) error) (rows int, _ error) {
	r, err := c.openTargets(ctx, m)
	if err != nil {
		return 0, err
	}
	defer r.Close()
	err = r.EachJoined(ctx, c.piece(m), func(b *table.Batch) error {
		rows += b.Rows()
		return visit(b, rows-b.Rows())
	})
	return rows, err
}

// copyRows writes all of a source, which has so many columns and rows.
func copyRows(ctx context.Context, w *table.Writer, from source, width, rows int) error {
	var piece [][]float64
	return finish(from, inPieces(ctx, "Merging", rows, width, func(lo, hi int) error {
		if piece == nil || len(piece[0]) != hi-lo {
			piece = cols.New(width, hi-lo)
		}
		if err := from.Read(piece); err != nil {
			return err
		}
		return w.Write(nil, piece)
	}))
}

func (c *simulateCommand) settings() jobSettings {
	return jobSettings{"simulate", &c.targetFlags, &c.Output, &c.tonnageFlags, &c.crsFlags, c.Shard}
}

// compute draws a run of the realizations, each at all the targets. Its rows are
// those of one realization after another, with a column for each variable.
func (c *simulateCommand) compute(ctx context.Context, shard part.Shard, add func([][]float64) error) error {
	r, err := c.prepare(ctx)
	first, end := shard.Span(c.Count)
	if err != nil || first == end {
		return err
	}
	if err := r.factor(ctx); err != nil {
		return err
	}
	update, stop := startProgress("Simulating")
	defer stop()
	return r.simulation.Each(ctx, first, end-first, func(k int, values [][]float64) error {
		update(k+1-first, end-first)
		return add(values)
	})
}

// storedRealizations gives back what the shards drew, all of it and once.
type storedRealizations struct {
	from               source
	variables, targets int
}

func (s storedRealizations) Each(ctx context.Context, first, count int, visit func(int, [][]float64) error) (err error) {
	values := cols.New(s.variables, s.targets)
	for k := first; k < first+count && err == nil; k++ {
		if err = cmp.Or(ctx.Err(), s.from.Read(values)); err == nil {
			err = visit(k, values)
		}
	}
	return finish(s.from, err)
}
