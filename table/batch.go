package table

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/anamorph/anamorph/internal/par"
)

// taskRows is the number of rows that one thread parses or formats at a time.
const taskRows = 2048

// A Batch is a run of a table's rows.
type Batch struct {
	// Columns holds the numbers, in the order of [Options.Columns]. NaN is a gap.
	Columns [][]float64
	// Censored marks the numbers that are detection limits: −1 if the value lies
	// below, +1 if above. A column's entry is nil if it has none.
	Censored [][]int8
	// Text holds the trimmed cells of the columns that were asked for as text, with
	// "" for a gap, and nil for the others. Where such a cell is no number, Columns has NaN.
	Text [][]string

	reader *Reader
	lines  []int
	// A text table's rows are in records, and those of other formats in stored.
	records []string
	stored  []cellColumn
	// verbatim marks records that have a cell for each column, none of which needs a change in an output.
	verbatim []bool
	// ends has, for each verbatim record, where its cells end.
	ends  []int32
	tally tally
}

// A tally counts what the notices report.
type tally struct {
	codes    map[codeIn]int
	comments int
	// undecoded is the first line that is not text in the encoding, or 0.
	undecoded int
}

// A codeIn is a missing code, or the side of a detection limit, in one of the columns that are read.
type codeIn struct {
	column int
	code   string
	side   int8
}

func (t *tally) count(key codeIn, n int) {
	if t.codes == nil {
		t.codes = make(map[codeIn]int)
	}
	t.codes[key] += n
}

func (t *tally) add(later *tally) {
	for key, n := range later.codes {
		t.count(key, n)
	}
	t.comments += later.comments
	t.undecoded = cmp.Or(t.undecoded, later.undecoded)
}

// Rows returns the number of rows.
func (b *Batch) Rows() int { return len(b.lines) }

// Line returns the line of the file that a row starts on, counting from 1.
func (b *Batch) Line(row int) int { return b.lines[row] }

// Slice returns the rows from first up to end.
func (b *Batch) Slice(first, end int) *Batch {
	part := &Batch{
		reader: b.reader, lines: b.lines[first:end],
		records: span(b.records, first, end), verbatim: span(b.verbatim, first, end),
		ends: span(b.ends, first*len(b.reader.names), end*len(b.reader.names)),
	}
	for j, column := range b.Columns {
		part.Columns = append(part.Columns, column[first:end])
		part.Censored = append(part.Censored, span(b.Censored[j], first, end))
		part.Text = append(part.Text, span(b.Text[j], first, end))
	}
	for _, column := range b.stored {
		part.stored = append(part.stored, column.slice(first, end))
	}
	return part
}

// span slices a column, in which nil stands for zeros.
func span[T any](column []T, first, end int) []T {
	if column == nil {
		return nil
	}
	return column[first:end]
}

// joinColumns joins a column of each part, in which nil stands for zeros.
func joinColumns[P interface{ Rows() int }, T any](parts []P, of func(P) []T) []T {
	if !slices.ContainsFunc(parts, func(p P) bool { return of(p) != nil }) {
		return nil
	}
	rows := 0
	for _, p := range parts {
		rows += p.Rows()
	}
	all := make([]T, rows)
	rest := all
	for _, p := range parts {
		copy(rest, of(p))
		rest = rest[p.Rows():]
	}
	return all
}

func joinBatches(parts []*Batch) *Batch {
	all := &Batch{
		reader:   parts[0].reader,
		lines:    joinColumns(parts, func(b *Batch) []int { return b.lines }),
		records:  joinColumns(parts, func(b *Batch) []string { return b.records }),
		verbatim: joinColumns(parts, func(b *Batch) []bool { return b.verbatim }),
	}
	for j := range parts[0].Columns {
		all.Columns = append(all.Columns, joinColumns(parts, func(b *Batch) []float64 { return b.Columns[j] }))
		all.Censored = append(all.Censored, joinColumns(parts, func(b *Batch) []int8 { return b.Censored[j] }))
		all.Text = append(all.Text, joinColumns(parts, func(b *Batch) []string { return b.Text[j] }))
	}
	for _, b := range parts {
		all.ends = append(all.ends, b.ends...)
	}
	pieces := make([]cellColumn, len(parts))
	for at := range parts[0].stored {
		for i, b := range parts {
			pieces[i] = b.stored[at]
		}
		all.stored = append(all.stored, joinCells(pieces))
	}
	return all
}

// Fault places an error at a row of the batch and one of its Columns. Either
// may be -1.
func (b *Batch) Fault(row, column int, err error) error {
	e := b.reader.faultAt(0, err)
	if row >= 0 && row < b.Rows() {
		e.Line = b.lines[row]
	}
	if column >= 0 && column < len(b.Columns) {
		e.Column = b.reader.names[b.reader.decoders[column].at]
	}
	return e
}

// decode makes the exported columns, which decodeRows fills span by span.
func (b *Batch) decode(decodeRows func(b *Batch, lo, hi int, t *tally) error) error {
	decoders := b.reader.decoders
	b.verbatim = make([]bool, b.Rows())
	b.Censored, b.Text = make([][]int8, len(decoders)), make([][]string, len(decoders))
	for j, d := range decoders {
		b.Columns = append(b.Columns, make([]float64, b.Rows()))
		if d.Limits {
			b.Censored[j] = make([]int8, b.Rows())
		}
		if d.Text {
			b.Text[j] = make([]string, b.Rows())
		}
	}
	tallies := make([]tally, par.Count(b.Rows(), taskRows))
	err := par.Spans(b.Rows(), taskRows, func(task, lo, hi int) error { return decodeRows(b, lo, hi, &tallies[task]) })
	for task := range tallies {
		b.tally.add(&tallies[task])
	}
	for j := range decoders {
		if b.tally.codes[codeIn{column: j, side: -1}]+b.tally.codes[codeIn{column: j, side: 1}] == 0 {
			b.Censored[j] = nil
		}
	}
	return err
}

// set decodes a cell into a row of one of the Columns.
func (b *Batch) set(row, column int, c cell, t *tally) error {
	d := &b.reader.decoders[column]
	c.text = strings.TrimSpace(c.text)
	v, err := d.decodeCell(c)
	if d.Text && v.code == "" {
		if b.Text[column][row] = c.String(); !utf8.ValidString(c.text) {
			err = errors.New("the cell is not UTF-8; " + encodingAdvice)
		}
	}
	if err != nil {
		return b.Fault(row, column, err)
	}
	if b.Columns[column][row] = v.number; v.code != "" || v.side != 0 {
		t.count(codeIn{column, v.code, v.side}, 1)
	}
	if v.side != 0 {
		b.Censored[column][row] = v.side
	}
	return nil
}
