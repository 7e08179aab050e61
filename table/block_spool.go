package table

import (
	"encoding/binary"
	"io"
	"math"
	"slices"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/disk"
)

// A spool keeps blocks in a temporary file. Each is its count of rows and its
// length, its new columns, and then its records or its typed cells.
type spool struct {
	file *disk.Scratch
	// input is nil without an input table, and typed says that its batches have no records.
	input  *Reader
	typed  bool
	buffer []byte
}

const (
	spoolHeader = 16
	// verbatimTag is that of a verbatim record. A typed cell's tag is its kind.
	verbatimTag = 1
)

func (s *spool) add(b *block) error {
	packed := slices.Grow(s.buffer[:0], spoolHeader)[:spoolHeader]
	for _, column := range b.numbers {
		for _, v := range column {
			packed = binary.LittleEndian.AppendUint64(packed, math.Float64bits(v))
		}
	}
	if s.typed = b.batch == nil || b.batch.records == nil; s.typed {
		for _, column := range b.cells {
			for _, c := range column {
				if packed = appendTagged(packed, byte(c.kind), c.text); c.kind == kindNumber {
					packed = appendFloat64(packed, c.number)
				}
			}
		}
	} else {
		for i, record := range b.batch.records {
			var tag byte
			if b.batch.verbatim[i] {
				tag = verbatimTag
			}
			packed = appendTagged(packed, tag, record)
		}
	}
	binary.LittleEndian.PutUint64(packed, uint64(b.rows()))
	binary.LittleEndian.PutUint64(packed[8:], uint64(len(packed)-spoolHeader))
	s.buffer = packed
	_, err := s.file.Write(packed)
	return err
}

func appendTagged(dst []byte, tag byte, text string) []byte {
	return append(binary.AppendUvarint(append(dst, tag), uint64(len(text))), text...)
}

// next returns the rows of the next block, with so many new columns.
func (s *spool) next(width int) (b *Batch, columns [][]float64, err error) {
	var header [spoolHeader]byte
	if _, err := io.ReadFull(s.file, header[:]); err != nil {
		return nil, nil, err
	}
	rows, size := int(binary.LittleEndian.Uint64(header[:])), int(binary.LittleEndian.Uint64(header[8:]))
	s.buffer = slices.Grow(s.buffer[:0], size)[:size]
	if _, err := io.ReadFull(s.file, s.buffer); err != nil {
		return nil, nil, err
	}
	from := unpacker{packed: s.buffer, text: string(s.buffer)}
	columns = cols.New(width, rows)
	for _, column := range columns {
		for i := range column {
			column[i] = from.number()
		}
	}
	switch {
	case s.input == nil:
	case s.typed:
		b = &Batch{reader: s.input}
		for range s.input.names {
			b.stored = append(b.stored, from.column(rows))
		}
	default:
		b = from.records(s.input, rows)
	}
	return b, columns, nil
}

// An unpacker reads a block from at on. Its text is a lasting copy of packed.
type unpacker struct {
	packed []byte
	text   string
	at     int
}

func (u *unpacker) number() float64 {
	u.at += 8
	return math.Float64frombits(binary.LittleEndian.Uint64(u.packed[u.at-8:]))
}

func (u *unpacker) tagged() (tag byte, text string) {
	length, n := binary.Uvarint(u.packed[u.at+1:])
	tag, text = u.packed[u.at], u.text[u.at+1+n:][:length]
	u.at += 1 + n + len(text)
	return tag, text
}

func (u *unpacker) records(r *Reader, rows int) *Batch {
	b := &Batch{reader: r, records: make([]string, rows), verbatim: make([]bool, rows), ends: make([]int32, rows*len(r.names))}
	verbatim := make([]bool, rows)
	for i := range rows {
		tag, record := u.tagged()
		b.records[i], verbatim[i] = record, tag == verbatimTag
	}
	for lo := 0; lo < rows; lo += runRows {
		b.run(lo, min(lo+runRows, rows)).cut()
	}
	b.verbatim = verbatim // Not every record that can be cut is verbatim.
	return b
}

func (u *unpacker) column(rows int) cellColumn {
	column := cellColumn{kinds: make([]kind, rows)}
	for i := range rows {
		tag, text := u.tagged()
		c := cell{kind: kind(tag), text: text}
		if c.kind == kindNumber {
			c.number = u.number()
		}
		column.set(i, c)
	}
	return column
}
