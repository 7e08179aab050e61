package table

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// maxTitleLines is how far down the header may be.
const maxTitleLines = 100

// A layout says how a table is written.
type layout struct {
	sep   separator
	names []string
	// header and body are the numbers of the header's record and of the one after it.
	header, body int
	// described says that a name may be followed by a description, as in Geo-EAS.
	described bool
}

// findLayout finds the header in a table's first records: the first that has
// the wanted names or, failing that, comes nearest to them.
func findLayout(head, wanted []string) (layout, error) {
	if strings.Contains(head[0], "\x00") {
		return layout{}, errors.New("this is not a text table, an xlsx workbook or a Parquet file; if it is UTF-16 without a byte-order mark, pass --encoding utf-16le")
	}
	// A single column that starts with a whole number and a word looks like Geo-EAS.
	single := layout{names: spaces.contents(head[0])}
	if l, ok := geoEAS(head); ok && l.count(wanted) >= single.count(wanted) {
		return l, nil
	}
	best, most := layout{}, -1
	// Semicolons come first so that a single column may have decimal commas.
	for _, separators := range []string{";,\t|", " "} {
		for l := range headers(head, separators) {
			if l.header > best.header && most == 2*len(wanted) && best.fits(head) {
				break
			}
			score := l.score(wanted)
			wider := l.header == best.header && l.sep != spaces && len(l.names) > len(best.names)
			if score > most || score == most && (wider || score == 2*len(wanted) && !best.fits(head) && l.fits(head)) {
				best, most = l, score
			}
		}
		if most == 2*len(wanted) {
			break
		}
	}
	return best, nil
}

// headers yields the ways to read each of the first records as a header, also
// without the # that NumPy puts before one.
func headers(head []string, separators string) iter.Seq[layout] {
	return func(yield func(layout) bool) {
		for i, record := range head[:min(len(head), maxTitleLines)] {
			for _, text := range slices.Compact([]string{record, strings.TrimPrefix(record, "#")}) {
				for _, sep := range []separator(separators) {
					if !yield(layout{sep: sep, names: sep.contents(text), header: i, body: i + 1}) {
						return
					}
				}
			}
		}
	}
}

// fits reports whether one of the next two records has as many cells as the header.
func (l layout) fits(head []string) bool {
	next := head[l.body:min(len(head), l.body+2)]
	return slices.ContainsFunc(next, func(record string) bool {
		return !isRemark(record) && len(l.sep.contents(record)) == len(l.names)
	})
}

// score gives 2 for each wanted name that the header has, and 1 for each that it nearly has.
func (l layout) score(wanted []string) (score int) {
	for _, name := range wanted {
		if len(l.matches(name)) > 0 {
			score += 2
		} else if len(l.names) > 1 && nearest(name, l.names[:min(len(l.names), 500)]) != nil {
			score++
		}
	}
	return score
}

// geoEASWidth returns the count at the start of the second line, or 0.
func geoEASWidth(head []string) int {
	if len(head) < 2 {
		return 0
	}
	text := trimBlanks(head[1])
	width, _ := strconv.Atoi(text[:spaces.index(text)])
	return max(0, width)
}

// geoEAS reads GSLIB's header: a title, the number of columns, and a line for each name.
func geoEAS(head []string) (layout, bool) {
	width := geoEASWidth(head)
	if width < 1 || width > len(head)-2 {
		return layout{}, false
	}
	l := layout{sep: spaces, body: width + 2, described: true}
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
// with this name in another letter case or spacing or, failing that, before a description.
func (l layout) matches(name string) []int {
	var exact, folded, described []int
	name = strings.TrimSpace(name)
	loose := unwrap(name)
	for j, have := range l.names {
		if have == name {
			exact = append(exact, j)
		} else if strings.EqualFold(unwrap(have), loose) {
			folded = append(folded, j)
		} else if end := strings.IndexAny(have, " \t,:"); l.described && end > 0 && strings.EqualFold(have[:end], name) {
			described = append(described, j)
		}
	}
	switch {
	case exact != nil:
		return exact
	case folded == nil && len(described) == 1:
		return described
	}
	return folded
}

// unwrap gives a name single spaces in place of its line breaks and other blanks.
func unwrap(name string) string {
	if !strings.ContainsFunc(name, unicode.IsSpace) {
		return name
	}
	return strings.Join(strings.Fields(name), " ")
}

// find returns the place of the one column with a name.
func (l layout) find(name string) (int, error) {
	switch at := l.matches(name); len(at) {
	case 0:
		return 0, noSuch("column", name, l.names)
	case 1:
		return at[0], nil
	default:
		return 0, fmt.Errorf("columns %d and %d are both named %q; rename one", at[0]+1, at[1]+1, name)
	}
}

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
