package gp

import (
	"math"

	"github.com/anamorph/anamorph/internal/vec"
)

// An interpolant stands in for a smooth but costly function over a span, by
// cubics through each four of its values.
type interpolant struct {
	exact  func(y, x []float64) error
	lo, hi float64
	pieces [][4]float64
	// tame says that no piece can overflow.
	tame bool
}

func newInterpolant(exact func(y, x []float64) error, lo, hi float64) (*interpolant, error) {
	const pieces = 1024
	x, y := make([]float64, pieces+3), make([]float64, pieces+3)
	for i := range x {
		x[i] = lo + (hi-lo)*float64(i-1)/pieces
	}
	err := exact(y, x)
	f := &interpolant{exact, lo, hi, make([][4]float64, pieces), vec.Within(y, -largest, largest)}
	for i := range f.pieces {
		before, after, last := y[i]-y[i+1], y[i+2]-y[i+1], y[i+3]-y[i+1]
		f.pieces[i] = [4]float64{y[i+1], after - before/3 - last/6, (before + after) / 2, (last-before)/6 - after/2}
	}
	return f, err
}

// at sets y to the function of x, which is the exact one outside the span.
func (f *interpolant) at(y, x []float64) error {
	var room [512]int32
	for first := 0; first < len(x); first += len(room) {
		end := min(len(x), first+len(room))
		piece, y := room[:end-first], y[first:end]
		vec.ShiftScale(y, x[first:end], -f.lo, float64(len(f.pieces))/(f.hi-f.lo))
		vec.Bin(piece, y, y, len(f.pieces)-1)
		vec.Cubic(y, nil, f.pieces, piece, y)
	}
	if vec.Within(x, f.lo, f.hi) && (f.tame || vec.Within(y, -math.MaxFloat64, math.MaxFloat64)) {
		return nil
	}
	for i, v := range x {
		if v < f.lo || v > f.hi || !isFinite(y[i]) {
			if err := f.exact(y[i:i+1], x[i:i+1]); err != nil {
				return err
			}
		}
	}
	return nil
}
