package table

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/disk"
	"github.com/anamorph/anamorph/internal/grid"
)

var errNoGrid = errors.New("a raster needs places on a regular grid")

// placedRows are the rows of a table that have all their coordinates.
type placedRows struct {
	coords [][]float64
	lines  []int
}

// add takes those of a batch, and returns their rows in it.
func (p *placedRows) add(b *Batch, axes int) (rows []int) {
	if p.coords == nil {
		p.coords = make([][]float64, axes)
	}
	for i := range b.Rows() {
		if cols.HasGap(b.Columns[:axes], i) {
			continue
		}
		for k := range p.coords {
			p.coords[k] = append(p.coords[k], b.Columns[k][i])
		}
		rows, p.lines = append(rows, i), append(p.lines, b.lines[i])
	}
	return rows
}

// A placement puts a row at a node.
type placement struct{ node, row int }

// arrange returns the contents on the grid through the rows, and the rows in the order of its nodes.
func (p *placedRows) arrange(to *Destination) (*Contents, []placement, error) {
	c := to.contents
	if len(p.lines) == 0 {
		return nil, nil, c.Input.faultAt(0, fmt.Errorf("%w, but no row has a place", errNoGrid))
	}
	g, nodes, err := grid.Through(p.coords)
	if err != nil {
		fault := c.Input.faultAt(0, fmt.Errorf("%w, but %w", errNoGrid, err))
		if e, ok := errors.AsType[grid.AxisError](err); ok {
			fault.Column = c.Axes[e.Axis]
		}
		return nil, nil, fault
	}
	order := make([]placement, len(nodes))
	for row, node := range nodes {
		order[row] = placement{node, row}
	}
	slices.SortFunc(order, func(a, b placement) int { return cmp.Or(a.node-b.node, a.row-b.row) })
	for i, next := range order[1:] {
		if next.node == order[i].node {
			return nil, nil, c.Input.faultAt(p.lines[next.row], fmt.Errorf("%w, one in a cell, but this one is also on %s %d",
				errNoGrid, cmp.Or(c.Input.unit, "line"), p.lines[order[i].row]))
		}
	}
	c.Input, c.Grid, c.Rows = nil, g, g.Len()
	return &c, order, to.check(&c)
}

// CheckPlaces refuses the whole of the input's rows at once, if a raster would refuse them after the work.
func (d *Destination) CheckPlaces(all *Batch) error {
	if !d.isPlaced() {
		return nil
	}
	var p placedRows
	p.add(all, len(d.contents.Axes))
	_, _, err := p.arrange(d)
	return err
}

// isPlaced reports whether the rows of a table are to become a raster.
func (d *Destination) isPlaced() bool { return d.format.raster && d.contents.Grid == nil }

// A placingEncoder writes a table's rows as a raster. Only the last row settles
// the grid, so the numbers wait in a temporary file.
type placingEncoder struct {
	placedRows
	file    *draft
	waiting *disk.Scratch
	buffer  []byte
}

func startPlacing(f *draft, _ *Contents) (encoder, error) {
	waiting, err := f.scratch()
	return &placingEncoder{file: f, waiting: waiting}, err
}

func (e *placingEncoder) write(b *Batch, columns [][]float64) error {
	e.buffer = e.buffer[:0]
	for _, i := range e.add(b, len(e.file.to.contents.Axes)) {
		for _, column := range columns {
			e.buffer = appendFloat64(e.buffer, column[i])
		}
	}
	_, err := e.waiting.Write(e.buffer)
	return e.file.fault(err)
}

func (e *placingEncoder) finish() error {
	to := e.file.to
	c, order, err := e.arrange(to)
	if errors.Is(err, errNoGrid) && to.Optional {
		to.omitted, to.notices = true, append(to.notices, fmt.Sprintf("wrote no %s: %v", to.output.name, err))
		e.file.withdraw()
		return nil
	}
	if err != nil {
		return err
	}
	raster, err := to.format.start(e.file, c)
	if err != nil {
		return err
	}
	const pieceValues = 1 << 20
	size, piece := max(1, pieceValues/len(c.Names)), make([][]float64, len(c.Names))
	for first := 0; first < c.Rows; first += size {
		end := min(first+size, c.Rows)
		count, _ := slices.BinarySearchFunc(order, end, func(p placement, node int) int { return p.node - node })
		if err := cmp.Or(e.file.ctx.Err(), e.gather(piece, first, end, order[:count])); err != nil {
			return err
		}
		if err := raster.write(nil, piece); err != nil {
			return err
		}
		order = order[count:]
	}
	return raster.finish()
}

// gather fills the columns of the nodes from first up to end, with gaps where there is no row.
func (e *placingEncoder) gather(columns [][]float64, first, end int, rows []placement) error {
	rowBytes := 8 * len(columns)
	pixels := bytes.Repeat(appendFloat64(nil, math.NaN()), len(columns)*(end-first))
	for len(rows) > 0 {
		start, run := rows[0], 1
		for run < len(rows) && rows[run] == (placement{start.node + run, start.row + run}) {
			run++
		}
		if _, err := e.waiting.ReadAt(pixels[(start.node-first)*rowBytes:][:run*rowBytes], int64(start.row)*int64(rowBytes)); err != nil {
			return e.file.fault(err)
		}
		rows = rows[run:]
	}
	for j := range columns {
		columns[j] = columns[j][:0]
		for at := 8 * j; at < len(pixels); at += rowBytes {
			columns[j] = append(columns[j], math.Float64frombits(binary.LittleEndian.Uint64(pixels[at:])))
		}
	}
	return nil
}
