package table

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// This file tells the rows that are no samples: captions, comments and totals.

// U+FFFD stands for a byte of a legacy code page, such as that of µ.
var unit = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^[(\[]?(.*%|pp[mbt]|pct|percent|[\pL\x{FFFD}]+/\pL+[23²³\x{FFFD}]?|[mµμ\x{FFFD}]?g[ .·]\pL+(-1|⁻¹)|[kcm]?m|ft|deg|°C?|-)[)\]]?$`)
})

// isUnits reports whether a row has a unit, and no digits but a unit's.
func isUnits(cells []string) bool {
	found := false
	for _, text := range cells {
		if strings.ContainsAny(strings.TrimSuffix(strings.TrimRight(text, "23)]"), "-1"), "0123456789") || isNumber(text) {
			return false
		}
		found = found || unit().MatchString(text) && new(decoder).word(text) == ""
	}
	return found
}

// captionLabel matches the first cell of a row in which a laboratory describes its columns.
var captionLabel = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(units?( symbol)?|(analysis |analytical )?method( code)?|[lu]?lo[dqr]|[mlu]?dl|pql|` +
		`(method |lower |upper )?(detection|reporting) limits?|(lower|upper) limit|limit of (detection|reporting|quanti\pL+))\s*(\(.*\))?:?$`)
})

// captions names those of the rows below a header that describe its columns: units,
// methods and detection limits. A label that another row has too is that of a sample.
func captions(rows int, cellsOf func(row int) []string) (names []string) {
	labelOf := func(row int) string { return cmp.Or(cellsOf(row)...) }
	isShared := func(row int) bool {
		for later, label := row+1, labelOf(row); later < rows; later++ {
			if labelOf(later) == label {
				return true
			}
		}
		return false
	}
	for row := range rows {
		switch {
		case !slices.Contains(names, "the units") && isUnits(cellsOf(row)):
			names = append(names, "the units")
		case captionLabel().MatchString(labelOf(row)) && !isShared(row):
			names = append(names, fmt.Sprintf("%q", labelOf(row)))
		default:
			return names
		}
	}
	return names
}

// isComment tells a comment from a sample whose name starts with #. A comment
// has words in its first cell alone, or has not the header's number of cells.
func (l layout) isComment(cells []string) bool {
	if len(cells) == 0 || !strings.HasPrefix(cells[0], "#") {
		return false
	}
	if len(cells) == len(l.names) {
		return isRemark(cells[0]) && strings.Join(cells[1:], "") == ""
	}
	return isRemark(cells[0]) || cells[0] == "#" || len(cells) == 1
}

// isRemark reports whether text starts as a comment does, and as no name such as #12 or #N/A.
func isRemark(text string) bool {
	return (strings.HasPrefix(text, "# ") || strings.HasPrefix(text, "##")) && strings.Trim(text, "#") != ""
}

// totalLabels start a spreadsheet's closing rows. The first few are enough alone, and the others could name samples.
var totalLabels = []string{
	"total", "totals", "grand total", "sum", "mean", "average", "median", "minimum", "maximum", "standard deviation", "std dev", "stdev",
	"min", "max", "sd", "std", "count", "variance", "cv", "rsd",
}

const sureTotals = 12

// labelHasDigit is quickly true for most records: those with a digit in their first cell,
// or in their first three bytes. Such a record is neither empty nor a total.
func (sep separator) labelHasDigit(record string) bool {
	for i := range len(record) {
		if isDigit(record[i]) {
			return true
		}
		if i > 1 && sep.is(record[i]) {
			break
		}
	}
	return false
}

// A totalWatch finds a table that ends in rows such as Total or Mean, whose labels no other row has.
type totalWatch struct {
	// These have a bit for each of totalLabels. closing is for the latest run of such rows, which starts on line.
	seen, repeated, closing uint32
	line                    int
}

// see takes each row's first cell.
func (w *totalWatch) see(line int, label string) {
	at := -1
	if label != "" {
		label = strings.Trim(label, `":. `)
		at = slices.IndexFunc(totalLabels, func(word string) bool { return len(word) == len(label) && strings.EqualFold(word, label) })
	}
	if at < 0 {
		w.closing = 0
		return
	}
	if w.closing == 0 {
		w.line = line
	}
	w.repeated |= w.seen & (1 << at)
	w.seen, w.closing = w.seen|1<<at, w.closing|1<<at
}

func (w *totalWatch) check(r *Reader) error {
	switch closing := w.closing &^ w.repeated; {
	case bits.OnesCount32(closing) > 1:
		return r.faultAt(w.line, errors.New("the rows from here on look like statistics; remove them or, if they are samples, rename them"))
	case closing&(1<<sureTotals-1) != 0:
		return r.faultAt(w.line, errors.New("the last row looks like a total; remove it or, if it is a sample, rename it"))
	}
	return nil
}
