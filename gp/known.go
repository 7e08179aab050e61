package gp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/normal"
	"github.com/anamorph/anamorph/internal/par"
	"github.com/anamorph/anamorph/internal/vec"
	"github.com/anamorph/anamorph/warp"
)

// Known is what has been measured at the targets themselves. It informs the other
// variables at the same target, and no other target. The zero value is nothing.
type Known struct {
	// Values has an entry for each of the model's variables. It is nil for one that is
	// to be predicted. Any other has a value or a gap for each target, and an empty
	// [Prediction].
	Values [][]float64
	// Censored is as in [Samples].
	Censored [][]int8
}

// variables lists those that are known, and those that are wanted.
func (k Known) variables() (given, wanted []int) {
	for j, column := range k.Values {
		if column != nil {
			given = append(given, j)
		} else {
			wanted = append(wanted, j)
		}
	}
	return given, wanted
}

func (k Known) side(variable, row int) int8 { return cols.Side(k.Censored, variable, row) }

// group returns that of one known variable.
func (k Known) group(j int) group {
	g := group{[]int{j}, cols.Sequence(len(k.Values[j])), Samples{Values: k.Values, Censored: k.Censored}.Select(j)}
	g.Coords = g.Values // for their length
	return g
}

func (k Known) isExact(variable, row int) bool {
	return k.Values[variable] != nil && !math.IsNaN(k.Values[variable][row]) && k.side(variable, row) == 0
}

func (m *Model) checkKnown(targets [][]float64, q Query) error {
	given, wanted := q.Known.variables()
	switch variables := len(m.samples.Values); {
	case len(q.Known.Values) != variables || q.Known.Censored != nil && len(q.Known.Censored) != variables:
		return fmt.Errorf("what is known at the targets needs an entry for each of the model's %d variables", variables)
	case len(given) == 0 || len(wanted) == 0:
		return errors.New("some variables must be known at the targets, and some left to predict")
	case !q.Block.isPoint():
		return errors.New("a value known at a point cannot inform a block")
	case len(m.parts) == 1 && q.Ground:
		return errors.New("under a warping that mixes variables, known values inform only a measurement, and not the ground")
	case len(m.parts) > 1 && m.coupling == nil:
		return errors.New("the model has no correlations between its variables; fit it again")
	}
	if err := m.checkQuery(targets, q); err != nil {
		return err
	}
	s := Samples{Coords: targets[:len(m.samples.Coords)], Values: slices.Clone(q.Known.Values), Censored: q.Known.Censored}
	for _, j := range wanted {
		s.Values[j] = make([]float64, s.Len())
	}
	if err := s.Check(); err != nil {
		return err
	}
	for _, j := range given {
		if i := slices.IndexFunc(s.Values[j], func(v float64) bool { return v < 0 }); i >= 0 && m.settings.nonNegative[j] {
			return &warp.DataError{Row: i, Column: j, Err: fmt.Errorf("the value is %g, and no sample is negative; if it is a code, have it read as a gap", s.Values[j][i])}
		}
	}
	return nil
}

// predictKnown is [Model.Predict] for a query that knows some variables.
func (m *Model) predictKnown(ctx context.Context, targets [][]float64, q Query) ([]Prediction, error) {
	if err := m.checkKnown(targets, q); err != nil {
		return nil, err
	}
	q.Neighbors = cmp.Or(q.Neighbors, defaultNeighbors)
	predict := m.predictCoupled
	if m.coupling == nil {
		predict = m.predictMixed
	}
	all, err := predict(ctx, targets, q)
	if err != nil {
		return nil, err
	}
	given, _ := q.Known.variables()
	for _, j := range given {
		all[j] = Prediction{}
	}
	return all, nil
}

// A clue is one known variable on its latent scale. A side says that the value is
// below or above z.
type clue struct {
	variable int
	z        []float64
	sides    []int8
}

// clue reads a known variable. A value far beyond the samples', such as 0 under a
// logarithm, counts as one standard deviation beyond them.
func (m *Model) clue(k Known, j int) (clue, error) {
	v := &m.pool().members[j]
	g := k.group(j).withSpike(v.Covariance)
	z, _, err := warp.Forward(m.parts[j].warping, g.Values)
	if err != nil {
		return clue{}, g.locate(err)
	}
	ends, err := span(m.parts[j].warping)
	c := clue{j, z[0], make([]int8, len(z[0]))}
	for i := range c.sides {
		if c.sides[i] = g.Side(0, i); ends[1] < ends[0] {
			c.sides[i] *= -1
		}
	}
	margin := math.Sqrt(v.Covariance.TotalSill())
	vec.Clamp(c.z, c.z, min(v.least, v.Covariance.Mean.value-3*margin)-margin, max(v.greatest, v.Covariance.Mean.value+3*margin)+margin)
	return c, err
}

// predictCoupled conditions the variables' joint normal distribution at each target.
func (m *Model) predictCoupled(ctx context.Context, targets [][]float64, q Query) (all []Prediction, err error) {
	if q.Known.Values, err = m.withoutGrossErrors(ctx, targets, q); err != nil {
		return nil, err
	}
	given, wanted := q.Known.variables()
	u := &update{Coupling: m.coupling, ground: q.Ground, columns: make([]kriged, len(m.parts)), clues: make([]clue, len(given))}
	for a, j := range given {
		if u.clues[a], err = m.clue(q.Known, j); err != nil {
			return nil, err
		}
		u.ridge = max(u.ridge, float64(len(given)-1)/float64(len(m.pool().members[j].byPosition)))
	}
	for j := range m.parts {
		if u.columns[j], err = m.parts[j].column(ctx, 0, targets, q.Neighbors, true); err != nil {
			return nil, err
		}
		u.noise = append(u.noise, m.parts[j].prior().noise[0])
	}
	b, err := u.run(ctx)
	if err == nil && !q.Ground {
		err = m.relate(ctx, b, wanted, u.clues, targets, q.Neighbors)
	}
	for j := 0; j < len(m.parts) && err == nil; j++ {
		var p []Prediction
		if q.Known.Values[j] == nil {
			p, err = m.parts[j].backTransform(ctx, b.column(j), q)
		} else {
			p, err = m.parts[j].knownMeans(ctx, b.column(j), q.Known, j)
		}
		all = append(all, p...)
	}
	if err != nil {
		return nil, err
	}
	m.whole().bound(all, q.Cutoffs, q.Known.isExact)
	return all, nil
}

func (b belief) column(k int) belief {
	return belief{mean: b.mean[k : k+1], variance: b.variance[k : k+1], noise: b.noise[k : k+1]}
}

// knownMeans returns a known variable's values, with its means in the gaps.
func (p *part) knownMeans(ctx context.Context, b belief, k Known, j int) ([]Prediction, error) {
	out, err := p.backTransform(ctx, b, Query{})
	for i, v := range k.Values[j] {
		if k.isExact(j, i) {
			out[0].Mean[i] = v
		}
	}
	return out, err
}

// An update takes each variable's kriging, and conditions it on the clues.
type update struct {
	*Coupling
	ground  bool
	columns []kriged
	noise   []float64
	clues   []clue
	// ridge is a share of a clue's variance that is added to it, since correlations
	// with many clues are partly chance.
	ridge float64
}

// run returns the belief about the ground or else, with no noise left apart, about
// a measurement.
func (u *update) run(ctx context.Context) (belief, error) {
	n, width := len(u.columns[0].Mean), len(u.columns)
	b := belief{mean: cols.New(width, n), variance: cols.New(width, n), noise: make([]float64, width)}
	if u.ground {
		b.noise = u.noise
	}
	return b, par.Spans(n, 256, func(_, first, end int) error {
		s := newState(width, len(u.clues))
		for i := first; i < end; i++ {
			u.start(s, i)
			for _, exact := range []bool{true, false} { // Limits are met best when the rest is known.
				for a, c := range u.clues {
					if !math.IsNaN(c.z[i]) && (c.sides[i] == 0) == exact {
						s.learn(a, c.z[i], c.sides[i])
					}
				}
			}
			for j := range width {
				b.mean[j][i], b.variance[j][i] = s.mean[j], max(0, s.variance[j])
			}
		}
		return ctx.Err()
	})
}

// start sets a state to what the samples alone say of target i.
func (u *update) start(s *state, i int) {
	width := len(u.columns)
	for row := range s.mean {
		j, noisy := row, !u.ground
		if row >= width {
			j, noisy = u.clues[row-width].variable, true
		}
		s.mean[row], s.variance[row] = u.columns[j].Mean[i], u.covariance(j, j, i, noisy)
		for a, c := range u.clues {
			s.with[a][row] = u.covariance(j, c.variable, i, noisy)
		}
	}
	for a := range u.clues {
		s.with[a][width+a] *= 1 + u.ridge
	}
}

// covariance returns that of two variables' errors at target i. If one is sampled
// less densely, the excess of its error over the other's is its own.
func (u *update) covariance(j, k, i int, noisy bool) float64 {
	a, b := &u.columns[j], &u.columns[k]
	x, y := a.excessAt(i), b.excessAt(i)
	correlation := u.Ground[j][k]*math.Sqrt((1-a.noisy[i])*(1-b.noisy[i])) + u.Noise[j][k]*math.Sqrt(a.noisy[i]*b.noisy[i])
	c := correlation * math.Sqrt(a.Variance[i]*min(x, y)/max(x, y)) * math.Sqrt(b.Variance[i])
	if noisy {
		c += u.Noise[j][k] * math.Sqrt(u.noise[j]) * math.Sqrt(u.noise[k])
	}
	return c
}

func (k *kriged) excessAt(i int) float64 {
	if k.excess == nil {
		return 1
	}
	return k.excess[i]
}

// A state is the normal distribution of some quantities, of which the last are clues.
type state struct {
	mean, variance []float64
	with           [][]float64 // each clue's covariances with all
	gain           []float64
}

func newState(others, clues int) *state {
	t := cols.New(3+clues, others+clues)
	return &state{mean: t[0], variance: t[1], gain: t[2], with: t[3:]}
}

// learn conditions on clue a. A limit is matched in mean and variance.
func (s *state) learn(a int, z float64, side int8) {
	first := len(s.mean) - len(s.with)
	variance := s.with[a][first+a]
	if !(variance > 1e-9*s.variance[first+a] && variance > 0) {
		return // The samples have settled it.
	}
	sd := math.Sqrt(variance)
	score, learned := (z-s.mean[first+a])/sd, 1.0
	if sign := float64(side); side != 0 {
		_, mean, left := normal.Truncated(sign*score, math.Inf(1))
		score, learned = sign*mean, 1-left
	}
	const wildest = 8 // A surprise beyond it is a fault of the model, and is not passed on.
	vec.Affine(s.gain, s.with[a], 1/sd, 0)
	vec.AddAffine(s.mean, s.gain, min(max(score, -wildest), wildest), 0)
	for row, gain := range s.gain[:first] {
		s.variance[row] -= learned * gain * gain
	}
	for b, with := range s.with {
		vec.AddAffine(with, s.gain, -learned*s.gain[first+b], 0)
	}
}
