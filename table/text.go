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
	// head holds records that were scanned to find the layout, and not yet used.
	head      []string
	headLines []int
	// empties counts empty rows, which are rows only if another follows.
	empties int
	totals  totalWatch
	// rows is the size of the latest batch.
	rows int
	// plan gives each column's decoder, or -1. It is nil if no row can be plain.
	plan []int
}

func openText(r *Reader, content io.Reader, options Options) (source, error) {
	var decoder transform.Transformer = transform.Nop
	if options.Encoding != "" {
		encoding, err := htmlindex.Get(options.Encoding)
		if err != nil {
			return nil, fmt.Errorf("there is no encoding %q; name one such as windows-1252, latin2, shift_jis or utf-16le", options.Encoding)
		}
		if encoding != unicode.UTF8 { // whose decoder replaces what is not valid
			decoder = encoding.NewDecoder()
		}
	}
	s := &textSource{reader: r, scanner: recordScanner{window: newWindow(content, decoder)}}
	if err := s.readHead(); err != nil {
		return nil, err
	}
	if err := s.readHeader(options); err != nil {
		return nil, err
	}
	r.setDecimalComma(options.DecimalComma || r.hasDecimalCommas(s.head, r.decoders))
	s.plan, s.rows = planColumns(r), len(s.head)
	return s, nil
}

func (s *textSource) readHead() error {
	for size := 0; len(s.head) < headRows+min(geoEASWidth(s.head), MaxColumns) && size < batchBytes; {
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
			fmt.Errorf("the row is longer than the limit of %d bytes; look for a quote that is never closed", MaxLine))
	}
	return err
}

// nextRecord returns the records that were read ahead, and then the scanner's.
func (s *textSource) nextRecord() (record string, line int, ok bool) {
	if len(s.head) == 0 {
		return s.scanner.next()
	}
	record, line = s.head[0], s.headLines[0]
	s.head, s.headLines = s.head[1:], s.headLines[1:]
	return record, line, true
}

func (s *textSource) next() (*Batch, error) {
	r := s.reader
	b := &Batch{reader: r, lines: make([]int, 0, s.rows), records: make([]string, 0, s.rows)}
	for size := 0; b.Rows() < batchRows && size < batchBytes; {
		record, line, ok := s.nextRecord()
		if !ok {
			break
		}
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
		if mayBeTotal(record) {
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
	return b, b.decode(s.decodeRows)
}

func (s *textSource) decodeRows(b *Batch, lo, hi int, t *tally) (err error) {
	r := s.reader
	var cells []string
	for i := lo; i < hi; i++ {
		if s.plan != nil && s.decodePlain(b, i) {
			continue
		}
		if cells, err = r.sep.split(cells[:0], b.records[i]); err != nil {
			return b.Fault(i, -1, err)
		}
		if len(cells) == len(r.names) {
			b.verbatim[i] = r.isCSV() && !strings.Contains(b.records[i], `"`) && !slices.ContainsFunc(cells, isFormula)
		} else if err := r.checkWidth(cells); err != nil && b.records[i] != "" {
			return b.Fault(i, -1, err)
		}
		for j := range r.decoders {
			var c cell
			if at := r.decoders[j].at; at < len(cells) {
				c.text = unquote(cells[at])
			}
			if err := b.set(i, j, c, t); err != nil {
				return err
			}
		}
	}
	return nil
}

// isCSV reports whether the table has the separator and the decimal mark of an output.
func (r *Reader) isCSV() bool { return r.sep == ',' && !r.decimalComma }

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
