package table

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/anamorph/anamorph/internal/par"
)

// A parquetSource reads a Parquet file page by page, with its columns in parallel.
type parquetSource struct {
	reader  *Reader
	columns []*parquetColumn
	// wanted marks the columns that have a decoder.
	wanted     []bool
	rows, done int
	pageBytes  int64
}

// A parquetColumn is a leaf of the schema.
type parquetColumn struct {
	leaf *parquet.Column
	leafType
	// chunks are those of the row groups still to come, and pages reads the present one.
	chunks []parquet.ColumnChunk
	pages  parquet.Pages
	// ready holds the cells that are decoded and not yet used.
	ready      []cellColumn
	readyRows  int
	dictionary parquet.Dictionary
	entries    cellColumn
	// list is the text of a list that may go on in the next page. It is nil before the first.
	list []byte
}

// guarded reports the library's errors, and its panics, as damage to the file.
func guarded(read func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
		if err != nil {
			err = fmt.Errorf("the Parquet file is damaged, or of a kind that cannot be read: %w", err)
		}
	}()
	return read()
}

func openParquet(r *Reader, content *io.SectionReader, options Options) (source, error) {
	s := &parquetSource{reader: r}
	r.unit = "row"
	if err := guarded(func() error { return s.readSchema(content) }); err != nil {
		return nil, err
	}
	if s.pageBytes > maxPageBytes {
		return nil, errLargePages
	}
	s.noteRecast()
	if err := r.choose(options.Columns); err != nil {
		return nil, err
	}
	s.wanted = make([]bool, len(s.columns))
	var read []cell
	for _, d := range r.decoders {
		c := s.columns[d.at]
		if s.wanted[d.at] = true; c.kind != kindText || s.rows == 0 {
			continue
		}
		if err := guarded(func() error { return c.fill(min(s.rows, headRows)) }); err != nil {
			return nil, err
		}
		head := joinCells(c.ready)
		for i := range min(head.Rows(), headRows) {
			read = append(read, head.at(i))
		}
	}
	r.setDecimalComma(options.DecimalComma || hasCommaTexts(read))
	return s, nil
}

func (s *parquetSource) readSchema(content *io.SectionReader) error {
	file, err := parquet.OpenFile(content, content.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return err
	}
	for _, group := range file.RowGroups() {
		if s.rows += int(group.NumRows()); group.NumRows() < 0 || s.rows < 0 {
			return errors.New("its count of rows is wrong")
		}
	}
	s.addLeaves(file.Root(), "")
	for _, group := range file.RowGroups() {
		for at, chunk := range group.ColumnChunks() {
			s.columns[at].chunks = append(s.columns[at].chunks, chunk)
		}
	}
	// The schema lists its elements depth first, and knows types that a leaf does not.
	next := 0
	for _, element := range file.Metadata().Schema {
		if element.Type.Valid {
			c := s.columns[next]
			c.leafType, next = typeOfLeaf(c.leaf, &element), next+1
		}
	}
	s.pageBytes, err = pageBytes(content, file.Metadata().RowGroups)
	return err
}

// noteRecast names the columns that no output holds in their own form.
func (s *parquetSource) noteRecast() {
	var lists, binary []string
	for at, c := range s.columns {
		if c.leaf.MaxRepetitionLevel() > 0 {
			lists = append(lists, s.reader.names[at])
		} else if c.binary {
			binary = append(binary, s.reader.names[at])
		}
	}
	if lists != nil {
		s.reader.recast = append(s.reader.recast, "lists and maps are written as text, such as [1, 2], in "+strings.Join(lists, ", "))
	}
	if binary != nil {
		s.reader.recast = append(s.reader.recast, "bytes that are not text are written in hexadecimal, in "+strings.Join(binary, ", "))
	}
}

// addLeaves names a field of a group as group.field, without the levels that only wrap a list.
func (s *parquetSource) addLeaves(group *parquet.Column, prefix string) {
	for _, c := range group.Columns() {
		name := strings.TrimSpace(c.Name())
		if wraps := c.MaxRepetitionLevel() > 0 && slices.Contains([]string{"list", "element", "item", "key_value"}, name); prefix != "" && wraps {
			name = prefix
		} else if prefix != "" {
			name = prefix + "." + name
		}
		if !c.Leaf() {
			s.addLeaves(c, name)
			continue
		}
		s.columns, s.reader.names = append(s.columns, &parquetColumn{leaf: c}), append(s.reader.names, name)
	}
}

func (s *parquetSource) next() (*Batch, error) {
	rows := min(typedBatchRows(len(s.columns)), s.rows-s.done)
	b := &Batch{reader: s.reader, lines: make([]int, rows), stored: make([]cellColumn, len(s.columns))}
	if rows == 0 {
		return b, nil
	}
	for i := range b.lines {
		b.lines[i] = s.done + i + 1
	}
	s.done += rows
	err := par.For(len(s.columns), func(at int) error {
		if s.reader.numbersOnly && !s.wanted[at] {
			return nil
		}
		if err := guarded(func() error { return s.columns[at].fill(rows) }); err != nil {
			return &Error{File: s.reader.name, Column: s.reader.names[at], Err: err}
		}
		b.stored[at] = s.columns[at].take(rows)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return b, b.decode(decodeStored)
}

// nextPage closes each chunk after its last page. The library's reader of a whole
// column would keep that page, and memory would grow with the file.
func (c *parquetColumn) nextPage() (parquet.Page, error) {
	for c.pages != nil || len(c.chunks) > 0 {
		if c.pages == nil {
			c.pages, c.chunks = c.chunks[0].Pages(), c.chunks[1:]
		}
		if page, err := c.pages.ReadPage(); !errors.Is(err, io.EOF) {
			return page, err
		}
		if err := c.pages.Close(); err != nil {
			return nil, err
		}
		c.pages = nil
	}
	return nil, io.EOF
}

// fill decodes pages until so many rows are ready.
func (c *parquetColumn) fill(rows int) error {
	for c.readyRows < rows {
		var cells cellColumn
		switch page, err := c.nextPage(); {
		case errors.Is(err, io.EOF) && c.list != nil:
			cells.kinds = make([]kind, 1)
			cells.set(0, c.endList())
			c.list = nil
		case errors.Is(err, io.EOF):
			return errors.New("a column ends early")
		case err != nil:
			return err
		default:
			cells = c.decodePage(page)
			parquet.Release(page)
		}
		c.ready, c.readyRows = append(c.ready, cells), c.readyRows+cells.Rows()
	}
	return nil
}

// take removes the first rows of those that are ready.
func (c *parquetColumn) take(rows int) cellColumn {
	var parts []cellColumn
	for c.readyRows -= rows; rows > 0; {
		first := c.ready[0]
		n := min(rows, first.Rows())
		parts, rows = append(parts, first.slice(0, n)), rows-n
		if c.ready[0] = first.slice(n, first.Rows()); n == first.Rows() {
			c.ready = slices.Delete(c.ready, 0, 1)
		}
	}
	return joinCells(parts)
}

// decodePage keeps none of the page's memory.
func (c *parquetColumn) decodePage(page parquet.Page) cellColumn {
	var values cellColumn
	count, data := int(page.NumValues()-page.NumNulls()), page.Data()
	switch dictionary := page.Dictionary(); {
	case count == 0:
	case dictionary == nil:
		values = c.convert(data, count)
	default:
		if dictionary != c.dictionary {
			c.dictionary, c.entries = dictionary, c.convert(dictionary.Page().Data(), dictionary.Len())
		}
		values = c.entries.pick(data.Int32()[:count])
	}
	if count < int(page.NumValues()) {
		places, next := slices.Repeat([]int32{-1}, int(page.NumValues())), int32(0)
		for i, level := range page.DefinitionLevels() {
			if count > 0 && int(level) == c.leaf.MaxDefinitionLevel() {
				places[i], next = next, next+1
			}
		}
		values = values.pick(places)
	}
	if c.leaf.MaxRepetitionLevel() > 0 {
		return c.joinLists(values, page)
	}
	return values
}

// pick returns the cells at some places, and an empty one for -1.
func (c cellColumn) pick(places []int32) cellColumn {
	kinds := make([]kind, len(places))
	if c.kinds != nil {
		kinds = pick(c.kinds, places)
	}
	return cellColumn{kinds, pick(c.numbers, places), pick(c.texts, places)}
}

func pick[T any](from []T, places []int32) []T {
	if from == nil {
		return nil
	}
	picked := make([]T, len(places))
	for i, place := range places {
		if place != -1 {
			picked[i] = from[place]
		}
	}
	return picked
}

// joinLists returns a cell such as [1, 2] for each row that ends in a page of
// repeated values. A semicolon parts the lists within a list.
func (c *parquetColumn) joinLists(values cellColumn, page parquet.Page) cellColumn {
	lists, rows := cellColumn{kinds: make([]kind, values.Rows())}, 0
	for i, level := range page.RepetitionLevels() {
		switch {
		case level == 0 && c.list != nil:
			lists.set(rows, c.endList())
			c.list, rows = c.list[:0], rows+1
		case level == 0:
			c.list = []byte{}
		case int(level) < c.leaf.MaxRepetitionLevel():
			c.list = append(c.list, "; "...)
		default:
			c.list = append(c.list, ", "...)
		}
		if v := values.at(i); v.kind == kindText {
			c.list = strconv.AppendQuote(c.list, v.text)
		} else {
			c.list = append(c.list, v.String()...)
		}
	}
	return lists.slice(0, rows)
}

func (c *parquetColumn) endList() cell {
	if len(c.list) == 0 {
		return cell{}
	}
	return cell{kind: kindText, text: "[" + string(c.list) + "]"}
}
