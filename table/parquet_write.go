package table

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	meta "github.com/parquet-go/parquet-go/format"

	"github.com/anamorph/anamorph/internal/par"
)

// parquetFormat has a flat, optional column of one type for each of the table's,
// with null for a gap. The library encodes the metadata. The pages are made here,
// as its writer takes values of optional columns only one by one, which is slower.
var parquetFormat = format{
	magic:      parquetMagic,
	open:       openParquet,
	extensions: []string{".parquet"},
	check:      func(c *Contents) error { return c.checkHeader(checkUTF8) },
	start: func(f *draft, c *Contents) (encoder, error) {
		alike := func(a, b nature) bool { return parquetTypeOf(a) == parquetTypeOf(b) }
		return (&typedEncoder{to: &parquetEncoder{file: f, names: c.header()}, file: f, alike: alike, checkCell: checkUTF8}).start(c)
	},
}

const parquetMagic = "PAR1"

type parquetEncoder struct {
	file    *draft
	names   []string
	columns []parquetChunk
	footer  meta.FileMetaData
	// offset is the file's size so far. rows and bytes are those of the open row group.
	offset      int64
	rows, bytes int
}

func (e *parquetEncoder) begin(natures []nature, _ int) error {
	*e = parquetEncoder{file: e.file, names: e.names, footer: meta.FileMetaData{Version: 1, CreatedBy: "anamorph version 1"}}
	e.footer.Schema = append(e.footer.Schema, meta.SchemaElement{Name: "schema", NumChildren: thrift.New(int32(len(e.names)))})
	taken := make(map[string]bool)
	for j, name := range e.names {
		if taken[name] || name == "" { // Readers find columns by name.
			name = unusedName(fmt.Sprintf("%s_%d", cmp.Or(name, "column"), j+1), e.names)
		}
		taken[name] = true
		of := parquetTypeOf(realNature)
		if j < len(natures) {
			of = parquetTypeOf(natures[j])
		}
		e.columns = append(e.columns, parquetChunk{name: name, of: of})
		e.footer.Schema = append(e.footer.Schema, of.element(name))
	}
	return e.put([]byte(parquetMagic))
}

// unusedName adds underscores to a name until it is none of those taken.
func unusedName(name string, taken []string) string {
	for slices.Contains(taken, name) {
		name += "_"
	}
	return name
}

func (e *parquetEncoder) put(p []byte) error {
	e.offset += int64(len(p))
	_, err := e.file.Write(p)
	return err
}

func (e *parquetEncoder) writeBlock(b *block) (err error) {
	// A row group waits in memory, and one core writes it. Wide ones are larger, as each column of each stays there in the footer.
	groupBytes := max(12<<20, len(e.columns)<<13)
	for lo, hi := 0, 0; lo < b.rows() && err == nil; lo = hi {
		for ; hi < b.rows() && e.bytes < groupBytes; hi++ {
			// A cell takes 8 bytes as a number, and 4 more than its length as text.
			e.rows, e.bytes = e.rows+1, e.bytes+max(b.textBytes(hi), 4*len(b.cells))+4*len(b.cells)+8*len(b.numbers)
		}
		err = par.For(len(e.columns), func(j int) error { return e.columns[j].add(b, j, lo, hi) })
		if err == nil && e.bytes >= groupBytes {
			err = e.closeGroup()
		}
	}
	return err
}

func (e *parquetEncoder) closeGroup() error {
	if e.rows == 0 {
		return nil
	}
	group := meta.RowGroup{NumRows: int64(e.rows), FileOffset: e.offset, Ordinal: int16(min(len(e.footer.RowGroups), math.MaxInt16))}
	for j := range e.columns {
		c := &e.columns[j]
		if err := c.closePage(); err != nil {
			return err
		}
		group.Columns = append(group.Columns, meta.ColumnChunk{MetaData: meta.ColumnMetaData{
			Type: *c.of.PhysicalType(), Encoding: []meta.Encoding{meta.Plain, meta.RLE}, PathInSchema: []string{c.name},
			Codec: c.codec().CompressionCodec(), Statistics: meta.Statistics{NullCount: c.nulls},
			NumValues: group.NumRows, TotalUncompressedSize: c.plainBytes, TotalCompressedSize: int64(len(c.pages)), DataPageOffset: e.offset,
		}})
		group.TotalByteSize += c.plainBytes
		if err := e.put(c.pages); err != nil {
			return err
		}
		if len(c.pages) < parquetPageBytes {
			c.pages = nil // A wide table would hold each column twice.
		}
		c.pages, c.plainBytes, c.nulls = c.pages[:0], 0, 0
	}
	e.footer.NumRows += group.NumRows
	e.footer.RowGroups, e.rows, e.bytes = append(e.footer.RowGroups, group), 0, 0
	return nil
}

func (e *parquetEncoder) finish() error {
	if err := e.closeGroup(); err != nil {
		return err
	}
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), &e.footer)
	if err != nil {
		return err
	}
	return e.put(append(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), parquetMagic...))
}
