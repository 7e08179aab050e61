package table

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/anamorph/anamorph/internal/disk"
)

const (
	// MaxLine is the greatest length of a row, in bytes.
	MaxLine = 1 << 20

	batchRows  = 1 << 15
	batchBytes = 4 << 20
	// headRows is how many records the layout and the decimal mark are judged on.
	headRows = 2000
)

// A Column asks for one column.
type Column struct {
	// Name matches whatever its padding and, unless another matches exactly, its letter case.
	Name string
	Codes
	// Limits lets cells be detection limits, such as <0.01 or >10. See [Batch.Censored].
	Limits bool
	// Text lets cells be any text. See [Batch.Text].
	Text bool
}

// Options says what to read.
type Options struct {
	Columns []Column
	// DecimalComma settles numbers such as 1,234 when nothing in the table does.
	DecimalComma bool
}

// A Reader reads a table in batches.
type Reader struct {
	layout
	name         string
	closer       io.Closer
	scanner      *bufio.Scanner
	decoders     []decoder
	decimalComma bool

	// head holds records that were scanned to find the layout, and not yet used.
	head      []string
	headLines []int
	scanned   int // lines
	// empties counts empty rows, which are rows only if another follows.
	empties int
	text    []byte
	// totals counts the rows that are labelled as totals. totalLine is the
	// latest row's line if it is one of them.
	totals, totalLine int

	skipped []string
	coded   map[codeIn]int
}

// Open reads a table's header. The context ends a wait for standard input.
func Open(ctx context.Context, path string, options Options) (*Reader, error) {
	source, name, err := openSource(ctx, path)
	if err != nil {
		return nil, err
	}
	r, err := NewReader(source, name, options)
	if err != nil {
		return nil, errors.Join(err, source.Close())
	}
	r.closer = source
	return r, nil
}

func openSource(ctx context.Context, path string) (source io.ReadCloser, name string, err error) {
	if path != "-" {
		source, err = disk.Open(path)
		return source, path, err
	}
	out, in := io.Pipe()
	stop := context.AfterFunc(ctx, func() { in.CloseWithError(ctx.Err()) })
	go func() {
		defer stop()
		_, err := io.Copy(in, os.Stdin)
		in.CloseWithError(err)
	}()
	return out, "standard input", nil
}

// NewReader is [Open] for any source. The name stands for it in errors.
func NewReader(source io.Reader, name string, options Options) (*Reader, error) {
	r := &Reader{name: name, coded: make(map[codeIn]int)}
	r.scanner = bufio.NewScanner(transform.NewReader(bufio.NewReaderSize(source, 1<<16), unicode.BOMOverride(transform.Nop)))
	r.scanner.Buffer(make([]byte, 1<<16), MaxLine)
	r.scanner.Split(scanRecord)
	if err := r.readHead(); err != nil {
		return nil, err
	}
	if err := r.readHeader(options.Columns); err != nil {
		return nil, &Error{File: name, Err: err}
	}
	r.decimalComma = options.DecimalComma || r.hasDecimalCommas(r.head, r.decoders)
	for j := range r.decoders {
		r.decoders[j].decimalComma = r.decimalComma
	}
	return r, nil
}

// Close closes the file that [Open] opened.
func (r *Reader) Close() {
	if r.closer != nil {
		_ = r.closer.Close() // nothing was written, so nothing can be lost
	}
}

// Names returns the names of all the table's columns.
func (r *Reader) Names() []string { return slices.Clone(r.names) }

func (r *Reader) readHead() error {
	for size := 0; len(r.head) < headRows && size < batchBytes; {
		record, line, ok := r.scan()
		if !ok {
			break
		}
		if len(r.head) > 0 || !spaces.isEmpty(record) {
			r.head, r.headLines = append(r.head, string(record)), append(r.headLines, line)
			size += len(record)
		}
	}
	if err := r.scanError(); err != nil || len(r.head) > 0 {
		return err
	}
	return &Error{File: r.name, Err: errors.New("the file is empty")}
}

func (r *Reader) readHeader(columns []Column) (err error) {
	wanted := make([]string, len(columns))
	for j, c := range columns {
		wanted[j] = c.Name
	}
	if r.layout, err = findLayout(r.head, wanted); err != nil {
		return err
	}
	for _, c := range columns {
		at, err := r.find(c.Name)
		if err != nil {
			return err
		}
		r.decoders = append(r.decoders, newDecoder(c, at))
	}
	if r.header > 0 {
		r.skipped = append(r.skipped, fmt.Sprintf("skipped what is above the header on line %d", r.headLines[r.header]))
	}
	if r.body < len(r.head) && isUnits(r.sep.contents(r.head[r.body])) {
		r.skipped = append(r.skipped, fmt.Sprintf("skipped the units on line %d", r.headLines[r.body]))
		r.body++
	}
	r.head, r.headLines = r.head[r.body:], r.headLines[r.body:]
	return nil
}

// scan returns the file's next record, valid until the next call, and its first line.
func (r *Reader) scan() (record []byte, line int, ok bool) {
	if r.scanner.Err() != nil || !r.scanner.Scan() {
		return nil, 0, false
	}
	record, line = r.scanner.Bytes(), r.scanned+1
	r.scanned += 1 + bytes.Count(record, []byte{'\n'})
	return record, line, true
}

func (r *Reader) scanError() error {
	err := r.scanner.Err()
	if errors.Is(err, bufio.ErrTooLong) {
		return &Error{File: r.name, Line: r.scanned + 1,
			Err: fmt.Errorf("the row is longer than the limit of %d bytes; look for a quote that is never closed", MaxLine)}
	}
	return err
}

// unread makes a record the next one again.
func (r *Reader) unread(record []byte, line int) {
	r.head, r.headLines = slices.Insert(r.head, 0, string(record)), slices.Insert(r.headLines, 0, line)
}

// nextRecord is scan, after the records that were read ahead.
func (r *Reader) nextRecord() (record []byte, line int, ok bool) {
	if len(r.head) == 0 {
		return r.scan()
	}
	record, line = []byte(r.head[0]), r.headLines[0]
	r.head, r.headLines = r.head[1:], r.headLines[1:]
	return record, line, true
}

// Next returns the next rows, or [io.EOF] after the last. Empty rows at the end
// are dropped. So are blank lines, unless the table has a single column.
func (r *Reader) Next() (*Batch, error) {
	b := &Batch{reader: r, lines: make([]int, 0, min(r.scanned, batchRows))}
	ends := make([]int, 0, cap(b.lines))
	r.text = r.text[:0]
	for len(ends) < batchRows && len(r.text) < batchBytes {
		record, line, ok := r.nextRecord()
		if !ok {
			break
		}
		if r.sep.isEmpty(record) {
			if len(r.names) == 1 || r.sep != spaces && bytes.IndexByte(record, byte(r.sep)) >= 0 {
				r.empties++
			}
			continue
		}
		if r.empties > 0 {
			r.unread(record, line)
			record, line = nil, line-r.empties
			r.empties--
		}
		r.text = append(r.text, record...)
		ends, b.lines = append(ends, len(r.text)), append(b.lines, line)
	}
	if err := r.scanError(); err != nil {
		return nil, err
	}
	if len(ends) == 0 {
		return nil, r.end()
	}
	text, start := string(r.text), 0
	b.records = make([]string, len(ends))
	for i, end := range ends {
		b.records[i], start = text[start:end], end
		if r.totalLine = 0; r.isTotal(b.records[i]) {
			r.totals, r.totalLine = r.totals+1, b.lines[i]
		}
	}
	return b, b.parse()
}

// end returns [io.EOF], unless the last row alone is labelled as a total.
func (r *Reader) end() error {
	if r.totals == 1 && r.totalLine > 0 {
		return &Error{File: r.name, Line: r.totalLine, Err: errors.New("the last row looks like a total; remove it or, if it is a sample, rename it")}
	}
	return io.EOF
}

// Each calls use on every remaining batch.
func (r *Reader) Each(ctx context.Context, use func(*Batch) error) error {
	for ctx.Err() == nil {
		b, err := r.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = use(b)
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// All returns the remaining rows as one batch, with their text for a [Writer].
// A table without rows is an error.
func (r *Reader) All(ctx context.Context) (*Batch, error) { return r.gather(ctx, true) }

// Numbers is [Reader.All] without the text, in less memory.
func (r *Reader) Numbers(ctx context.Context) (*Batch, error) { return r.gather(ctx, false) }

func (r *Reader) gather(ctx context.Context, withText bool) (*Batch, error) {
	width := len(r.decoders)
	all := &Batch{reader: r, Columns: make([][]float64, width), Censored: make([][]int8, width), Text: make([][]string, width)}
	err := r.Each(ctx, func(b *Batch) error {
		for j, column := range b.Columns {
			all.Columns[j] = append(all.Columns[j], column...)
			all.Censored[j] = joinMarks(all.Censored[j], all.Rows(), b.Censored[j], b.Rows())
			all.Text[j] = append(all.Text[j], b.Text[j]...)
		}
		all.lines = append(all.lines, b.lines...)
		if withText {
			all.records, all.verbatim = append(all.records, b.records...), append(all.verbatim, b.verbatim...)
		}
		return nil
	})
	if err == nil && all.Rows() == 0 {
		err = &Error{File: r.name, Err: errors.New("the table has a header but no rows")}
	}
	return all, err
}

// joinMarks appends the marks of more rows to those of some. Nil stands for zeros.
func joinMarks(marks []int8, rows int, more []int8, moreRows int) []int8 {
	switch {
	case marks == nil && more == nil:
		return nil
	case marks == nil:
		marks = make([]int8, rows)
	case more == nil:
		more = make([]int8, moreRows)
	}
	return append(marks, more...)
}

// Number reads text as a number with the table's decimal mark.
func (r *Reader) Number(text string) (float64, bool) { return parseNumber(text, r.decimalComma) }

// Notices says what has been skipped so far, which codes were read as gaps, and
// how many cells were detection limits.
func (r *Reader) Notices() []string {
	notices := slices.Clone(r.skipped)
	for j, d := range r.decoders {
		var counts, limits []string
		for key, count := range r.coded {
			if key.column == j && key.side != 0 {
				limits = append(limits, fmt.Sprintf("%d %s", count, map[int8]string{-1: "below", 1: "above"}[key.side]))
			} else if key.column == j {
				counts = append(counts, fmt.Sprintf("%s (%d)", key.code, count))
			}
		}
		if slices.Sort(counts); counts != nil {
			notices = append(notices, fmt.Sprintf("in %s, read as gaps: %s", r.names[d.at], strings.Join(counts, ", ")))
		}
		if slices.Sort(limits); limits != nil {
			notices = append(notices, fmt.Sprintf("in %s, read as detection limits: %s", r.names[d.at], strings.Join(limits, ", ")))
		}
	}
	return notices
}
