package table

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"math"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	meta "github.com/parquet-go/parquet-go/format"
)

// A parquetType says how a column's cells are stored.
type parquetType struct {
	parquet.Type
	// encode appends a cell's plain encoding, or nothing for a null.
	encode func(dst []byte, c *cell) []byte
}

var (
	parquetInteger = &parquetType{parquet.Int64Type, plainInteger}
	parquetDouble  = &parquetType{parquet.DoubleType, plainDouble}
	parquetBool    = &parquetType{parquet.BooleanType, plainBool}
	parquetDate    = &parquetType{parquet.Date().Type(), plainDate}
	parquetTime    = &parquetType{parquet.TimestampAdjusted(parquet.Microsecond, false).Type(), plainTimestamp}
	parquetUTCTime = &parquetType{parquet.TimestampAdjusted(parquet.Microsecond, true).Type(), plainTimestamp}
	parquetString  = &parquetType{parquet.String().Type(), plainString}
)

// parquetTypeOf returns the type that loses none of a column's cells.
func parquetTypeOf(column nature) *parquetType {
	const integers = integerNature | longNature
	switch {
	case column&integers != 0 && column.within(integers|gapNature):
		return parquetInteger
	case column&realNature != 0 && column.within(numberNature|gapNature) || column == emptyNature:
		return parquetDouble
	case column == boolNature:
		return parquetBool
	case column == dateNature:
		return parquetDate
	case column == utcTimeNature:
		return parquetUTCTime
	case column.within(dateNature | timeNature):
		return parquetTime
	}
	return parquetString
}

func (t parquetType) element(name string) meta.SchemaElement {
	e := meta.SchemaElement{Name: name, Type: thrift.New(*t.PhysicalType()), RepetitionType: thrift.New(meta.Optional)}
	if logical := t.LogicalType(); logical != nil {
		e.LogicalType = *logical
	}
	if converted := t.ConvertedType(); converted != nil {
		e.ConvertedType = thrift.New(*converted)
	}
	return e
}

func plainInteger(dst []byte, c *cell) []byte {
	switch c.nature {
	case integerNature:
		return binary.LittleEndian.AppendUint64(dst, uint64(int64(c.number)))
	case longNature:
		n, _ := strconv.ParseInt(strings.TrimSpace(c.text), 10, 64) // 18 digits fit
		return binary.LittleEndian.AppendUint64(dst, uint64(n))
	default:
		return dst
	}
}

func plainDouble(dst []byte, c *cell) []byte {
	if c.nature&numberNature != 0 {
		return appendFloat64(dst, c.number)
	}
	return dst
}

// plainBool gives a byte, which becomes a bit when its page is closed.
func plainBool(dst []byte, c *cell) []byte {
	switch c.text {
	case "true":
		return append(dst, 1)
	case "false":
		return append(dst, 0)
	}
	return dst
}

func plainDate(dst []byte, c *cell) []byte {
	if t, n := timeIn(c); n == dateNature {
		return binary.LittleEndian.AppendUint32(dst, uint32(t.Unix()/secondsADay))
	}
	return dst
}

func plainTimestamp(dst []byte, c *cell) []byte {
	if t, n := timeIn(c); n != labelNature {
		return binary.LittleEndian.AppendUint64(dst, uint64(t.UnixMicro()))
	}
	return dst
}

func plainString(dst []byte, c *cell) []byte {
	if text := c.String(); text != "" {
		return append(binary.LittleEndian.AppendUint32(dst, uint32(len(text))), text...)
	}
	return dst
}

// parquetPageBytes is about the size of a page's values.
const parquetPageBytes = 1 << 18

// A parquetChunk is one column of the open row group. Its pages are of the first
// version and in the plain encoding, which every reader knows.
type parquetChunk struct {
	name string
	of   *parquetType
	// The open page has a level for each row, 0 for a null and else 1, and the values of the others.
	levels, values []byte
	// pages holds the closed ones, and plainBytes is their size before compression.
	pages             []byte
	plainBytes, nulls int64
}

// codec compresses only text, as the bits of numbers hardly shrink.
func (c *parquetChunk) codec() compress.Codec {
	if c.of.Kind() == parquet.ByteArray {
		return &parquet.Snappy
	}
	return &parquet.Uncompressed
}

// add takes the rows from lo up to hi of a block's jth column.
func (c *parquetChunk) add(b *block, j, lo, hi int) (err error) {
	for lo < hi && err == nil {
		if j < len(b.cells) {
			lo += c.addCells(b.cells[j][lo:hi])
		} else {
			lo += c.addNumbers(b.numbers[j-len(b.cells)][lo:hi])
		}
		if len(c.values) >= parquetPageBytes {
			err = c.closePage()
		}
	}
	return err
}

// addCells and addNumbers stop when the page is full, and return how many rows they took.
func (c *parquetChunk) addCells(cells []cell) (rows int) {
	levels, values := c.levels, c.values
	for ; rows < len(cells) && len(values) < parquetPageBytes; rows++ {
		size := len(values)
		values = c.of.encode(values, &cells[rows])
		levels = append(levels, byte(min(len(values)-size, 1)))
	}
	c.levels, c.values = levels, values
	return rows
}

func (c *parquetChunk) addNumbers(numbers []float64) (rows int) {
	levels, values := c.levels, c.values
	for ; rows < len(numbers) && len(values) < parquetPageBytes; rows++ {
		if v := numbers[rows]; math.IsNaN(v) {
			levels = append(levels, 0)
		} else {
			levels, values = append(levels, 1), appendFloat64(values, v)
		}
	}
	c.levels, c.values = levels, values
	return rows
}

func (c *parquetChunk) closePage() error {
	if len(c.levels) == 0 {
		return nil
	}
	if c.of.Kind() == parquet.Boolean {
		c.values = packBits(c.values)
	}
	levels, err := (&rle.Encoding{BitWidth: 1}).EncodeLevels(nil, c.levels)
	if err != nil {
		return err
	}
	plain, packed := spanBuffers.Get().(*[]byte), spanBuffers.Get().(*[]byte)
	defer spanBuffers.Put(plain)
	defer spanBuffers.Put(packed)
	*plain = append(append(binary.LittleEndian.AppendUint32((*plain)[:0], uint32(len(levels))), levels...), c.values...)
	if c.codec() == &parquet.Uncompressed {
		packed = plain
	} else if *packed, err = c.codec().Encode(*packed, *plain); err != nil {
		return err
	}
	nulls := int64(bytes.Count(c.levels, []byte{0}))
	header, err := thrift.Marshal(new(thrift.CompactProtocol), &meta.PageHeader{
		Type: meta.DataPage, UncompressedPageSize: int32(len(*plain)), CompressedPageSize: int32(len(*packed)), CRC: int32(crc32.ChecksumIEEE(*packed)),
		DataPageHeader: thrift.New(meta.DataPageHeader{
			NumValues: int32(len(c.levels)), Encoding: meta.Plain, DefinitionLevelEncoding: meta.RLE, RepetitionLevelEncoding: meta.RLE,
			Statistics: meta.Statistics{NullCount: nulls},
		}),
	})
	c.pages = append(append(c.pages, header...), *packed...)
	c.plainBytes, c.nulls = c.plainBytes+int64(len(header)+len(*plain)), c.nulls+nulls
	c.levels, c.values = c.levels[:0], c.values[:0]
	return err
}

// packBits puts eight flags in a byte, the first in the lowest bit.
func packBits(flags []byte) []byte {
	packed := make([]byte, (len(flags)+7)/8)
	for i, flag := range flags {
		packed[i/8] |= flag << (i % 8)
	}
	return packed
}
