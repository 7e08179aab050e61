package field

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/anamorph/anamorph/internal/ode"
)

const dim, knots, tol = 3, 4, 1e-9

func within(tol float64) ode.Control { return ode.Control{Tolerance: tol, FirstStep: 0.125} }

func normals(seed uint64, n int, sd float64) []float64 {
	rng, x := rand.New(rand.NewPCG(seed, 0)), make([]float64, n)
	for i := range x {
		x[i] = sd * rng.NormFloat64()
	}
	return x
}

func columns(panel []float64) [][]float64 {
	return slices.Collect(slices.Chunk(panel, len(panel)/dim))
}

var (
	anchors = normals(1, 7*dim, 1.5)
	lattice = Lattice{Dim: dim, Grid: 6, Rank: 3, Knots: knots}
)

// A family is a kind of field with parameters that move points by about a unit.
type family struct {
	params []float64
	build  func(params []float64) (*Field, error)
	// dense is the velocity from the definition, with every weight written out.
	dense func(params, x []float64, t float64) []float64
}

func forEachFamily(t *testing.T, test func(*testing.T, family, *Field)) {
	for name, fam := range map[string]family{
		"anchored": {
			append([]float64{2.7, 0.9, 0.8}, normals(2, knots*len(anchors), 1)...),
			func(p []float64) (*Field, error) { return Anchored(anchors, dim, knots, p) }, denseAnchored,
		},
		"tensor": {
			append([]float64{3.3, 0.9}, normals(3, lattice.Weights(), 0.8)...),
			func(p []float64) (*Field, error) { return Tensor(lattice, p) }, denseTensor,
		},
	} {
		t.Run(name, func(t *testing.T) {
			f, err := fam.build(fam.params)
			check(t, err)
			test(t, fam, f)
		})
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// whitened solves L·ψ = k(x), or L·ψ = 1 if x is nil.
func whitened(anchors, x []float64, dim int, reach float64) []float64 {
	points := slices.Collect(slices.Chunk(anchors, dim))
	kernel := func(a, b []float64) float64 { return math.Exp(-3 * math.Pow(floats.Distance(a, b, 2)/reach, 2)) }
	k, rhs := mat.NewSymDense(len(points), nil), mat.NewVecDense(len(points), nil)
	for i, a := range points {
		for j, b := range points {
			k.SetSym(i, j, kernel(a, b))
		}
		k.SetSym(i, i, 1+1e-6)
		rhs.SetVec(i, 1)
		if x != nil {
			rhs.SetVec(i, kernel(a, x))
		}
	}
	var chol mat.Cholesky
	var psi mat.VecDense
	if !chol.Factorize(k) || psi.SolveVec(chol.RawU().T(), rhs) != nil {
		panic("singular kernel matrix")
	}
	return psi.RawVector().Data
}

func denseAnchored(params, x []float64, t float64) []float64 {
	psi, v := whitened(anchors, x, dim, params[0]), make([]float64, dim)
	for k, phi := range whitened(regular(knots, 0, 1), []float64{t}, 1, params[1]) {
		for c := range v {
			v[c] += params[2] * phi * floats.Dot(column(params[3:], k*dim+c, len(psi)), psi)
		}
	}
	return v
}

func denseTensor(params, x []float64, t float64) []float64 {
	grid, factors, v := regular(lattice.Grid, -5, 5), lattice.Split(params[2:]), make([]float64, dim)
	plateau, phi := whitened(grid, nil, 1, params[0]), whitened(regular(knots, 0, 1), []float64{t}, 1, params[1])
	for r, term := range factors.Amplitude {
		term *= floats.Dot(column(factors.Time, r, knots), phi)
		for d := range dim {
			psi := whitened(grid, x[d:d+1], 1, params[0])
			term *= floats.Dot(plateau, psi) + floats.Dot(column(factors.Space, d*lattice.Rank+r, lattice.Grid), psi)
		}
		floats.AddScaled(v, term, column(factors.Direction, r, dim))
	}
	return v
}

func TestForwardFollowsTheDefinition(t *testing.T) {
	forEachFamily(t, func(t *testing.T, fam family, f *Field) {
		const steps = 400 // of the midpoint rule
		start := []float64{0.4, -1.1, 0.7}
		want, got := slices.Clone(start), make([]float64, dim)
		for i := range steps {
			mid := floats.AddScaledTo(make([]float64, dim), want, 0.5/steps, fam.dense(fam.params, want, float64(i)/steps))
			floats.AddScaled(want, 1.0/steps, fam.dense(fam.params, mid, (float64(i)+0.5)/steps))
		}
		check(t, f.Forward(columns(got), columns(start), nil, within(tol), new(Memory)))
		if !floats.EqualApprox(got, want, 2e-5) || floats.Distance(got, start, 2) < 0.1 {
			t.Errorf("%v went to %v, want %v", start, got, want)
		}
	})
}

func TestLogDetIsThatOfTheJacobian(t *testing.T) {
	forEachFamily(t, func(t *testing.T, _ family, f *Field) {
		for seed := range uint64(5) {
			x, jacobian, logDet := normals(seed, dim, 1.5), mat.NewDense(dim, dim, nil), []float64{0}
			fd.Jacobian(jacobian, func(z, x []float64) { check(t, f.Forward(columns(z), columns(x), nil, within(tol), new(Memory))) },
				x, &fd.JacobianSettings{Formula: fd.Central})
			check(t, f.Forward(columns(x), columns(x), logDet, within(tol), new(Memory)))
			if want := math.Log(mat.Det(jacobian)); !(math.Abs(logDet[0]-want) < 1e-6) {
				t.Errorf("log-determinant %g, want %g", logDet[0], want)
			}
		}
	})
}

func TestRoundTripHoldsToTheTolerance(t *testing.T) {
	forEachFamily(t, func(t *testing.T, _ family, f *Field) {
		for _, tol := range []float64{1e-4, 1e-6, 1e-9} {
			x := normals(4, 101*dim, 2)
			back := make([]float64, len(x))
			check(t, f.Forward(columns(back), columns(x), nil, within(tol), new(Memory)))
			check(t, f.Backward(columns(back), columns(back), within(tol), new(Memory)))
			// These fields stretch space, and the solver's errors with it, far more than trained ones.
			if miss := floats.Distance(x, back, math.Inf(1)); !(miss < 200*tol) {
				t.Errorf("tolerance %g: off by %g", tol, miss)
			}
		}
	})
}

func TestPullbackMatchesFiniteDifferences(t *testing.T) {
	forEachFamily(t, func(t *testing.T, fam family, f *Field) {
		const n, tol = 5, 1e-4
		x, dz, dLogDet := normals(5, n*dim, 1.5), normals(6, n*dim, 1), normals(7, n, 1)
		want := fd.Gradient(nil, func(all []float64) float64 {
			nudged, err := fam.build(all[len(x):])
			check(t, err)
			z, logDet := make([]float64, len(x)), make([]float64, n)
			check(t, nudged.Forward(columns(z), columns(all[:len(x)]), logDet, within(tol), new(Memory)))
			return floats.Dot(z, dz) + floats.Dot(logDet, dLogDet)
		}, slices.Concat(x, fam.params), &fd.Settings{Formula: fd.Central})
		got := make([]float64, len(want))
		check(t, f.Pullback(columns(got[:len(x)]), columns(dz), columns(x), dLogDet, got[len(x):], within(tol), new(Memory)))
		for i := range want {
			if !(math.Abs(got[i]-want[i]) < 1e-6) {
				t.Errorf("gradient %d: %g, want %g", i, got[i], want[i])
			}
		}
	})
}

func TestFarPointsStay(t *testing.T) {
	forEachFamily(t, func(t *testing.T, _ family, f *Field) {
		for _, far := range []float64{40, -1e7, math.MaxFloat64} {
			x, z, back, logDet := []float64{0.5, far, -1}, make([]float64, dim), make([]float64, dim), []float64{0}
			check(t, f.Forward(columns(z), columns(x), logDet, within(tol), new(Memory)))
			check(t, f.Backward(columns(back), columns(x), within(tol), new(Memory)))
			if !slices.Equal(z, x) || !slices.Equal(back, x) || math.Abs(logDet[0]) > 1e-100 {
				t.Errorf("%v went to %v and came from %v, with log-determinant %g", x, z, back, logDet[0])
			}
		}
	})
}
