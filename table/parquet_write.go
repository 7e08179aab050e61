package table

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/parquet-go/parquet-go"

	"github.com/anamorph/anamorph/internal/par"
)

// parquetFormat has a flat column of one type for each of the
// table's, with null for a gap.
var parquetFormat = format{
	extensions: []string{".parquet"},
	check:      func(c *Contents) error { return c.checkHeader(checkUTF8) },
	start: func(f *draft, c *Contents) (encoder, error) {
		return (&typedEncoder{to: &parquetEncoder{file: f, names: c.header()}, file: f, checkCell: checkUTF8}).start(c)
	},
}

type parquetEncoder struct {
	file   *draft
	names  []string
	writer *parquet.Writer
	// convert gives the values of each of the input's columns.
	convert []func(cell) parquet.Value
	// bytes counts those of the open row group.
	bytes int
}

// orderedGroup keeps its columns in order, where a parquet.Group sorts them by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

func (e *parquetEncoder) begin(natures []nature, _ int) error {
	group := orderedGroup{Group: parquet.Group{}}
	for j, name := range e.names {
		if _, taken := group.Group[name]; taken || name == "" {
			// Readers find columns by name.
			name = unusedName(fmt.Sprintf("%s_%d", cmp.Or(name, "column"), j+1), e.names)
		}
		node := parquet.Leaf(parquet.DoubleType)
		if j < len(natures) {
			var convert func(cell) parquet.Value
			node, convert = parquetType(natures[j])
			e.convert = append(e.convert, convert)
		}
		group.Group[name] = parquet.Optional(node)
		group.fields = append(group.fields, parquet.Group{name: group.Group[name]}.Fields()...)
	}
	e.writer = parquet.NewWriter(e.file, parquet.NewSchema("table", group),
		parquet.CreatedBy("anamorph", "1", "parquet-go"),
		// The first version of pages, in the plain encoding, is the one that every reader knows.
		parquet.DataPageVersion(1), parquet.DefaultEncoding(&parquet.Plain),
		parquet.PageBufferSize(min(parquet.DefaultPageBufferSize, max(1<<11, 8<<20/len(e.names)))))
	return nil
}

// parquetType returns the type that loses none of a column's cells.
func parquetType(column nature) (parquet.Node, func(cell) parquet.Value) {
	switch {
	case column&(integerNature|longNature) != 0 && column.within(integerNature|longNature|gapNature):
		return parquet.Int(64), parquetInteger
	case column&realNature != 0 && column.within(numberNature|gapNature) || column == emptyNature:
		return parquet.Leaf(parquet.DoubleType), parquetDouble
	case column == boolNature:
		return parquet.Leaf(parquet.BooleanType), parquetBool
	case column == dateNature:
		return parquet.Date(), parquetDate
	case column == utcTimeNature, column.within(dateNature | timeNature):
		return parquet.TimestampAdjusted(parquet.Microsecond, column == utcTimeNature), parquetTimestamp
	}
	return parquet.Compressed(parquet.String(), &parquet.Snappy), parquetString
}

func parquetInteger(c cell) (null parquet.Value) {
	if n, err := strconv.ParseInt(strings.TrimSpace(c.text), 10, 64); err == nil {
		return parquet.Int64Value(n)
	}
	return null
}

func parquetDouble(c cell) (null parquet.Value) {
	if v, ok := numberIn(c); ok {
		return parquet.DoubleValue(v)
	}
	return null
}

func parquetBool(c cell) (null parquet.Value) {
	if c.kind == kindBool {
		return parquet.BooleanValue(c.text == "true")
	}
	return null
}

func parquetDate(c cell) (null parquet.Value) {
	if t, n := timeIn(c); n == dateNature {
		return parquet.Int32Value(int32(t.Unix() / 86400))
	}
	return null
}

func parquetTimestamp(c cell) (null parquet.Value) {
	if t, n := timeIn(c); n != labelNature {
		return parquet.Int64Value(t.UnixMicro())
	}
	return null
}

func parquetString(c cell) (null parquet.Value) {
	if text := c.String(); text != "" {
		return parquet.ByteArrayValue(unsafe.Slice(unsafe.StringData(text), len(text))) // the writer copies it
	}
	return null
}

func (e *parquetEncoder) writeBlock(b *block) error {
	columns := e.writer.ColumnWriters()
	err := par.For(len(columns), func(j int) error {
		const run = 512
		values := make([]parquet.Value, 0, min(run, b.rows))
		for i := range b.rows {
			var v parquet.Value
			if j < len(b.cells) {
				v = e.convert[j](b.cells[j][i])
			} else if number := b.numbers[j-len(b.cells)][i]; !math.IsNaN(number) {
				v = parquet.DoubleValue(number)
			}
			defined := 1
			if v.IsNull() {
				defined = 0
			}
			if values = append(values, v.Level(0, defined, j)); len(values) == run || i == b.rows-1 {
				if _, err := columns[j].WriteRowValues(values); err != nil {
					return err
				}
				values = values[:0]
			}
		}
		return nil
	})
	// A row group waits in memory. Wide ones are larger, as each column of each stays there in the footer.
	if e.bytes += b.bytes; err == nil && e.bytes >= max(24<<20, len(columns)<<14) {
		e.bytes, err = 0, e.writer.Flush()
	}
	return err
}

func (e *parquetEncoder) finish() error { return e.writer.Close() }

// unusedName adds underscores to a name until it is none of those taken.
func unusedName(name string, taken []string) string {
	for slices.Contains(taken, name) {
		name += "_"
	}
	return name
}
