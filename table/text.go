package table

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const encodingAdvice = "name the file's code page, as in --encoding windows-1252, or save it as UTF-8"

// A textSource reads separated text and Geo-EAS.
type textSource struct {
	reader  *Reader
	scanner recordScanner
	// head holds records that are scanned and not yet used: at first, those that settle the layout.
	head      []string
	headLines []int
	// room and roomForLines are the memory of later heads.
	room         []string
	roomForLines []int
	// empties counts empty rows, which are rows only if another follows.
	empties int
	totals  totalWatch
	// rows is the size of the latest batch.
	rows int
	// passed lists the columns that no decoder reads.
	passed []int
}

func openText(r *Reader, content io.Reader, options Options) (source, error) {
	var toUTF8 transform.Transformer = transform.Nop
	if options.Encoding != "" {
		encoding, err := htmlindex.Get(options.Encoding)
		if err != nil {
			return nil, fmt.Errorf("there is no encoding %q; name one such as windows-1252, latin2, shift_jis or utf-16le", options.Encoding)
		}
		if encoding != unicode.UTF8 { // whose decoder replaces what is not valid
			toUTF8 = encoding.NewDecoder()
		}
	}
	s := &textSource{reader: r, scanner: recordScanner{window: newWindow(content, toUTF8)}}
	if err := s.readHead(); err != nil {
		return nil, err
	}
	if err := s.readHeader(options); err != nil {
		return nil, err
	}
	r.setDecimalComma(options.DecimalComma || r.hasDecimalCommas(s.head, r.decoders))
	s.rows = len(s.head)
	for at := range r.names {
		if !slices.ContainsFunc(r.decoders, func(d decoder) bool { return d.at == at }) {
			s.passed = append(s.passed, at)
		}
	}
	return s, nil
}

func (s *textSource) readHead() error {
	for size := 0; len(s.head) < headRows+min(geoEASWidth(s.head), maxColumns) && size < batchBytes; {
		record, line, ok := s.scanner.next()
		if !ok {
			break
		}
		if len(s.head) > 0 || !spaces.isEmpty(record) {
			s.head, s.headLines = append(s.head, record), append(s.headLines, line)
			size += len(record)
		}
	}
	if err := s.scanError(); err != nil || len(s.head) > 0 {
		return err
	}
	return errors.New("the file is empty")
}

func (s *textSource) readHeader(options Options) (err error) {
	r := s.reader
	if r.layout, err = findLayout(s.head, options.names()); err != nil {
		return err
	}
	if err := r.choose(options.Columns); err != nil {
		if !utf8.ValidString(strings.Join(r.names, "")) {
			return fmt.Errorf("%w. The header is not UTF-8; %s", err, encodingAdvice)
		}
		return err
	}
	if r.header > 0 {
		r.notef("skipped what is above the header on line %d", s.headLines[r.header])
	}
	s.head, s.headLines = s.head[r.body:], s.headLines[r.body:]
	for _, what := range captions(len(s.head), func(i int) []string { return r.sep.contents(s.head[i]) }) {
		r.notef("skipped %s on line %d", what, s.headLines[0])
		s.head, s.headLines = s.head[1:], s.headLines[1:]
	}
	return nil
}

func (s *textSource) scanError() error {
	err := s.scanner.failure()
	if errors.Is(err, errTooLong) {
		return s.reader.faultAt(s.scanner.lines+1,
			fmt.Errorf("the row is longer than the limit of %d bytes; look for a quote that is never closed", maxLine))
	}
	return err
}

// scanAhead reports whether head has a record, after filling it if need be.
func (s *textSource) scanAhead() bool {
	if len(s.head) > 0 {
		return true
	}
	if s.room, s.roomForLines = s.scanner.nextLines(s.room[:0], s.roomForLines[:0]); len(s.room) == 0 {
		if record, line, ok := s.scanner.next(); ok {
			s.room, s.roomForLines = append(s.room, record), append(s.roomForLines, line)
		}
	}
	s.head, s.headLines = s.room, s.roomForLines
	return len(s.head) > 0
}

func (s *textSource) next() (*Batch, error) {
	r := s.reader
	b := &Batch{reader: r, lines: make([]int, 0, s.rows), records: make([]string, 0, s.rows)}
	for size := 0; b.Rows() < batchRows && size < batchBytes && s.scanAhead(); {
		if taken := s.takeUsual(b, batchBytes-size); taken > 0 {
			size += taken
			continue
		}
		record, line := s.head[0], s.headLines[0]
		s.head, s.headLines = s.head[1:], s.headLines[1:]
		if r.sep.isEmpty(record) {
			if len(r.names) == 1 || r.sep != spaces && strings.IndexByte(record, byte(r.sep)) >= 0 {
				s.empties++
			}
			continue
		}
		if record[0] == '#' && r.isComment(r.sep.contents(record)) {
			b.tally.comments++
			continue
		}
		if s.empties > 0 {
			s.head, s.headLines = slices.Insert(s.head, 0, record), slices.Insert(s.headLines, 0, line)
			record, line = "", line-s.empties
			s.empties--
		}
		label := ""
		if len(record) > 2 && !r.sep.labelHasDigit(record) {
			label = record[:r.sep.index(record)]
		}
		s.totals.see(line, label)
		b.records, b.lines, size = append(b.records, record), append(b.lines, line), size+len(record)
	}
	if err := s.scanError(); err != nil {
		return nil, err
	}
	if s.rows, b.tally.undecoded = b.Rows(), s.scanner.undecoded; s.rows == 0 {
		return b, s.totals.check(r)
	}
	b.ends = make([]int32, b.Rows()*len(r.names))
	return b, b.decode(s.decodeRows)
}

// takeUsual moves records from head to a batch, up to about so many bytes, while it is
// plain to see that they are neither empty, comments nor totals. It returns their bytes.
func (s *textSource) takeUsual(b *Batch, room int) (size int) {
	if s.empties > 0 || s.totals.closing != 0 {
		return 0
	}
	sep, n := s.reader.sep, 0
	for _, record := range s.head[:min(len(s.head), batchRows-b.Rows())] {
		if size >= room || !sep.labelHasDigit(record) || record[0] == '#' {
			break
		}
		n, size = n+1, size+len(record)
	}
	b.records, b.lines = append(b.records, s.head[:n]...), append(b.lines, s.headLines[:n]...)
	s.head, s.headLines = s.head[n:], s.headLines[n:]
	return size
}

// decodeRows takes most rows as part of a [plainRun], and the others one by one.
func (s *textSource) decodeRows(b *Batch, first, end int, t *tally) (err error) {
	r := s.reader
	var cells []string
	for lo := first; lo < end; lo += runRows {
		hi := min(lo+runRows, end)
		run := b.run(lo, hi)
		run.cut()
		for _, at := range s.passed {
			run.refuseFormulas(at)
		}
		for j := range r.decoders {
			run.decode(b.Columns[j][lo:hi], &r.decoders[j])
		}
		for i, plain := range run.plain {
			if plain {
				continue
			}
			if cells, err = r.sep.split(cells[:0], run.records[i]); err != nil {
				return b.Fault(lo+i, -1, err)
			}
			if err := b.decodeCells(lo+i, cells, t); err != nil {
				return err
			}
			run.plain[i] = len(cells) == len(r.names) && r.sep == ',' && !strings.Contains(run.records[i], `"`) && !slices.ContainsFunc(cells, isFormula)
		}
		if r.decimalComma {
			clear(b.verbatim[lo:hi])
		}
	}
	return nil
}

func (b *Batch) decodeCells(row int, cells []string, t *tally) error {
	r := b.reader
	if len(cells) != len(r.names) && b.records[row] != "" {
		if err := r.checkWidth(cells); err != nil {
			return b.Fault(row, -1, err)
		}
	}
	for j := range r.decoders {
		var c cell
		if at := r.decoders[j].at; at < len(cells) {
			c.text = unquote(cells[at])
		}
		if err := b.set(row, j, c, t); err != nil {
			return err
		}
	}
	return nil
}

// checkWidth lets a row and the header differ by empty cells at the end alone.
func (l layout) checkWidth(cells []string) error {
	common := min(len(cells), len(l.names))
	if strings.TrimSpace(strings.Join(slices.Concat(cells[common:], l.names[common:]), "")) == "" {
		return nil
	}
	advice := "give it a cell for each column, or remove it if it is no sample"
	if len(cells) > len(l.names) {
		advice = fmt.Sprintf("put quotes around any cell that holds a %q", rune(l.sep))
	}
	return fmt.Errorf("the header has %d cells and this row has %d; %s", len(l.names), len(cells), advice)
}
