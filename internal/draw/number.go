package draw

import (
	"math"
	"strconv"
	"strings"
)

// Number writes a value to so many significant digits, but with all of its whole
// part. Only a very large or small one gets an exponent.
func Number(v float64, digits int) string {
	switch {
	case math.IsNaN(v):
		return "–"
	case v == 0:
		return "0"
	}
	return toPlace(v, math.Pow10(exponent(v)+1-digits))
}

// toPlace writes v down to the leading digit of a unit.
func toPlace(v, unit float64) string {
	text := strconv.FormatFloat(v, 'f', max(0, -exponent(unit)), 64)
	if size := math.Abs(v); size < unit/2 {
		return "0"
	} else if size >= 1e9 || size < 1e-5 {
		text = strconv.FormatFloat(v, 'g', max(1, min(exponent(v)-exponent(unit)+1, 15)), 64)
	}
	return strings.ReplaceAll(text, "-", "−")
}

func exponent(v float64) int { return int(math.Floor(math.Log10(math.Abs(v)) + 1e-9)) }

// Count writes a number with commas between its thousands.
func Count(n int) string {
	text := strconv.Itoa(n)
	for k := len(text) - 3; k > 0; k -= 3 {
		text = text[:k] + "," + text[k:]
	}
	return text
}

// Correlation writes one to two decimals.
func Correlation(r float64) string { return toPlace(r, 0.01) }

func percent(share float64) string {
	if math.IsNaN(share) {
		return "–"
	}
	return toPlace(100*share, 1) + "%"
}
