package gp

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/warp"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func covariance(text string) Covariance { return must(ParseCovariance(text)) }

// options takes a chain and a covariance as text. Either may be empty.
func options(chain, cov string) (o Options) {
	if chain != "" {
		o.Warping = must(warp.Parse(chain))
	}
	if cov != "" {
		o.Covariances = []Covariance{covariance(cov)}
	}
	return o
}

func fit(t testing.TB, s Samples, o Options) *Model {
	t.Helper()
	m, err := Fit(t.Context(), s, o)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func predict(t testing.TB, m *Model, targets [][]float64, q Query) []Prediction {
	t.Helper()
	p, err := m.Predict(t.Context(), targets, q)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func within(t *testing.T, name string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s = %.9g, want %.9g ± %.2g", name, got, want, tolerance)
	}
}

func allWithin(t *testing.T, name string, got, want []float64, tolerance float64) {
	t.Helper()
	for i := range want {
		if !(math.Abs(got[i]-want[i]) <= tolerance) {
			t.Errorf("%s[%d] = %.9g, want %.9g ± %.2g", name, i, got[i], want[i], tolerance)
			return
		}
	}
}

func hasNotice(m *Model, text string) bool {
	return slices.ContainsFunc(m.Report().Notices, func(n Notice) bool { return strings.Contains(n.Text, text) })
}

func random(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

// scatter draws n places in a cube of side 100.
func scatter(rng *rand.Rand, n, dim int) [][]float64 {
	coords := cols.New(dim, n)
	for _, column := range coords {
		for i := range column {
			column[i] = 100 * rng.Float64()
		}
	}
	return coords
}

func lag(a [][]float64, i int, b [][]float64, j int) (d []float64) {
	for axis := range a {
		d = append(d, a[axis][i]-b[axis][j])
	}
	return d
}

// denseCovariance returns that of measurements at the places.
func denseCovariance(c Covariance, coords [][]float64) *mat.SymDense {
	k := mat.NewSymDense(len(coords[0]), nil)
	for i := range coords[0] {
		for j := range i {
			k.SetSym(i, j, c.At(lag(coords, i, coords, j)...))
		}
		k.SetSym(i, i, c.TotalSill())
	}
	return k
}

// simulate draws measurements exactly.
func simulate(rng *rand.Rand, c Covariance, coords [][]float64) []float64 {
	return mapped(drawWith(rng, rootOf(denseCovariance(c, coords))), func(v float64) float64 { return v + c.Mean.value })
}

func rootOf(covariance mat.Symmetric) mat.Matrix {
	var factor mat.Cholesky
	if !factor.Factorize(covariance) {
		panic("the covariance is singular")
	}
	return factor.RawU().T()
}

func drawWith(rng *rand.Rand, root mat.Matrix) []float64 {
	n, _ := root.Dims()
	z := make([]float64, n)
	for i := range z {
		z[i] = rng.NormFloat64()
	}
	var draw mat.VecDense
	draw.MulVec(root, mat.NewVecDense(n, z))
	return draw.RawVector().Data
}

func mapped(x []float64, f func(float64) float64) []float64 {
	y := make([]float64, len(x))
	for i, v := range x {
		y[i] = f(v)
	}
	return y
}

// lognormal returns skewed samples of some correlated variables.
func lognormal(seed uint64, n, dim, variables int) Samples {
	rng, c := random(seed), covariance("exponential(sill=0.4, range=40) + noise(0.05)")
	s := Samples{Coords: scatter(rng, n, dim)}
	z := make([]float64, n)
	for range variables {
		for i, v := range simulate(rng, c, s.Coords) {
			z[i] = 0.7*z[i] + v
		}
		s.Values = append(s.Values, mapped(z, math.Exp))
	}
	return s
}

// waves returns any number of samples of a rough, positive field.
func waves(n int) Samples {
	rng := random(1)
	s := Samples{Coords: scatter(rng, n, 2), Values: cols.New(1, n)}
	for k := range 24 {
		east, north := math.Sincos(2.4 * float64(k))
		frequency := 0.05 * math.Pow(1.3, float64(k))
		for i := range n {
			s.Values[0][i] += 0.05 / math.Sqrt(frequency) * math.Sin(frequency*(east*s.Coords[0][i]+north*s.Coords[1][i])+float64(k))
		}
	}
	s.Values[0] = mapped(s.Values[0], func(v float64) float64 { return math.Exp(v + 0.1*rng.NormFloat64()) })
	return s
}
