package table

import "strings"

// A kind is the type that a cell has in its file.
type kind uint8

const (
	kindUntyped   kind = iota // from a text table, which states no types; or empty
	kindText                  // text, even if it looks like a number
	kindNumber                // in number, without text
	kindInteger               // digits that fit an int64
	kindDecimal               // digits with a sign and a point, perhaps more than a float64 holds
	kindBool                  // true or false
	kindDate                  // 2006-01-02
	kindTimestamp             // 2006-01-02T15:04:05.999999999, with a closing Z if it is in UTC
)

// A cell is what passes from an input table to an output. The zero cell is empty.
type cell struct {
	text   string
	number float64
	kind   kind
	traits
}

// A cell's traits are a struct of their own, as the compiler keeps at most four fields in registers.
type traits struct {
	// quoted says that a text table had quotes around the cell.
	quoted bool
	// nature is set by judge, which also gives text of a numberNature its number.
	nature nature
	// tidy marks text that is a number without padding, and all ASCII. It need not mark all.
	tidy bool
}

// String returns the cell's text. A number's reads back exactly.
func (c cell) String() string {
	if c.kind == kindNumber {
		return string(appendNumber(nil, c.number))
	}
	return c.text
}

// cells appends a row's cell in each of the table's columns, whatever the
// format. Decimal commas become points. Several goroutines may call it at once.
func (b *Batch) cells(dst []cell, row int) []cell {
	if b.stored != nil {
		for at := range b.stored {
			dst = append(dst, b.stored[at].at(row))
		}
		return dst
	}
	r := b.reader
	var buffer [32]string
	written, _ := r.sep.split(buffer[:0], b.records[row]) // the reader has checked it
	for j := range r.names {
		var c cell
		if j < len(written) {
			c.text = unquote(written[j])
			c.quoted = len(c.text) < len(written[j])
			if r.decimalComma && strings.Contains(c.text, ",") && isNumber(strings.TrimSpace(c.text)) {
				c = cell{text: strings.Replace(c.text, ",", ".", 1)}
			}
		}
		dst = append(dst, c)
	}
	return dst
}

// numbersWith returns the stored numbers of each of the table's columns, which may
// be nil, followed by the new columns. The batch may be nil too.
func (b *Batch) numbersWith(columns [][]float64) [][]float64 {
	if b == nil {
		return columns
	}
	all := make([][]float64, len(b.reader.names))
	for j, column := range b.stored {
		all[j] = column.numbers
	}
	return append(all, columns...)
}
