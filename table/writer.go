package table

import (
	"context"
	"fmt"
	"io"
)

// A Writer takes the rows of an output in order, in pieces of any size.
type Writer struct {
	encoders []encoder
	rows     int
}

// NewWriter starts CSV on any stream: the columns of input, which may be nil,
// and then the named ones. For a file, see [NewDestination].
func NewWriter(out io.Writer, input *Reader, names []string) (*Writer, error) {
	c := &Contents{Input: input, Names: names}
	if err := c.checkNames(); err != nil {
		return nil, err
	}
	e, err := startCSV(out, c)
	return &Writer{encoders: []encoder{e}}, err
}

// Write writes the next rows. The columns are those of [Contents.Names], with
// NaN for a gap. The batch is nil if there is no input table.
func (w *Writer) Write(b *Batch, columns [][]float64) error {
	for _, e := range w.encoders {
		if err := e.write(b, columns); err != nil {
			return err
		}
	}
	w.rows += len(columns[0])
	return nil
}

// AddTable has fill write all the rows, once, to destinations of the same contents.
func (d *Drafts) AddTable(ctx context.Context, fill func(*Writer) error, destinations ...*Destination) error {
	w := new(Writer)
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
