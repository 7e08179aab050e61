package linear

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/anamorph/anamorph/internal/vec"
)

// ErrScale reports variances that a float64 cannot hold.
var ErrScale = errors.New("the values are too large or too small for their covariance to be computed; rescale them")

// singular is the variance, in standardized units, under which a direction holds
// only rounding.
const singular = 1e-12

// A Whitening takes a table to uncorrelated columns of unit variance, one for
// each direction in which it varies.
type Whitening struct {
	Mean []float64
	// Forward gives z = Forward·(x − Mean), and Backward gives x = Mean + Backward·z.
	Forward, Backward *mat.Dense
	// Relations lists the combinations of the standardized columns that are constant.
	Relations [][]float64
}

// Whiten factorizes a covariance. It works on the correlations, so that neither
// the rank nor the accuracy depends on the columns' units.
func Whiten(mean []float64, covariance *mat.SymDense) (Whitening, error) {
	width := len(mean)
	std, correlation := make([]float64, width), mat.NewSymDense(width, nil)
	for j := range std {
		if std[j] = math.Sqrt(covariance.At(j, j)); !(std[j] > 1e-150 && std[j] < 1e150) {
			return Whitening{}, ErrScale
		}
		for k := range j + 1 {
			correlation.SetSym(k, j, covariance.At(k, j)/(std[k]*std[j]))
		}
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(correlation, true) {
		return Whitening{}, ErrScale
	}
	var axes mat.Dense
	eigen.VectorsTo(&axes)
	variances := eigen.Values(nil) // increasing
	flat := slices.IndexFunc(variances, func(v float64) bool { return v > singular })
	w := Whitening{Mean: mean, Forward: mat.NewDense(width-flat, width, nil), Backward: mat.NewDense(width, width-flat, nil)}
	for k := range flat {
		w.Relations = append(w.Relations, mat.Col(nil, k, &axes))
	}
	for k, variance := range variances[flat:] {
		for j := range std {
			w.Forward.Set(k, j, axes.At(j, flat+k)/(std[j]*math.Sqrt(variance)))
			w.Backward.Set(j, k, axes.At(j, flat+k)*std[j]*math.Sqrt(variance))
		}
	}
	return w, nil
}

// Rank returns the number of whitened columns.
func (w Whitening) Rank() int { return w.Forward.RawMatrix().Rows }

// Apply returns the whitened table.
func (w Whitening) Apply(x [][]float64) [][]float64 {
	z := make([][]float64, w.Rank())
	for k := range z {
		z[k] = make([]float64, len(x[0]))
	}
	Sweep{X: x, Centre: w.Mean, Spare: len(z)}.Run(func(t Tile, _ []float64) {
		vec.Combine(t.Spare, View(w.Forward), t.Panel, t.Rows)
		for k := range z {
			copy(z[k][t.First:], t.Column(t.Spare, k))
		}
	})
	return z
}

// Then returns the whitening that applies w and then next.
func (w Whitening) Then(next Whitening) Whitening {
	both := Whitening{Mean: slices.Clone(w.Mean), Forward: new(mat.Dense), Backward: new(mat.Dense), Relations: w.Relations}
	both.Forward.Mul(next.Forward, w.Forward)
	both.Backward.Mul(w.Backward, next.Backward)
	for j := range both.Mean {
		both.Mean[j] += floats.Dot(w.Backward.RawRowView(j), next.Mean)
	}
	return both
}

// Principal turns the whitened columns onto the leading principal axes, and
// returns the standard deviation along each. An axis points the way that makes
// its largest entry positive.
func (w Whitening) Principal(count int) (Whitening, []float64) {
	var svd mat.SVD
	var axes, turn mat.Dense
	svd.Factorize(w.Backward, mat.SVDThin)
	svd.UTo(&axes)
	svd.VTo(&turn)
	kept := mat.NewDense(count, w.Rank(), nil)
	for k := range count {
		mat.Col(kept.RawRowView(k), k, &turn)
		floats.Scale(LeadingSign(mat.Col(nil, k, &axes)), kept.RawRowView(k))
	}
	onto := Whitening{Mean: make([]float64, w.Rank()), Forward: kept, Backward: mat.DenseCopyOf(kept.T())}
	return w.Then(onto), svd.Values(nil)[:count]
}

// LeadingSign returns the sign of the largest entry. The first wins a near tie,
// so that rounding does not decide.
func LeadingSign(axis []float64) float64 {
	largest := floats.Norm(axis, math.Inf(1))
	leading := slices.IndexFunc(axis, func(v float64) bool { return math.Abs(v) >= largest*(1-1e-9) })
	return math.Copysign(1, axis[leading])
}

// Symmetric turns a whitening of full rank into the one that moves the columns
// least, whose matrix is the covariance's inverse square root.
func (w Whitening) Symmetric() Whitening {
	turn := NearestOrthogonal(w.Backward)
	return w.Then(Whitening{Mean: make([]float64, w.Rank()), Forward: turn, Backward: mat.DenseCopyOf(turn.T())})
}

// NearestOrthogonal returns U Vᵀ, where a = U S Vᵀ.
func NearestOrthogonal(a *mat.Dense) *mat.Dense {
	var svd mat.SVD
	var u, v, nearest mat.Dense
	svd.Factorize(a, mat.SVDThin)
	svd.UTo(&u)
	svd.VTo(&v)
	nearest.Mul(&u, v.T())
	return &nearest
}
