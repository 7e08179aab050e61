package table

import (
	"strings"

	"github.com/anamorph/anamorph/internal/vec"
)

// A plainRun is a few records of a batch that are cut into cells, and worked on a column at a time.
type plainRun struct {
	sep     separator
	records []string
	ends    []int32
	width   int
	// plain marks the records that have a cell for each column.
	plain []bool
}

// runRows keeps a run's work in the first-level cache.
const runRows = 128

func (b *Batch) run(lo, hi int) *plainRun {
	width := len(b.reader.names)
	return &plainRun{b.reader.sep, b.records[lo:hi], b.ends[lo*width : hi*width], width, b.verbatim[lo:hi]}
}

// cut sets ends and plain.
func (p *plainRun) cut() {
	var room [runRows]int32
	counts, other := room[:len(p.records)], byte(p.sep)
	if p.sep == spaces {
		other = '\t'
	}
	vec.Cut(p.ends, counts, p.records, byte(p.sep), other, p.sep == spaces)
	for i, count := range counts {
		p.plain[i] = int(count) == p.width || count < 0 && p.sep.cutQuoted(p.ends[i*p.width:][:p.width], p.records[i])
	}
}

// cutQuoted reports whether a record has just so many cells, with no quotes but around a whole one.
func (sep separator) cutQuoted(ends []int32, record string) bool {
	i := -1
	for j := range ends {
		if j > 0 && (i == len(record) || !sep.is(record[i])) {
			return false
		}
		if i = sep.skipBlanks(record, i+1); i == len(record) && sep == spaces {
			return false
		}
		if i < len(record) && record[i] == '"' {
			i += max(0, quotedLength(record[i:]))
		} else {
			for i < len(record) && !sep.is(record[i]) && record[i] != '"' {
				i++
			}
		}
		ends[j] = int32(i)
	}
	return sep.skipBlanks(record, i) == len(record)
}

// skipBlanks returns the place after any blanks from record[i] on, if they are the separator.
func (sep separator) skipBlanks(record string, i int) int {
	for sep == spaces && i < len(record) && spaces.is(record[i]) {
		i++
	}
	return i
}

// The bounds of a cell in its record include any quotes.
type bounds struct{ start, end int32 }

// A plainColumn has one cell of each record of a run. It is empty if the record is not plain.
type plainColumn struct {
	records []string
	cells   [runRows]bounds
}

func (p *plainRun) column(c *plainColumn, at int) {
	c.records = p.records
	ends, width, k := p.ends, p.width, at
	for i, plain := range p.plain {
		switch {
		case !plain:
			c.cells[i] = bounds{}
		case at == 0:
			c.cells[i] = bounds{0, ends[k]}
		default:
			c.cells[i] = bounds{ends[k-1] + 1, ends[k]}
		}
		k += width
	}
	if p.sep == spaces {
		for i, record := range c.records {
			cell := &c.cells[i]
			cell.start = int32(spaces.skipBlanks(record[:cell.end], int(cell.start)))
		}
	}
}

func (c *plainColumn) text(i int) string { return c.records[i][c.cells[i].start:c.cells[i].end] }

// scan reads the cells of up to 15 digits and marks, after any minus. It gives NaN
// for any other, and where a zero is to spare. The scale is 0 without a mark.
func (c *plainColumn) scan(numbers, scales []float64, mark byte) {
	const zeros, refused = eachByte * '0', 0xff
	var high, low [runRows]uint64
	rows := len(c.records)
	numbers = numbers[:rows]
	for i, record := range c.records {
		start, end := int(c.cells[i].start), int(c.cells[i].end)
		if low[i] = refused; start == end || len(record) < 8 {
			continue
		}
		minus := 0
		if record[start] == '-' {
			minus = 1
		}
		start, numbers[i] = start+minus, float64(1-2*minus)
		from := min(start, len(record)-8)
		word := (load8(record[from:from+8]) ^ zeros) >> (8 * (start - from) & 63)
		const zeroThenDigit = 0x10ff // Either mark has the bit 0x10, which no digit has.
		switch n := end - start; {
		case word&zeroThenDigit == 0 && n > 1, n < 2 && (n == 0 || byte(word) > 9), n > 15:
		case n <= 8:
			low[i] = word << (-8 * n & 63)
		default:
			high[i], low[i] = word<<(-8*n&63), load8(record[end-8:end])^zeros
		}
	}
	vec.ReadDigits(numbers, scales[:rows], high[:rows], low[:rows], mark)
}

// decode fills a column, and leaves plain only the records whose cell is empty or an ordinary number.
func (p *plainRun) decode(numbers []float64, d *decoder) {
	if d.Text {
		clear(p.plain)
		return
	}
	var c plainColumn
	var scales [runRows]float64
	mark, floor, ceiling := markOf(d.decimalComma), d.floor, d.ceiling
	p.column(&c, d.at)
	c.scan(numbers, scales[:], mark)
	for i, v := range numbers {
		if cell := c.cells[i]; !(v > floor && v < ceiling) && cell.start < cell.end {
			v, length := scanNumber(c.records[i][cell.start:], mark)
			numbers[i], p.plain[i] = v, length == int(cell.end-cell.start) && d.isOrdinary(v)
		}
	}
}

// refuseFormulas leaves plain only the records whose cell in a column is no formula.
func (p *plainRun) refuseFormulas(at int) {
	var c plainColumn
	p.column(&c, at)
	for i, record := range c.records {
		if cell := c.cells[i]; cell.start < cell.end && !isAlphanumeric(record[cell.start]) && isFormula(unquote(c.text(i))) {
			p.plain[i] = false
		}
	}
}

func isDigit(c byte) bool        { return c-'0' < 10 }
func isAlphanumeric(c byte) bool { return isDigit(c) || c|0x20-'a' < 26 }

const eachByte = 0x0101010101010101

// load8 returns the first 8 bytes, with the first lowest. It compiles to one load.
func load8(s string) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}

// trimSpace is [strings.TrimSpace], and quicker where there is nothing to trim.
func trimSpace(s string) string {
	if s != "" && int8(s[0]) > ' ' && int8(s[len(s)-1]) > ' ' {
		return s
	}
	return strings.TrimSpace(s)
}

func trimBlanks(s string) string { return s[spaces.skipBlanks(s, 0):] }
