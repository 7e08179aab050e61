package cli

import (
	"fmt"
	"slices"
	"strings"
)

func (m *model) printCoupling(p *page) {
	c := m.Spatial.process.Coupling()
	if c == nil {
		return
	}
	p.line("\nCorrelations on the latent scale: the ground's below the diagonal, and the noise's above it")
	p.line("  \t %s", strings.Join(m.Vars, "\t "))
	for j, name := range m.Vars {
		cells := make([]string, len(m.Vars))
		for k, r := range slices.Concat(c.Ground[j][:j], c.Noise[j][j:]) {
			if k != j {
				cells[k] = fmt.Sprintf("% .2f", r)
			}
		}
		p.line("  %s\t%s", name, strings.Join(cells, "\t"))
	}
	var facts []string
	for j, l := range c.Loans {
		if len(l.From) > 0 {
			facts = append(facts, fmt.Sprintf("At the samples that lack it, %s borrows from %s.", m.Vars[j], strings.Join(m.varNames(l.From), ", ")))
		}
	}
	if w := c.Whole; w != nil {
		relation := map[bool]string{true: "to", false: "to at most"}[w.Filled]
		facts = append(facts, fmt.Sprintf("%s are parts of a whole: their means and realizations sum %s %.0f.", strings.Join(m.varNames(w.Parts), ", "), relation, w.Total))
	}
	if facts != nil {
		p.line("\n%s", strings.Join(facts, "\n"))
	}
}
