package cols

import (
	"reflect"
	"testing"
)

func TestAbsentColumnsStayAbsent(t *testing.T) {
	table := [][]int8{{1, 2, 3}, nil}
	for name, c := range map[string]struct{ got, want [][]int8 }{
		"PickRows": {PickRows(table, []int{2, 0}), [][]int8{{3, 1}, nil}},
		"View":     {View(table, 1, 3), [][]int8{{2, 3}, nil}},
		"Clone":    {Clone(table), table},
		"nil":      {Clone[int8](nil), nil},
	} {
		if !reflect.DeepEqual(c.got, c.want) {
			t.Errorf("%s gave %v, want %v", name, c.got, c.want)
		}
	}
}

func TestOnlyViewSharesMemory(t *testing.T) {
	table := New(1, 3)
	Clone(table)[0][0], PickRows(table, Sequence(3))[0][1], View(table, 2, 3)[0][0] = 1, 1, 1
	if want := [][]float64{{0, 0, 1}}; !reflect.DeepEqual(table, want) {
		t.Errorf("got %v, want %v", table, want)
	}
}
