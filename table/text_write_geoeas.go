package table

import (
	"fmt"
	"io"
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
	sources []*geoEASColumn

	// coded lists those that have codes.
	coded []*geoEASColumn

	key *draft
	// keyBytes is the memory of the texts that have a code, and unlisted the length of the columns' entries.
	keyBytes, unlisted int
}

// A geoEASColumn has either the numbers of one of the input's columns, or codes for its texts.
type geoEASColumn struct {
	at   int
	name string
	// codes is nil for the numbers.
	codes map[string]int
	last  int
	// mixed says that the numbers have a column of their own, and need no code.
	mixed bool
	// coded holds the codes of a block's rows, with NaN for none.
	coded []float64
	// entries are rows that the key has yet to get.
	entries []byte
}

func startGeoEAS(f *draft, c *Contents) (encoder, error) {
	alike := func(a, b nature) bool { return geoEASFormOf(a) == geoEASFormOf(b) }
	return (&typedEncoder{to: &geoEASEncoder{file: f, names: c.header()}, file: f, alike: alike}).start(c)
}

// A geoEASForm says which columns one of the input's becomes.
type geoEASForm struct{ numbers, codes bool }

func geoEASFormOf(n nature) geoEASForm {
	hasText := !n.within(numericNature | gapNature)
	return geoEASForm{numbers: !hasText || n&realNature != 0 || n&integerNature != 0 && n&labelNature == 0, codes: hasText}
}

func (e *geoEASEncoder) begin(natures []nature, _ int) error {
	*e = geoEASEncoder{file: e.file, names: e.names, key: e.key}
	var names []string
	for j, n := range natures {
		form := geoEASFormOf(n)
		if form.numbers {
			e.sources, names = append(e.sources, &geoEASColumn{at: j}), append(names, e.names[j])
		}
		if form.codes {
			name := unusedName(e.names[j]+"_code", slices.Concat(names, e.names))
			c := &geoEASColumn{at: j, name: geoEASName(name), codes: make(map[string]int), mixed: form.numbers}
			e.sources, e.coded, names = append(e.sources, c), append(e.coded, c), append(names, name)
		}
	}
	names = append(names, e.names[len(natures):]...)
	header := fmt.Appendf(nil, "Written by anamorph. %s marks a missing value.\n%d\n", geoEASGap, len(names))
	for _, name := range names {
		header = fmt.Appendln(header, geoEASName(name))
	}
	if _, err := e.file.Write(header); err != nil || e.coded == nil {
		return err
	}
	return e.startKey()
}

// geoEASName returns a name that fills one line, and cannot be taken for a row.
func geoEASName(name string) string {
	name = strings.TrimSpace(strings.NewReplacer("\r\n", " ", "\r", " ", "\n", " ", `"`, "'").Replace(name))
	if words := strings.Fields(name); len(words) == 0 || isNumber(words[0]) || isGapWord(words[0]) {
		return "_" + name
	}
	return name
}

func (e *geoEASEncoder) startKey() error {
	if e.key == nil {
		out, err := NewOutput(e.file.path+".key.csv", e.file.to.inputs...)
		if err != nil {
			return err
		}
		if e.key, err = e.file.set.create(out); err != nil {
			return err
		}
	}
	if err := e.key.rewind(); err != nil {
		return err
	}
	_, err := io.WriteString(e.key, "column,code,text\n")
	return err
}

func (e *geoEASEncoder) writeBlock(b *block) error {
	if err := e.codeBlock(b); err != nil {
		return err
	}
	// Each of the output's columns may have floats, and cells unless it is all floats.
	stored := b.batch.numbersWith(b.numbers)
	floats, cells := make([][]float64, len(e.sources)), make([][]cell, len(e.sources))
	for j, c := range e.sources {
		if floats[j] = c.coded; c.codes == nil {
			floats[j], cells[j] = stored[c.at], b.cells[c.at]
		}
	}
	floats = append(floats, b.numbers...)
	numbers := decimal.NewTable(floats, geoEASGap, ' ')
	return writeSpans(e.file, b.rows(), len(floats), func(dst []byte, lo, hi int) ([]byte, error) {
		numbers := numbers
		for i := lo; i < hi; i++ {
			for j, column := range cells {
				switch {
				case column != nil && column[i].tidy:
					dst = append(append(dst, column[i].text...), ' ')
				case column == nil || floats[j] != nil && b.batch.stored[e.sources[j].at].isPlainNumber(i):
					dst = numbers.Append(dst, i, j, j+1)
				default:
					dst = append(appendGeoEASCell(dst, &column[i]), ' ')
				}
			}
			dst = endRow(numbers.Append(dst, i, len(cells), len(floats)))
		}
		return dst, nil
	})
}

// codeBlock goes row by row, so that neither the codes nor the key depend on where blocks end.
func (e *geoEASEncoder) codeBlock(b *block) error {
	const maxUnlisted = 1 << 20
	for _, c := range e.coded {
		c.coded = slices.Grow(c.coded[:0], b.rows())[:b.rows()]
	}
	for i := range b.rows() {
		for _, c := range e.coded {
			// A name often fills many rows in turn.
			if cells := b.cells[c.at]; i > 0 && cells[i].text != "" && cells[i].text == cells[i-1].text && e.keyBytes < maxKeyBytes {
				c.coded[i] = c.coded[i-1]
			} else {
				c.coded[i] = e.code(c, &cells[i])
			}
		}
		if e.unlisted > maxUnlisted {
			if err := e.listEntries(); err != nil {
				return err
			}
		}
	}
	return nil
}

// code returns a text's number, and adds it to the key if it is new.
func (e *geoEASEncoder) code(c *geoEASColumn, from *cell) float64 {
	if from.nature == emptyNature || c.mixed && from.nature.within(numericNature|gapNature) {
		return math.NaN()
	}
	text := from.String()
	if code, ok := c.codes[text]; ok {
		return float64(code)
	}
	const entryBytes = 100
	if c.last++; e.keyBytes < maxKeyBytes {
		c.codes[strings.Clone(text)] = c.last
		e.keyBytes += entryBytes + len(text)
	}
	entries := append(appendText(c.entries, c.name, false), ',')
	entries = append(strconv.AppendInt(entries, int64(c.last), 10), ',')
	entries = append(appendText(entries, text, false), '\n')
	c.entries, e.unlisted = entries, e.unlisted+len(entries)-len(c.entries)
	return float64(c.last)
}

func (e *geoEASEncoder) listEntries() error {
	for _, c := range e.coded {
		if _, err := e.key.Write(c.entries); err != nil {
			return err
		}
		c.entries = nil
	}
	e.unlisted = 0
	return nil
}

// appendGeoEASCell appends a number with a hyphen for any minus sign, or else a gap.
func appendGeoEASCell(dst []byte, c *cell) []byte {
	switch {
	case c.nature&numericNature == 0:
		return append(dst, geoEASGap...)
	case c.kind == kindNumber:
		return decimal.Append(dst, c.number)
	case strings.IndexByte(c.text, "−"[0]) < 0:
		return append(dst, trimSpace(c.text)...)
	}
	return append(dst, strings.ReplaceAll(trimSpace(c.text), "−", "-")...)
}

func (e *geoEASEncoder) finish() error {
	if e.key == nil {
		return nil
	}
	var names []string
	for _, c := range e.coded {
		names = append(names, c.name)
	}
	to := e.file.to
	to.notices = append(to.notices, fmt.Sprintf("Geo-EAS holds no text, so texts are numbered in %s; the key is %s", strings.Join(names, ", "), e.key.path))
	return e.listEntries()
}
