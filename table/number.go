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
	// Literal turns the well-known numbers off, for a column that a program wrote.
	Literal bool `json:"literal,omitempty"`
}

var (
	missingWords   = []string{"NA", "N/A", "#N/A", "NaN", "null"}
	missingNumbers = []float64{-999, -999.25, -9999, -99999}

	// grouped matches a number whose one mark could separate thousands.
	grouped = regexp.MustCompile(`^[+-]?[1-9]\d{0,2}[.,]\d{3}$`)
	// thousands matches a number in groups of three digits.
	thousands = regexp.MustCompile(`^[+-]?\d{1,3}([.,'’\pZ]\d{3})+([.,]\d*)?$`)

	toGoSyntax = strings.NewReplacer("D", "e", "d", "e", "−", "-")
)

// parseNumber reads a finite decimal number, in which the exponent may be Fortran's D.
func parseNumber(text string, decimalComma bool) (float64, bool) {
	if decimalComma {
		if strings.Contains(text, ".") {
			return 0, false
		}
		text = strings.Replace(text, ",", ".", 1)
	}
	v, err := strconv.ParseFloat(text, 64)
	if err != nil {
		v, err = strconv.ParseFloat(toGoSyntax.Replace(text), 64)
	}
	// ParseFloat also takes Inf, NaN, and Go's hexadecimal and underscored forms.
	for i := range len(text) {
		if text[i]|0x20 == 'x' || text[i] == '_' {
			return 0, false
		}
	}
	return v, err == nil && v-v == 0
}

// isNumber reports whether text is a number with either decimal mark.
func isNumber(text string) bool {
	_, ok := parseNumber(text, strings.Contains(text, ","))
	return ok
}

// decimalMark returns the mark of the first cell that settles it, or 0.
func decimalMark(cells []string) byte {
	for _, text := range cells {
		if i := strings.IndexAny(text, ".,"); i >= 0 && isNumber(text) && !grouped.MatchString(text) {
			return text[i]
		}
	}
	return 0
}

// A decoder turns the cells of one column into numbers.
type decoder struct {
	Codes
	// at is the column's place in a record.
	at           int
	decimalComma bool
	// numbers holds those of Missing that are numbers.
	numbers []float64
}

func newDecoder(codes Codes, at int) decoder {
	d := decoder{Codes: codes, at: at}
	for _, code := range codes.Missing {
		if v, ok := parseNumber(code, false); ok {
			d.numbers = append(d.numbers, v)
		}
	}
	return d
}

// decode returns a cell's value, and the code if it holds one for a gap.
func (d *decoder) decode(cell string) (v float64, code string, err error) {
	text := content(cell)
	if text == "" {
		return math.NaN(), "", nil
	}
	v, ok := parseNumber(text, d.decimalComma)
	if !ok {
		if code = d.word(text); code == "" {
			err = d.explain(text)
		}
		return math.NaN(), code, err
	}
	wellKnown := v <= -999 && slices.Contains(missingNumbers, v) || math.Abs(v) >= 1e21
	switch {
	case wellKnown && !d.Literal, slices.Contains(d.numbers, v):
		return math.NaN(), strconv.FormatFloat(v, 'g', -1, 64), nil
	case v < 0 && d.Negatives:
		return math.NaN(), "negative", nil
	}
	return v, "", nil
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
	switch {
	case strings.IndexAny(text, "<>≤≥") == 0:
		return fmt.Errorf("%.40q is a detection limit, and limits cannot be modelled; replace it with a number", text)
	case isNumber(text) && d.decimalComma:
		return fmt.Errorf("%.40q has a point, but the table has decimal commas; save it with one decimal mark and no thousands separators", text)
	case isNumber(text):
		return fmt.Errorf("the comma in %.40q could mark decimals or thousands; pass --decimal-comma, or save the table without thousands separators", text)
	case thousands.MatchString(text):
		return fmt.Errorf("%.40q has thousands separators; save the table without them", text)
	}
	return fmt.Errorf("%.40q is not a number; correct it or, if it means that there is no value, name it with --missing", text)
}

// CheckNegatives returns an error if the negative values of an otherwise
// positive column look like codes for gaps or for detection limits: a lone −9
// or −99, or a few numbers that repeat.
func CheckNegatives(column []float64) error {
	const fewCodes = 4
	var (
		distinct                   []float64
		negative, zeros, positives int
	)
	for _, v := range column {
		switch {
		case v > 0:
			positives++
		case v == 0:
			zeros++
		case v < 0:
			if negative++; len(distinct) <= fewCodes && !slices.Contains(distinct, v) {
				distinct = append(distinct, v)
			}
		}
	}
	single := len(distinct) == 1
	nines := single && (distinct[0] == -9 || distinct[0] == -99)
	// Rounded values that really cross zero also land on it.
	repeated := negative > len(distinct) && len(distinct) <= fewCodes && (single || zeros == 0 && negative < positives)
	if positives == 0 || !nines && !repeated {
		return nil
	}
	return errors.New("the column is positive but for " + strings.Trim(fmt.Sprint(distinct), "[]") +
		", which may stand for gaps or detection limits; pass --negatives missing or --negatives real, or replace limits with numbers")
}
