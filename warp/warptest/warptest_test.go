package warptest

import (
	"slices"
	"testing"
)

func TestEveryKindKeepsTheContract(t *testing.T) {
	cases := Cases()
	if missing := Uncovered(cases); len(missing) > 0 {
		t.Errorf("kinds without a case: %v", missing)
	}
	for _, c := range cases {
		t.Run(c.Warping.Spec().String(), func(t *testing.T) { Check(t, c) })
	}
}

func TestAKindWithoutACaseIsFound(t *testing.T) {
	cases := slices.DeleteFunc(Cases(), func(c Case) bool { return c.Warping.Spec().Kind == "softplus" })
	if got := Uncovered(cases); !slices.Equal(got, []string{"softplus"}) {
		t.Errorf("got %v, want softplus alone", got)
	}
}
