package table

import (
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/anamorph/anamorph/internal/vec"
)

// A separator is the byte between cells. A space stands for any run of spaces
// and tabs.
type separator byte

const spaces separator = ' '

var errQuote = errors.New(`a quoted cell does not end where it should; put the whole cell in quotes, and double each " inside it`)

// A recordScanner cuts text into lines that end in LF, CRLF or CR. A line goes
// on while a quoted cell is open.
type recordScanner struct {
	window
	lines int
	// special says that the window may have a quote, or a CR without its LF.
	special bool
	// undecoded is the first line that is not text in the encoding, or 0.
	undecoded int
	// suspect says that the window may have such a line.
	suspect bool
}

// next returns a record and the number of its first line.
func (s *recordScanner) next() (record string, line int, ok bool) {
	end := s.end()
	for end < 0 || end == len(s.text)-1 && s.text[end] == '\r' {
		if !s.extend() {
			if s.text == "" || s.failure() != nil {
				return "", 0, false
			}
			if end < 0 {
				end = len(s.text)
			}
			break
		}
		s.special = strings.Contains(s.text, `"`) || hasLoneCR(s.text)
		s.suspect = s.undecoded == 0 && !isDecoded(s.text)
		end = s.end()
	}
	record, line = s.text[:end], s.lines+1
	if end+1 < len(s.text) && s.text[end] == '\r' && s.text[end+1] == '\n' {
		end++
	}
	s.text = s.text[min(end+1, len(s.text)):]
	if s.lines++; s.special {
		s.lines += strings.Count(record, "\n")
	}
	if s.suspect && !isDecoded(record) {
		s.undecoded, s.suspect = line, false
	}
	return record, line, true
}

// nextLines is a quicker next for some whole lines at the start of the window, which it
// appends to empty slices. It finds none if the window is special or suspect.
func (s *recordScanner) nextLines(records []string, lines []int) ([]string, []int) {
	if s.special || s.suspect {
		return records, lines
	}
	const pieceBytes = 1 << 13
	var ends [pieceBytes / 8]int32
	var count [1]int32
	text, start := s.text, 0
	vec.Cut(ends[:], count[:], []string{text[:min(len(text), pieceBytes)]}, '\n', '\n', false)
	for i, end := range ends[:min(int(count[0])-1, len(ends))] {
		records, lines = append(records, strings.TrimSuffix(text[start:end], "\r")), append(lines, s.lines+1+i)
		start = int(end) + 1
	}
	s.text, s.lines = text[start:], s.lines+len(lines)
	return records, lines
}

// end returns the place of the first record's line break, or -1.
func (s *recordScanner) end() int {
	if s.special {
		return recordEnd(s.text)
	}
	end := strings.IndexByte(s.text, '\n')
	if end > 0 && s.text[end-1] == '\r' {
		end--
	}
	return end
}

func hasLoneCR(text string) bool {
	returns := strings.Count(text, "\r")
	return returns > 0 && returns > strings.Count(text, "\r\n")
}

// isDecoded reports whether text is UTF-8 in which a decoder has replaced nothing.
func isDecoded(text string) bool { return utf8.ValidString(text) && !strings.Contains(text, "\uFFFD") }

// recordEnd returns the place of the first line break outside quotes, or -1.
func recordEnd(data string) int {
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
func opensCell(before string) bool {
	before = strings.TrimRight(before, " ")
	return len(before) == 0 || strings.IndexByte(",;\t|", before[len(before)-1]) >= 0
}

// quotedLength returns the length of the quoted text at the start of s, with
// its quotes, or -1 if it is not closed.
func quotedLength(s string) int {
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
			if record = trimBlanks(record); record == "" {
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

func (sep separator) is(c byte) bool { return c == byte(sep) || c == '\t' && sep == spaces }

// index returns the place of the first separator, or the length of s.
func (sep separator) index(s string) int {
	for i := range len(s) {
		if sep.is(s[i]) {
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
func (sep separator) isEmpty(record string) bool {
	quotes := false
	for _, c := range []byte(record) {
		if c == '"' {
			quotes = true
		} else if c != byte(sep) && c != ' ' && c != '\t' {
			return false
		}
	}
	if !quotes {
		return true
	}
	cells := sep.contents(record)
	return len(cells) > 1 && strings.Join(cells, "") == ""
}
