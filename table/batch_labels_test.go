package table

import (
	"slices"
	"strings"
	"testing"
)

func TestLabels(t *testing.T) {
	const text = "id;hole;zone;depth;v\n1;DH 1;7;0,5;1\n2;\"DH 1\";7;1,5;1\n3;DH2;;0,5;2\n4; DH 1 ;8;1,5;2\n"
	r, err := NewReader(strings.NewReader(text), "holes.csv", Options{Columns: []Column{{Name: "v"}}})
	if err != nil {
		t.Fatal(err)
	}
	b, err := r.All(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if got := b.LabelColumns(); !slices.Equal(got, []string{"hole", "zone"}) {
		t.Errorf("the label columns are %q", got)
	}
	for name, want := range map[string][]int{"HOLE": {0, 0, 1, 0}, "zone": {0, 0, 1, 2}} {
		if got, err := b.Labels(name); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s has the labels %v, %v", name, got, err)
		}
	}
}
