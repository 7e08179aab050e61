package vec

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

func wavy(rows, cols int) *mat.Dense {
	m := mat.NewDense(rows, cols, nil)
	m.Apply(func(i, j int, _ float64) float64 { return math.Sin(float64(rows + 7*i + j*j)) }, m)
	return m
}

func TestPanelsMatchDenseProducts(t *testing.T) {
	for _, path := range Paths() {
		t.Run(path.String(), func(t *testing.T) {
			defer Use(path)()
			for rows := 1; rows <= 9; rows++ {
				for _, cols := range []int{1, 3, 4, 9} {
					for _, n := range []int{1, 5, 8, 12, 35} {
						checkPanels(t, wavy(rows, cols), wavy(cols, n), wavy(rows, n))
					}
				}
			}
		})
	}
}

func TestCombineExp2FadesToZero(t *testing.T) {
	for _, path := range Paths() {
		restore := Use(path)
		x, got := []float64{-1000, -1100, -1e15, math.Inf(-1), math.NaN()}, make([]float64, 5)
		CombineExp2(got, Row([]float64{1}), x, len(x))
		if math.Abs(got[0]*0x1p1000-1) > 1e-12 || !floats.Same(got[1:], []float64{0, 0, 0, math.NaN()}) {
			t.Errorf("%s: 2 to the powers %v is %v", path, x, got)
		}
		restore()
	}
}

func TestBellsMatchTheirFormula(t *testing.T) {
	x := append(floats.Span(make([]float64, 101), -20, 20), -1e6, 1e6)
	for _, path := range Paths() {
		restore := Use(path)
		for _, count := range []int{2, 13} {
			for _, rate := range []float64{0.01, 0.5, 5.7} {
				step, got := 10/float64(count-1), make([]float64, count*len(x))
				b, ok := NewBells(count, -5, step, rate)
				b.At(got, x)
				for k, v := range got {
					d := x[k%len(x)] + 5 - step*float64(k/len(x))
					if want := math.Exp2(-rate * d * d); !ok || !(math.Abs(v-want) <= 1e-12*want+0x1p-60) {
						t.Fatalf("%s, %d bells of rate %g: got %g at distance %g, want %g", path, count, rate, v, d, want)
					}
				}
			}
		}
		restore()
	}
	if _, ok := NewBells(13, -5, 10.0/12, 6); ok {
		t.Error("bells that underflow were accepted")
	}
}

// checkPanels tries a·x, 2 to that power, aᵀ·y and a + y·xᵀ.
func checkPanels(t *testing.T, a, x, y *mat.Dense) {
	t.Helper()
	rows, cols := a.Dims()
	_, n := x.Dims()
	data := func(m *mat.Dense) []float64 { return m.RawMatrix().Data }
	compare := func(name string, want, start *mat.Dense, run func(dst []float64)) {
		const guard = 42
		got := append(slices.Clone(data(start)), guard)
		run(got[:len(got)-1])
		if !floats.EqualApprox(got, append(data(want), guard), 1e-13) {
			t.Fatalf("%s, %d × %d matrix, columns of %d: got %v, want %v", name, rows, cols, n, got, data(want))
		}
	}
	var product, power, transposed, dots mat.Dense
	product.Mul(a, x)
	power.Apply(func(_, _ int, v float64) float64 { return math.Exp2(v) }, &product)
	transposed.Mul(a.T(), y)
	dots.Mul(y, x.T())
	dots.Add(&dots, a)
	view := Dense(data(a), rows, cols)
	compare("Combine", &product, y, func(dst []float64) { Combine(dst, view, data(x), n) })
	compare("CombineExp2", &power, y, func(dst []float64) { CombineExp2(dst, view, data(x), n) })
	compare("Combine transposed", &transposed, x, func(dst []float64) { Combine(dst, view.T(), data(y), n) })
	compare("AddDots", &dots, a, func(dst []float64) { AddDots(dst, data(y), data(x), n) })
}
