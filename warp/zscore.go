package warp

import (
	"context"
	"math"

	"github.com/anamorph/anamorph/internal/vec"
	"github.com/anamorph/anamorph/internal/weighted"
)

// ZScore returns the warping z = (x − mean)/std. The moments are the data's own,
// unless the options [Mean] or [Std] state them. It also takes [Robust].
func ZScore(options ...Option) Warping { return construct(zScoreKind, options) }

// Center returns the warping z = x − mean. The mean is the data's own, unless
// the option [Mean] states it.
func Center(options ...Option) Warping { return construct("center", options) }

// Scale returns the warping z = x/scale, which keeps zero at zero. The scale is
// the data's range, unless the option [ScaleBy] states it.
func Scale(options ...Option) Warping { return construct("scale", options) }

const zScoreKind = "zscore"

func init() {
	registerCurve(curveKind{
		name: zScoreKind, options: []string{"mean", "std", "robust"}, affine: true, start: startZScore,
		build: func(s *settings) curve {
			s.flag("robust")
			return newStandardizer(s, "mean", "std")
		},
	})
	registerCurve(curveKind{
		name: "center", options: []string{"mean"}, affine: true, start: startCenter,
		build: func(s *settings) curve { return newStandardizer(s, "mean", "") },
	})
	registerCurve(curveKind{
		name: "scale", options: []string{"scale"}, affine: true, start: startScale,
		build: func(s *settings) curve { return newStandardizer(s, "", "scale") },
	})
}

// standardizer is z = (x − mean)/std, where either may be absent.
type standardizer struct {
	mean, std, logStd float64
	hasMean, hasStd   bool
	parameters        []Param
}

func newStandardizer(s *settings, meanName, stdName string) *standardizer {
	f := &standardizer{std: 1, hasMean: meanName != "", hasStd: stdName != ""}
	if f.hasMean {
		f.mean = s.value(meanName, 0)
		f.parameters = append(f.parameters, scalarParam(meanName, f.mean, Real(), s.stated(meanName)))
	}
	if f.hasStd {
		f.std = s.value(stdName, 1)
		s.require(f.std > 0 && !math.IsInf(1/f.std, 0), "%s must be positive", stdName)
		f.logStd = math.Log(f.std)
		f.parameters = append(f.parameters, scalarParam(stdName, f.std, Positive(0, math.Inf(1)), s.stated(stdName)))
	}
	return f
}

func (*standardizer) support() support  { return realLine }
func (f *standardizer) params() []Param { return f.parameters }

func (f *standardizer) forward(z, logDet, x []float64, _ *Scratch) {
	vec.ShiftScale(z, x, -f.mean, 1/f.std)
	addConstant(logDet, -f.logStd)
}

func (f *standardizer) backward(x, z []float64, _ *Scratch) { vec.Affine(x, z, f.std, f.mean) }

func (f *standardizer) pullback(g slopes, _ *Scratch) {
	vec.Affine(g.dx, g.dz, 1/f.std, 0)
	if f.hasMean {
		g.dParams[0] -= vec.Sum(g.dx)
	}
	if f.hasStd {
		g.dParams[len(g.dParams)-1] -= vec.Dot(g.dx, g.z) + vec.Sum(g.dLogDet)/f.std
	}
}

func startZScore(ctx context.Context, c column) (Values, error) {
	x := c.x
	if c.flag("robust") {
		fences := weighted.Quantiles(x, c.weights, 0.01, 0.99)
		if fences[0] < fences[1] { // else nearly all values are equal, and the rest are the only spread
			x = make([]float64, len(x))
			vec.Clamp(x, c.x, fences[0], fences[1])
		}
	}
	mean, std, err := c.moments(ctx, x)
	if err != nil {
		return nil, err
	}
	return c.estimates(Values{"mean": {mean}, "std": {std}}, "std")
}

func startCenter(ctx context.Context, c column) (Values, error) {
	mean, _, err := c.moments(ctx, c.x)
	if err != nil {
		return nil, err
	}
	return c.estimates(Values{"mean": {mean}}, "")
}

func startScale(_ context.Context, c column) (Values, error) {
	lo, hi := vec.MinMax(c.x)
	return c.estimates(Values{"scale": {hi - lo}}, "scale")
}

// estimates returns the values that the user did not state, once they are checked.
func (c column) estimates(values Values, spread string) (Values, error) {
	for name, value := range values {
		switch {
		case c.stated(name):
			delete(values, name)
		case firstNonFinite(value) >= 0:
			return nil, dataError(-1, 0, "the values are too large for %s", c.spec.Kind)
		case name == spread && math.IsInf(1/value[0], 0):
			return nil, constantColumn(0)
		}
	}
	return values, nil
}
