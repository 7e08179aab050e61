package table

import (
	"io"
	"sync"

	"github.com/anamorph/anamorph/internal/par"
)

var spanBuffers = sync.Pool{New: func() any { return new([]byte) }}

// writeSpans has encode append the rows from lo up to hi, on all cores, for spans
// that cover all rows. Each span is written in its turn, while later ones are encoded.
func writeSpans(out io.Writer, rows, width int, encode func(dst []byte, lo, hi int) ([]byte, error)) error {
	// Wide tables take fewer rows at a time, so that the buffers stay small.
	const spanValues = 1 << 14
	size := max(1, spanValues/width)
	// turns[i] gets the outcome of all the spans before the ith.
	turns := make([]chan error, par.Count(rows, size)+1)
	for i := range turns {
		turns[i] = make(chan error, 1)
	}
	turns[0] <- nil
	return par.Spans(rows, size, func(i, lo, hi int) (err error) {
		buffer := spanBuffers.Get().(*[]byte)
		defer spanBuffers.Put(buffer)
		*buffer, err = encode((*buffer)[:0], lo, hi)
		if earlier := <-turns[i]; earlier != nil {
			err = earlier
		} else if err == nil {
			_, err = out.Write(*buffer)
		}
		turns[i+1] <- err
		return err
	})
}
