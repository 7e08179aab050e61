package table

import (
	"math"
	"math/bits"
	"slices"
	"strings"
)

// planColumns returns the plan of a [textSource].
func planColumns(r *Reader) []int {
	plan := slices.Repeat([]int{-1}, len(r.names))
	for j, d := range r.decoders {
		if d.Text || plan[d.at] >= 0 {
			return nil
		}
		plan[d.at] = j
	}
	return plan
}

// decodePlain decodes a row in one pass, if it has a cell for each column and
// the wanted ones are empty or ordinary numbers. Most rows are like that.
func (s *textSource) decodePlain(b *Batch, row int) bool {
	r, rest := s.reader, b.records[row]
	sep, mark, verbatim := r.sep, byte('.'), !r.decimalComma
	if r.decimalComma {
		if mark = ','; sep == ',' {
			return false
		}
	}
	for at, j := range s.plan {
		if at > 0 {
			if rest == "" || !sep.is(rest[0]) {
				return false
			}
			rest = rest[1:]
		}
		if sep == spaces {
			if rest = trimBlanks(rest); rest == "" {
				return false
			}
		}
		var length int
		if j >= 0 {
			var v float64
			if v, length = scanNumber(rest, mark); length == 0 {
				v = math.NaN() // unless a separator follows, the row is given up
			} else if !r.decoders[j].isOrdinary(v) {
				return false
			}
			b.Columns[j][row] = v
		} else {
			length = sep.plainLength(rest)
			verbatim = verbatim && (length == 0 || isAlphanumeric(rest[0]) || !isFormula(unquote(rest[:length])))
		}
		rest = rest[length:]
	}
	if rest != "" && (sep != spaces || trimBlanks(rest) != "") {
		return false
	}
	b.verbatim[row] = verbatim
	return true
}

func isDigit(c byte) bool        { return c-'0' < 10 }
func isAlphanumeric(c byte) bool { return isDigit(c) || c|0x20-'a' < 26 }

const eachByte = 0x0101010101010101

// plainLength returns the length of the quoted text at the start of s, or else
// of the text up to a separator or a quote.
func (sep separator) plainLength(s string) int {
	if s != "" && s[0] == '"' {
		return max(0, quotedLength(s))
	}
	i := 0
	for ; i+8 <= len(s); i += 8 {
		word := load8(s[i:])
		found := zeroBytes(word^eachByte*uint64(sep)) | zeroBytes(word^eachByte*'"')
		if sep == spaces {
			found |= zeroBytes(word ^ eachByte*'\t')
		}
		if found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	for i < len(s) && !sep.is(s[i]) && s[i] != '"' {
		i++
	}
	return i
}

// zeroBytes sets the top bit of the lowest zero byte, and of none below it.
func zeroBytes(word uint64) uint64 { return (word - eachByte) &^ word & (eachByte << 7) }

// load8 returns the first 8 bytes, with the first lowest. It compiles to one load.
func load8(s string) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}

// trimSpace is [strings.TrimSpace], and quicker where there is nothing to trim.
func trimSpace(s string) string {
	if s != "" && int8(s[0]) > ' ' && int8(s[len(s)-1]) > ' ' {
		return s
	}
	return strings.TrimSpace(s)
}

func trimBlanks(s string) string {
	for s != "" && spaces.is(s[0]) {
		s = s[1:]
	}
	return s
}
