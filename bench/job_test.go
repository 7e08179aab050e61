package main

import (
	"math"
	"testing"
)

func TestWithinRefusesWhatDiffers(t *testing.T) {
	ours, agree := []float64{1, 100}, within(1e-3)
	if err := agree(ours, []float64{1.001, 100.1}); err != nil {
		t.Error(err)
	}
	for _, theirs := range [][]float64{nil, {1}, {1, 100.2}, {math.NaN(), 100}, {1, math.Inf(1)}} {
		if agree(ours, theirs) == nil {
			t.Errorf("%v passed for %v", theirs, ours)
		}
	}
}
