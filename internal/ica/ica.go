// Package ica finds the directions in which a weighted table is least Gaussian,
// by FastICA (Hyvärinen and Oja, 2000).
//
// It maximizes the sum over the components y of Hyvärinen's (1998) approximation
// of negentropy,
//
//	k₁·E[y e]² + k₂·(E[e] − √½)², with e = exp(−y²/2).
//
// The first term sees skewness, to which the usual log cosh is blind, and both
// are bounded, so that an outlier cannot claim a component.
package ica

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/anamorph/anamorph/internal/linear"
	"github.com/anamorph/anamorph/internal/vec"
)

const (
	sqrt3      = 1.7320508075688772
	oddWeight  = 36 / (8*sqrt3 - 9)
	evenWeight = 24 / (16*sqrt3 - 27)

	maxIterations = 200
	// Directions that are all Gaussian never settle. So the search also ends once
	// patience iterations in a row have raised the negentropy by less than this share.
	leastGain = 1e-3
	patience  = 8
	// settled bounds 1 − cos of the angle by which a direction still turns.
	settled = 1e-6
)

// Rotation returns the orthogonal matrix whose rows are the independent
// directions of x, least Gaussian first. White is the whitening of x, of full
// rank. If x is not white, the result is the orthogonal matrix nearest to the
// one that unmixes it.
func Rotation(ctx context.Context, x [][]float64, weights []float64, white linear.Whitening, seed uint64) (*mat.Dense, error) {
	width := len(x)
	random := rand.New(rand.NewPCG(seed, 0))
	turn := mat.NewDense(width, width, nil)
	turn.Apply(func(_, _ int, _ float64) float64 { return random.NormFloat64() }, turn)
	turn = linear.NearestOrthogonal(turn)

	var best *mat.Dense
	var bestScores []float64
	for iteration, stalls := 0, 0; iteration < maxIterations && stalls < patience; iteration++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		unmix := product(turn, white.Forward)
		step, scores := newtonStep(x, weights, white.Mean, unmix)
		if stalls++; floats.Sum(scores) > (1+leastGain)*floats.Sum(bestScores) {
			stalls = 0
		}
		if floats.Sum(scores) >= floats.Sum(bestScores) {
			best, bestScores = unmix, scores
		}
		if isSettled(step) {
			break
		}
		turn = product(step, turn)
	}
	return arranged(linear.NearestOrthogonal(best), bestScores), nil
}

// newtonStep returns the rotation of the components y = unmix·(x − mean) that the
// fixed-point rule E[g(y) yᵀ] − diag E[g′(y)] asks for, and their negentropies.
func newtonStep(x [][]float64, weights, mean []float64, unmix *mat.Dense) (step *mat.Dense, scores []float64) {
	width := len(x)
	odd, even := expectations(x, weights, mean, unmix)
	step, scores = mat.NewDense(width, width, nil), make([]float64, width)
	for k := range width {
		o, e, row := odd.RawRowView(k), even.RawRowView(k), step.RawRowView(k)
		skew, peak := o[width], e[width]+o[k]-math.Sqrt2/2
		scores[k] = oddWeight*skew*skew + evenWeight*peak*peak
		floats.AddScaled(row, oddWeight*skew, e[:width])
		floats.AddScaled(row, -evenWeight*peak, o[:width])
		row[k] += oddWeight*skew*(e[k]+2*skew) + evenWeight*peak*e[width]
	}
	return linear.NearestOrthogonal(step), scores
}

// expectations returns the mean products of each component's y e, and of its
// derivative (1 − y²) e, with every component and lastly with 1.
func expectations(x [][]float64, weights, mean []float64, unmix *mat.Dense) (odd, even *mat.Dense) {
	width := len(x)
	size := width * (width + 1)
	sums := linear.Sweep{X: x, Centre: mean, Spare: 3*width + 1, Sums: 2 * size}.Run(func(t linear.Tile, sums []float64) {
		n := len(t.Panel)
		terms, y := t.Spare[:2*n], t.Spare[2*n:]
		vec.Combine(y, linear.View(unmix), t.Panel, t.Rows)
		vec.Fill(y[n:], 1)
		for k := range width {
			y, square := t.Column(y, k), t.Column(t.Panel, 0)
			odd, even := t.Column(terms, k), t.Column(terms, width+k)
			vec.Mul(square, y, y)
			vec.Affine(even, square, -0.5, 0)
			vec.Exp(even, even)
			vec.Mul(even, even, weights[t.First:][:t.Rows])
			vec.Mul(odd, even, y)
			vec.Affine(square, square, -1, 1)
			vec.Mul(even, even, square)
		}
		vec.AddDots(sums, terms, y, t.Rows)
	})
	floats.Scale(1/vec.Sum(weights), sums)
	return mat.NewDense(width, width+1, sums[:size]), mat.NewDense(width, width+1, sums[size:])
}

func isSettled(step *mat.Dense) bool {
	for k := range step.RawMatrix().Rows {
		if 1-math.Abs(step.At(k, k)) > settled {
			return false
		}
	}
	return true
}

// arranged sorts the rows by falling score, each with its largest entry positive.
func arranged(rows *mat.Dense, scores []float64) *mat.Dense {
	order := make([]int, len(scores))
	floats.Scale(-1, scores)
	floats.ArgsortStable(scores, order)
	sorted := mat.NewDense(len(order), len(order), nil)
	for k, from := range order {
		floats.ScaleTo(sorted.RawRowView(k), linear.LeadingSign(rows.RawRowView(from)), rows.RawRowView(from))
	}
	return sorted
}

func product(a, b mat.Matrix) *mat.Dense {
	var c mat.Dense
	c.Mul(a, b)
	return &c
}
