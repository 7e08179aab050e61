package table

import (
	"errors"
	"io"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const windowBytes = 1 << 17

var errTooLong = errors.New("too long")

// A window shows a stream as strings, so that rows and cells need no copies.
type window struct {
	// text is what has been read and not yet used.
	text string
	// err is why no more can be read: io.EOF at the end.
	err    error
	stream io.Reader
	buffer []byte
}

// newWindow decodes a stream by its byte-order mark or, without one, by decoder.
func newWindow(stream io.Reader, decoder transform.Transformer) window {
	return window{stream: transform.NewReader(stream, unicode.BOMOverride(decoder))}
}

// extend makes the text longer if it can. Text that is already longer than
// maxLine gives errTooLong.
func (w *window) extend() bool {
	if len(w.text) > maxLine {
		w.err = errTooLong
	}
	if w.err != nil {
		return false
	}
	w.buffer = slices.Grow(append(w.buffer[:0], w.text...), windowBytes)
	for end := min(len(w.text)+windowBytes, maxLine+2); len(w.buffer) < end && w.err == nil; {
		var n int
		n, w.err = w.stream.Read(w.buffer[len(w.buffer):end])
		w.buffer = w.buffer[:len(w.buffer)+n]
	}
	grown := len(w.buffer) > len(w.text)
	w.text = string(w.buffer)
	return grown
}

// failure returns the error that ended the stream early, or nil.
func (w *window) failure() error {
	if errors.Is(w.err, io.EOF) {
		return nil
	}
	return w.err
}
