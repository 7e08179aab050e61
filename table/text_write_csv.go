package table

import (
	"io"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/anamorph/anamorph/internal/decimal"
	"github.com/anamorph/anamorph/internal/vec"
)

var csvFormat = format{
	extensions: []string{".csv", ".txt", ""},
	start:      func(f *draft, c *Contents) (encoder, error) { return startCSV(f, c) },
}

// A csvEncoder keeps the text of the input's cells, but for two changes. Decimal
// commas become points, and text that a spreadsheet would run as a formula gets
// a leading apostrophe.
type csvEncoder struct {
	out io.Writer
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
	all := b.numbersWith(columns)
	numbers := decimal.NewTable(all, "", ',')
	return writeSpans(w.out, len(columns[0]), len(all), func(dst []byte, lo, hi int) ([]byte, error) {
		numbers := numbers
		if b == nil || b.records == nil {
			return appendStored(dst, b, &numbers, len(all), lo, hi), nil
		}
		var cells []cell
		bare := b.bareRows(lo, hi)
		for i := lo; i < hi; i++ {
			switch {
			case b.verbatim[i] && b.reader.sep == ',':
				dst = append(append(dst, b.records[i]...), ',')
			case b.verbatim[i] && bare[i-lo]:
				dst = b.respell(dst, i)
			default:
				cells = b.cells(cells[:0], i)
				for _, c := range cells {
					dst = append(appendCell(dst, c), ',')
				}
			}
			dst = endRow(numbers.Append(dst, i, len(all)-len(columns), len(all)))
		}
		return dst, nil
	})
}

// appendStored appends the rows of a batch of typed cells, or of none. Their numbers go in stretches between the other cells.
func appendStored(dst []byte, b *Batch, numbers *decimal.Table, width, lo, hi int) []byte {
	var stored []cellColumn
	if b != nil {
		stored = b.stored
	}
	for i := lo; i < hi; i++ {
		first := 0
		for j := range stored {
			column := &stored[j]
			if column.isPlainNumber(i) {
				continue
			}
			if first < j {
				dst = numbers.Append(dst, i, first, j)
			}
			dst, first = append(appendCell(dst, column.at(i)), ','), j+1
		}
		dst = endRow(numbers.Append(dst, i, first, width))
	}
	return dst
}

// bareRows marks the records in which no cell needs quotes, if commas are to replace their separators.
func (b *Batch) bareRows(lo, hi int) []bool {
	if b.reader.sep == ',' {
		return nil
	}
	bare, counts := slices.Repeat([]bool{true}, hi-lo), make([]int32, hi-lo)
	for _, other := range []byte{';', '\t'} {
		if b.reader.sep.is(other) {
			continue
		}
		vec.Cut(nil, counts, b.records[lo:hi], ',', other, false)
		for i, count := range counts {
			bare[i] = bare[i] && count == 1
		}
	}
	return bare
}

// respell appends the cells of a verbatim record that has no quotes, with a comma after each.
func (b *Batch) respell(dst []byte, row int) []byte {
	sep, width, record := b.reader.sep, len(b.reader.names), b.records[row]
	// In a copy of the record, a cell has to move only if blanks to spare came before it.
	first, n, start := len(dst), 0, 0
	dst = append(append(dst, record...), ',')
	for _, end := range b.ends[row*width:][:width] {
		if start = sep.skipBlanks(record, start); start > n {
			copy(dst[first+n:], record[start:end])
		}
		n += int(end) - start
		dst[first+n], n, start = ',', n+1, int(end)+1
	}
	return dst[:first+n]
}

// endRow turns the comma after the last cell into a line break.
func endRow(row []byte) []byte { return append(row[:max(0, len(row)-1)], '\n') }

func appendCell(dst []byte, c cell) []byte {
	if c.kind == kindNumber {
		return appendNumber(dst, c.number)
	}
	return appendText(dst, c.text, c.quoted)
}

func appendText(dst []byte, text string, quoted bool) []byte {
	if isFormula(text) {
		text = "'" + text
	}
	if !quoted && !needsQuotes(text) {
		return append(dst, text...)
	}
	return append(append(append(dst, '"'), strings.ReplaceAll(text, `"`, `""`)...), '"')
}

func needsQuotes(text string) bool {
	for i := range len(text) {
		if takesQuotes(text[i]) {
			return true
		}
	}
	return false
}

func takesQuotes(c byte) bool {
	return c < 64 && uint64(1<<','|1<<';'|1<<'\t'|1<<'"'|1<<'\r'|1<<'\n')>>c&1 != 0
}

// signedLabel matches text such as the sieve fraction -2mm. With no operator,
// call or name at its start, it is no formula.
var signedLabel = regexp.MustCompile(`^[+-]\d[\pL\d .#]*$`)

// isFormula reports whether a spreadsheet would try to evaluate text.
func isFormula(text string) bool {
	if text = trimSpace(text); len(text) < 2 {
		return false
	}
	switch text[0] {
	case '=', '@':
		return true
	case '+', '-':
		// Digits and points alone make no formula, and are quick to tell.
		for i := 1; i < len(text); i++ {
			if !isDigit(text[i]) && text[i] != '.' {
				return !isNumber(text) && !signedLabel.MatchString(text)
			}
		}
	}
	return false
}

// appendNumber appends the shortest text that reads back as v.
func appendNumber(dst []byte, v float64) []byte {
	if math.IsNaN(v) {
		return dst
	}
	return decimal.Append(dst, v)
}
