package par

import (
	"fmt"
	"slices"
	"testing"
)

func TestSpansCoverEveryItemOnce(t *testing.T) {
	for _, n := range []int{0, 1, 7, 8, 9, 1000} {
		visits := make([]int, n)
		err := Spans(n, 8, func(_, lo, hi int) error {
			for i := lo; i < hi; i++ {
				visits[i]++
			}
			return nil
		})
		if err != nil || !slices.Equal(visits, slices.Repeat([]int{1}, n)) {
			t.Errorf("n = %d: visits %v, error %v", n, visits, err)
		}
	}
}

func TestForReturnsTheLowestFailure(t *testing.T) {
	for range 200 {
		err := For(100, func(i int) error {
			if i >= 40 {
				return fmt.Errorf("task %d", i)
			}
			return nil
		})
		if err == nil || err.Error() != "task 40" {
			t.Fatalf("got %v, want task 40", err)
		}
	}
}
