package table

import (
	"math"
	"slices"
)

// A block is a run of an output's rows, in which each of the input's cells is judged.
type block struct {
	// batch is nil without an input table, and numbers are the new columns.
	batch   *Batch
	numbers [][]float64
	// cells has the input's columns.
	cells [][]cell
}

// blockCells keeps a block in the processor's cache.
const blockCells = 1 << 16

// rowsIn returns how many rows have about so many cells, but enough to be worth taking a column at a time.
func rowsIn(cells, width int) int { return max(16, cells/max(1, width)) }

func (b *block) rows() int { return len(b.numbers[0]) }

// take makes the block these rows, with room for their cells.
func (b *block) take(batch *Batch, columns [][]float64) {
	b.batch, b.numbers = batch, columns
	for j, column := range b.cells {
		b.cells[j] = slices.Grow(column[:0], b.rows())[:b.rows()]
	}
}

// textBytes returns about the length of a row's text.
func (b *block) textBytes(i int) (length int) {
	if b.batch != nil && b.batch.records != nil {
		return len(b.batch.records[i])
	}
	for _, column := range b.cells {
		length += len(column[i].text)
	}
	return length
}

// judge fills some rows with their cells, and adds the cells' natures to the columns'.
func (b *block) judge(natures []nature, first, end int) {
	from, row := b.batch, []cell(nil)
	for i := first; i < end; i++ {
		if from.records != nil && from.verbatim[i] {
			continue
		}
		row = from.cells(row[:0], i)
		for j := range row {
			row[j].judge()
			b.cells[j][i], natures[j] = row[j], natures[j]|row[j].nature
		}
	}
	for lo := first; lo < end && from.records != nil; lo += runRows {
		run := from.run(lo, min(lo+runRows, end))
		for j, column := range b.cells {
			natures[j] = run.judge(column[lo:], j, natures[j])
		}
	}
}

// judge fills a column of the plain rows' cells, and returns its nature with theirs.
func (p *plainRun) judge(cells []cell, at int, column nature) nature {
	var c plainColumn
	var numbers, scales [runRows]float64
	p.column(&c, at)
	scanned := column&labelNature == 0 // Few cells of a column of labels are numbers.
	if scanned {
		c.scan(numbers[:], scales[:], '.')
	}
	for i, plain := range p.plain {
		if !plain {
			continue
		}
		text, n, v := c.text(i), integerNature, numbers[i]
		if scales[i] > 0 {
			n = realNature
		}
		tidy := scanned && !math.IsNaN(v)
		if !tidy {
			text = unquote(text)
			n, v = textNature(trimSpace(text))
		}
		cells[i] = cell{text: text, number: v, traits: traits{nature: n, tidy: tidy}}
		column |= n
	}
	return column
}
