package table

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/par"
)

// A blockEncoder writes a format that must know the nature of each of the input's
// columns before its first row.
type blockEncoder interface {
	// begin starts the file, perhaps for the second time. It is given the number of
	// rows too, which is final only where [typedEncoder.alike] is nil.
	begin(natures []nature, rows int) error
	writeBlock(*block) error
	finish() error
}

// A typedEncoder feeds a blockEncoder. A column can turn from numbers to text in its
// last row, but seldom does. So the file is begun on the evidence of the first block,
// and written again from a spool of all the rows if a later one refutes that.
type typedEncoder struct {
	to   blockEncoder
	file *draft
	// alike reports whether columns of two natures are written in the same way.
	// It is nil if the format cannot begin before it knows the number of rows.
	alike func(a, b nature) bool
	// checkCell refuses text that the format cannot hold, and checkRows too many rows. They may be nil.
	checkCell func(string) error
	checkRows func(int) error

	// natures are those of all the rows so far, and begun those that the file began with.
	natures, begun []nature
	rows           int
	// writing says that the file has all the rows so far.
	writing bool
	// spool is nil if the file will not be written again.
	spool *spool
	block block
}

func (e *typedEncoder) start(c *Contents) (encoder, error) {
	if c.Input != nil {
		e.natures, e.block.cells = make([]nature, len(c.Input.names)), make([][]cell, len(c.Input.names))
	}
	if c.Input == nil && (c.Rows > 0 || e.alike != nil) {
		return e, e.begin(c.Rows)
	}
	file, err := e.file.scratch()
	e.spool = &spool{file: file, input: c.Input}
	return e, err
}

func (e *typedEncoder) begin(rows int) error {
	e.begun, e.writing = slices.Clone(e.natures), true
	return e.to.begin(e.begun, rows)
}

func (e *typedEncoder) write(b *Batch, columns [][]float64) error {
	rows, size := len(columns[0]), rowsIn(blockCells, len(e.natures))
	if e.checkRows != nil {
		if err := e.checkRows(e.rows + rows); err != nil {
			return e.file.fault(err)
		}
	}
	for lo := 0; lo < rows; lo += size {
		hi := min(lo+size, rows)
		var part *Batch
		if b != nil {
			part = b.Slice(lo, hi)
		}
		if err := e.writeBlock(part, cols.View(columns, lo, hi)); err != nil {
			return err
		}
	}
	return nil
}

func (e *typedEncoder) writeBlock(b *Batch, columns [][]float64) error {
	if err := cmp.Or(e.judge(b, columns), e.file.ctx.Err()); err != nil {
		return err
	}
	if !e.writing && e.rows == 0 && e.alike != nil && !e.file.isStream() {
		if err := e.begin(0); err != nil {
			return err
		}
	}
	e.rows += e.block.rows()
	e.writing = e.writing && slices.EqualFunc(e.begun, e.natures, e.alike)
	return par.For(2, func(task int) error {
		switch {
		case task == 0 && e.writing:
			return e.to.writeBlock(&e.block)
		case task == 1 && e.spool != nil:
			return e.file.fault(e.spool.add(&e.block))
		}
		return nil
	})
}

// judge makes the block these rows, and adds the natures of their cells to the columns'.
func (e *typedEncoder) judge(b *Batch, columns [][]float64) error {
	if e.block.take(b, columns); b == nil {
		return nil
	}
	var mu sync.Mutex
	return par.Spans(e.block.rows(), rowsIn(blockCells/16, len(e.natures)), func(_, lo, hi int) error {
		natures := make([]nature, len(e.natures))
		e.block.judge(natures, lo, hi)
		if err := e.check(lo, hi); err != nil {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		for j, n := range natures {
			e.natures[j] |= n
		}
		return nil
	})
}

// check applies checkCell to some rows of the block.
func (e *typedEncoder) check(lo, hi int) error {
	const short = 1000 // Every format holds so much UTF-8.
	b := e.block.batch
	for i := lo; i < hi && e.checkCell != nil; i++ {
		if b.records != nil && len(b.records[i]) < short && b.reader.tally.undecoded == 0 {
			continue
		}
		for j, column := range e.block.cells {
			if err := e.checkCell(column[i].text); err != nil {
				return b.faultIn(i, b.reader.names[j], err)
			}
		}
	}
	return nil
}

func (b *Batch) faultIn(row int, column string, err error) error {
	e, _ := errors.AsType[*Error](b.Fault(row, -1, err))
	e.Column = column
	return e
}

func (e *typedEncoder) finish() error {
	if !e.writing {
		if err := e.replay(); err != nil {
			return err
		}
	}
	return e.to.finish()
}

// replay writes the file from the spool.
func (e *typedEncoder) replay() error {
	_, err := e.spool.file.Seek(0, io.SeekStart)
	if err := cmp.Or(e.file.fault(err), e.file.rewind()); err != nil {
		return err
	}
	err, e.checkCell = e.begin(e.rows), nil // The cells have passed.
	for done := 0; done < e.rows && err == nil; done += e.block.rows() {
		b, columns, failure := e.spool.next(len(e.block.numbers))
		if failure != nil {
			return e.file.fault(failure)
		}
		if err = cmp.Or(e.judge(b, columns), e.file.ctx.Err()); err == nil {
			err = e.to.writeBlock(&e.block)
		}
	}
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
