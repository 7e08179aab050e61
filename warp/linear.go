package warp

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/anamorph/anamorph/internal/linear"
	"github.com/anamorph/anamorph/internal/vec"
)

// Seed sets the seed of the random starts in [RobustPCA], [Rotation] and [PPMT].
// It is 1 by default, so results repeat either way.
func Seed(seed int) Option { return Option{"seed", strconv.Itoa(seed)} }

func seedOf(s *settings) uint64 { return uint64(s.integer("seed", 1, 0, math.MaxInt32)) }

// farthest is where a mixing link stops latent values on their way back, so that
// no sum of them overflows.
const farthest = 1e150

// untrained is embedded by mixing links that have no parameters.
type untrained struct{ spec Spec }

func (u untrained) Spec() Spec                   { return u.spec.clone() }
func (untrained) Params() []Param                { return nil }
func (u untrained) WithParams([]float64) Warping { return build(u.spec) }

// A linearMap is z = forward·(x − mean), with x = mean + backward·z for its inverse.
type linearMap struct {
	mean              []float64
	forward, backward vec.Matrix
	logDet            float64
}

func (m *linearMap) Forward(t Tile, s *Scratch) error {
	multiply(t.Z, m.forward, t.X, s, func(j int, dst, x []float64) { vec.ShiftScale(dst, x, -m.mean[j], 1) })
	addConstant(t.LogDet, m.logDet)
	return nil
}

func (m *linearMap) Backward(t Tile, s *Scratch) error {
	multiply(t.X, m.backward, t.Z, s, func(_ int, dst, z []float64) { vec.Clamp(dst, z, -farthest, farthest) })
	for j, x := range t.X {
		vec.ShiftScale(x, x, m.mean[j], 1)
	}
	return nil
}

func (m *linearMap) Pullback(_, grad Tile, _ []float64, s *Scratch) error {
	multiply(grad.X, m.forward.T(), grad.Z, s, func(_ int, dst, dz []float64) { copy(dst, dz) })
	return nil
}

// multiply sets each row of dst to a times that row of src, as load gives it.
func multiply(dst [][]float64, a vec.Matrix, src [][]float64, s *Scratch, load func(j int, dst, src []float64)) {
	// A run is short enough for a wide table's panel to stay in cache. It is not
	// a power of two, so that its columns do not share cache sets.
	const run = vec.Tile / 8
	in, out := s.Floats(len(src)*run), s.Floats(len(dst)*run)
	for lo, rows := 0, len(src[0]); lo < rows; lo += run {
		n := min(run, rows-lo)
		for j, column := range src {
			load(j, in[j*n:][:n], column[lo:lo+n])
		}
		vec.Combine(out, a, in, n)
		for j, column := range dst {
			copy(column[lo:lo+n], out[j*n:])
		}
	}
}

// whiten returns the data's whitening, which must have the given rank or more. A
// rank of 0 asks for every direction but the one that a composition lacks.
func whiten(kind string, x [][]float64, weights []float64, rank int) (linear.Whitening, error) {
	if least := 1 + cmp.Or(rank, len(x)); len(weights) < least {
		return linear.Whitening{}, dataError(-1, -1, "too few rows: %s needs %d complete ones here, and has %d", kind, least, len(weights))
	}
	if err := checkSpread(x); err != nil {
		return linear.Whitening{}, err
	}
	white, err := linear.Whiten(linear.Moments(x, weights))
	switch {
	case err != nil:
		return white, dataError(-1, -1, "%s: %w", kind, err)
	case white.Rank() >= rank && (rank > 0 || len(white.Relations) == 0 || isClosure(white.Relations)):
		return white, nil
	case isClosure(white.Relations):
		return white, dataError(-1, -1, "the columns are collinear: they have a constant sum, as the parts of a composition do; "+
			"reduce them with ilr, or with pca(n_components=%d), before %s", white.Rank(), kind)
	}
	last := len(x) - 1
	for math.Abs(white.Relations[0][last]) < unrelated {
		last--
	}
	return white, dataError(-1, last, "the columns are collinear: one is a linear combination of earlier ones; "+
		"leave it out, or put pca(n_components=%d) before or in place of %s", white.Rank(), kind)
}

// unevenScales is the error for columns of which rounding would lose one.
func unevenScales(kind string) error {
	return dataError(-1, -1, "the columns differ too much in scale for %s to mix them; put zscore before it", kind)
}

// unrelated is the coefficient under which a column takes no part in a relation.
const unrelated = 1e-9

// isClosure reports whether the one relation is that of a composition's parts,
// however scaled: a constant sum of all columns.
func isClosure(relations [][]float64) bool {
	return len(relations) == 1 && (slices.Min(relations[0]) > unrelated || slices.Max(relations[0]) < -unrelated)
}
