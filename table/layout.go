package table

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// maxTitleLines is how far down the header may be.
const maxTitleLines = 100

// A layout says how a table is written.
type layout struct {
	sep   separator
	names []string
	// kinds holds each column's kind if the format states it, as Parquet does, and is nil otherwise.
	kinds []kind
	// header and body are the numbers of the header's record and of the one after it.
	header, body int
}

// findLayout finds the header in a table's first records: the first that has
// the wanted names or, failing that, the most of them.
func findLayout(head, wanted []string) (layout, error) {
	if strings.Contains(head[0], "\x00") || strings.HasPrefix(head[0], "PAR1") {
		return layout{}, errors.New("this is not a text table; save it as CSV in UTF-8")
	}
	// A single column that starts with a whole number and a word looks like Geo-EAS.
	single := layout{names: spaces.contents(head[0])}
	if l, ok := geoEAS(head); ok && l.count(wanted) >= single.count(wanted) {
		return l, nil
	}
	best, most := layout{}, -1
	// Semicolons come first so that a single column may have decimal commas.
	for _, separators := range []string{";,\t|", " "} {
		for i, record := range head[:min(len(head), maxTitleLines)] {
			for _, sep := range []byte(separators) {
				l := layout{sep: separator(sep), header: i, body: i + 1}
				l.names = l.sep.contents(record)
				found := l.count(wanted)
				if found > most || found == most && i == best.header && sep != ' ' && len(l.names) > len(best.names) {
					best, most = l, found
				}
			}
			if most == len(wanted) {
				return best, nil
			}
		}
	}
	return best, nil
}

// geoEAS reads GSLIB's header: a title, the number of columns, and a line for each name.
func geoEAS(head []string) (layout, bool) {
	if len(head) < 3 {
		return layout{}, false
	}
	counts := strings.Fields(head[1])
	if len(counts) == 0 {
		return layout{}, false
	}
	width, err := strconv.Atoi(counts[0])
	if err != nil || width < 1 || width > len(head)-2 {
		return layout{}, false
	}
	l := layout{sep: spaces, body: width + 2}
	for _, name := range head[2:l.body] {
		words := strings.Fields(name)
		if len(words) == 0 || isNumber(words[0]) || new(decoder).word(words[0]) != "" {
			return layout{}, false
		}
		l.names = append(l.names, strings.TrimSpace(name))
	}
	return l, true
}

// contents returns the text of a record's cells, or nil if it is malformed.
func (sep separator) contents(record string) []string {
	cells, err := sep.split(nil, record)
	if err != nil {
		return nil
	}
	for j, cell := range cells {
		cells[j] = content(cell)
	}
	return cells
}

// count returns how many of the wanted names the header has.
func (l layout) count(wanted []string) (found int) {
	for _, name := range wanted {
		if len(l.matches(name)) > 0 {
			found++
		}
	}
	return found
}

// matches returns the columns with exactly this name or, if there are none,
// with this name in another letter case.
func (l layout) matches(name string) []int {
	var exact, folded []int
	name = strings.TrimSpace(name)
	for j, have := range l.names {
		if have == name {
			exact = append(exact, j)
		} else if strings.EqualFold(have, name) {
			folded = append(folded, j)
		}
	}
	if exact != nil {
		return exact
	}
	return folded
}

// find returns the place of the one column with a name.
func (l layout) find(name string) (int, error) {
	const shown = 60
	switch at := l.matches(name); len(at) {
	case 0:
		return 0, fmt.Errorf("there is no column %q; the columns are %.40q", name, l.names[:min(len(l.names), shown)])
	case 1:
		return at[0], nil
	default:
		return 0, fmt.Errorf("columns %d and %d are both named %q; rename one", at[0]+1, at[1]+1, name)
	}
}

var unit = regexp.MustCompile(`(?i)^[(\[]?(.*%|pp[mbt]|pct|percent|[\pL]+/[\pL]+[23²³]?|[kcm]?m|ft|deg|°C?|-)[)\]]?$`)

// isUnits reports whether a row has a unit, and no digits but a unit's.
func isUnits(cells []string) bool {
	found := false
	for _, text := range cells {
		if strings.ContainsAny(strings.TrimRight(text, "23)]"), "0123456789") || isNumber(text) {
			return false
		}
		found = found || unit.MatchString(text) && new(decoder).word(text) == ""
	}
	return found
}

// isTotal reports whether a record starts as a spreadsheet's closing row does.
func (l layout) isTotal(record string) bool {
	label := strings.Trim(record[:l.sep.index(record)], `": `)
	return slices.ContainsFunc(totalLabels, func(word string) bool { return len(word) == len(label) && strings.EqualFold(word, label) })
}

var totalLabels = []string{"total", "totals", "grand total", "sum", "mean", "average"}

// hasDecimalCommas judges by the columns that are read or, if they leave it
// open, by all. Commas that separate cells are taken for decimals only on the
// evidence of the columns that are read.
func (l layout) hasDecimalCommas(records []string, decoders []decoder) bool {
	var read, all []string
	for _, record := range records {
		cells := l.sep.contents(record)
		for _, d := range decoders {
			if d.at < len(cells) {
				read = append(read, cells[d.at])
			}
		}
		if l.sep != ',' {
			all = append(all, cells...)
		}
	}
	return decimalMark(slices.Concat(read, all)) == ','
}
