package table_test

import "testing"

// As numbers, the plots 1.10 and 1.1 would be one.
func TestSheetKeepsDigitsAmongLabels(t *testing.T) {
	book := readFile(t, convert(t, "plot,V\n1.10,1\n1.1,2\n1A2,3\n1D2,4\n", ".xlsx"))
	check(t, texts(t, book, "plot")["plot"], []string{"1.10", "1.1", "1A2", "1D2"})
}
