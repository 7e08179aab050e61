package table

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// maxSheetCells is the greatest product of a sheet's rows and columns.
const maxSheetCells = 250_000_000

// A sheetSource reads a sheet of a workbook.
type sheetSource struct {
	reader  *Reader
	name    string
	scanner rowScanner
	// head holds rows that were read ahead, and not yet used.
	head []sheetRow
	// header is the place in head of the row with the greatest [layout.score].
	header, score int
	// margin counts the empty columns on the left.
	margin int
	// used is the number of the latest row that was used or skipped.
	used   int
	totals totalWatch
}

// openSheet reads a sheet's first rows, and finds the header among them.
func (w *workbook) openSheet(entry sheetEntry, wanted []string) (*sheetSource, error) {
	part, err := w.open(entry.part, maxSheetBytes)
	if err != nil {
		return nil, err
	}
	s := &sheetSource{name: entry.Name, scanner: rowScanner{tagScanner: newTagScanner(part), book: w}, score: -1}
	for size := 0; len(s.head) < headRows && size < batchCells; {
		row, err := s.scanner.nextRow()
		if err != nil {
			return nil, err
		}
		if len(row.cells) == 0 {
			break
		}
		s.head, size = append(s.head, sheetRow{row.number, slices.Clone(row.cells)}), size+len(row.cells)
	}
	for i := 0; i < min(len(s.head), maxTitleLines) && s.score < 2*len(wanted); i++ {
		if score := (layout{names: trimmedTexts(s.head[i].cells)}).score(wanted); score > s.score {
			s.header, s.score = i, score
		}
	}
	return s, nil
}

func trimmedTexts(cells []cell) []string {
	texts := make([]string, len(cells))
	for j, c := range cells {
		texts[j] = strings.TrimSpace(c.String())
	}
	return texts
}

// start makes the sheet the Reader's table.
func (s *sheetSource) start(r *Reader, options Options) error {
	s.reader, r.name, r.unit = r, r.name+", sheet "+s.name, "row"
	if len(s.head) == 0 {
		return errors.New("the sheet is empty")
	}
	header, width := s.head[s.header], 0
	s.margin = len(header.cells)
	for _, row := range s.head[s.header:] {
		width = max(width, len(row.cells))
		s.margin = min(s.margin, slices.IndexFunc(row.cells, func(c cell) bool { return c != cell{} }))
	}
	r.names = make([]string, width-s.margin)
	copy(r.names, trimmedTexts(header.cells[s.margin:]))
	if err := r.choose(options.Columns); err != nil {
		return err
	}
	if s.header > 0 {
		r.notef("skipped what is above the header on row %d", header.number)
	}
	s.head, s.used = s.head[s.header+1:], header.number
	for _, what := range captions(len(s.head), func(i int) []string { return trimmedTexts(s.head[i].cells) }) {
		r.notef("skipped %s on row %d", what, s.head[0].number)
		s.head, s.used = s.head[1:], s.head[0].number
	}
	var read []cell
	for _, row := range s.head {
		for _, d := range r.decoders {
			if s.margin+d.at < len(row.cells) {
				read = append(read, row.cells[s.margin+d.at])
			}
		}
	}
	r.setDecimalComma(options.DecimalComma || hasCommaTexts(read))
	return nil
}

// nextRow is that of the scanner, with the empty rows between the others, and
// with the number 0 after the last.
func (s *sheetSource) nextRow() (row sheetRow, err error) {
	if len(s.head) == 0 {
		if row, err = s.scanner.nextRow(); err != nil || len(row.cells) == 0 {
			return sheetRow{}, err
		}
		s.head = []sheetRow{row}
	}
	if s.head[0].number*len(s.reader.names) > maxSheetCells {
		return row, fmt.Errorf("the rows and columns span more than the limit of %d cells; save the sheet as CSV", maxSheetCells)
	}
	if s.used++; s.head[0].number > s.used {
		return sheetRow{number: s.used}, nil
	}
	row, s.head = s.head[0], s.head[1:]
	return row, nil
}

func (s *sheetSource) next() (*Batch, error) {
	r := s.reader
	capacity := typedBatchRows(len(r.names))
	b := &Batch{reader: r, stored: make([]cellColumn, len(r.names))}
	for at := range b.stored {
		b.stored[at].kinds = make([]kind, capacity)
	}
	for size := 0; b.Rows() < capacity && size < batchBytes; {
		row, err := s.nextRow()
		if err != nil {
			return nil, err
		}
		if row.number == 0 {
			break
		}
		label := ""
		if s.margin < len(row.cells) {
			label = row.cells[s.margin].text
		}
		if len(row.cells) == s.margin+1 && isRemark(label) {
			b.tally.comments++
			continue
		}
		s.totals.see(row.number, label)
		for column, c := range row.cells {
			if at := column - s.margin; at >= 0 && at < len(b.stored) {
				b.stored[at].set(b.Rows(), c)
			} else if c != (cell{}) {
				return nil, r.faultAt(row.number, fmt.Errorf("the cell %.40q lies beside the table; give its column a name, or clear it", c))
			}
			size += len(c.text)
		}
		b.lines = append(b.lines, row.number)
	}
	if b.Rows() == 0 {
		return b, s.totals.check(r)
	}
	for at := range b.stored {
		b.stored[at] = b.stored[at].slice(0, b.Rows())
	}
	return b, b.decode(decodeStored)
}
