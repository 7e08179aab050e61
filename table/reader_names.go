package table

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// noSuch says that a column or a sheet is missing, and which names come nearest.
func noSuch(what, name string, names []string) error {
	const shown = 60
	all := fmt.Sprintf("%ss are %.40q", what, names[:min(len(names), shown)])
	if len(names) > shown {
		all += fmt.Sprintf(" and %d more", len(names)-shown)
	}
	near := nearest(name, names)
	if near == nil {
		return fmt.Errorf("there is no %s %q; the %s", what, name, all)
	}
	for i := range near {
		near[i] = fmt.Sprintf("%.60q", near[i])
	}
	return fmt.Errorf("there is no %s %q; did you mean %s? The %s", what, name, strings.Join(near, " or "), all)
}

// nearest returns up to three names that tie as the likeliest to be meant.
func nearest(name string, names []string) (near []string) {
	name = strings.ToLower(strings.TrimSpace(name))
	length := utf8.RuneCountInString(name)
	least := min(length-1, 1+length/4)
	for _, have := range names {
		distance := nameDistance(name, strings.ToLower(have))
		if distance < least {
			least, near = distance, nil
		}
		if distance == least && len(near) < 3 && !slices.Contains(near, have) {
			near = append(near, have)
		}
	}
	return near
}

// nameDistance is the edit distance, but 0 if one name is a word of the other,
// as Cd is of Cd_ppm, and 1 for a short form or for letters in another order.
func nameDistance(a, b string) int {
	const longest, far = 200, 1000
	if len(a) > len(b) {
		a, b = b, a
	}
	if a == "" || len(b) > longest {
		return far
	}
	words := strings.FieldsFunc(b, func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) })
	letters := func(s string) []rune { return slices.Sorted(slices.Values([]rune(s))) }
	switch {
	case slices.Contains(words, a):
		return 0
	case len(a) > 2 && strings.HasPrefix(b, a), len(a) == len(b) && slices.Equal(letters(a), letters(b)):
		return 1
	}
	return levenshtein.ComputeDistance(a, b)
}
