package table

import (
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/anamorph/anamorph/internal/par"
)

var csvFormat = format{
	extensions: []string{".csv", ".txt", ""},
	start:      func(f *draft, c *Contents) (encoder, error) { return startCSV(f, c) },
}

// A csvEncoder keeps the text of the input's cells, but for two changes. Decimal
// commas become points, and text that a spreadsheet would run as a formula gets
// a leading apostrophe.
type csvEncoder struct {
	out     io.Writer
	buffers [][]byte
}

func startCSV(out io.Writer, c *Contents) (encoder, error) {
	var header []byte
	for _, name := range c.header() {
		header = append(appendText(header, name, false), ',')
	}
	_, err := out.Write(endRow(header))
	return &csvEncoder{out: out}, err
}

func (*csvEncoder) finish() error { return nil }

func (w *csvEncoder) write(b *Batch, columns [][]float64) error {
	// Wide tables take fewer rows at a time, so that the buffers stay small.
	rows, span := len(columns[0]), max(1, min(taskRows, 8*taskRows/len(columns)))
	const tasks = batchRows / taskRows
	if w.buffers == nil {
		w.buffers = make([][]byte, tasks)
	}
	for first := 0; first < rows; first += tasks * span {
		count := min(tasks*span, rows-first)
		_ = par.Spans(count, span, func(task, lo, hi int) error {
			w.buffers[task] = appendRows(w.buffers[task][:0], b, columns, first+lo, first+hi)
			return nil
		})
		for _, buffer := range w.buffers[:par.Count(count, span)] {
			if _, err := w.out.Write(buffer); err != nil {
				return err
			}
		}
	}
	return nil
}

func appendRows(dst []byte, b *Batch, columns [][]float64, lo, hi int) []byte {
	var cells []string
	for i := lo; i < hi; i++ {
		switch {
		case b == nil:
		case b.verbatim[i]:
			dst = append(append(dst, b.records[i]...), ',')
		default:
			cells, _ = b.reader.sep.split(cells[:0], b.records[i]) // the reader has checked it
			dst = b.reader.appendCells(dst, cells)
		}
		for _, column := range columns {
			dst = append(appendNumber(dst, column[i]), ',')
		}
		dst = endRow(dst)
	}
	return dst
}

// endRow turns the comma after the last cell into a line break.
func endRow(row []byte) []byte { return append(row[:max(0, len(row)-1)], '\n') }

// appendCells appends a cell and a comma for each of the table's columns.
func (r *Reader) appendCells(dst []byte, cells []string) []byte {
	for j := range r.names {
		if j < len(cells) {
			text := unquote(cells[j])
			quoted := len(text) < len(cells[j])
			if r.decimalComma && strings.Contains(text, ",") && isNumber(strings.TrimSpace(text)) {
				text, quoted = strings.Replace(text, ",", ".", 1), false
			}
			dst = appendText(dst, text, quoted)
		}
		dst = append(dst, ',')
	}
	return dst
}

func appendText(dst []byte, text string, quoted bool) []byte {
	if isFormula(text) {
		text = "'" + text
	}
	if !quoted && !strings.ContainsAny(text, ",;\t\"\r\n") {
		return append(dst, text...)
	}
	return append(append(append(dst, '"'), strings.ReplaceAll(text, `"`, `""`)...), '"')
}

// signedLabel matches text such as the sieve fraction -2mm. With no operator,
// call or name at its start, it is no formula.
var signedLabel = regexp.MustCompile(`^[+-]\d[\pL\d .#]*$`)

// isFormula reports whether a spreadsheet would try to evaluate text.
func isFormula(text string) bool {
	if text = strings.TrimSpace(text); len(text) < 2 {
		return false
	}
	switch text[0] {
	case '=', '@':
		return true
	case '+', '-':
		// Digits and points alone make no formula, and are quick to tell.
		digits := !strings.ContainsFunc(text[1:], func(c rune) bool { return c != '.' && (c < '0' || c > '9') })
		return !digits && !isNumber(text) && !signedLabel.MatchString(text)
	}
	return false
}

// appendNumber appends the shortest text that reads back as v.
func appendNumber(dst []byte, v float64) []byte {
	switch size := math.Abs(v); {
	case math.IsNaN(v):
		return dst
	case size >= 1e-4 && size < 1e15:
		return strconv.AppendFloat(dst, v, 'f', -1, 64)
	}
	return strconv.AppendFloat(dst, v, 'g', -1, 64)
}
