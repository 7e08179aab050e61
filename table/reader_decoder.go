package table

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Codes says which cells of a column are gaps, besides the empty ones and the
// well-known codes: NA, N/A, #N/A, NaN, null, −999, −999.25, −9999, −99999, and
// ±1e21 and beyond.
type Codes struct {
	// Missing lists more codes, as numbers or text.
	Missing []string `json:"missing,omitempty"`
	// Negatives makes every negative number a gap.
	Negatives bool `json:"negatives,omitempty"`
	// NegativeLimits reads a negative number as below the limit of its absolute value.
	NegativeLimits bool `json:"negative_limits,omitempty"`
	// Literal turns the well-known numbers off, for a column that a program wrote.
	// The −1e30 that is written for a gap in Geo-EAS stays one.
	Literal bool `json:"literal,omitempty"`
}

var (
	missingWords   = []string{"NA", "N/A", "#N/A", "NaN", "null"}
	missingNumbers = []float64{-999, -999.25, -9999, -99999}

	// thousands matches a number in groups of three digits.
	thousands = regexp.MustCompile(`^[+-]?\d{1,3}([.,'’\pZ]\d{3})+([.,]\d*)?$`)
	// undetected matches what laboratories write for a value beyond a limit that they do not state.
	undetected = regexp.MustCompile(`(?i)^([<>≤≥]\D*|n\.?d\.?|b\.?d\.?(l\.?)?|b?lo[dqr]|tr(ace)?\.?|not detected)$`)
)

// A decoder turns the cells of one column into numbers.
type decoder struct {
	Column
	// at is the column's place in a record.
	at           int
	decimalComma bool
	// numbers holds those of Missing that are numbers.
	numbers []float64
	// Between floor and ceiling there are no codes.
	floor, ceiling float64
}

func newDecoder(c Column, at int) decoder {
	d := decoder{Column: c, at: at, floor: -999, ceiling: 1e21}
	if c.Negatives || c.NegativeLimits {
		d.floor = 0
	}
	for _, code := range c.Missing {
		if v, ok := parseNumber(code, false); ok {
			single := float64(float32(v)) // as Parquet may store it
			if d.numbers = append(d.numbers, v, single); v <= 0 {
				d.floor = max(d.floor, v, single)
			} else {
				d.ceiling = min(d.ceiling, v, single)
			}
		}
	}
	return d
}

// A value is what a cell means.
type value struct {
	number float64
	// code is the missing code, if the cell holds one.
	code string
	// side is as in [Batch.Censored].
	side int8
}

// decodeCell reads a cell whose text is trimmed.
func (d *decoder) decodeCell(c cell) (value, error) {
	switch {
	case c.kind == kindUntyped || c.kind == kindText:
		return d.decode(c.text)
	case c.kind == kindInteger || c.kind == kindDecimal:
		v, _ := strconv.ParseFloat(c.text, 64) // too large a one is infinite
		return d.judge(v)
	case c.kind == kindNumber:
		return d.judge(c.number)
	case d.Text:
		return value{number: math.NaN()}, nil
	case c.kind == kindBool && c.text == "true":
		return value{number: 1}, nil
	case c.kind == kindBool:
		return value{number: 0}, nil
	}
	return value{}, fmt.Errorf("%s is a date, not a number; check the cell's value and its format", c.text)
}

// decode reads a cell's trimmed text.
func (d *decoder) decode(text string) (value, error) {
	if v, ok := parseNumber(text, d.decimalComma); ok {
		return d.judge(v)
	}
	if code := d.word(text); code != "" || text == "" || d.Text {
		return value{number: math.NaN(), code: code}, nil
	}
	side, limit := cutLimit(text)
	v, ok := parseNumber(limit, d.decimalComma)
	switch {
	case !ok:
		return value{}, d.explain(text)
	case !d.Limits:
		return value{}, fmt.Errorf("%.40q %w", text, errLimit)
	}
	return value{number: v, side: side}, nil
}

var errLimit = errors.New("is a detection limit, which this column cannot hold here; replace it with a number")

// isOrdinary reports whether a number stands for itself.
func (d *decoder) isOrdinary(v float64) bool {
	return v > d.floor && v < d.ceiling || d.isOrdinaryOutlier(v)
}

func (d *decoder) isOrdinaryOutlier(v float64) bool {
	return v-v == 0 && !d.isCode(v) && (v >= 0 || !d.Negatives && !d.NegativeLimits)
}

func (d *decoder) isCode(v float64) bool {
	wellKnown := v <= -999 && slices.Contains(missingNumbers, v) || math.Abs(v) >= 1e21
	return wellKnown && (!d.Literal || v == geoEASGapValue) || slices.Contains(d.numbers, v)
}

// judge tells a number from a code.
func (d *decoder) judge(v float64) (value, error) {
	switch {
	case math.IsInf(v, 0):
		return value{}, errors.New("the value is infinite; correct it, or leave the cell empty")
	case d.isCode(v):
		return value{number: math.NaN(), code: strconv.FormatFloat(v, 'g', -1, 64)}, nil
	case v < 0 && d.Negatives:
		return value{number: math.NaN(), code: "negative"}, nil
	case v < 0 && d.NegativeLimits && !d.Limits:
		return value{}, fmt.Errorf("%v %w", v, errLimit)
	case v < 0 && d.NegativeLimits:
		return value{number: -v, side: -1}, nil
	}
	return value{number: v}, nil
}

// word returns the missing code that text spells, or "".
func (d *decoder) word(text string) string {
	for _, words := range [][]string{missingWords, d.Missing} {
		for _, word := range words {
			if strings.EqualFold(word, text) {
				return word
			}
		}
	}
	return ""
}

// explain says why text is no value, and what to do.
func (d *decoder) explain(text string) error {
	_, number := cutLimit(text)
	switch {
	case strings.HasPrefix(text, "="):
		return fmt.Errorf("%.40q is a formula without a saved result; open the file in a spreadsheet program, recalculate it and save it", text)
	case undetected.MatchString(text):
		return fmt.Errorf("%.40q gives no detection limit; write the limit, as in <0.01, or pass --missing %.40q to leave such values out", text, text)
	case isNumber(number) && d.decimalComma:
		return fmt.Errorf("%.40q has a point, but the table has decimal commas; save it with one decimal mark and no thousands separators", text)
	case isNumber(number):
		return fmt.Errorf("the comma in %.40q could mark decimals or thousands; pass --decimal-comma, or save the table without thousands separators", text)
	case thousands.MatchString(number):
		return fmt.Errorf("%.40q has thousands separators; save the table without them", text)
	}
	return fmt.Errorf("%.40q is not a number; correct it or, if it means that there is no value, name it with --missing", text)
}
