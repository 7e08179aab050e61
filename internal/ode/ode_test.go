package ode

import (
	"errors"
	"math"
	"testing"
)

// swirl turns a point about the origin at the rate spin·t·|y|². The radius
// stays, so by time 1 the angle is spin·|y|²/2, and outer rows need more steps.
type swirl struct {
	spin, dSpin float64
	rows        int // evaluated so far
}

func (f *swirl) Velocity(v, y []float64, t float64, n int) {
	f.rows += n
	for i := range n {
		a, b := y[i], y[n+i]
		rate := f.spin * t * (a*a + b*b)
		v[i], v[n+i] = -rate*b, rate*a
	}
}

func (f *swirl) Pullback(dy, dv, y []float64, t float64, n int) {
	for i := range n {
		a, b := y[i], y[n+i]
		rate, dRate := f.spin*t*(a*a+b*b), a*dv[n+i]-b*dv[i]
		dy[i] = rate*dv[n+i] + dRate*f.spin*t*2*a
		dy[n+i] = -rate*dv[i] + dRate*f.spin*t*2*b
		f.dSpin += dRate * t * (a*a + b*b)
	}
}

// ray returns a panel of n points on the first axis, out to radius 2.
func ray(n int) []float64 {
	y := make([]float64, 2*n)
	for i := range n {
		y[i] = 2 * float64(i+1) / float64(n)
	}
	return y
}

func solve(t *testing.T, f Field, y []float64, tol float64) []float64 {
	t.Helper()
	if err := new(Solver).Solve(f, y, len(y)/2, Control{tol, 0.125}); err != nil {
		t.Fatal(err)
	}
	return y
}

func TestErrorFollowsTheTolerance(t *testing.T) {
	const n, spin = 37, 2
	for _, tol := range []float64{1e-4, 1e-7, 1e-10} {
		y := solve(t, &swirl{spin: spin}, ray(n), tol)
		for i, r := range ray(n)[:n] {
			sin, cos := math.Sincos(spin * r * r / 2)
			if miss := math.Hypot(y[i]-r*cos, y[n+i]-r*sin); !(miss < 30*tol) {
				t.Errorf("tolerance %g, radius %g: off by %g", tol, r, miss)
			}
		}
	}
}

func TestWorkGrowsAsTheFifthRootOfPrecision(t *testing.T) {
	loose, tight := &swirl{spin: 2}, &swirl{spin: 2}
	solve(t, loose, ray(200), 1e-6)
	solve(t, tight, ray(200), 1e-11)
	if ratio := float64(tight.rows) / float64(loose.rows); ratio < 4 || ratio > 12 {
		t.Errorf("10⁵ times the precision took %.1f times the work, want about 10", ratio)
	}
}

func TestRowsIgnoreTheirNeighbours(t *testing.T) {
	const n = 37
	together := solve(t, &swirl{spin: 3}, ray(n), 1e-6)
	for i, r := range ray(n)[:n] {
		if alone := solve(t, &swirl{spin: 3}, []float64{r, 0}, 1e-6); alone[0] != together[i] || alone[1] != together[n+i] {
			t.Errorf("row %d: %v alone, [%v %v] in company", i, alone, together[i], together[n+i])
		}
	}
}

// The loose tolerance shows that the gradient is that of the computed solution.
func TestPullbackMatchesFiniteDifferences(t *testing.T) {
	const n, spin, tol, h = 9, 2.5, 1e-3, 1e-6
	loss := func(spin float64, nudged int, by float64) (sum float64) {
		y := ray(n)
		y[nudged] += by
		for i, v := range solve(t, &swirl{spin: spin}, y, tol) {
			sum += math.Cos(float64(i)) * v
		}
		return sum
	}
	f, dy := &swirl{spin: spin}, make([]float64, 2*n)
	for i := range dy {
		dy[i] = math.Cos(float64(i))
	}
	if err := new(Solver).Pullback(f, ray(n), dy, n, Control{tol, 0.125}); err != nil {
		t.Fatal(err)
	}
	for i, got := range dy {
		if want := (loss(spin, i, h) - loss(spin, i, -h)) / (2 * h); !(math.Abs(got-want) < 1e-6) {
			t.Errorf("value %d: gradient %g, want %g", i, got, want)
		}
	}
	if want := (loss(spin+h, 0, 0) - loss(spin-h, 0, 0)) / (2 * h); !(math.Abs(f.dSpin-want) < 1e-6) {
		t.Errorf("parameter: gradient %g, want %g", f.dSpin, want)
	}
}

func TestFailuresNameRowAndCause(t *testing.T) {
	for radius, cause := range map[float64]error{math.Inf(1): ErrNotFinite, 1.5: ErrTooSteep} {
		err := new(Solver).Solve(&gust{}, []float64{0, radius, 0}, 3, Control{1e-9, 0.125})
		if failure, ok := errors.AsType[*Error](err); !ok || failure.Row != 1 || !errors.Is(err, cause) {
			t.Errorf("start %g: got %#v, want row 1 and %q", radius, err, cause)
		}
	}
}

// gust shakes every row but those at zero, too fast to follow.
type gust struct{ Field }

func (*gust) Velocity(v, y []float64, t float64, _ int) {
	for i := range v {
		v[i] = y[i] * math.Sin(1e6*t)
	}
}
