package table

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/anamorph/anamorph/internal/disk"
	"github.com/anamorph/anamorph/internal/par"
)

// A blockEncoder writes a format that must know the nature of each of the input's
// columns before its first row.
type blockEncoder interface {
	// begin is given the number of rows too.
	begin(natures []nature, rows int) error
	writeBlock(*block) error
	finish() error
}

// A typedEncoder feeds a blockEncoder. A column can turn from numbers to text in
// its last row, so an input's rows wait in a temporary file until all are seen.
type typedEncoder struct {
	to   blockEncoder
	file *draft
	// checkCell refuses text that the format cannot hold, and checkRows too many rows. They may be nil.
	// A record that passes checkCell has no cell that would fail.
	checkCell func(string) error
	checkRows func(int) error

	names   []string // of the input's columns
	natures []nature
	rows    int
	// store is nil if the rows need not wait.
	store *disk.Scratch
	block *block
}

func (e *typedEncoder) start(c *Contents) (_ encoder, err error) {
	if c.Input != nil {
		e.names = c.Input.Names()
	}
	e.natures = make([]nature, len(e.names))
	e.block = newBlock(len(e.names), len(c.header())-len(e.names))
	if c.Input == nil && c.Rows > 0 {
		return e, e.to.begin(nil, c.Rows)
	}
	if e.store, err = disk.NewScratch(e.file.path); err != nil {
		return nil, e.file.fault(err)
	}
	e.file.set.scratch = append(e.file.set.scratch, e.store)
	return e, nil
}

func (e *typedEncoder) write(b *Batch, columns [][]float64) error {
	if e.rows += len(columns[0]); e.checkRows != nil {
		if err := e.checkRows(e.rows); err != nil {
			return e.file.fault(err)
		}
	}
	var mu sync.Mutex
	return writeSpans(writerFunc(e.keep), len(columns[0]), len(e.names)+len(columns), func(dst []byte, lo, hi int) (_ []byte, err error) {
		natures := make([]nature, len(e.names))
		dst, err = e.pack(dst, natures, b, columns, lo, hi)
		mu.Lock()
		defer mu.Unlock()
		for j, n := range natures {
			e.natures[j] |= n
		}
		return dst, err
	})
}

func (e *typedEncoder) pack(dst []byte, natures []nature, b *Batch, columns [][]float64, lo, hi int) ([]byte, error) {
	var cells []cell
	for i := lo; i < hi; i++ {
		start := len(dst)
		dst = append(dst, 0, 0, 0, 0)
		switch {
		case b == nil:
		case b.records != nil && b.verbatim[i] && (e.checkCell == nil || e.checkCell(b.records[i]) == nil):
			dst = b.reader.sep.packRecord(dst, natures, b.records[i])
		default:
			cells = b.cells(cells[:0], i)
			for j := range cells {
				c := &cells[j]
				if e.checkCell != nil {
					if err := e.checkCell(c.text); err != nil {
						return nil, b.faultIn(i, e.names[j], err)
					}
				}
				natures[j] |= natureOf(c)
				dst = packCell(dst, c)
			}
		}
		for _, column := range columns {
			dst = appendFloat64(dst, column[i])
		}
		binary.LittleEndian.PutUint32(dst[start:], uint32(len(dst)-start))
	}
	return dst, nil
}

func (b *Batch) faultIn(row int, column string, err error) error {
	e, _ := errors.AsType[*Error](b.Fault(row, -1, err))
	e.Column = column
	return e
}

// keep takes whole packed rows.
func (e *typedEncoder) keep(packed []byte) (int, error) {
	if e.store != nil {
		n, err := e.store.Write(packed)
		return n, e.file.fault(err)
	}
	for rest := packed; len(rest) > 0; {
		if rest = rest[e.block.take(rest):]; e.block.bytes >= blockBytes {
			if err := e.flush(e.block); err != nil {
				return 0, err
			}
		}
	}
	return len(packed), nil
}

func (e *typedEncoder) finish() (err error) {
	if e.store == nil {
		err = e.flush(e.block)
	} else if err = e.to.begin(e.natures, e.rows); err == nil {
		err = e.replay()
	}
	if err != nil {
		return err
	}
	return e.to.finish()
}

// replay sends on the stored rows, and reads each block while the one before is written.
func (e *typedEncoder) replay() error {
	ready, next := e.block, newBlock(len(e.block.cells), len(e.block.numbers))
	for offset := int64(0); ; ready, next = next, ready {
		err := par.For(2, func(task int) error {
			if task == 0 {
				return e.flush(ready)
			}
			return e.file.fault(e.read(next, &offset))
		})
		if err != nil || next.rows == 0 {
			return err
		}
	}
}

// read fills an empty block from the store, and moves the offset past its rows.
func (e *typedEncoder) read(b *block, offset *int64) error {
	for size := blockBytes * 3 / 4; b.rows == 0; size *= 2 { // A row can be longer than a block.
		b.packed = slices.Grow(b.packed[:0], size)[:size]
		n, err := e.store.ReadAt(b.packed, *offset)
		if *offset += int64(b.take(b.packed[:n])); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (e *typedEncoder) flush(b *block) error {
	if b.rows == 0 {
		return nil
	}
	defer b.reset()
	return cmp.Or(e.file.ctx.Err(), e.to.writeBlock(b))
}

func checkUTF8(text string) error {
	if !utf8.ValidString(text) {
		return errors.New("the text is not UTF-8, which this output needs; name its code page with --encoding")
	}
	return nil
}

// checkHeader applies a check of cells to the names of the columns.
func (c *Contents) checkHeader(check func(string) error) error {
	for j, name := range c.header() {
		if err := check(name); err != nil {
			return fmt.Errorf("in the name of column %d, %w", j+1, err)
		}
	}
	return nil
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }
