package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/anamorph/anamorph/internal/draw"
)

// couplingTable lists the pairs of variables that the model ties most strongly.
func (s *study) couplingTable() []draw.Table {
	const most = 21 // all pairs of seven
	c := s.model.Coupling()
	if c == nil {
		return nil
	}
	var pairs [][2]int
	for j := range c.Ground {
		for k := range j {
			pairs = append(pairs, [2]int{k, j})
		}
	}
	strength := func(p [2]int) float64 { return math.Abs(c.Ground[p[0]][p[1]]) }
	slices.SortStableFunc(pairs, func(a, b [2]int) int { return cmp.Compare(strength(b), strength(a)) })
	t := draw.Table{
		Title: "Correlations in the model", Header: []string{"Variables", "Of the ground", "Of the noise"}, TextColumns: 1,
		Note: "They are on the latent scale. The ground’s is that of what the surroundings do not already tell.",
	}
	if len(pairs) > most {
		t.Note += fmt.Sprintf(" These are the strongest %d of %d.", most, len(pairs))
	}
	for _, p := range pairs[:min(most, len(pairs))] {
		a, b := p[0], p[1]
		t.Rows = append(t.Rows, draw.Row{Cells: []string{
			s.names.Vars[a] + " and " + s.names.Vars[b], draw.Correlation(c.Ground[a][b]), draw.Correlation(c.Noise[a][b]),
		}})
	}
	return []draw.Table{t}
}
