package table

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// This file tells the rows that are no samples: units, comments and totals.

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

var totalLabels = []string{"total", "totals", "grand total", "sum", "mean", "average"}

// isTotal reports whether a row's first cell is that of a spreadsheet's closing row.
func isTotal(label string) bool {
	label = strings.Trim(label, `": `)
	return slices.ContainsFunc(totalLabels, func(word string) bool { return len(word) == len(label) && strings.EqualFold(word, label) })
}

// mayBeTotal is quickly false for most records.
func mayBeTotal(record string) bool {
	return len(record) > 2 && !isDigit(record[0]) && !isDigit(record[1]) && !isDigit(record[2])
}

// A totalWatch finds a table whose last row, and no other, is labelled as a total.
type totalWatch struct {
	count int
	// line is that of the latest row if it is a total, and else 0.
	line int
}

func (w *totalWatch) see(line int, total bool) {
	if w.line = 0; total {
		w.count, w.line = w.count+1, line
	}
}

func (w *totalWatch) check(r *Reader) error {
	if w.count == 1 && w.line > 0 {
		return r.faultAt(w.line, errors.New("the last row looks like a total; remove it or, if it is a sample, rename it"))
	}
	return nil
}
