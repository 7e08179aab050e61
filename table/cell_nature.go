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
	// integerNature has up to 15 digits, which a float64 and a spreadsheet both keep.
	integerNature nature = 1 << iota
	// longNature is an integer with up to 18 digits.
	longNature
	realNature
	// numeralNature reads as a number, but would not be written as that number is: 007, +80.
	numeralNature
	// gapNature is a well-known word for a gap, such as NA.
	gapNature
	// remarkNature is text that may stand among numbers: <0.01, ND.
	remarkNature
	// labelNature is other text with digits, such as DH12.
	labelNature
	boolNature
	dateNature
	// timeNature and utcTimeNature are timestamps in whole microseconds.
	timeNature
	utcTimeNature

	emptyNature  nature = 0
	numberNature        = integerNature | realNature
	// numericNature is whatever reads as a number.
	numericNature = numberNature | longNature | numeralNature
)

// within reports whether n has none but the allowed natures.
func (n nature) within(allowed nature) bool { return n&^allowed == 0 }

func natureOf(c *cell) nature {
	switch c.kind {
	case kindNumber:
		return floatNature(c.number)
	case kindBool:
		return boolNature
	case kindDate, kindTimestamp:
		_, n := timeIn(c)
		return n
	}
	n := textNature(trimSpace(c.text))
	if c.kind == kindText && n&numericNature != 0 || c.kind == kindDecimal && countSignificant(c.text) > 15 {
		return numeralNature
	}
	return n
}

func floatNature(v float64) nature {
	if math.IsNaN(v) {
		return emptyNature
	}
	return realNature
}

func countSignificant(decimal string) int {
	return len(strings.Trim(strings.Replace(decimal, ".", "", 1), "+-0"))
}

// timeIn returns the time of a date or a timestamp, and its nature.
func timeIn(c *cell) (time.Time, nature) {
	layout, n := "2006-01-02T15:04:05", timeNature
	if c.kind == kindDate {
		layout, n = time.DateOnly, dateNature
	} else if strings.HasSuffix(c.text, "Z") {
		layout, n = time.RFC3339, utcTimeNature
	}
	t, err := time.Parse(layout, c.text)
	if err != nil || t.Nanosecond()%1000 != 0 {
		return t, labelNature
	}
	return t, n
}

func textNature(text string) nature {
	if text == "" {
		return emptyNature
	}
	if isDigit(text[len(text)-1]) && text[0] >= 'A' && text[0] <= 'z' {
		return labelNature
	}
	if n, length := plainNature(text); length == len(text) {
		return n
	}
	if strings.IndexByte("0123456789+-.−", text[0]) >= 0 {
		if v, ok := parseNumber(text, false); ok {
			return oddNumberNature(text, v)
		}
	}
	for _, word := range missingWords {
		if len(word) == len(text) && strings.EqualFold(word, text) {
			return gapNature
		}
	}
	if !strings.ContainsFunc(text, unicode.IsDigit) || isLimit(text) {
		return remarkNature
	}
	return labelNature
}

func isLimit(text string) bool {
	side, _ := cutLimit(text)
	return side != 0
}

// plainNature knows a few digits with an optional minus and point at the start of
// text, and returns their length too. That is 0 if there are none.
func plainNature(text string) (n nature, length int) {
	digits := strings.TrimPrefix(text, "-")
	whole := countDigits(digits)
	length = len(text) - len(digits) + whole
	hasPoint := length < len(text) && text[length] == '.'
	if hasPoint {
		length += 1 + countDigits(text[length+1:])
	}
	switch {
	case whole == 0 || length > 40:
		return emptyNature, 0
	case whole > 1 && digits[0] == '0' || whole > 18:
		return numeralNature, length
	case hasPoint:
		return realNature, length
	case whole > 15:
		return longNature, length
	}
	return integerNature, length
}

// oddNumberNature is for a number with an exponent, a plus or no digit before its point.
func oddNumberNature(text string, v float64) nature {
	digits := strings.TrimLeft(text, "+-−")
	whole := countDigits(digits)
	mantissa := digits[:strings.IndexAny(digits+"e", "eEdD")]
	underflows := v == 0 && strings.ContainsAny(mantissa, "123456789")
	if whole > 1 && digits[0] == '0' || whole == len(digits) && (text[0] == '+' || whole > 15) || underflows {
		return numeralNature
	}
	return realNature
}

func countDigits(text string) (n int) {
	if len(text) >= 8 {
		if n = leadingDigits(load8(text)); n < 8 {
			return n
		}
	}
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return n
}

// numberIn returns the value of a cell, and whether it has one.
func numberIn(c *cell) (float64, bool) {
	if c.kind == kindNumber {
		return c.number, !math.IsNaN(c.number)
	}
	if text := trimSpace(c.text); text != "" {
		return parseNumber(text, false)
	}
	return 0, false
}
