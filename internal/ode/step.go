package ode

import "github.com/anamorph/anamorph/internal/vec"

// stages counts the slopes of a step. The last is taken at the step's result,
// and serves only the error estimate and the next step.
const stages = 7

// The Butcher tableau: stage i is at time t + h·node[i] and at the state
// y + h·Σⱼ weight[i][j]·slope[j]. The error estimate is h·Σⱼ defect[j]·slope[j].
var (
	node   = [stages]float64{0, 1. / 5, 3. / 10, 4. / 5, 8. / 9, 1, 1}
	weight = [stages][stages - 1]float64{
		{},
		{1. / 5},
		{3. / 40, 9. / 40},
		{44. / 45, -56. / 15, 32. / 9},
		{19372. / 6561, -25360. / 2187, 64448. / 6561, -212. / 729},
		{9017. / 3168, -355. / 33, 46732. / 5247, 49. / 176, -5103. / 18656},
		{35. / 384, 0, 500. / 1113, 125. / 192, -2187. / 6784, 11. / 84},
	}
	defect = [stages]float64{71. / 57600, 0, -71. / 16695, 71. / 1920, -17253. / 339200, 22. / 525, -1. / 40}
)

// rejected replaces, in a group, a row whose step did not stand.
const rejected = -1

// step tries the step from t to t + h on the current group.
func (s *Solver) step(t, h float64) error {
	lanes := vec.Padded(len(s.group))
	size := s.cols * lanes
	panel := func(i int) []float64 { return s.work[i*size:][:size] }
	// Panel 0 is the start and panel 1+i is slope i, so that each stage is one
	// weighted sum of the panels before it.
	start, state, estimate := panel(0), panel(stages+1), panel(stages+2)
	s.gather(start, s.y, s.group)
	s.gather(panel(1), s.slope, s.group)
	copy(state, start)
	for i := 1; i < stages; i++ {
		s.tape.keepState(state)
		s.mix[0] = 1
		for j, w := range weight[i][:i] {
			s.mix[1+j] = h * w
		}
		vec.Combine(state, vec.Row(s.mix[:1+i]), s.work, size)
		s.field.Velocity(panel(1+i), state, t+h*node[i], lanes)
	}
	for j, d := range defect {
		s.mix[j] = h * d
	}
	vec.Combine(estimate, vec.Row(s.mix[:]), s.work[size:], size)

	squares := s.meanSquares(estimate, state)
	for j, i := range s.group {
		accepted, err := s.clocks[i].advance(squares[j])
		if err != nil {
			return &Error{Row: i, Time: t, Cause: err}
		}
		if !accepted {
			s.group[j] = rejected
		}
	}
	s.scatter(s.y, state, s.group)
	s.scatter(s.slope, panel(stages), s.group)
	s.tape.keepStep(t, h, s.group, size)
	return nil
}

// meanSquares returns, for each row of the current group, the mean square over its
// columns of v/(tolerance·(1 + |y|)). It overwrites v.
func (s *Solver) meanSquares(v, y []float64) []float64 {
	lanes := len(v) / s.cols
	s.norms = resize(s.norms, 2*lanes)
	sums, allowed := s.norms[:lanes], s.norms[lanes:]
	clear(sums)
	for at := 0; at < len(v); at += lanes {
		share := v[at:][:lanes]
		vec.Abs(allowed, y[at:][:lanes])
		vec.ShiftScale(allowed, allowed, 1, s.control.Tolerance)
		vec.Div(share, share, allowed)
		vec.AddMul(sums, share, share)
	}
	vec.Affine(sums, sums, 1/float64(s.cols), 0)
	return sums
}
