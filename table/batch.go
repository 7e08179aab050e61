package table

import (
	"fmt"
	"slices"
	"strings"
	"sync"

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

	reader  *Reader
	lines   []int
	records []string
	// verbatim marks the records that can be written out as they are.
	verbatim []bool
}

// A codeIn is a missing code, or the side of a detection limit, in one of the columns that are read.
type codeIn struct {
	column int
	code   string
	side   int8
}

// Rows returns the number of rows.
func (b *Batch) Rows() int { return len(b.lines) }

// Slice returns the rows from first up to end, of a batch that has its text.
func (b *Batch) Slice(first, end int) *Batch {
	part := &Batch{reader: b.reader, lines: b.lines[first:end], records: b.records[first:end], verbatim: b.verbatim[first:end]}
	part.Columns, part.Censored, part.Text = sliceEach(b.Columns, first, end), sliceEach(b.Censored, first, end), sliceEach(b.Text, first, end)
	return part
}

func sliceEach[T any](columns [][]T, first, end int) [][]T {
	parts := make([][]T, len(columns))
	for j, column := range columns {
		if column != nil {
			parts[j] = column[first:end]
		}
	}
	return parts
}

// Fault places an error at a row of the batch and one of its Columns. Either
// may be -1.
func (b *Batch) Fault(row, column int, err error) error {
	e := &Error{File: b.reader.name, Err: err}
	if row >= 0 && row < b.Rows() {
		e.Line = b.lines[row]
	}
	if column >= 0 && column < len(b.Columns) {
		e.Column = b.reader.names[b.reader.decoders[column].at]
	}
	return e
}

func (b *Batch) parse() error {
	b.verbatim = make([]bool, b.Rows())
	b.Censored, b.Text = make([][]int8, len(b.reader.decoders)), make([][]string, len(b.reader.decoders))
	for j, d := range b.reader.decoders {
		b.Columns = append(b.Columns, make([]float64, b.Rows()))
		if d.Limits {
			b.Censored[j] = make([]int8, b.Rows())
		}
		if d.Text {
			b.Text[j] = make([]string, b.Rows())
		}
	}
	defer func() {
		for j, marks := range b.Censored {
			if !slices.ContainsFunc(marks, func(side int8) bool { return side != 0 }) {
				b.Censored[j] = nil
			}
		}
	}()
	var mu sync.Mutex
	return par.Spans(b.Rows(), taskRows, func(_, lo, hi int) error {
		coded := make(map[codeIn]int)
		err := b.parseRows(lo, hi, coded)
		mu.Lock()
		defer mu.Unlock()
		for key, count := range coded {
			b.reader.coded[key] += count
		}
		return err
	})
}

func (b *Batch) parseRows(lo, hi int, coded map[codeIn]int) (err error) {
	r := b.reader
	var cells []string
	for i := lo; i < hi; i++ {
		if cells, err = r.sep.split(cells[:0], b.records[i]); err != nil {
			return b.Fault(i, -1, err)
		}
		if len(cells) == len(r.names) {
			b.verbatim[i] = r.sep == ',' && !r.decimalComma && !strings.Contains(b.records[i], `"`) && !slices.ContainsFunc(cells, isFormula)
		} else if err := r.checkWidth(cells); err != nil && b.records[i] != "" {
			return b.Fault(i, -1, err)
		}
		for j := range r.decoders {
			d := &r.decoders[j]
			text := ""
			if d.at < len(cells) {
				text = content(cells[d.at])
			}
			v, err := d.decode(text)
			if err != nil {
				return b.Fault(i, j, err)
			}
			if b.Columns[j][i] = v.number; v.code != "" || v.side != 0 {
				coded[codeIn{j, v.code, v.side}]++
			}
			if v.side != 0 {
				b.Censored[j][i] = v.side
			}
			if d.Text && v.code == "" {
				b.Text[j][i] = text
			}
		}
	}
	return nil
}

// checkWidth lets a row and the header differ by empty cells at the end alone.
func (l layout) checkWidth(cells []string) error {
	common := min(len(cells), len(l.names))
	if strings.TrimSpace(strings.Join(slices.Concat(cells[common:], l.names[common:]), "")) == "" {
		return nil
	}
	advice := "give it a cell for each column, or remove it if it is no sample"
	if len(cells) > len(l.names) {
		advice = fmt.Sprintf("put quotes around any cell that holds a %q", rune(l.sep))
	}
	return fmt.Errorf("the header has %d cells and this row has %d; %s", len(l.names), len(cells), advice)
}
