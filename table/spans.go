package table

import (
	"io"

	"github.com/anamorph/anamorph/internal/par"
)

// A spanWriter turns rows into bytes on all cores, and writes them in order.
type spanWriter struct{ buffers [16][]byte }

// write has encode append the rows from lo up to hi, for spans that cover all rows.
func (w *spanWriter) write(out io.Writer, rows, width int, encode func(dst []byte, lo, hi int) ([]byte, error)) error {
	// Wide tables take fewer rows at a time, so that the buffers stay small.
	const spanValues = 1 << 13
	span := max(1, spanValues/width)
	for first := 0; first < rows; first += len(w.buffers) * span {
		count := min(len(w.buffers)*span, rows-first)
		err := par.Spans(count, span, func(task, lo, hi int) (err error) {
			w.buffers[task], err = encode(w.buffers[task][:0], first+lo, first+hi)
			return err
		})
		for task := 0; task < par.Count(count, span) && err == nil; task++ {
			_, err = out.Write(w.buffers[task])
		}
		if err != nil {
			return err
		}
	}
	return nil
}
