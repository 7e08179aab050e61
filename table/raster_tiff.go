package table

import (
	"bufio"
	"encoding/binary"
	"math"
)

// A tiffType is the code and the size in bytes of a field's values.
type tiffType struct{ code, size int }

var (
	tiffASCII    = tiffType{2, 1}
	tiffShort    = tiffType{3, 2}
	tiffLong     = tiffType{4, 4}
	tiffRational = tiffType{5, 8}
	tiffDouble   = tiffType{12, 8}
	tiffLong8    = tiffType{16, 8}
)

// A tiffField gives its values one by one, as there can be one for each row.
type tiffField struct {
	tag   int
	of    tiffType
	count int
	value func(i int) uint64
}

func (f tiffField) size() int { return f.count * f.of.size }

func repeated(tag int, of tiffType, count int, value uint64) tiffField {
	return tiffField{tag, of, count, func(int) uint64 { return value }}
}

func doubles(tag int, values ...float64) tiffField {
	return tiffField{tag, tiffDouble, len(values), func(i int) uint64 { return math.Float64bits(values[i]) }}
}

func ascii(tag int, text string) tiffField {
	text += "\x00"
	return tiffField{tag, tiffASCII, len(text), func(i int) uint64 { return uint64(text[i]) }}
}

// A tiffDirectory is all that comes before the pixels of a little-endian TIFF
// with one image. Its fields are in the order of their tags.
type tiffDirectory struct {
	big    bool
	fields []tiffField
	// pixels is the offset of the first byte after it.
	pixels uint64
}

func (d *tiffDirectory) offsetType() tiffType {
	if d.big {
		return tiffLong8
	}
	return tiffLong
}

// header returns the bytes before the count of fields, and the size of that count.
func (d *tiffDirectory) header() (string, int) {
	if d.big {
		return "II\x2b\x00\x08\x00\x00\x00\x10\x00\x00\x00\x00\x00\x00\x00", 8
	}
	return "II\x2a\x00\x08\x00\x00\x00", 2
}

// valuesAt returns the offset of the values that are too long for their entries.
func (d *tiffDirectory) valuesAt() int {
	header, countSize := d.header()
	word := d.offsetType().size
	return len(header) + countSize + len(d.fields)*(4+2*word) + word
}

func (d *tiffDirectory) pixelsAt() uint64 {
	at := d.valuesAt()
	for _, f := range d.fields {
		if f.size() > d.offsetType().size {
			at += f.size() + f.size()%2
		}
	}
	return uint64(at)
}

// write leaves any error in out.
func (d *tiffDirectory) write(out *bufio.Writer) {
	var bytes [8]byte
	put := func(v uint64, size int) {
		binary.LittleEndian.PutUint64(bytes[:], v)
		_, _ = out.Write(bytes[:size])
	}
	putValues := func(f tiffField, padding int) {
		for i := range f.count {
			put(f.value(i), f.of.size)
		}
		put(0, padding)
	}
	header, countSize := d.header()
	_, _ = out.WriteString(header)
	put(uint64(len(d.fields)), countSize)
	at, word := d.valuesAt(), d.offsetType().size
	var long []tiffField
	for _, f := range d.fields {
		put(uint64(f.tag), 2)
		put(uint64(f.of.code), 2)
		put(uint64(f.count), word)
		if f.size() <= word {
			putValues(f, word-f.size())
			continue
		}
		put(uint64(at), word)
		at, long = at+f.size()+f.size()%2, append(long, f)
	}
	put(0, word) // no further image
	for _, f := range long {
		putValues(f, f.size()%2)
	}
}
