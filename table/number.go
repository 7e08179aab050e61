package table

import (
	"regexp"
	"strconv"
	"strings"
)

var (
	toGoSyntax = strings.NewReplacer("D", "e", "d", "e", "−", "-")
	// grouped matches a number whose one mark could separate thousands.
	grouped = regexp.MustCompile(`^[+-]?[1-9]\d{0,2}[.,]\d{3}$`)
)

// parseNumber reads a finite decimal number, in which the exponent may be Fortran's D.
func parseNumber(text string, decimalComma bool) (float64, bool) {
	if v, length := scanNumber(text, markOf(decimalComma)); length == len(text) {
		return v, length > 0
	}
	if !strings.ContainsAny(text, "0123456789") || text[0] == '<' {
		return 0, false
	}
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

func markOf(decimalComma bool) byte {
	if decimalComma {
		return ','
	}
	return '.'
}

// isNumber reports whether text is a number with either decimal mark.
func isNumber(text string) bool {
	_, ok := parseNumber(text, strings.Contains(text, ","))
	return ok
}

// decimalMark returns the mark of the first cell that settles it, or 0.
func decimalMark(cells []string) byte {
	for _, text := range cells {
		_, text = cutLimit(text)
		if i := strings.IndexAny(text, ".,"); i >= 0 && isNumber(text) && !grouped.MatchString(text) {
			return text[i]
		}
	}
	return 0
}

// cutLimit splits text such as "< 0.01" into its side and its limit. Other text has side 0.
func cutLimit(text string) (side int8, limit string) {
	for i, sign := range [...]string{"<=", ">=", "<", ">", "≤", "≥"} {
		if limit, ok := strings.CutPrefix(text, sign); ok {
			return int8(2*(i%2) - 1), strings.TrimSpace(limit)
		}
	}
	return 0, text
}
