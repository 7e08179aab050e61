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

// checkPanels tries a·x, aᵀ·y and a + y·xᵀ.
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
	var product, transposed, dots mat.Dense
	product.Mul(a, x)
	transposed.Mul(a.T(), y)
	dots.Mul(y, x.T())
	dots.Add(&dots, a)
	view := Dense(data(a), rows, cols)
	compare("Combine", &product, y, func(dst []float64) { Combine(dst, view, data(x), n) })
	compare("Combine transposed", &transposed, x, func(dst []float64) { Combine(dst, view.T(), data(y), n) })
	compare("AddDots", &dots, a, func(dst []float64) { AddDots(dst, data(y), data(x), n) })
}
