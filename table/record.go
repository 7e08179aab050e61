package table

import (
	"bytes"
	"errors"
	"strings"
)

// A separator is the byte between cells. A space stands for any run of spaces
// and tabs.
type separator byte

const spaces separator = ' '

var errQuote = errors.New(`a quoted cell does not end where it should; put the whole cell in quotes, and double each " inside it`)

// scanRecord is a [bufio.SplitFunc] for lines that end in LF, CRLF or CR. A line
// goes on while a quoted cell is open.
func scanRecord(data []byte, atEOF bool) (advance int, record []byte, err error) {
	end := recordEnd(data)
	switch {
	case end < 0 && atEOF && len(data) > 0:
		return len(data), data, nil
	case end < 0, data[end] == '\r' && end+1 == len(data) && !atEOF:
		return 0, nil, nil
	case bytes.HasPrefix(data[end:], []byte("\r\n")):
		return end + 2, data[:end], nil
	}
	return end + 1, data[:end], nil
}

// recordEnd returns the place of the first line break outside quotes, or -1.
func recordEnd(data []byte) int {
	for i := 0; i < len(data); i++ {
		switch c := data[i]; {
		case c > '"':
		case c == '\n' || c == '\r':
			return i
		case c == '"' && opensCell(data[:i]):
			length := quotedLength(data[i:])
			if length < 0 {
				return -1
			}
			i += length - 1
		}
	}
	return -1
}

// opensCell tells a quote that follows a separator from one such as the inch
// mark in 5" core.
func opensCell(before []byte) bool {
	before = bytes.TrimRight(before, " ")
	return len(before) == 0 || strings.IndexByte(",;\t|", before[len(before)-1]) >= 0
}

// quotedLength returns the length of the quoted text at the start of s, with
// its quotes, or -1 if it is not closed.
func quotedLength[T string | []byte](s T) int {
	for i := 1; i < len(s); i++ {
		if s[i] != '"' {
			continue
		}
		if i++; i == len(s) || s[i] != '"' {
			return i
		}
	}
	return -1
}

// split appends a record's cells as they are written, with any quotes.
func (sep separator) split(cells []string, record string) ([]string, error) {
	for {
		trimmed := trimLeft(record)
		if sep == spaces {
			if record = strings.TrimLeft(record, " \t"); record == "" {
				return cells, nil
			}
			trimmed = record
		}
		quoted := 0
		if trimmed != "" && trimmed[0] == '"' {
			record = trimmed
			if quoted = quotedLength(record); quoted < 0 {
				return cells, errQuote
			}
		}
		end := quoted + sep.index(record[quoted:])
		cell := record[:end]
		if quoted > 0 {
			if trimLeft(cell[quoted:]) != "" {
				return cells, errQuote
			}
			cell = cell[:quoted]
		}
		if cells = append(cells, cell); end == len(record) {
			return cells, nil
		}
		record = record[end+1:]
	}
}

// index returns the place of the first separator, or the length of s.
func (sep separator) index(s string) int {
	for i := range len(s) {
		if s[i] == byte(sep) || s[i] == '\t' && sep == spaces {
			return i
		}
	}
	return len(s)
}

func trimLeft(s string) string {
	for s != "" && s[0] == ' ' {
		s = s[1:]
	}
	return s
}

// unquote returns the text of a cell.
func unquote(cell string) string {
	if cell == "" || cell[0] != '"' {
		return cell
	}
	return strings.ReplaceAll(cell[1:len(cell)-1], `""`, `"`)
}

// content returns the text of a cell without its padding.
func content(cell string) string { return strings.TrimSpace(unquote(cell)) }

// isEmpty reports whether a record has only separators and padding, or several
// cells of "". A lone "" is how programs write a gap in a single column.
func (sep separator) isEmpty(record []byte) bool {
	quotes := false
	for _, c := range record {
		if c == '"' {
			quotes = true
		} else if c != byte(sep) && c != ' ' && c != '\t' {
			return false
		}
	}
	if !quotes {
		return true
	}
	cells := sep.contents(string(record))
	return len(cells) > 1 && strings.Join(cells, "") == ""
}
