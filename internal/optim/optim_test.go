package optim

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

func rosenbrock(x, grad []float64) (f float64, _ error) {
	for i := range len(x) - 1 {
		a, b := x[i+1]-x[i]*x[i], 1-x[i]
		f += 100*a*a + b*b
		grad[i] -= 400*a*x[i] + 2*b
		grad[i+1] += 200 * a
	}
	return f, nil
}

func minimize(t *testing.T, p Problem, start ...float64) Result {
	t.Helper()
	r, err := Minimize(t.Context(), p, start, Settings{})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestKnownMinima(t *testing.T) {
	barrier := func(x, grad []float64) (float64, error) {
		grad[0] = 100 - 1/x[0]
		return 100*x[0] - math.Log(x[0]), nil
	}
	kinked := func(x, grad []float64) (float64, error) {
		grad[0], grad[1] = math.Copysign(1, x[0]-0.3)+0.2*x[0], 2*(x[1]-2)
		return math.Abs(x[0]-0.3) + 0.1*x[0]*x[0] + (x[1]-2)*(x[1]-2), nil
	}
	for name, c := range map[string]struct {
		problem     Problem
		start, want []float64
		budget      int
	}{
		"valley":          {Problem{Eval: rosenbrock}, []float64{-1.2, 1}, []float64{1, 1}, 55},
		"bounded valley":  {Problem{Eval: rosenbrock, Upper: []float64{0.5, 9}}, []float64{-1.2, 1}, []float64{0.5, 0.25}, 45},
		"start outside":   {Problem{Eval: rosenbrock, Lower: []float64{2, 0}}, []float64{0, -5}, []float64{2, 4}, 10},
		"pinned":          {Problem{rosenbrock, []float64{3, -20}, []float64{3, 20}}, []float64{3, 0}, []float64{3, 9}, 10},
		"at the minimum":  {Problem{Eval: rosenbrock}, []float64{1, 1}, []float64{1, 1}, 1},
		"no variables":    {Problem{Eval: rosenbrock}, nil, nil, 1},
		"undefined below": {Problem{Eval: barrier}, []float64{0.5}, []float64{0.01}, 40},
		"kink":            {Problem{Eval: kinked}, []float64{3, -1}, []float64{0.3, 2}, 120},
	} {
		r := minimize(t, c.problem, c.start...)
		if !r.Converged || !floats.EqualApprox(r.X, c.want, 1e-4) || r.Evaluations > c.budget {
			t.Errorf("%s: %+v, want %v within %d evaluations", name, r, c.want, c.budget)
		}
	}
}

// Each problem is built around a chosen solution, with a third of the
// variables pressed against each bound.
func TestPlantedBoxQuadratics(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		n := 1 + random.IntN(30)
		root := mat.NewDense(n+2, n, nil)
		root.Apply(func(_, _ int, _ float64) float64 { return random.NormFloat64() }, root)
		var hessian mat.Dense
		hessian.Mul(root.T(), root)
		want, pressure, start := make([]float64, n), make([]float64, n), make([]float64, n)
		for i := range want {
			want[i] = min(max(6*random.Float64()-3, -1), 1)
			pressure[i] = -math.Trunc(want[i]) * (0.1 + random.Float64())
			start[i] = random.NormFloat64()
		}
		r := minimize(t, Problem{
			Eval: func(x, grad []float64) (float64, error) {
				d := floats.SubTo(make([]float64, n), x, want)
				mat.NewVecDense(n, grad).MulVec(&hessian, mat.NewVecDense(n, d))
				f := floats.Dot(d, grad)/2 + floats.Dot(d, pressure)
				floats.Add(grad, pressure)
				return f, nil
			},
			Lower: slices.Repeat([]float64{-1}, n), Upper: slices.Repeat([]float64{1}, n),
		}, start...)
		if !r.Converged || !floats.EqualApprox(r.X, want, 1e-4) || r.Evaluations > 70 {
			t.Fatalf("%+v, want %v", r, want)
		}
		for i := range want {
			if pressure[i] != 0 && r.X[i] != want[i] {
				t.Fatalf("variable %d is %v, not on its bound", i, r.X[i])
			}
		}
	}
}

func TestFailureIsNotConvergence(t *testing.T) {
	for name, eval := range map[string]func(x, grad []float64) (float64, error){
		"wrong gradient": func(x, grad []float64) (float64, error) { grad[0] = -2 * x[0]; return x[0] * x[0], nil },
		"downhill into a wall": func(x, grad []float64) (float64, error) {
			grad[0] = 1
			return x[0] + 0*math.Sqrt(x[0]-0.123), nil
		},
	} {
		if r := minimize(t, Problem{Eval: eval}, 1); r.Converged || !(r.F <= 1) {
			t.Errorf("%s: %+v", name, r)
		}
	}
	r, err := Minimize(t.Context(), Problem{Eval: rosenbrock}, []float64{-1.2, 1}, Settings{MaxIterations: 3})
	if err != nil || r.Converged || r.Iterations != 3 {
		t.Errorf("iteration limit: %+v, %v", r, err)
	}
}

func TestErrors(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Minimize(cancelled, Problem{Eval: rosenbrock}, []float64{0, 0}, Settings{}); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
	if _, err := Minimize(t.Context(), Problem{Eval: rosenbrock}, []float64{math.NaN(), 0}, Settings{}); !errors.Is(err, ErrStart) {
		t.Errorf("undefined start: %v", err)
	}
	if _, err := Minimize(t.Context(), Problem{rosenbrock, []float64{1}, []float64{0}}, []float64{0}, Settings{}); err == nil {
		t.Error("accepted an empty box")
	}
}
