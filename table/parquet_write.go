package table

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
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
	// offset is where the open row group will start. rows and bytes are that group's.
	offset      int64
	rows, bytes int
	// flushed counts the columns of the group before it that are in the file.
	flushed int
}

func (e *parquetEncoder) begin(natures []nature, _ int) error {
	*e = parquetEncoder{file: e.file, names: e.names, offset: int64(len(parquetMagic)), footer: meta.FileMetaData{Version: 1, CreatedBy: "anamorph version 1"}}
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
	_, err := io.WriteString(e.file, parquetMagic)
	return err
}

// unusedName adds underscores to a name until it is none of those taken.
func unusedName(name string, taken []string) string {
	for slices.Contains(taken, name) {
		name += "_"
	}
	return name
}

func (e *parquetEncoder) writeBlock(b *block) (err error) {
	// A row group waits in memory. Wide ones are larger, as each column of each stays there in the footer.
	groupBytes := max(24<<20, len(e.columns)<<13)
	for lo, hi := 0, 0; lo < b.rows() && err == nil; lo = hi {
		before := e.bytes
		for ; hi < b.rows() && e.bytes < groupBytes; hi++ {
			e.rows, e.bytes = e.rows+1, e.bytes+b.textBytes(hi)+8*len(e.columns)
		}
		err = par.For(1+len(e.columns), func(task int) error {
			if task == 0 {
				return e.flush(2 * (e.bytes - before))
			}
			return e.columns[task-1].add(b, task-1, lo, hi)
		})
		if err == nil && e.bytes >= groupBytes {
			err = e.closeGroup()
		}
	}
	return err
}

// flush writes about so many bytes of the closed row group, which is done bit by bit while the next one fills.
func (e *parquetEncoder) flush(bytes int) error {
	for ; bytes > 0 && e.flushed < len(e.columns); e.flushed++ {
		n, err := e.file.Write(e.columns[e.flushed].previous)
		if bytes -= n; err != nil {
			return err
		}
	}
	return nil
}

func (e *parquetEncoder) closeGroup() error {
	if err := e.flush(math.MaxInt); err != nil || e.rows == 0 {
		return err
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
		e.offset += int64(len(c.pages))
		c.previous, c.pages, c.plainBytes, c.nulls = c.pages, c.previous[:0], 0, 0
	}
	e.footer.NumRows += group.NumRows
	e.footer.RowGroups, e.rows, e.bytes, e.flushed = append(e.footer.RowGroups, group), 0, 0, 0
	return nil
}

func (e *parquetEncoder) finish() error {
	if err := cmp.Or(e.closeGroup(), e.flush(math.MaxInt)); err != nil {
		return err
	}
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), &e.footer)
	if err != nil {
		return err
	}
	_, err = e.file.Write(append(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), parquetMagic...))
	return err
}
