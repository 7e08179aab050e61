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

const spoolHeader = 16

func (s *spool) add(b *block) error {
	packed := append(s.buffer[:0], make([]byte, spoolHeader)...)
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
				tag = 1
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
	if s.input == nil {
		return nil, columns, nil
	}
	b = &Batch{reader: s.input}
	if s.typed {
		for range s.input.names {
			b.stored = append(b.stored, from.column(rows))
		}
		return b, columns, nil
	}
	b.records, b.verbatim, b.ends = make([]string, rows), make([]bool, rows), make([]int32, rows*len(s.input.names))
	for i := range rows {
		tag, record := from.tagged()
		b.records[i], b.verbatim[i] = record, tag == 1
	}
	s.input.sep.cut(b.ends, make([]int32, rows), b.records)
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
