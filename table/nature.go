package table

import (
	"math"
	"strings"
	"time"
	"unicode"
)

// A nature says what a cell holds, whether or not its file states a type. A
// column's is the union of its cells'.
type nature uint16

const (
	// integerCell has up to 15 digits, which a float64 and a spreadsheet both keep.
	integerCell nature = 1 << iota
	// longCell is an integer with up to 18 digits.
	longCell
	realCell
	// numeralCell reads as a number, but would not be written as that number is: 007, +80.
	numeralCell
	// gapCell is a well-known word for a gap, such as NA.
	gapCell
	// remarkCell is text that may stand among numbers: <0.01, ND.
	remarkCell
	// labelCell is other text with digits, such as DH12.
	labelCell
	boolCell
	dateCell
	// timeCell and utcTimeCell are timestamps in whole microseconds.
	timeCell
	utcTimeCell

	emptyCell  nature = 0
	numberCell        = integerCell | realCell
	// numericCell is whatever reads as a number.
	numericCell = numberCell | longCell | numeralCell
)

// within reports whether n has none but the allowed natures.
func (n nature) within(allowed nature) bool { return n&^allowed == 0 }

func natureOf(c cell) nature {
	switch c.kind {
	case kindNumber:
		return numberNature(c.number)
	case kindBool:
		return boolCell
	case kindDate, kindTimestamp:
		_, n := timeIn(c)
		return n
	}
	n := textNature(strings.TrimSpace(c.text))
	if c.kind == kindText && n&numericCell != 0 || c.kind == kindDecimal && countSignificant(c.text) > 15 {
		return numeralCell
	}
	return n
}

func numberNature(v float64) nature {
	if math.IsNaN(v) {
		return emptyCell
	}
	return realCell
}

func countSignificant(decimal string) int {
	return len(strings.Trim(strings.Replace(decimal, ".", "", 1), "+-0"))
}

// timeIn returns the time of a date or a timestamp, and its nature.
func timeIn(c cell) (time.Time, nature) {
	layout, n := "2006-01-02T15:04:05", timeCell
	if c.kind == kindDate {
		layout, n = time.DateOnly, dateCell
	} else if strings.HasSuffix(c.text, "Z") {
		layout, n = time.RFC3339, utcTimeCell
	}
	t, err := time.Parse(layout, c.text)
	if err != nil || t.Nanosecond()%1000 != 0 {
		return t, labelCell
	}
	return t, n
}

func textNature(text string) nature {
	if text == "" {
		return emptyCell
	}
	if n := plainNature(text); n != emptyCell {
		return n
	}
	if strings.IndexByte("0123456789+-.−", text[0]) >= 0 {
		if v, ok := parseNumber(text, false); ok {
			return oddNumberNature(text, v)
		}
	}
	for _, word := range missingWords {
		if len(word) == len(text) && strings.EqualFold(word, text) {
			return gapCell
		}
	}
	if !strings.ContainsFunc(text, unicode.IsDigit) || isLimit(text) {
		return remarkCell
	}
	return labelCell
}

func isLimit(text string) bool {
	side, _ := cutLimit(text)
	return side != 0
}

// plainNature knows a few digits with an optional minus and point, and nothing else.
func plainNature(text string) nature {
	digits := strings.TrimPrefix(text, "-")
	whole := countDigits(digits)
	decimals, hasPoint := strings.CutPrefix(digits[whole:], ".")
	switch {
	case whole == 0 || countDigits(decimals) < len(decimals) || len(text) > 40:
		return emptyCell
	case whole > 1 && digits[0] == '0' || whole > 18:
		return numeralCell
	case hasPoint:
		return realCell
	case whole > 15:
		return longCell
	}
	return integerCell
}

// oddNumberNature is for a number with an exponent, a plus or no digit before its point.
func oddNumberNature(text string, v float64) nature {
	digits := strings.TrimLeft(text, "+-−")
	whole := countDigits(digits)
	mantissa := digits[:strings.IndexAny(digits+"e", "eEdD")]
	underflows := v == 0 && strings.ContainsAny(mantissa, "123456789")
	if whole > 1 && digits[0] == '0' || whole == len(digits) && (text[0] == '+' || whole > 15) || underflows {
		return numeralCell
	}
	return realCell
}

func countDigits(text string) (n int) {
	for n < len(text) && text[n]-'0' <= 9 {
		n++
	}
	return n
}

// numberIn returns the value of a cell, and whether it has one.
func numberIn(c cell) (float64, bool) {
	if c.kind == kindNumber {
		return c.number, !math.IsNaN(c.number)
	}
	if text := strings.TrimSpace(c.text); text != "" {
		return parseNumber(text, false)
	}
	return 0, false
}
