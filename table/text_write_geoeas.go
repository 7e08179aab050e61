package table

import (
	"bufio"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/anamorph/anamorph/internal/decimal"
)

// geoEASFormat is GSLIB's: a title, the number of columns, a line for each name,
// and rows of numbers. It has no text, so texts are numbered, with a key in a
// CSV file beside it.
var geoEASFormat = format{extensions: []string{".dat", ".gslib", ".geoeas", ".out"}, start: startGeoEAS}

// geoEASGap fits single precision, and lies below GSLIB's usual lower trimming
// limits, −1e21 among them. Under that limit −999 would pass for data.
const geoEASGap, geoEASGapValue = "-1e30", -1e30

// maxKeyBytes bounds the memory for texts that have a number. A text that is
// first met after that gets a new number each time.
const maxKeyBytes = 32 << 20

type geoEASEncoder struct {
	file  *draft
	names []string
	// sources lists the columns that the input's become.
	sources []geoEASColumn

	key      *bufio.Writer
	keyBytes int
}

// A geoEASColumn has either the numbers of one of the input's columns, or codes for its texts.
type geoEASColumn struct {
	at   int
	name string
	// codes is nil for the numbers.
	codes map[string]int
	last  int
	// pure says that every cell is a number or empty.
	pure bool
	// mixed says that the numbers have a column of their own, and need no code.
	mixed bool
	// coded holds the codes of a block's rows, with 0 for none.
	coded []int
}

func startGeoEAS(f *draft, c *Contents) (encoder, error) {
	return (&typedEncoder{to: &geoEASEncoder{file: f, names: c.header()}, file: f}).start(c)
}

func (e *geoEASEncoder) begin(natures []nature, _ int) error {
	var names, coded []string
	for j, n := range natures {
		hasText := !n.within(numericNature | gapNature)
		mixed := hasText && (n&realNature != 0 || n&integerNature != 0 && n&labelNature == 0)
		if mixed || !hasText {
			e.sources, names = append(e.sources, geoEASColumn{at: j, pure: n.within(numericNature)}), append(names, e.names[j])
		}
		if hasText {
			name := unusedName(e.names[j]+"_code", slices.Concat(names, e.names))
			e.sources = append(e.sources, geoEASColumn{at: j, name: geoEASName(name), codes: make(map[string]int), mixed: mixed})
			names, coded = append(names, name), append(coded, geoEASName(name))
		}
	}
	names = append(names, e.names[len(natures):]...)
	header := fmt.Appendf(nil, "Written by anamorph. %s marks a missing value.\n%d\n", geoEASGap, len(names))
	for _, name := range names {
		header = fmt.Appendln(header, geoEASName(name))
	}
	if _, err := e.file.Write(header); err != nil || coded == nil {
		return err
	}
	return e.startKey(coded)
}

// geoEASName returns a name that fills one line, and cannot be taken for a row.
func geoEASName(name string) string {
	name = strings.TrimSpace(strings.NewReplacer("\r\n", " ", "\r", " ", "\n", " ", `"`, "'").Replace(name))
	if words := strings.Fields(name); len(words) == 0 || isNumber(words[0]) || textNature(words[0]) == gapNature {
		return "_" + name
	}
	return name
}

func (e *geoEASEncoder) startKey(coded []string) error {
	to := e.file.to
	out, err := NewOutput(e.file.path+".key.csv", to.inputs...)
	if err != nil {
		return err
	}
	key, err := e.file.set.create(out)
	if err != nil {
		return err
	}
	to.notices = append(to.notices, fmt.Sprintf("Geo-EAS holds no text, so texts are numbered in %s; the key is %s", strings.Join(coded, ", "), out.path))
	e.key = bufio.NewWriter(key)
	_, err = e.key.WriteString("column,code,text\n")
	return err
}

func (e *geoEASEncoder) writeBlock(b *block) error {
	for j := range e.sources {
		if c := &e.sources[j]; c.codes != nil {
			e.codeBlock(c, b)
		}
	}
	return writeSpans(e.file, b.rows, len(e.names), func(dst []byte, lo, hi int) ([]byte, error) {
		for i := lo; i < hi; i++ {
			for j := range e.sources {
				dst = append(e.sources[j].appendCell(dst, b, i), ' ')
			}
			for _, column := range b.numbers {
				dst = append(appendGeoEASNumber(dst, column[i]), ' ')
			}
			dst = endRow(dst)
		}
		return dst, nil
	})
}

func (e *geoEASEncoder) codeBlock(c *geoEASColumn, b *block) {
	c.coded = c.coded[:0]
	var from cell
	var above string
	var code int
	for _, at := range b.cells[c.at] {
		// A name often fills many rows in turn.
		if b.load(&from, at); from.text == "" || from.text != above || e.keyBytes >= maxKeyBytes {
			code, above = e.code(c, from), from.text
		}
		c.coded = append(c.coded, code)
	}
}

// code returns a text's number, and adds it to the key if it is new.
func (e *geoEASEncoder) code(c *geoEASColumn, from cell) int {
	text := from.String()
	if code, ok := c.codes[text]; ok {
		return code
	}
	if n := natureOf(&from); n == emptyNature || c.mixed && n.within(numericNature|gapNature) {
		return 0
	}
	const entryBytes = 100
	if c.last++; e.keyBytes < maxKeyBytes {
		c.codes[strings.Clone(text)] = c.last
		e.keyBytes += entryBytes + len(text)
	}
	row := append(appendText(e.key.AvailableBuffer(), c.name, false), ',')
	row = append(strconv.AppendInt(row, int64(c.last), 10), ',')
	_, _ = e.key.Write(append(appendText(row, text, false), '\n')) // Flush reports any error
	return c.last
}

func (c *geoEASColumn) appendCell(dst []byte, b *block, row int) []byte {
	if c.codes != nil && c.coded[row] > 0 {
		return strconv.AppendInt(dst, int64(c.coded[row]), 10)
	}
	var from cell
	b.load(&from, b.cells[c.at][row])
	switch text := trimSpace(from.text); {
	case c.codes != nil || text == "" && from.kind != kindNumber:
	case from.kind == kindNumber:
		return appendGeoEASNumber(dst, from.number)
	case c.pure || natureOf(&from)&numericNature != 0:
		return appendPlainMinus(dst, text)
	}
	return append(dst, geoEASGap...)
}

// appendPlainMinus appends a number with a hyphen for any minus sign.
func appendPlainMinus(dst []byte, number string) []byte {
	if strings.IndexByte(number, "−"[0]) >= 0 {
		number = strings.ReplaceAll(number, "−", "-")
	}
	return append(dst, number...)
}

func appendGeoEASNumber(dst []byte, v float64) []byte {
	if math.IsNaN(v) {
		return append(dst, geoEASGap...)
	}
	return decimal.Append(dst, v)
}

func (e *geoEASEncoder) finish() error {
	if e.key == nil {
		return nil
	}
	return e.key.Flush()
}
