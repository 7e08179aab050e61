// Package ode integrates dy/dt = f(t, y) over [0, 1] for many rows at once, by
// the adaptive 5(4) pair of Dormand and Prince (1980), and differentiates the
// solution.
//
// Each row has its own time and step, set by its own error estimate, so its
// result is the same whichever rows travel with it. Steps are powers of two that
// divide the row's time. Rows therefore often take the very same step, and those
// that do go through the field together, which then handles time once for all.
//
// A state of n rows is a panel: its columns of n values, one after another.
package ode

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/anamorph/anamorph/internal/vec"
)

// A Field is the right-hand side f. It must treat each row on its own.
type Field interface {
	// Velocity sets v = f(t, y) for panels of n rows.
	Velocity(v, y []float64, t float64, n int)
	// Pullback sets dy = (∂f/∂y)ᵀ dv, and adds (∂f/∂θ)ᵀ dv to a gradient that
	// the field keeps for its own parameters θ.
	Pullback(dy, dv, y []float64, t float64, n int)
}

const (
	minStep  = 0x1p-30
	maxSteps = 2000 // for one row, rejected steps included
)

// A Control sets the steps of a solve.
type Control struct {
	// Tolerance bounds, in each step, the root mean square of error/(1 + |y|) over a row's columns.
	Tolerance float64
	// FirstStep is the step that every row tries first, a power of two up to 1.
	FirstStep float64
}

// The causes of a failed solve.
var (
	ErrNotFinite = errors.New("the velocity is not finite")
	ErrTooSteep  = errors.New("the field is too steep for the tolerance")
)

// An Error tells which row could not be integrated, and how far it came.
type Error struct {
	Row   int
	Time  float64
	Cause error
}

func (e *Error) Error() string {
	return fmt.Sprintf("the ODE solve failed at time %.3g of 1: %v", e.Time, e.Cause)
}

func (e *Error) Unwrap() error { return e.Cause }

// A Solver holds the memory of a solve, to be used again by the next one. The
// zero value is ready. It serves one goroutine at a time.
type Solver struct {
	field   Field
	control Control
	n, cols int
	y       []float64 // the caller's panel
	slope   []float64 // f(t, y) of every row: a step's last stage is the next one's first
	clocks  []clock
	group   []int // the rows that take the current step
	work    []float64
	norms   []float64
	mix     [stages]float64 // the weights of the current sum of panels
	tape    tape
}

// A clock is one row's progress.
type clock struct {
	t, h  float64
	steps int
}

// Solve carries the panel y of n rows from time 0 to time 1, in place.
func (s *Solver) Solve(f Field, y []float64, n int, control Control) error {
	s.tape.reset(false)
	return s.solve(f, y, n, control)
}

func (s *Solver) solve(f Field, y []float64, n int, control Control) error {
	if n == 0 {
		return nil
	}
	s.field, s.y, s.n, s.cols, s.control = f, y, n, len(y)/n, control
	s.start()
	for {
		t, h := s.nextGroup()
		if t == 1 {
			return nil
		}
		if err := s.step(t, h); err != nil {
			return err
		}
	}
}

// Steps counts the steps that all rows tried in the last solve.
func (s *Solver) Steps() (count int) {
	for _, c := range s.clocks {
		count += c.steps
	}
	return count
}

// start sets every row's clock and first slope.
func (s *Solver) start() {
	s.clocks = resize(s.clocks, s.n)
	for i := range s.clocks {
		s.clocks[i] = clock{h: s.control.FirstStep}
	}
	s.nextGroup()
	lanes := vec.Padded(s.n)
	size := s.cols * lanes
	s.slope = resize(s.slope, len(s.y))
	s.work = resize(s.work, (stages+3)*size)
	y, v := s.work[:size], s.work[size:2*size]
	s.gather(y, s.y, s.group)
	s.field.Velocity(v, y, 0, lanes)
	s.scatter(s.slope, v, s.group)
}

// nextGroup collects the rows that are furthest behind and, among those, want
// the longest step. Serving them first lets the others catch up and merge.
func (s *Solver) nextGroup() (t, h float64) {
	t, s.group = 1, s.group[:0]
	for i, c := range s.clocks {
		if c.t < t || c.t == t && c.h > h {
			t, h, s.group = c.t, c.h, s.group[:0]
		}
		if c.t == t && c.h == h {
			s.group = append(s.group, i)
		}
	}
	return t, h
}

// advance moves a clock on after a step whose squared error, as a share of the
// tolerance, was given. It reports whether the step stands. Halving a step
// divides the error by 2⁵, and so its square by 1024.
func (c *clock) advance(squared float64) (accepted bool, err error) {
	const safe = 0.35 // the usual safety factor on the step, 0.9, to the tenth power
	c.steps++
	switch {
	case !(squared <= math.MaxFloat64):
		return false, ErrNotFinite
	case c.steps > maxSteps || c.h < minStep:
		return false, ErrTooSteep
	case squared > 1:
		for range 3 {
			if squared > safe {
				c.h, squared = c.h/2, squared/1024
			}
		}
		return false, nil
	}
	c.t += c.h
	if squared*1024 < safe && int64(c.t/c.h)%2 == 0 {
		c.h *= 2
	}
	return true, nil
}

// gather copies rows of a full panel into a small one that is padded to whole
// vectors. The padding and the rows marked as rejected are zero.
func (s *Solver) gather(dst, src []float64, rows []int) {
	lanes, all := vec.Padded(len(rows)), s.isAll(rows)
	if !all || lanes > s.n {
		clear(dst)
	}
	for c := range s.cols {
		to, from := dst[c*lanes:][:len(rows)], src[c*s.n:][:s.n]
		if all {
			copy(to, from)
			continue
		}
		for j, i := range rows {
			if i != rejected {
				to[j] = from[i]
			}
		}
	}
}

// scatter undoes gather, leaving out the rows marked as rejected.
func (s *Solver) scatter(dst, src []float64, rows []int) {
	lanes, all := vec.Padded(len(rows)), s.isAll(rows)
	for c := range s.cols {
		to, from := dst[c*s.n:][:s.n], src[c*lanes:][:len(rows)]
		if all {
			copy(to, from)
			continue
		}
		for j, i := range rows {
			if i != rejected {
				to[i] = from[j]
			}
		}
	}
}

// isAll reports whether a group has every row, as it mostly does in a smooth field.
func (s *Solver) isAll(rows []int) bool { return len(rows) == s.n && !slices.Contains(rows, rejected) }

// resize returns a slice of n values, in the memory of s if that is enough.
func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
