package grid_test

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/anamorph/anamorph/internal/grid"
)

func TestThroughFindsAShuffledGridWithHoles(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, spec := range []string{"0.3:5.1:0.1", "500005:500995:10,5200000.1:5200020.1:0.4", "-6:6:1.5,-3:-1:1,7:7:1", "0:9:3,0:40:5,-2:2:0.25"} {
		want, _ := grid.Parse(spec)
		all, places := want.Nodes(0, want.Len()), make([][]float64, len(want))
		kept := append([]int{0, want.Len() - 1}, random.Perm(want.Len())[:want.Len()/2]...)
		for k := range places {
			for _, node := range kept {
				places[k] = append(places[k], all[k][node]*(1+2e-16*float64(random.IntN(3))))
			}
		}
		got, nodes, err := grid.Through(places)
		if err != nil || got.String() != spec {
			t.Fatalf("%s gave %v, %v", spec, got, err)
		}
		for i, node := range nodes {
			if node != kept[i] {
				t.Fatalf("%s has node %d in place of %d", spec, node, kept[i])
			}
		}
	}
}

func TestThroughTakesRoundedDegrees(t *testing.T) {
	var lon []float64
	for i := range 5000 {
		if i < 40 || i > 300 {
			lon = append(lon, math.Round(1e5*(6+float64(i)/1200))/1e5)
		}
	}
	if g, _, err := grid.Through([][]float64{lon}); err != nil || g.Len() != 5000 || math.Abs(1200*g[0].Step-1) > 1e-5 {
		t.Errorf("got %v, %v", g, err)
	}
}

func TestThroughRefuses(t *testing.T) {
	for want, places := range map[string][][]float64{
		"not evenly spaced":          {{0, 1, 2}, {0, 1, 2.3}},
		"only 3 of the 10201 cells":  {{0, 1, 100}, {0, 99, 100}},
		"its values are not evenly ": {{-1e308, 1e308}},
	} {
		if _, _, err := grid.Through(places); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
