package table

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
)

// Excel's own limits.
const (
	lastSheetRow    = 1 << 20
	lastSheetColumn = 1 << 14
)

// A sheetRow has its cells up to the last that is not empty.
type sheetRow struct {
	number int
	cells  []cell
}

// A rowScanner reads the XML of a sheet.
type rowScanner struct {
	*tagScanner
	book  *workbook
	row   sheetRow
	ended bool
}

// nextRow returns the next row that is not empty, valid until the next call.
// After the last, it returns one without cells.
func (s *rowScanner) nextRow() (sheetRow, error) {
	s.row.cells = s.row.cells[:0]
	for column := 0; !s.ended; {
		if !s.next() {
			return s.row, s.cutShort()
		}
		var err error
		switch {
		case s.name == "c" && s.opens:
			column, err = s.readCell(column + 1)
		case s.name == "row" && s.opens:
			column, err = 0, s.startRow()
		case s.name == "row" && len(s.row.cells) > 0:
			return s.row, nil
		case s.name == "sheetData" && s.closes:
			s.ended = true
			// The checksum is tested at the part's end.
			if _, err := io.Copy(io.Discard, s.stream); err != nil {
				return s.row, damagedWorkbook(err)
			}
		}
		if err != nil {
			return s.row, err
		}
	}
	return s.row, nil
}

func (s *rowScanner) startRow() error {
	number := s.row.number + 1
	for name, value := s.nextAttribute(); name != ""; name, value = s.nextAttribute() {
		if name == "r" {
			number, _ = strconv.Atoi(value)
			break
		}
	}
	if number <= s.row.number || number > lastSheetRow {
		return damagedWorkbook(fmt.Errorf("row %d follows row %d", number, s.row.number))
	}
	s.row.number = number
	return nil
}

// A storedCell is a c element, with its text still escaped.
type storedCell struct {
	typ, value, formula, inline string
	style                       numberStyle
	hasFormula                  bool
}

// readCell reads a c element into the row. Columns count from 1, and the given
// one applies unless the cell names its own.
func (s *rowScanner) readCell(column int) (_ int, err error) {
	var stored storedCell
	for name, value := s.nextAttribute(); name != ""; name, value = s.nextAttribute() {
		switch name {
		case "r":
			column = columnNumber(value)
		case "t":
			stored.typ = value
		case "s":
			if i, _ := strconv.Atoi(value); i >= 0 && i < len(s.book.styles) {
				stored.style = s.book.styles[i]
			}
		}
	}
	if column <= len(s.row.cells) || column > lastSheetColumn || s.row.number == 0 {
		return 0, damagedWorkbook(fmt.Errorf("a cell of row %d is out of place", s.row.number))
	}
	for s.name != "c" || !s.closes {
		switch {
		case !s.next():
			return 0, s.cutShort()
		case s.name == "v" && !s.opens:
			stored.value = s.before
		case s.name == "f":
			stored.hasFormula, stored.formula = true, s.before
		case s.name == "is":
			if stored.inline, err = s.richText(); err != nil {
				return 0, err
			}
		}
	}
	c, ok := s.book.cellOf(&stored)
	if !ok {
		return 0, damagedWorkbook(fmt.Errorf("a cell of row %d has the type %.20q and the value %.40q", s.row.number, stored.typ, stored.value))
	}
	if c.kind == kindNumber || strings.TrimSpace(c.text) != "" {
		for len(s.row.cells) < column-1 {
			s.row.cells = append(s.row.cells, cell{})
		}
		s.row.cells = append(s.row.cells, c)
	}
	return column, nil
}

// columnNumber returns 28 for AB7.
func columnNumber(reference string) (column int) {
	for i := 0; i < min(len(reference), 4) && reference[i]|0x20-'a' < 26; i++ {
		column = 26*column + int(reference[i]|0x20-'a') + 1
	}
	return column
}

func (w *workbook) cellOf(c *storedCell) (_ cell, ok bool) {
	// Programs that cannot calculate a formula save no result, or 0.
	if c.hasFormula && (c.value == "" && c.typ != "str" && c.typ != "inlineStr" || c.value == "0" && w.stale) {
		return cell{kind: kindText, text: "=" + strings.Clone(unescapeCell(c.formula))}, true
	}
	switch {
	case c.value == "":
		return cell{kind: kindText, text: c.inline}, true
	case c.typ == "" || c.typ == "n":
		v, ok := parseNumber(strings.TrimSpace(c.value), false)
		return w.styled(v, c.style), ok
	case c.typ == "s":
		if i, err := strconv.Atoi(c.value); err == nil && i >= 0 && i < len(w.strings) {
			return cell{kind: kindText, text: w.strings[i]}, true
		}
		return cell{}, false
	case c.typ == "b":
		truth, err := strconv.ParseBool(c.value)
		return cell{kind: kindBool, text: strconv.FormatBool(truth)}, err == nil
	case c.typ == "d":
		return isoCell(strings.Clone(c.value)), true
	}
	return cell{kind: kindText, text: cmp.Or(c.inline, strings.Clone(unescapeCell(c.value)))}, true
}

// isoCell reads a date as Strict Open XML has it.
func isoCell(text string) cell {
	text = strings.TrimSuffix(text, "T00:00:00")
	if _, err := time.Parse(time.DateOnly, text); err == nil {
		return cell{kind: kindDate, text: text}
	}
	if _, err := time.Parse(timestampLayout, strings.TrimSuffix(text, "Z")); err == nil {
		return cell{kind: kindTimestamp, text: text}
	}
	return cell{kind: kindText, text: text}
}
