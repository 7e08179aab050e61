package table

import (
	"slices"
	"strings"
)

// Labels numbers the distinct texts of a column from 0, and returns each row's
// number. The batch must have its text, as that of [Reader.All] does.
func (b *Batch) Labels(name string) ([]int, error) {
	at, err := b.reader.find(name)
	if err != nil {
		return nil, b.Fault(-1, -1, err)
	}
	labels, _ := b.label(at, b.Rows())
	return labels, nil
}

// label numbers the texts in the first rows of the table's column at.
func (b *Batch) label(at, rows int) (labels []int, numbers map[string]int) {
	labels, numbers = make([]int, rows), make(map[string]int)
	var cells []cell
	for i := range labels {
		cells = b.cells(cells[:0], i)
		text := strings.TrimSpace(cells[at].String())
		if _, seen := numbers[text]; !seen {
			numbers[text] = len(numbers)
		}
		labels[i] = numbers[text]
	}
	return labels, numbers
}

// LabelColumns names the columns that were not asked for, and whose first rows
// could label groups: they repeat, and none is a number with a fraction.
func (b *Batch) LabelColumns() (names []string) {
	r, rows := b.reader, min(b.Rows(), headRows)
	for at, name := range r.names {
		if len(r.matches(name)) != 1 || slices.ContainsFunc(r.decoders, func(d decoder) bool { return d.at == at }) {
			continue
		}
		_, texts := b.label(at, rows)
		suits := len(texts) < rows && name != ""
		for text := range texts {
			_, fraction, _ := strings.Cut(strings.ReplaceAll(text, ",", "."), ".")
			suits = suits && (strings.Trim(fraction, "0") == "" || !isNumber(text))
		}
		if suits {
			names = append(names, name)
		}
	}
	return names
}
