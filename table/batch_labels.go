package table

import (
	"slices"
	"strings"
)

// Labels numbers the distinct texts of a column from 0, and returns each row's
// number. The batch must have its cells, as that of [Reader.All] does.
func (b *Batch) Labels(name string) ([]int, error) {
	at, err := b.reader.find(name)
	if err != nil {
		return nil, b.Fault(-1, -1, err)
	}
	labels, numbers := make([]int, b.Rows()), make(map[string]int)
	var cells []cell
	for i := range labels {
		cells = b.cells(cells[:0], i)
		text := strings.TrimSpace(cells[at].String())
		if _, seen := numbers[text]; !seen {
			numbers[text] = len(numbers)
		}
		labels[i] = numbers[text]
	}
	return labels, nil
}

// LabelColumns names the columns that were not asked for, and whose first rows
// could label groups: they repeat, and none is a number with a fraction.
func (b *Batch) LabelColumns() (names []string) {
	r := b.reader
	rows, uses := make([][]cell, min(b.Rows(), headRows)), make(map[string]int)
	for i := range rows {
		rows[i] = b.cells(nil, i)
	}
	for _, name := range r.names {
		uses[name]++
	}
	for at, name := range r.names {
		asked := slices.ContainsFunc(r.decoders, func(d decoder) bool { return d.at == at })
		if name != "" && uses[name] == 1 && !asked && couldLabel(rows, at) {
			names = append(names, name)
		}
	}
	return names
}

func couldLabel(rows [][]cell, at int) bool {
	texts := make(map[string]bool)
	for _, row := range rows {
		text := strings.TrimSpace(row[at].String())
		if _, fraction, _ := strings.Cut(strings.ReplaceAll(text, ",", "."), "."); strings.Trim(fraction, "0") != "" && isNumber(text) {
			return false
		}
		texts[text] = true
	}
	return len(texts) < len(rows)
}
