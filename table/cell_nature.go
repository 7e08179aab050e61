package table

import (
	"math"
	"slices"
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

func (c *cell) judge() {
	switch c.kind {
	case kindNumber:
		if c.nature = realNature; math.IsNaN(c.number) {
			c.nature = emptyNature
		}
	case kindBool:
		c.nature = boolNature
	case kindDate, kindTimestamp:
		_, c.nature = timeIn(c)
	default:
		c.nature, c.number = textNature(trimSpace(c.text))
		if c.kind == kindText && c.nature&numericNature != 0 || c.kind == kindDecimal && countSignificant(c.text) > 15 {
			c.nature = numeralNature
		}
	}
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

// textNature returns the number too, if the text is one.
func textNature(text string) (nature, float64) {
	if text == "" {
		return emptyNature, 0
	}
	if isDigit(text[len(text)-1]) && text[0] >= 'A' && text[0] <= 'z' {
		return labelNature, 0
	}
	if strings.IndexByte("0123456789+-.−", text[0]) >= 0 {
		if v, ok := parseNumber(text, false); ok {
			return spelledNature(text, v), v
		}
	}
	switch {
	case isGapWord(text):
		return gapNature, 0
	case !strings.ContainsFunc(text, unicode.IsDigit) || isLimit(text):
		return remarkNature, 0
	}
	return labelNature, 0
}

func isGapWord(text string) bool {
	return slices.ContainsFunc(missingWords, func(word string) bool { return len(word) == len(text) && strings.EqualFold(word, text) })
}

func isLimit(text string) bool {
	side, _ := cutLimit(text)
	return side != 0
}

// spelledNature is that of text that reads as the number v.
func spelledNature(text string, v float64) nature {
	digits := strings.TrimPrefix(text, "-")
	if digits[0] == '+' || digits[0] == "−"[0] {
		digits = strings.TrimLeft(digits, "+−")
	}
	whole := 0
	for whole < len(digits) && isDigit(digits[whole]) {
		whole++
	}
	mantissa := func() string { return digits[:strings.IndexAny(digits+"e", "eEdD")] }
	plainSign := text[0] != '+' && text[0] != "−"[0]
	switch underflows := v == 0 && strings.ContainsAny(mantissa(), "123456789"); {
	case whole > 1 && digits[0] == '0' || whole > 18 && plainSign && mantissa() == digits || underflows:
		return numeralNature
	case whole < len(digits):
		return realNature
	case plainSign && whole > 15:
		return longNature
	case plainSign:
		return integerNature
	case text[0] == '+' || whole > 15:
		return numeralNature
	}
	return realNature
}
