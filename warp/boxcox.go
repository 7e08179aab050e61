package warp

import (
	"context"
	"math"

	"github.com/anamorph/anamorph/internal/vec"
)

// BoxCox returns the warping z = ((x + shift)^λ − 1)/λ, for x ≥ 0 (Box and Cox,
// 1964). It is the logarithm at λ = 0. The exponent λ starts at its most Gaussian
// value in [0, 2] and is trained. A latent value below the image of zero comes
// back as zero. It takes the options [Shift], as in [Log], [Exponent] and [Fixed].
//
// Where the data are so small that the 1 would swamp their powers, they are first
// divided by a unit, their geometric mean.
func BoxCox(options ...Option) Warping { return construct("boxcox", options) }

func init() {
	registerCurve(curveKind{
		name: "boxcox", options: []string{"shift", "exponent", "fixed"}, start: startBoxCox,
		build: func(s *settings) curve { return newBoxCox(s) },
	})
}

type boxCox struct {
	shifted
	exponent
	unit, logUnit, power float64
	zeroBelow            float64
}

func newBoxCox(s *settings) *boxCox {
	f := &boxCox{shifted: newShifted(s), exponent: newExponent(s), unit: s.value("unit", 1)}
	s.require(f.unit > 0, "unit must be positive")
	f.logUnit, f.power = math.Log(f.unit), max(f.lambda, leastPower)
	if f.shift > 0 {
		// The x whose z lies within rounding of the image of zero.
		a := f.power * (math.Log(f.shift) - f.logUnit)
		image := math.Expm1(a) / f.power
		nearby := image + 1e-13*max(1, math.Abs(image))
		f.zeroBelow = f.unit*math.Exp(math.Log1p(f.power*nearby)/f.power) - f.shift
	}
	return f
}

func startBoxCox(ctx context.Context, c column) (Values, error) {
	guess, _ := startShift(ctx, c)
	logs := make([]float64, len(c.x))
	vec.LogShiftScale(logs, c.x, guess["shift"][0], 1)
	logUnit := vec.Dot(logs, c.weights) / float64(len(logs))
	guess["unit"], guess["exponent"] = []float64{math.Exp(logUnit)}, []float64{0.5}
	values, err := c.profile(ctx, []string{"exponent"}, guess)
	if err != nil {
		return nil, err
	}
	// Keep the classical form if it costs under four digits now, and leaves some
	// if training should move the exponent up to 2.
	if digits := logUnit / math.Ln10; digits*values["exponent"][0] > -4 && digits > -5 && digits < 50 {
		values["unit"] = []float64{1}
	}
	return values, nil
}

func (f *boxCox) support() support {
	bounds := f.shifted.support()
	if f.zeroBelow > 0 {
		bounds.slackLo = f.zeroBelow
	}
	return bounds
}

// logs writes L = log((x + shift)/unit).
func (f *boxCox) logs(dst, x []float64) {
	vec.LogShiftScale(dst, x, f.shift, 1/f.unit)
}

func (f *boxCox) forward(z, logDet, x []float64, _ *Scratch) {
	f.logs(z, x)
	if logDet != nil {
		vec.AddAffine(logDet, z, f.lambda-1, -f.logUnit)
	}
	vec.Affine(z, z, f.power, 0)
	vec.Expm1(z, z)
	vec.Affine(z, z, 1/f.power, 0)
}

func (f *boxCox) backward(x, z []float64, _ *Scratch) {
	vec.Affine(x, z, f.power, 0)
	vec.Clamp(x, x, -1, math.Inf(1)) // below −1/λ there is no pre-image
	vec.Log1p(x, x)
	vec.Affine(x, x, 1/f.power, 0)
	vec.ExpAffine(x, x, f.unit, -f.shift)
}

func (f *boxCox) pullback(g slopes, s *Scratch) {
	logs, y := s.Floats(len(g.x)), s.Floats(len(g.x))
	f.logs(logs, g.x)
	vec.Affine(y, logs, f.power, 0)
	vec.Affine(g.dx, g.z, f.power, 1) // dz/dL = exp(λL)
	g.dParams[0] += vec.Dot(g.dz, powerSlope(logs, y, g.dx, s)) + vec.Dot(g.dLogDet, logs)
	vec.Mul(g.dx, g.dx, g.dz)
	vec.AddAffine(g.dx, g.dLogDet, f.lambda-1, 0)
	vec.ShiftScale(y, g.x, f.shift, 1)
	vec.Div(g.dx, g.dx, y)
}
