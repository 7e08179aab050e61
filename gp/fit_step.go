package gp

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// boxStep maximizes gᵀx − ½xᵀHx for lo ≤ x ≤ hi, a box around 0, by the active
// set method. H is positive semidefinite. It returns x and the maximum.
func boxStep(g, h, lo, hi []float64) (x []float64, gain float64) {
	n := len(g)
	x, slope, held := make([]float64, n), append([]float64(nil), g...), make([]bool, n)
	for range 4 * n {
		direction := newtonDirection(slope, h, held)
		share, blocker := 1.0, -1
		for i, d := range direction {
			if room := max((lo[i]-x[i])/d, (hi[i]-x[i])/d); d != 0 && room < share {
				share, blocker = room, i
			}
		}
		floats.AddScaled(x, share, direction)
		floats.SubTo(slope, g, times(h, x))
		if blocker >= 0 {
			held[blocker] = true
		} else if !release(held, x, slope, lo, hi) {
			break
		}
	}
	return x, (floats.Dot(g, x) + floats.Dot(slope, x)) / 2
}

// release lets go of one variable that is drawn away from its bound.
func release(held []bool, x, slope, lo, hi []float64) bool {
	for i := range held {
		if held[i] && slope[i]*((lo[i]+hi[i])/2-x[i]) > 0 {
			held[i] = false
			return true
		}
	}
	return false
}

// newtonDirection solves Hd = slope for the variables that are not held. A
// slight ridge, on H scaled to a unit diagonal, settles what the data do not.
func newtonDirection(slope, h []float64, held []bool) []float64 {
	n := len(slope)
	scale, system, d := make([]float64, n), mat.NewSymDense(n, nil), make([]float64, n)
	for i := range n {
		if !held[i] && h[i*n+i] > 1e-30 {
			scale[i] = 1 / math.Sqrt(h[i*n+i])
		}
		for j := range i {
			system.SetSym(i, j, h[i*n+j]*scale[i]*scale[j])
		}
		system.SetSym(i, i, 1+1e-8)
	}
	floats.MulTo(d, slope, scale)
	var factor mat.Cholesky
	if v := mat.NewVecDense(n, d); !factor.Factorize(system) || factor.SolveVecTo(v, v) != nil {
		return make([]float64, n)
	}
	floats.Mul(d, scale)
	return d
}
