package table

import "context"

// EachJoined is [Reader.Each] for work that is cheaper in bulk. It joins batches until
// they have so many rows, but at most eight, so that memory stays bounded in a wide table.
func (r *Reader) EachJoined(ctx context.Context, rows int, use func(*Batch) error) error {
	const most = 8
	var parts []*Batch
	held := 0
	err := r.Each(ctx, func(b *Batch) error {
		if parts, held = append(parts, b), held+b.Rows(); held < rows && len(parts) < most {
			return nil
		}
		joined := joinBatches(parts)
		parts, held = nil, 0
		return use(joined)
	})
	if err != nil || parts == nil {
		return err
	}
	return use(joinBatches(parts))
}
