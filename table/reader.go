package table

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
)

const (
	// maxLine is the greatest length of a row of text, or of a cell of a workbook, in bytes.
	maxLine = 1 << 20
	// maxColumns is the greatest number of columns.
	maxColumns = 50_000

	batchRows  = 1 << 15
	batchBytes = 4 << 20
	batchCells = 1 << 18
	// headRows is how many rows the layout and the decimal mark are judged on.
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
	// Sheet names a workbook's sheet. Without it, just one visible sheet may have the columns.
	Sheet string
	// Encoding names that of a text table without a byte-order mark, by a label of
	// the WHATWG Encoding Standard such as windows-1252. The default is UTF-8.
	Encoding string
}

func (o Options) names() []string {
	names := make([]string, len(o.Columns))
	for j, c := range o.Columns {
		names[j] = c.Name
	}
	return names
}

// A Reader reads a table in batches.
type Reader struct {
	layout
	name         string
	closer       io.Closer
	source       source
	decoders     []decoder
	decimalComma bool
	// unit is what errors count: lines, if it is empty.
	unit string
	// numbersOnly says that no writer will ask for the cells.
	numbersOnly bool

	notices []string
	tally   tally
	// recast holds the notices for an output that the columns pass through to.
	recast []string
}

// Open reads a table's header. The context ends a wait for standard input.
func Open(ctx context.Context, path string, options Options) (*Reader, error) {
	file, name, err := openFile(ctx, path)
	if err != nil {
		return nil, err
	}
	r, err := NewReader(file, name, options)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	r.closer = file
	return r, nil
}

// NewReader is [Open] for any content. The name stands for it in errors.
func NewReader(content io.Reader, name string, options Options) (*Reader, error) {
	r := &Reader{name: name}
	var err error
	if r.source, err = openSource(r, content, options); err != nil {
		return nil, r.place(err)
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

// Number reads text as a number with the table's decimal mark.
func (r *Reader) Number(text string) (float64, bool) { return parseNumber(text, r.decimalComma) }

// choose finds the wanted columns among the names.
func (r *Reader) choose(columns []Column) error {
	if len(r.names) > maxColumns {
		return fmt.Errorf("the table has %d columns, and the limit is %d", len(r.names), maxColumns)
	}
	for _, c := range columns {
		at, err := r.find(c.Name)
		if err != nil {
			return err
		}
		r.decoders = append(r.decoders, newDecoder(c, at))
	}
	return nil
}

func (r *Reader) setDecimalComma(on bool) {
	r.decimalComma = on
	for j := range r.decoders {
		r.decoders[j].decimalComma = on
	}
}

func (r *Reader) notef(format string, args ...any) {
	r.notices = append(r.notices, fmt.Sprintf(format, args...))
}

// faultAt places an error at a line, which may be 0.
func (r *Reader) faultAt(line int, err error) *Error {
	return &Error{File: r.name, Line: line, Err: err, unit: r.unit}
}

// place gives an error the file's name, unless it has it.
func (r *Reader) place(err error) error {
	if _, placed := errors.AsType[*Error](err); placed || err == nil {
		return err
	}
	return r.faultAt(0, err)
}

// Next returns the next rows, or [io.EOF] after the last. Empty rows at the end
// are dropped. So are blank lines, unless the table has a single column.
func (r *Reader) Next() (*Batch, error) { return r.accept(r.source.next()) }

// accept takes what the source's next has returned.
func (r *Reader) accept(b *Batch, err error) (*Batch, error) {
	if err != nil {
		return nil, r.place(err)
	}
	if r.tally.add(&b.tally); b.Rows() == 0 {
		return nil, io.EOF
	}
	return b, nil
}

// Each calls use on every remaining batch, and reads the next one meanwhile.
// After an error, no more rows can be read.
func (r *Reader) Each(ctx context.Context, use func(*Batch) error) error {
	type result struct {
		batch *Batch
		err   error
	}
	ahead := make(chan result, 1)
	read := func() {
		b, err := r.source.next()
		ahead <- result{b, err}
	}
	go read()
	// Streaming keeps so little alive that the collector would run all the time.
	// Memory that counts as live, and is never touched, spaces its runs out.
	var ballast []byte
	defer func() { runtime.KeepAlive(ballast) }()
	for batches := 0; ctx.Err() == nil; batches++ {
		if batches == 4 {
			ballast = make([]byte, 8*batchBytes)
		}
		select {
		case <-ctx.Done():
		case next := <-ahead:
			b, err := r.accept(next.batch, next.err)
			if err == io.EOF { //nolint:errorlint // a damaged file's error may wrap it
				return nil
			}
			if err != nil {
				return err
			}
			go read()
			if err := use(b); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// All returns the remaining rows as one batch, with their cells for a [Writer].
// A table without rows is an error.
func (r *Reader) All(ctx context.Context) (*Batch, error) {
	var parts []*Batch
	err := r.Each(ctx, func(b *Batch) error {
		if r.numbersOnly {
			b.records, b.verbatim, b.ends, b.stored = nil, nil, nil, nil
		}
		parts = append(parts, b)
		return nil
	})
	if err == nil && parts == nil {
		err = r.faultAt(0, errors.New("the table has a header but no rows"))
	}
	if err != nil {
		return nil, err
	}
	return joinBatches(parts), nil
}

// Numbers is [Reader.All] without the other cells, in less time and memory.
func (r *Reader) Numbers(ctx context.Context) (*Batch, error) {
	r.numbersOnly = true
	return r.All(ctx)
}

// Notices says what has been skipped so far, which codes were read as gaps, and
// how many cells were detection limits.
func (r *Reader) Notices() []string {
	notices := slices.Clone(r.notices)
	if r.tally.comments > 0 {
		notices = append(notices, fmt.Sprintf("skipped the comments that start with # (%d)", r.tally.comments))
	}
	if r.tally.undecoded > 0 {
		notices = append(notices, fmt.Sprintf("line %d has bytes that are not text in the encoding; %s", r.tally.undecoded, encodingAdvice))
	}
	for j, d := range r.decoders {
		var gaps, limits []string
		for key, count := range r.tally.codes {
			if key.column == j && key.side != 0 {
				limits = append(limits, fmt.Sprintf("%d %s", count, map[int8]string{-1: "below", 1: "above"}[key.side]))
			} else if key.column == j {
				gaps = append(gaps, fmt.Sprintf("%s (%d)", key.code, count))
			}
		}
		if slices.Sort(gaps); gaps != nil {
			notices = append(notices, fmt.Sprintf("in %s, read as gaps: %s", r.names[d.at], strings.Join(gaps, ", ")))
		}
		if slices.Sort(limits); limits != nil {
			notices = append(notices, fmt.Sprintf("in %s, read as detection limits: %s", r.names[d.at], strings.Join(limits, ", ")))
		}
	}
	return notices
}
