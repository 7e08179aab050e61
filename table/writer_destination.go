package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/anamorph/anamorph/internal/grid"
)

type (
	// A Grid has one to three axes. The first runs fastest.
	Grid = grid.Grid
	// An Axis has Count nodes, Step apart, from First on. They are the centres of cells.
	Axis = grid.Axis
)

// Contents describes an output: the rows of a table, the nodes of a grid or
// neither, followed by named columns of numbers.
type Contents struct {
	// Input is the table whose columns pass through, or nil.
	Input *Reader
	// Grid is nil, or has a node for each row. Axes names its coordinates.
	// With an Input, they are its first [Options.Columns], and a raster takes the grid that they lie on.
	Grid Grid
	Axes []string
	// CRS is the grid's reference system, for the formats that record one.
	CRS CRS
	// Names are those of the new columns.
	Names []string
	// Rows is the number of rows if it is known, and else 0. A grid sets it.
	Rows int
}

// header returns the names of all the columns, as a table has them.
func (c *Contents) header() []string {
	if c.Input != nil {
		return slices.Concat(c.Input.Names(), c.Names)
	}
	return slices.Concat(c.Axes, c.Names)
}

func (c *Contents) checkNames() error {
	if c.Input == nil {
		return nil
	}
	for _, name := range c.Input.Names() {
		if slices.Contains(c.Names, name) {
			return &Error{File: c.Input.name, Column: name,
				Err: fmt.Errorf("the output adds a column %q too; rename or remove this one", name)}
		}
	}
	return nil
}

// A Destination is a file, in the format that its extension picks, that is
// known to suit its contents.
type Destination struct {
	// Optional lets a raster be left out, with a notice, if the input's rows lie on no grid.
	Optional bool

	output   *Output
	format   *format
	contents Contents
	inputs   []string
	notices  []string
	omitted  bool
}

// NewDestination checks the path as [NewOutput] does, and the contents against
// the format's limits, so that a mistake shows before any work is done.
func NewDestination(path string, contents Contents, inputs ...string) (d *Destination, err error) {
	if contents.Grid != nil {
		contents.Rows = contents.Grid.Len()
	}
	d = &Destination{contents: contents, inputs: inputs}
	if d.output, err = NewOutput(path, inputs...); err != nil {
		return nil, err
	}
	switch d.format, err = formatOf(path); {
	case err != nil:
	case d.format.raster && contents.Grid == nil && (contents.Input == nil || contents.Axes == nil):
		err = errors.New("this format holds only grids; name a table, such as a .csv")
	case d.format.seeks && d.output.isStream():
		err = errors.New("this format cannot go to a pipe or a device; name a file")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", path, err)
	}
	if err := d.check(&contents); err != nil {
		return nil, err
	}
	if d.format.raster {
		return d, nil
	}
	return d, contents.checkNames()
}

func (d *Destination) check(c *Contents) error {
	if d.format.check == nil {
		return nil
	}
	if err := d.format.check(c); err != nil {
		return fmt.Errorf("cannot write %s: %w", cmp.Or(d.output.name, d.output.path), err)
	}
	return nil
}

// RecordsCRS reports whether the format has a place for [Contents.CRS].
func (d *Destination) RecordsCRS() bool { return d.format.recordsCRS }

// Omitted reports whether an optional raster has been left out.
func (d *Destination) Omitted() bool { return d.omitted }

// Notices says what the format made of cells that it cannot hold as they are.
func (d *Destination) Notices() []string { return d.notices }

// Write has fill write all the rows. The file appears whole or not at all.
func (d *Destination) Write(ctx context.Context, fill func(*Writer) error) error {
	var files Drafts
	defer files.Discard()
	if err := files.AddTable(ctx, fill, d); err != nil {
		return err
	}
	return files.Commit(ctx)
}

// Append streams the input table to the file, with the new columns that compute
// gives for each batch.
func (d *Destination) Append(ctx context.Context, compute func(*Batch) ([][]float64, error)) error {
	return d.Write(ctx, func(w *Writer) error {
		return d.contents.Input.Each(ctx, func(b *Batch) error {
			columns, err := compute(b)
			if err != nil {
				return err
			}
			return w.Write(b, columns)
		})
	})
}
