package optim

import "math"

// The weak Wolfe conditions: a step gains this share of what the slope
// promises, and ends where the slope has flattened to this share. The strong
// form cannot be met across a kink (Lewis and Overton 2013).
const (
	sufficientGain = 1e-4
	flattening     = 0.9
	maxTrials      = 30
)

// sample is the objective and its slope a given step along the search path.
type sample struct{ step, f, slope float64 }

// outcome says how a line search ended.
type outcome struct {
	moved    bool // minimizer.best holds a lower point
	cutShort bool // by a bound, or by a region where the objective is undefined
	turned   bool // the nearest rejected point slopes uphill
}

// search looks along the direction, bent to stay in the box, for a Wolfe
// point. It gives up on a bracket that can gain far less than negligible.
func (m *minimizer) search(step, negligible float64) (outcome, error) {
	var found outcome
	origin := sample{0, m.at.f, m.slope(m.at)}
	low, high := origin, sample{step: math.Inf(1)}
	corner := m.firstCorner()
	for trial := range maxTrials {
		promised := m.place(step)
		if err := m.evaluate(&m.trial); err != nil {
			return found, err
		}
		s := sample{step, m.trial.f, m.slope(m.trial)}
		// The step to the first bound may be too short to show in the value,
		// and is still worth taking, since it changes what is free.
		level := step == corner && s.f <= low.f+1e-14*math.Abs(low.f)
		if level || s.f < low.f && s.f <= origin.f+sufficientGain*promised {
			m.best, m.trial = m.trial, m.best
			found.moved = true
			if flat := s.slope >= flattening*origin.slope; flat || step >= corner {
				found.cutShort = step >= corner
				return found, nil
			}
			low = s
		} else {
			high = s
			found.cutShort = math.IsInf(s.f, 1)
			found.turned = !found.cutShort && s.slope >= 0
		}
		switch step = next(low, high); {
		case high.step > corner && !math.IsInf(high.step, 1) && (trial >= 2 || step > corner && trial == 1):
			step = corner // only the straight part of the path is sure to descend
		case (high.step-low.step)*-origin.slope < 1e-3*negligible:
			return found, nil
		}
	}
	return found, nil
}

// next picks a step beyond low and short of high: the minimum of the cubic
// through both (Nocedal and Wright, equation 3.59), kept off the ends.
func next(low, high sample) float64 {
	width := high.step - low.step
	switch {
	case math.IsInf(width, 1):
		return 4 * low.step
	case math.IsInf(high.f, 1):
		return low.step + width/4
	}
	d1 := low.slope + high.slope - 3*(high.f-low.f)/width
	d2 := math.Sqrt(d1*d1 - low.slope*high.slope)
	share := 1 - (high.slope+d2-d1)/(high.slope-low.slope+2*d2)
	if math.IsNaN(share) {
		share = 0.5
	}
	return low.step + width*min(max(share, 0.1), 0.7)
}

// reach returns the step at which variable i meets a bound, and that bound.
func (m *minimizer) reach(i int) (step, bound float64) {
	switch d := m.direction[i]; {
	case d < 0:
		return (m.Lower[i] - m.at.x[i]) / d, m.Lower[i]
	case d > 0:
		return (m.Upper[i] - m.at.x[i]) / d, m.Upper[i]
	}
	return math.Inf(1), 0
}

// firstCorner returns the step at which the path first bends.
func (m *minimizer) firstCorner() float64 {
	corner := math.Inf(1)
	for i := range m.direction {
		if step, _ := m.reach(i); step > 0 {
			corner = min(corner, step)
		}
	}
	return corner
}

// place puts the trial point a step along the path and returns the change in
// value that the gradient at the origin promises there.
func (m *minimizer) place(step float64) (promised float64) {
	for i, x := range m.at.x {
		m.trial.x[i] = min(max(x+step*m.direction[i], m.Lower[i]), m.Upper[i])
		if reach, bound := m.reach(i); step >= reach {
			m.trial.x[i] = bound
		}
		promised += m.at.grad[i] * (m.trial.x[i] - x)
	}
	return promised
}

// slope returns the derivative along the path as it leaves p.
func (m *minimizer) slope(p point) (slope float64) {
	for i, d := range m.direction {
		if !m.blocked(p.x, i, d) {
			slope += p.grad[i] * d
		}
	}
	return slope
}
