package warp

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/vec"
)

// Forward takes data to the latent scale. It also returns each row's
// log |det ∂z/∂x|, over the cells that are not gaps, or NaN if none is left.
func Forward(w Warping, x [][]float64) (z [][]float64, logDet []float64, err error) {
	rows, err := countRows(x)
	if err != nil {
		return nil, nil, err
	}
	z, logDet = cols.New(w.Shape().outWidth(len(x)), rows), make([]float64, rows)
	if err := ForwardTo(z, logDet, w, x); err != nil {
		return nil, nil, err
	}
	return z, logDet, nil
}

// Backward takes latent values to the data's units. They stay within the
// warping's support, and one too large to represent becomes the largest float64.
func Backward(w Warping, z [][]float64) ([][]float64, error) {
	rows, err := countRows(z)
	if err != nil {
		return nil, err
	}
	x := cols.New(w.Shape().inWidth(len(z)), rows)
	if err := BackwardTo(x, w, z); err != nil {
		return nil, err
	}
	return x, nil
}

// ForwardTo is [Forward] into the caller's slices. A nil logDet skips its cost.
func ForwardTo(z [][]float64, logDet []float64, w Warping, x [][]float64) error {
	shape := w.Shape()
	if err := checkTables(z, shape.outWidth(len(x)), x, shape.In); err != nil {
		return err
	}
	if logDet != nil && len(logDet) != len(x[0]) {
		return fmt.Errorf("logDet has room for %d rows, not %d", len(logDet), len(x[0]))
	}
	return pass{w: w, dst: z, src: x, logDet: logDet}.run(shape)
}

// BackwardTo is [Backward] into the caller's slices.
func BackwardTo(x [][]float64, w Warping, z [][]float64) error {
	shape := w.Shape()
	if err := checkTables(x, shape.inWidth(len(z)), z, shape.Out); err != nil {
		return err
	}
	return pass{w: w, dst: x, src: z, backward: true, saturates: shape.Elementwise}.run(shape)
}

// countRows returns the common length of the columns.
func countRows(table [][]float64) (int, error) {
	if len(table) == 0 {
		return 0, errors.New("the table has no columns")
	}
	for j, column := range table {
		if len(column) != len(table[0]) {
			return 0, fmt.Errorf("column %d has %d rows, and column 0 has %d", j, len(column), len(table[0]))
		}
	}
	return len(table[0]), nil
}

func checkTables(dst [][]float64, dstWidth int, src [][]float64, srcWidth int) error {
	rows, err := countRows(src)
	if err != nil {
		return err
	}
	if err := checkWidth(srcWidth, len(src)); err != nil {
		return err
	}
	if dstRows, err := countRows(dst); err != nil || dstRows != rows || len(dst) != dstWidth {
		return fmt.Errorf("the destination must have %d columns of %d rows", dstWidth, rows)
	}
	for _, to := range dst {
		if rows > 0 && slices.ContainsFunc(src, func(from []float64) bool { return &from[0] == &to[0] }) {
			return errors.New("the destination must not be the source")
		}
	}
	return nil
}

// A pass applies a warping to a table, or to a tile, in one direction.
type pass struct {
	w        Warping
	dst, src [][]float64
	logDet   []float64
	backward bool
	// saturates means that the result cannot overflow, and needs no check.
	saturates bool
	// columns holds the warping of each column, if there are several and they are separable.
	columns []Warping
}

func (p pass) run(shape Shape) error {
	if each, ok := p.w.(*perColumn); ok {
		p.columns = each.parts
	} else if shape.Elementwise && len(p.src) > 1 {
		for j := range p.src {
			p.columns = append(p.columns, Column(p.w, j))
		}
	}
	rows := len(p.src[0])
	tiles := tilingFor(shape, rows)
	if rows <= tiles.taskRows { // stay off the heap, which would cost more than a small table does
		return tiles.runTask(0, 0, rows, p.tile)
	}
	return tiles.run(rows, p.tile)
}

func (p pass) tile(_, lo, hi int, s *Scratch) error {
	p.dst, p.src = s.View(p.dst, lo, hi), s.View(p.src, lo, hi)
	if p.logDet != nil {
		p.logDet = p.logDet[lo:hi]
		clear(p.logDet)
	}
	anyGap, err := p.blocks(s)
	if anyGap && p.logDet != nil {
		for i := range p.logDet {
			if isEmptyRow(p.dst, i) {
				p.logDet[i] = math.NaN()
			}
		}
	}
	return err
}

// blocks warps the whole tile at once, or else column by column.
func (p *pass) blocks(s *Scratch) (anyGap bool, err error) {
	if p.columns == nil {
		return p.block(s)
	}
	one, mark := *p, s.Mark()
	for j, w := range p.columns {
		one.w, one.dst, one.src = w, p.dst[j:j+1], p.src[j:j+1]
		gap, err := one.block(s)
		if err != nil {
			return false, inColumn(err, j)
		}
		anyGap = anyGap || gap
		s.Release(mark)
	}
	return anyGap, nil
}

// block warps the complete rows of a tile, and leaves the others empty.
func (p *pass) block(s *Scratch) (anyGap bool, err error) {
	if row, _ := findNonFinite(p.src); row < 0 {
		return false, p.complete(s)
	}
	rows, err := completeRows(s.Indices(len(p.src[0]))[:0], p.src)
	if err != nil {
		return true, err
	}
	packed := *p
	packed.dst, packed.src = s.Columns(len(p.dst), len(rows)), s.Columns(len(p.src), len(rows))
	for j := range p.src {
		vec.Gather(packed.src[j], p.src[j], rows)
	}
	if p.logDet != nil {
		packed.logDet = s.Floats(len(rows))
		vec.Gather(packed.logDet, p.logDet, rows)
	}
	if len(rows) > 0 {
		if err := packed.complete(s); err != nil {
			return true, inRows(err, func(row int) int { return int(rows[row]) })
		}
	}
	for j := range p.dst {
		vec.Fill(p.dst[j], math.NaN())
		scatter(p.dst[j], packed.dst[j], rows)
	}
	scatter(p.logDet, packed.logDet, rows)
	return true, nil
}

// complete warps a tile without gaps.
func (p *pass) complete(s *Scratch) (err error) {
	if p.backward {
		err = p.w.Backward(Tile{X: p.dst, Z: p.src}, s)
	} else {
		err = p.w.Forward(Tile{p.src, p.dst, p.logDet}, s)
	}
	if err != nil || p.saturates {
		return err
	}
	if row, column := findNonFinite(p.dst); row >= 0 {
		if len(p.src) > 1 {
			column = -1
		}
		return dataError(row, column, "the value is so far out that its image overflows")
	}
	return nil
}

// findNonFinite returns the place of a NaN or an infinity, or -1, -1.
func findNonFinite(table [][]float64) (row, column int) {
	for j, values := range table {
		if i := firstNonFinite(values); i >= 0 {
			return i, j
		}
	}
	return -1, -1
}

// completeRows appends the numbers of the rows that have no gap.
func completeRows(rows []int32, table [][]float64) ([]int32, error) {
	for i := range table[0] {
		complete := true
		for j, column := range table {
			if math.IsInf(column[i], 0) {
				return nil, dataError(i, j, "the value is infinite")
			}
			complete = complete && !math.IsNaN(column[i])
		}
		if complete {
			rows = append(rows, int32(i))
		}
	}
	return rows, nil
}

func isEmptyRow(table [][]float64, i int) bool {
	for _, column := range table {
		if !math.IsNaN(column[i]) {
			return false
		}
	}
	return true
}

func scatter(dst, values []float64, rows []int32) {
	for k, v := range values {
		dst[rows[k]] = v
	}
}
