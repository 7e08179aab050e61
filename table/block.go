package table

import (
	"encoding/binary"
	"math"
	"unsafe"
)

// A block is a run of packed rows whose length depends only on the table.
//
// A row is packed as its length, its cells and its numbers. A cell is its kind,
// and then its number, or the length and bytes of its text.
type block struct {
	// bytes is about their size in memory.
	rows, bytes int
	packed      []byte
	// cells has the places in packed of the input's columns, and numbers has the other columns.
	cells   [][]uint32
	numbers [][]float64
}

const (
	blockBytes = 1 << 20
	// longText, as a length, says that the true one follows in four bytes.
	longText = math.MaxUint8
)

func newBlock(cells, numbers int) *block {
	return &block{cells: make([][]uint32, cells), numbers: make([][]float64, numbers)}
}

func packCell(dst []byte, c *cell) []byte {
	switch {
	case c.kind == kindNumber:
		return appendFloat64(append(dst, byte(c.kind)), c.number)
	case len(c.text) < longText:
		return append(append(dst, byte(c.kind), byte(len(c.text))), c.text...)
	}
	return append(binary.LittleEndian.AppendUint32(append(dst, byte(c.kind), longText), uint32(len(c.text))), c.text...)
}

// packRecord packs the cells of a verbatim record, and adds their natures to the columns'.
func (sep separator) packRecord(dst []byte, natures []nature, record string) []byte {
	for j := range natures {
		if sep == spaces {
			record = trimBlanks(record)
		}
		n, length := plainNature(record)
		text := record[:length]
		if length < len(record) && !sep.is(record[length]) {
			length = sep.plainLength(record)
			text = unquote(record[:length])
			n = textNature(trimSpace(text))
		}
		natures[j] |= n
		if len(text) == length && length <= 8 && len(record) >= 8 { // A copy of fixed size is the quickest.
			dst = binary.LittleEndian.AppendUint64(append(dst, byte(kindUntyped), byte(length)), load8(record))
			dst = dst[:len(dst)-8+length]
		} else {
			dst = packCell(dst, &cell{text: text})
		}
		record = record[min(length+1, len(record)):]
	}
	return dst
}

// cellBounds returns where the number or the text of the cell at a place starts and ends.
func cellBounds(packed []byte, at int) (start, end int) {
	if kind(packed[at]) == kindNumber {
		return at + 1, at + 9
	}
	if length := int(packed[at+1]); length < longText {
		return at + 2, at + 2 + length
	}
	return at + 6, at + 6 + int(binary.LittleEndian.Uint32(packed[at+2:]))
}

// load sets c to the cell at a place. Its text lasts only as long as the block's rows.
func (b *block) load(c *cell, at uint32) {
	start, end := cellBounds(b.packed, int(at))
	content := b.packed[start:end]
	if c.kind = kind(b.packed[at]); c.kind == kindNumber {
		c.text, c.number = "", math.Float64frombits(binary.LittleEndian.Uint64(content))
	} else {
		c.text, c.number = unsafe.String(unsafe.SliceData(content), len(content)), 0
	}
}

// take adds the whole rows at the start of packed until the block is full, and
// returns their length. The cells' places count from that start.
func (b *block) take(packed []byte) (at int) {
	for b.bytes < blockBytes && at+4 <= len(packed) {
		length := int(binary.LittleEndian.Uint32(packed[at:]))
		if at+length > len(packed) {
			break
		}
		b.rows, b.bytes, at = b.rows+1, b.bytes+length+4*len(b.cells), at+4
		for j := range b.cells {
			b.cells[j] = append(b.cells[j], uint32(at))
			_, at = cellBounds(packed, at)
		}
		for j := range b.numbers {
			b.numbers[j] = append(b.numbers[j], math.Float64frombits(binary.LittleEndian.Uint64(packed[at:])))
			at += 8
		}
	}
	return at
}

func (b *block) reset() {
	for j := range b.cells {
		b.cells[j] = b.cells[j][:0]
	}
	for j := range b.numbers {
		b.numbers[j] = b.numbers[j][:0]
	}
	b.rows, b.bytes = 0, 0
}
