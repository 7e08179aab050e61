// Package optim minimizes a function within a box by limited-memory BFGS.
//
// Each iteration holds the variables that the gradient presses against a
// bound, takes the quasi-Newton direction in the others, and searches along
// that direction's projection onto the box.
package optim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Problem is a function to minimize and the box to search.
type Problem struct {
	// Eval returns the value at x and overwrites grad with the gradient. It
	// must neither change nor keep x. A value or gradient that is not finite
	// means that the step went too far; an error ends the search.
	Eval func(x, grad []float64) (float64, error)
	// Lower and Upper bound x. A nil slice or an infinite entry is no bound.
	Lower, Upper []float64
}

// Settings say when to stop. Zero values are defaults that suit an objective
// of order 1, such as a mean log-likelihood.
type Settings struct {
	MaxIterations int // default 500
	Memory        int // steps remembered; default 20
	// GradientTolerance bounds the largest derivative in a variable that is
	// free to move. The default is 1e-6.
	GradientTolerance float64
	// ValueTolerance bounds the gain, relative to max(1, |f|), in each of
	// three iterations in a row. The default is 1e-9.
	ValueTolerance float64
	// Enough, unless nil, sees x after each iteration, and ends the search by
	// returning true. It must neither change nor keep x.
	Enough func(x []float64) bool
}

// Result is the best point found and how the search ended.
type Result struct {
	X                       []float64
	F                       float64
	Iterations, Evaluations int
	Converged               bool
	Reason                  string
}

// ErrStart reports a start that gives no direction to search in.
var ErrStart = errors.New("the objective or its gradient is not finite at the start")

// patience is how many negligible gains in a row end the search. One alone is
// common in a curved valley.
const patience = 3

// point is a position with its value and gradient.
type point struct {
	x, grad []float64
	f       float64
}

func newPoint(n int) point { return point{x: make([]float64, n), grad: make([]float64, n)} }

type minimizer struct {
	Problem
	Settings
	ctx                     context.Context
	at, trial, best         point
	direction               []float64
	free                    []float64 // 1 for a variable that may move, else 0
	history                 history
	iterations, evaluations int
}

// Minimize searches from start, which it first moves into the box. With an
// error from Eval or ctx it also returns the best point so far.
func Minimize(ctx context.Context, p Problem, start []float64, s Settings) (Result, error) {
	n := len(start)
	if err := p.fillBounds(n); err != nil {
		return Result{}, err
	}
	s.MaxIterations = cmp.Or(s.MaxIterations, 500)
	s.GradientTolerance = cmp.Or(s.GradientTolerance, 1e-6)
	s.ValueTolerance = cmp.Or(s.ValueTolerance, 1e-9)
	m := minimizer{
		Problem: p, Settings: s, ctx: ctx,
		at: newPoint(n), trial: newPoint(n), best: newPoint(n),
		direction: make([]float64, n), free: make([]float64, n),
		history: history{limit: cmp.Or(s.Memory, 20)},
	}
	for i, v := range start {
		m.at.x[i] = min(max(v, p.Lower[i]), p.Upper[i])
	}
	converged, reason, err := m.run()
	if err != nil {
		reason = err.Error()
	}
	return Result{m.at.x, m.at.f, m.iterations, m.evaluations, converged, reason}, err
}

func (p *Problem) fillBounds(n int) error {
	if p.Lower == nil {
		p.Lower = slices.Repeat([]float64{math.Inf(-1)}, n)
	}
	if p.Upper == nil {
		p.Upper = slices.Repeat([]float64{math.Inf(1)}, n)
	}
	if len(p.Lower) != n || len(p.Upper) != n {
		return fmt.Errorf("%d lower and %d upper bounds for %d variables", len(p.Lower), len(p.Upper), n)
	}
	for i, lower := range p.Lower {
		if !(lower <= p.Upper[i]) {
			return fmt.Errorf("variable %d has the empty range [%g, %g]", i, lower, p.Upper[i])
		}
	}
	return nil
}

func (m *minimizer) run() (converged bool, reason string, err error) {
	if err := m.evaluate(&m.at); err != nil {
		return false, "", err
	}
	if math.IsInf(m.at.f, 1) {
		return false, "", ErrStart
	}
	for stalls := 0; ; {
		switch {
		case m.markFree() <= m.GradientTolerance:
			return true, "the gradient vanishes", nil
		case stalls == patience:
			return true, "the value has stopped improving", nil
		case m.iterations >= m.MaxIterations:
			return false, "the iteration limit was reached", nil
		}
		negligible := m.ValueTolerance * max(1, math.Abs(m.at.f))
		found, err := m.search(m.aim(), negligible)
		if err != nil {
			return false, "", err
		}
		if !found.moved {
			if len(m.history.pairs) > 0 {
				m.history.forget() // try once more, straight downhill
				continue
			}
			if found.turned {
				return true, "the slope changes sign within a negligible step", nil
			}
			return false, "no step downhill lowers the value", nil
		}
		// A step cut short by a bound or by an undefined region gains little
		// without being near a minimum.
		if m.at.f-m.best.f > negligible {
			stalls = 0
		} else if !found.cutShort {
			stalls++
		}
		m.history.remember(m.at, m.best)
		m.at, m.best = m.best, m.at
		m.iterations++
		if m.Enough != nil && m.Enough(m.at.x) {
			return true, "the caller has seen enough", nil
		}
	}
}

// evaluate fills in p's gradient and value, which is +Inf if p is unusable.
func (m *minimizer) evaluate(p *point) (err error) {
	if err := m.ctx.Err(); err != nil {
		return err
	}
	m.evaluations++
	clear(p.grad)
	p.f, err = m.Eval(p.x, p.grad)
	if all := p.f + floats.Sum(p.grad); math.IsNaN(all) || math.IsInf(all, 0) {
		p.f = math.Inf(1)
	}
	return err
}

// blocked reports whether variable i of x sits on the bound that heading
// points at.
func (m *minimizer) blocked(x []float64, i int, heading float64) bool {
	return heading <= 0 && x[i] == m.Lower[i] || heading >= 0 && x[i] == m.Upper[i]
}

// markFree finds the variables that can move downhill and returns the largest
// derivative among them.
func (m *minimizer) markFree() (steepest float64) {
	for i, g := range m.at.grad {
		m.free[i] = 0
		if !m.blocked(m.at.x, i, -g) {
			m.free[i] = 1
			steepest = max(steepest, math.Abs(g))
		}
	}
	return steepest
}

// aim sets the search direction and returns the first step to try along it.
func (m *minimizer) aim() (step float64) {
	floats.MulTo(m.direction, m.at.grad, m.free)
	floats.Scale(-1, m.direction)
	if m.history.solve(m.direction, m.free) {
		return 1
	}
	return min(1, 1/floats.Norm(m.direction, 2))
}
