package table

import (
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/anamorph/anamorph/internal/decimal"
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
	width := len(columns)
	if b != nil {
		width += len(b.reader.names)
	}
	return writeSpans(w.out, len(columns[0]), width, func(dst []byte, lo, hi int) ([]byte, error) {
		return appendRows(dst, b, columns, lo, hi), nil
	})
}

func appendRows(dst []byte, b *Batch, columns [][]float64, lo, hi int) []byte {
	var cells []cell
	for i := lo; i < hi; i++ {
		switch {
		case b == nil:
		case b.stored != nil:
			for at := range b.stored {
				dst = append(b.stored[at].appendCSV(dst, i), ',')
			}
		case b.verbatim[i] && b.reader.sep == ',':
			dst = append(append(dst, b.records[i]...), ',')
		case b.verbatim[i] && b.reader.sep.respell(&dst, b.records[i]):
		default:
			cells = b.cells(cells[:0], i)
			for _, c := range cells {
				dst = append(appendCell(dst, c), ',')
			}
		}
		for _, column := range columns {
			dst = append(appendNumber(dst, column[i]), ',')
		}
		dst = endRow(dst)
	}
	return dst
}

// respell appends the cells of a verbatim record, with a comma after each, unless one needs quotes.
func (sep separator) respell(dst *[]byte, record string) bool {
	if sep == spaces {
		record = trimBlanks(record)
	}
	n := len(*dst)
	out := append(append(*dst, record...), byte(sep))
	for _, c := range out[n:] {
		if c <= ',' || c == ';' || c == '|' {
			if !sep.is(c) && takesQuotes(c) {
				return false
			}
			if sep == spaces && sep.is(c) && out[n-1] == ',' {
				continue
			}
			if sep.is(c) {
				c = ','
			}
		}
		out[n] = c
		n++
	}
	*dst = out[:n]
	return true
}

func (c *cellColumn) appendCSV(dst []byte, row int) []byte {
	switch k := c.kinds[row]; {
	case k == kindNumber:
		return appendNumber(dst, c.numbers[row])
	case k == kindInteger && c.isNumber(row):
		return strconv.AppendInt(dst, int64(c.numbers[row]), 10)
	}
	return appendCell(dst, c.at(row))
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
		digits := !strings.ContainsFunc(text[1:], func(c rune) bool { return c != '.' && (c < '0' || c > '9') })
		return !digits && !isNumber(text) && !signedLabel.MatchString(text)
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
