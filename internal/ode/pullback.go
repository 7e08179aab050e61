package ode

import (
	"slices"

	"github.com/anamorph/anamorph/internal/vec"
)

// Pullback solves as Solve does, and then turns dy from a gradient with respect
// to the state at time 1 into one with respect to the state at time 0, while the
// field collects the gradient of its parameters. It differentiates the very
// steps that were taken, so the gradient is exact at any tolerance.
func (s *Solver) Pullback(f Field, y, dy []float64, n int, control Control) error {
	s.tape.reset(true)
	if err := s.solve(f, y, n, control); err != nil {
		return err
	}
	for _, r := range slices.Backward(s.tape.steps) {
		s.pullStep(dy, r)
	}
	return nil
}

// pullStep carries dy from the end of a step to its start.
func (s *Solver) pullStep(dy []float64, r record) {
	rows := s.tape.rows[r.firstRow:][:r.count]
	lanes := vec.Padded(r.count)
	size := s.cols * lanes
	// Panel i is the gradient of stage i's state; the last stage is the result.
	panel := func(i int) []float64 { return s.work[i*size:][:size] }
	sum := panel(stages)
	s.gather(panel(stages-1), dy, rows)
	for i := stages - 2; i >= 0; i-- {
		later := s.mix[:stages-1-i]
		for j := range later {
			later[j] = r.h * weight[i+1+j][i]
		}
		vec.Combine(sum, vec.Row(later), s.work[(i+1)*size:], size)
		s.field.Pullback(panel(i), sum, s.tape.states[r.firstState+i*size:][:size], r.t+r.h*node[i], lanes)
	}
	for i := range s.mix {
		s.mix[i] = 1
	}
	vec.Combine(sum, vec.Row(s.mix[:]), s.work, size)
	s.scatter(dy, sum, rows)
}

// A tape remembers the steps of a solve, with the states of all their stages
// but the last.
type tape struct {
	on     bool
	steps  []record
	rows   []int
	states []float64
}

// A record is one step of one group, and its place on the tape.
type record struct {
	t, h            float64
	firstRow, count int
	firstState      int
}

func (p *tape) reset(on bool) {
	*p = tape{on, p.steps[:0], p.rows[:0], p.states[:0]}
}

func (p *tape) keepState(state []float64) {
	if p.on {
		p.states = append(p.states, state...)
	}
}

// keepStep closes the step whose states, of the given size, were just kept. A
// step that stood for no row is forgotten.
func (p *tape) keepStep(t, h float64, rows []int, size int) {
	if !p.on {
		return
	}
	first := len(p.states) - (stages-1)*size
	if slices.Max(rows) == rejected {
		p.states = p.states[:first]
		return
	}
	p.steps = append(p.steps, record{t, h, len(p.rows), len(rows), first})
	p.rows = append(p.rows, rows...)
}
