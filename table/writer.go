package table

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
)

// A Writer takes the rows of an output in order, in pieces of any size.
type Writer struct {
	encoders []encoder
	rows     int
	contents *Contents
}

// NewWriter starts CSV on any stream: the columns of input, which may be nil,
// and then the named ones. For a file, see [NewDestination].
func NewWriter(out io.Writer, input *Reader, names []string) (*Writer, error) {
	c := &Contents{Input: input, Names: names}
	if err := c.checkNames(); err != nil {
		return nil, err
	}
	e, err := startCSV(out, c)
	return &Writer{encoders: []encoder{e}, contents: c}, err
}

// Write writes the next rows. The columns are those of [Contents.Names], with
// NaN for a gap. The batch is nil if there is no input table.
func (w *Writer) Write(b *Batch, columns [][]float64) error {
	if err := w.contents.checkPiece(b, columns); err != nil {
		return err
	}
	for _, e := range w.encoders {
		if err := e.write(b, columns); err != nil {
			return err
		}
	}
	w.rows += len(columns[0])
	return nil
}

// checkPiece refuses rows that do not match the header.
func (c *Contents) checkPiece(b *Batch, columns [][]float64) error {
	if len(columns) != len(c.Names) || len(columns) == 0 {
		return fmt.Errorf("the output has %d new names and got %d columns; it needs one or more, and as many of each", len(c.Names), len(columns))
	}
	rows := len(columns[0])
	switch {
	case slices.ContainsFunc(columns, func(column []float64) bool { return len(column) != rows }):
		return errors.New("the new columns differ in length")
	case c.Input == nil:
	case b == nil || b.Rows() != rows:
		return fmt.Errorf("the new columns need a batch of the input with their %d rows", rows)
	case rows > 0 && b.records == nil && b.stored == nil:
		return errors.New("the batch has no cells to pass through; read it with All, not Numbers")
	}
	return nil
}

// AddTable has fill write all the rows, once, to destinations of the same contents.
func (d *Drafts) AddTable(ctx context.Context, fill func(*Writer) error, destinations ...*Destination) error {
	if len(destinations) == 0 {
		return errors.New("a table needs a destination")
	}
	w := &Writer{contents: &destinations[0].contents}
	for _, to := range destinations {
		f, err := d.create(to.output)
		if err != nil {
			return err
		}
		f.ctx, f.to = ctx, to
		start := to.format.start
		if to.isPlaced() {
			start = startPlacing
		}
		if input := to.contents.Input; input != nil && !to.format.raster {
			to.notices = append(to.notices, input.recast...)
		}
		e, err := start(f, &to.contents)
		if err != nil {
			return err
		}
		if to.contents.Grid != nil && !to.format.raster {
			e = &withNodes{encoder: e, grid: to.contents.Grid}
		}
		w.encoders = append(w.encoders, e)
	}
	if err := fill(w); err != nil {
		return err
	}
	for i, e := range w.encoders {
		if to := destinations[i]; to.contents.Rows > 0 && w.rows != to.contents.Rows {
			return fmt.Errorf("cannot write %s: it got %d rows, and should have %d", to.output.path, w.rows, to.contents.Rows)
		}
		if err := e.finish(); err != nil {
			return err
		}
	}
	return nil
}

// withNodes puts a grid's coordinates before the columns.
type withNodes struct {
	encoder
	grid Grid
	next int
}

func (e *withNodes) write(_ *Batch, columns [][]float64) error {
	first := e.next
	e.next += len(columns[0])
	return e.encoder.write(nil, append(e.grid.Nodes(first, e.next), columns...))
}
