package warp

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/field"
	"github.com/anamorph/anamorph/internal/ode"
	"github.com/anamorph/anamorph/internal/vec"
	"github.com/anamorph/anamorph/internal/weighted"
)

// TimeKnots sets the number of knots of a flow's field in time. The default is 10.
func TimeKnots(knots int) Option { return Option{"n_steps", strconv.Itoa(knots)} }

// Tolerance sets the error that a flow's solver may make in a step, as a share
// of 1 + |x|. The default is 1e-6.
func Tolerance(rtol float64) Option { return numberOption("rtol", rtol) }

const (
	// mostWeights bounds the memory that training a flow takes.
	mostWeights = 500_000
	// leastFlowRows leaves training a few rows to hold out.
	leastFlowRows = 20
	// scaleDrift is the prior standard deviation of the logarithm of a range or amplitude.
	scaleDrift = 0.5
)

// firstSteps are those that a flow's solver may start with. The first is the default.
var firstSteps = []float64{0.125, 0.25, 0.5}

// A flow carries each row along a velocity field v from time 0 to time 1:
//
//	dx/dt = v(x, t),  d logDet/dt = div v(x, t).
//
// Backward follows the same field from time 1 to time 0.
type flow struct {
	spec    Spec
	width   int
	control ode.Control
	design  flowDesign
	field   *field.Field
}

// A flowDesign is what sets one kind of flow apart.
type flowDesign struct {
	params   []Param
	newField func(values []float64) (*field.Field, error)
}

// registerFlow adds a kind of flow. Its design function reads the settings for
// data of some width: what they have learned, or else the start.
func registerFlow(kind Kind, design func(s *settings, width int) flowDesign) {
	kind.Options = append(kind.Options, "n_steps", "rtol")
	load := func(s *settings, width int) (Warping, error) {
		s.used["size"] = []float64{float64(width)}
		tol := s.number("rtol", 1e-6)
		f := &flow{width: width, control: ode.Control{Tolerance: tol, FirstStep: firstStep(s)}, design: design(s, width)}
		s.require(tol >= 1e-12 && tol <= 1e-2, "rtol must be from 1e-12 to 0.01, not %g", tol)
		if s.err != nil {
			return nil, s.err
		}
		f.spec = s.spec.with(s.used)
		return f.settled(paramValues(f.design.params))
	}
	kind.Build = func(spec Spec) (Warping, error) {
		s := newSettings(spec)
		if s.initialized() {
			return load(s, flowSize(s, "size", 2, 2, mostWeights))
		}
		if _, err := load(s, 2); err != nil { // bad options are reported before any data come
			return nil, err
		}
		return &pending{spec: spec, shape: Shape{Costly: true},
			start: func(_ context.Context, x [][]float64, weights []float64) (Warping, error) {
				if err := checkFlowData(kind.Name, x, weights); err != nil {
					return nil, err
				}
				return load(newSettings(spec), len(x))
			}}, nil
	}
	Register(kind)
}

// checkFlowData refuses data that have no density, or that a flow could only leave as they are.
func checkFlowData(kind string, x [][]float64, weights []float64) error {
	if len(x) < 2 {
		return fmt.Errorf("%s mixes two or more columns; for a single one use spline", kind)
	}
	if len(weights) < leastFlowRows {
		return dataError(-1, -1, "too few rows: %s needs %d complete ones, and has %d", kind, leastFlowRows, len(weights))
	}
	if _, err := whiten(kind, x, weights, len(x)); err != nil {
		return err
	}
	for j := range x {
		q := weighted.Quantiles(x[j], weights, 0.25, 0.75)
		if q[0] < -field.Box || q[1] > field.Box {
			return dataError(-1, j, "the middle half of the values spans %.3g to %.3g, but %s acts on [-5, 5]; put zscore before it", q[0], q[1], kind)
		}
	}
	return nil
}

// flowSize reads one of a flow's sizes. It is saved with what was learned, so that
// a saved flow does not depend on the defaults.
func flowSize(s *settings, name string, otherwise, lo, hi int) int {
	size := s.values(name, []float64{float64(s.integer(name, otherwise, lo, hi))})[0]
	if size != math.Trunc(size) || size < float64(lo) || size > float64(hi) {
		s.require(false, "the learned %s must be a whole number from %d to %d, not %g", name, lo, hi, size)
		return lo
	}
	return int(size)
}

// firstStep reads the solver's first step, which only a trained flow has learned.
func firstStep(s *settings) float64 {
	if !s.initialized() || s.spec.Learned[0]["first_step"] == nil {
		return firstSteps[0]
	}
	step := s.values("first_step", firstSteps[:1])[0]
	s.require(slices.Contains(firstSteps, step), "the learned first_step must be one of %v, not %g", firstSteps, step)
	return step
}

func timeKnots(s *settings) int { return flowSize(s, "n_steps", 10, 1, 100) }

// affordable reports whether the settings are sound so far, and ask for no more
// weights than a flow may have.
func affordable(s *settings, weights int) bool {
	s.require(weights <= mostWeights, "these sizes need %d weights, and the limit is %d", weights, mostWeights)
	return s.err == nil
}

// scaleParam reads a positive parameter that may move by a factor of spread from its start.
func scaleParam(s *settings, name string, start, spread float64) Param {
	p := Param{Kind: s.spec.Kind, Name: name, Column: -1, Value: s.values(name, []float64{start}), Domain: Positive(start/spread, start*spread)}
	s.require(p.Value[0] > 0, "%s must be positive", name)
	p.Prior = func(grad, value []float64) float64 {
		u := math.Log(value[0]/start) / scaleDrift
		grad[0] += u / scaleDrift / value[0]
		return u * u / 2
	}
	return p
}

// rangeParams reads the ranges in space and time. Distances between rows grow as the
// root of the number of columns, and so does the start in space, which is 3 for two.
func rangeParams(s *settings, width int) []Param {
	return []Param{scaleParam(s, "range", 3*math.Sqrt(float64(width)/2), 4), scaleParam(s, "time_range", 1, 4)}
}

// whitenedParam reads weights that have a standard normal prior.
func whitenedParam(s *settings, name string, start []float64) Param {
	return Param{Kind: s.spec.Kind, Name: name, Column: -1, Value: s.values(name, start), Domain: Real(), Prior: standardNormal}
}

func standardNormal(grad, value []float64) float64 {
	vec.Add(grad, grad, value)
	return vec.Dot(value, value) / 2
}

// seededDraws returns a source of starting weights, which is the same every time.
func seededDraws() func(n int, sd float64) []float64 {
	rng := rand.New(rand.NewPCG(1, 1))
	return func(n int, sd float64) []float64 {
		values := make([]float64, n)
		for i := range values {
			values[i] = sd * rng.NormFloat64()
		}
		return values
	}
}

// settled returns the flow with the given values of its parameters.
func (f flow) settled(values []float64) (Warping, error) {
	values = slices.Clone(values)
	var err error
	if f.field, err = f.design.newField(values); err != nil {
		return nil, fmt.Errorf("%s: %w", f.spec.Kind, err)
	}
	f.design.params = slices.Clone(f.design.params)
	for k, p := range f.design.params {
		f.design.params[k].Value, values = values[:len(p.Value)], values[len(p.Value):]
	}
	return &f, nil
}

func (f flow) with(control ode.Control) *flow {
	f.control = control
	return &f
}

// paced returns the flow with the first step that takes the rows x through it in the
// fewest steps. A gentle field needs half as many as the default would take.
func (f *flow) paced(x [][]float64) (Warping, error) {
	z, spec, fewest := cols.New(len(x), len(x[0])), f.Spec(), math.MaxInt
	var m field.Memory
	for _, step := range firstSteps {
		control := ode.Control{Tolerance: f.control.Tolerance, FirstStep: step}
		if f.field.Forward(z, x, nil, control, &m) == nil && m.Steps() < fewest {
			spec.Learned[0]["first_step"], fewest = []float64{step}, m.Steps()
		}
	}
	return Load(spec)
}

func (f *flow) Shape() Shape { return Shape{In: f.width, Out: f.width, Costly: true} }

func (f *flow) Initialize(ctx context.Context, x [][]float64, weights []float64) (Warping, error) {
	return build(f.spec.with()).Initialize(ctx, x, weights)
}

func (f *flow) Forward(t Tile, s *Scratch) error {
	return f.explain(f.field.Forward(t.Z, t.X, t.LogDet, f.control, &s.solves))
}

func (f *flow) Backward(t Tile, s *Scratch) error {
	return f.explain(f.field.Backward(t.X, t.Z, f.control, &s.solves))
}

func (f *flow) Pullback(t, grad Tile, dParams []float64, s *Scratch) error {
	return f.explain(f.field.Pullback(grad.X, grad.Z, t.X, grad.LogDet, dParams, f.control, &s.solves))
}

// explain places a failed solve in its row.
func (f *flow) explain(err error) error {
	if failure, ok := errors.AsType[*ode.Error](err); ok {
		return dataError(failure.Row, -1, "%s: %w; fit it again with a larger rtol", f.spec.Kind, err)
	}
	return err
}

func (f *flow) Params() []Param {
	params := slices.Clone(f.design.params)
	for k, p := range params {
		params[k].Value = slices.Clone(p.Value)
	}
	return params
}

func (f *flow) WithParams(values []float64) Warping {
	w, err := f.settled(values)
	if err != nil {
		return broken(f.spec, err)
	}
	return w
}

func (f *flow) Spec() Spec {
	spec := f.spec.clone()
	for _, p := range f.Params() {
		spec.Learned[0][p.Name] = p.Value
	}
	return spec
}
