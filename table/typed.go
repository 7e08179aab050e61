package table

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/anamorph/anamorph/internal/disk"
)

// A blockEncoder writes a format that must know the nature of each of the input's
// columns before its first row.
type blockEncoder interface {
	// begin is given the number of rows too.
	begin(natures []nature, rows int) error
	writeBlock(*block) error
	finish() error
}

// A block is a run of rows whose length depends only on the table.
type block struct {
	// bytes is their size when packed.
	rows, bytes int
	// cells has the input's columns, and numbers the others.
	cells   [][]cell
	numbers [][]float64
}

const blockBytes = 1 << 20

// A typedEncoder feeds a blockEncoder. A column can turn from numbers to text in
// its last row, so an input's rows wait in a temporary file until all are seen.
//
// A row is packed as its length, its cells and its numbers. A cell is its kind,
// and then its number or the length and bytes of its text.
type typedEncoder struct {
	to   blockEncoder
	file *draft
	// checkCell refuses text that the format cannot hold, and checkRows too many rows. They may be nil.
	checkCell func(string) error
	checkRows func(int) error

	names   []string // of the input's columns
	natures []nature
	rows    int
	// store is nil if the rows need not wait.
	store *disk.Scratch
	// pending holds packed rows that are in no block yet.
	pending []byte
	block   block
}

func (e *typedEncoder) start(c *Contents) (_ encoder, err error) {
	if c.Input != nil {
		e.names = c.Input.Names()
	}
	e.natures = make([]nature, len(e.names))
	e.block = block{cells: make([][]cell, len(e.names)), numbers: make([][]float64, len(c.header())-len(e.names))}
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
		if b != nil {
			cells = b.cells(cells[:0], i)
		}
		for j := range cells {
			c := &cells[j]
			if e.checkCell != nil {
				if err := e.checkCell(c.text); err != nil {
					return nil, b.faultIn(i, e.names[j], err)
				}
			}
			natures[j] |= natureOf(c)
			if dst = append(dst, byte(c.kind)); c.kind == kindNumber {
				dst = appendFloat64(dst, c.number)
			} else {
				dst = append(binary.LittleEndian.AppendUint32(dst, uint32(len(c.text))), c.text...)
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

func (e *typedEncoder) keep(packed []byte) (int, error) {
	if e.store == nil {
		return e.unpack(packed)
	}
	n, err := e.store.Write(packed)
	return n, e.file.fault(err)
}

func (e *typedEncoder) finish() error {
	if e.store != nil {
		if err := e.to.begin(e.natures, e.rows); err != nil {
			return err
		}
		if _, err := io.CopyBuffer(writerFunc(e.unpack), io.NewSectionReader(e.store, 0, math.MaxInt64), make([]byte, 1<<18)); err != nil {
			return err
		}
	}
	if err := e.flush(); err != nil {
		return err
	}
	return e.to.finish()
}

// unpack takes packed rows, cut anywhere, and sends on each block that they fill.
func (e *typedEncoder) unpack(packed []byte) (int, error) {
	e.pending = append(e.pending, packed...)
	rest, text, b := e.pending, "", &e.block
	if len(b.cells) > 0 {
		text = string(rest)
	}
	for len(rest) >= 4 && len(rest) >= int(binary.LittleEndian.Uint32(rest)) {
		b.bytes += int(binary.LittleEndian.Uint32(rest))
		rest = rest[4:]
		for j := range b.cells {
			c := cell{kind: kind(rest[0])}
			if c.kind == kindNumber {
				c.number, rest = math.Float64frombits(binary.LittleEndian.Uint64(rest[1:])), rest[9:]
			} else {
				length := int(binary.LittleEndian.Uint32(rest[1:]))
				c.text, rest = text[len(text)-len(rest)+5:][:length], rest[5+length:]
			}
			b.cells[j] = append(b.cells[j], c)
		}
		for j := range b.numbers {
			b.numbers[j], rest = append(b.numbers[j], math.Float64frombits(binary.LittleEndian.Uint64(rest))), rest[8:]
		}
		if b.rows++; b.bytes >= blockBytes {
			if err := e.flush(); err != nil {
				return 0, err
			}
		}
	}
	e.pending = slices.Delete(e.pending, 0, len(e.pending)-len(rest))
	return len(packed), nil
}

func (e *typedEncoder) flush() error {
	b := &e.block
	if b.rows == 0 {
		return nil
	}
	err := cmp.Or(e.file.ctx.Err(), e.to.writeBlock(b))
	for j := range b.cells {
		b.cells[j] = b.cells[j][:0]
	}
	for j := range b.numbers {
		b.numbers[j] = b.numbers[j][:0]
	}
	b.rows, b.bytes = 0, 0
	return err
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
