package table

import (
	"cmp"
	"errors"
	"fmt"
	"html"
	"io"
	"strconv"
	"strings"
	"unicode/utf16"

	"golang.org/x/text/transform"
)

// A tagScanner walks through the large XML parts of a workbook, without the
// allocations that make encoding/xml many times slower. It checks no nesting.
type tagScanner struct {
	window
	// name is the current tag's, without its namespace prefix.
	name       string
	attributes string
	// opens and closes are both set for a tag such as <v/>.
	opens, closes bool
	// before is the text between the tag and the previous one, still escaped.
	before string
}

func newTagScanner(part io.Reader) *tagScanner {
	return &tagScanner{window: newWindow(part, transform.Nop)}
}

// next moves to the next tag, and is false at the end.
func (s *tagScanner) next() bool {
	s.before = ""
	for {
		start := 0
		if s.text == "" || s.text[0] != '<' {
			start = strings.IndexByte(s.text, '<')
		}
		length := -1
		if start >= 0 {
			length = markupLength(s.text[start:])
		}
		if length < 0 {
			if !s.extend() {
				return false
			}
			continue
		}
		markup := s.text[start : start+length]
		if s.before == "" {
			s.before = s.text[:start]
		} else {
			s.before += s.text[:start]
		}
		s.text = s.text[start+length:]
		if markup[1] != '!' && markup[1] != '?' {
			s.setTag(markup[1 : length-1])
			return true
		}
		if data, ok := strings.CutPrefix(markup, "<![CDATA["); ok {
			s.before += html.EscapeString(strings.TrimSuffix(data, "]]>"))
		}
	}
}

// markupLength returns the length of the tag, comment or section at the start
// of s, or -1 if it does not end.
func markupLength(s string) int {
	if len(s) > 1 && s[1] == '!' {
		end := "]]>"
		if strings.HasPrefix(s, "<!-") {
			end = "-->"
		}
		if i := strings.Index(s, end); i >= 0 {
			return i + len(end)
		}
		return -1
	}
	for i := 1; i < len(s); i++ {
		switch c := s[i]; c {
		case '>':
			return i + 1
		case '"', '\'':
			for i++; i < len(s) && s[i] != c; {
				i++
			}
		}
	}
	return -1
}

func (s *tagScanner) setTag(tag string) {
	s.opens, s.closes = true, false
	if strings.HasPrefix(tag, "/") {
		tag, s.opens, s.closes = tag[1:], false, true
	} else {
		tag, s.closes = strings.CutSuffix(tag, "/")
	}
	first, end := 0, 0
	for ; end < len(tag) && tag[end] > ' '; end++ {
		if tag[end] == ':' {
			first = end + 1
		}
	}
	s.name, s.attributes = tag[first:end], tag[end:]
}

// nextAttribute takes one from the current tag. The name is empty after the last.
func (s *tagScanner) nextAttribute() (name, value string) {
	text, first := s.attributes, 0
	for first < len(text) && text[first] <= ' ' {
		first++
	}
	end := first
	for end < len(text) && text[end] > ' ' && text[end] != '=' {
		end++
	}
	open := end
	for open < len(text) && text[open] != '"' && text[open] != '\'' {
		open++
	}
	for i := open + 1; i < len(text); i++ {
		if text[i] == text[open] {
			s.attributes = text[i+1:]
			return text[first:end], text[open+1 : i]
		}
	}
	return "", ""
}

// cutShort is the error if next is false where more must follow.
func (s *tagScanner) cutShort() error {
	if errors.Is(s.err, errTooLong) {
		return errLongCell
	}
	return damagedWorkbook(cmp.Or(s.failure(), io.ErrUnexpectedEOF))
}

var errLongCell = fmt.Errorf("a cell is longer than the limit of %d bytes", maxLine)

// richText reads the rest of an element that holds text in runs, and leaves out
// their phonetic guides.
func (s *tagScanner) richText() (string, error) {
	var text strings.Builder
	element, phonetic := s.name, false
	for s.name != element || !s.closes {
		if !s.next() {
			return "", s.cutShort()
		}
		if s.name == "rPh" {
			phonetic = !s.closes
		} else if s.name == "t" && !s.opens && !phonetic {
			if text.WriteString(unescapeCell(s.before)); text.Len() > maxLine {
				return "", errLongCell
			}
		}
	}
	return text.String(), nil
}

// unescapeCell undoes XML's escapes, and then those such as _x000D_ (ECMA-376, ST_Xstring).
func unescapeCell(text string) string {
	text = html.UnescapeString(strings.ReplaceAll(text, "\r\n", "\n"))
	if !strings.Contains(text, "_x") {
		return text
	}
	var units []uint16
	for runes := []rune(text); len(runes) > 0; runes = runes[1:] {
		if len(runes) >= 7 && runes[0] == '_' && runes[1] == 'x' && runes[6] == '_' {
			if code, err := strconv.ParseUint(string(runes[2:6]), 16, 16); err == nil {
				units, runes = append(units, uint16(code)), runes[6:]
				continue
			}
		}
		units = utf16.AppendRune(units, runes[0])
	}
	return string(utf16.Decode(units))
}
