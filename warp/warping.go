package warp

import "context"

// A Warping is an invertible map from data x to latent values z.
//
// Its methods are the contract for those who write warpings. They assume valid
// input without gaps. Everyone else calls the package functions of the same
// names, which validate, handle gaps, and spread tiles over all cores.
//
// Forward, Backward and Pullback allocate nothing but from the [Scratch], which
// their caller releases, and a row's result never depends on the other rows.
type Warping interface {
	Shape() Shape

	// Initialize returns the warping started from the data. The weights are
	// positive and have mean 1.
	Initialize(ctx context.Context, x [][]float64, weights []float64) (Warping, error)

	// Forward writes t.Z from t.X, and adds each row's log |det ∂z/∂x| into
	// t.LogDet unless that is nil. A value that it cannot take is a [*DataError].
	Forward(t Tile, s *Scratch) error

	// Backward writes t.X from t.Z. It is defined for every finite z, and an
	// elementwise warping stops at the largest float64 where it would overflow.
	Backward(t Tile, s *Scratch) error

	// Pullback is the reverse-mode derivative of Forward. Given t.X, its image
	// t.Z, and a function's gradients grad.Z and grad.LogDet, it writes grad.X
	// and adds into dParams, which holds the values of Params end to end.
	Pullback(t, grad Tile, dParams []float64, s *Scratch) error

	// Params returns a copy of the parameters, frozen ones included.
	Params() []Param

	// WithParams returns the warping with other values of Params, end to end.
	WithParams(values []float64) Warping

	// Spec returns what [Load] needs to rebuild the warping exactly.
	Spec() Spec
}

// Separable is what every elementwise warping also implements, so that each
// column can be trained and applied on its own rows.
type Separable interface {
	// Column returns the warping of column j alone.
	Column(j int) Warping
}

// Shape says what sort of map a warping is.
type Shape struct {
	// In and Out count the columns of x and z. Both are 0 until the width is known.
	In, Out int
	// Elementwise means that no input column reaches another output column.
	Elementwise bool
	// Affine means that the map is linear plus a constant.
	Affine bool
	// Rigid means that Initialize fits the warping to exactly what reaches it,
	// as whitening does. [Fit] finishes the earlier links first.
	Rigid bool
	// Costly means that a row takes microseconds, so that small tiles repay a thread.
	Costly bool
}

// outWidth returns the number of latent columns for a number of data columns.
func (s Shape) outWidth(in int) int {
	if s.Out > 0 {
		return s.Out
	}
	return in
}

// inWidth returns the number of data columns for a number of latent columns.
func (s Shape) inWidth(out int) int {
	if s.In > 0 {
		return s.In
	}
	return out
}

// A Tile is a run of rows, few enough to stay in cache, on both sides of a
// warping. Its slices do not overlap.
type Tile struct {
	X, Z   [][]float64
	LogDet []float64
}

// Rows returns the number of rows in the tile.
func (t Tile) Rows() int { return len(t.X[0]) }

// A Param is a named group of numbers that training can move.
type Param struct {
	// Kind is the kind of link that it belongs to.
	Kind, Name string
	// Column is the column that it acts on, or -1 for all of them.
	Column int
	Value  []float64
	Domain Domain
	Frozen bool
	// Prior, unless nil, returns a negative log prior density, and adds its
	// gradient into grad.
	Prior func(grad, value []float64) float64
}

// paramValues lays the values of the parameters end to end.
func paramValues(params []Param) []float64 {
	var values []float64
	for _, p := range params {
		values = append(values, p.Value...)
	}
	return values
}

// paramOffsets returns where each warping's parameters begin when all are laid
// end to end, and lastly their total count.
func paramOffsets(warpings []Warping) []int {
	offsets := make([]int, len(warpings)+1)
	for k, w := range warpings {
		offsets[k+1] = offsets[k] + len(paramValues(w.Params()))
	}
	return offsets
}
