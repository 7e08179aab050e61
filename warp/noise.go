package warp

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/vec"
)

// BackwardMoments returns the mean and the variance, in the data's units, of
// Backward(z + ε). Each cell of ε is independent and normal, with the variance in
// the same cell of noise. Gaps, in z or in noise, spread as in [Backward].
//
// An elementwise warping is integrated column by column on Gauss-Hermite nodes.
// So is one whose links are affine from the first mixing one on, as in
// log | pca, because each column is then Gaussian where it meets the curves. Any
// other takes scrambled Sobol points. The nodes are fixed, so a row's result
// depends on nothing but that row.
func BackwardMoments(w Warping, z, noise [][]float64) (mean, variance [][]float64, err error) {
	rows, err := countRows(z)
	if err != nil {
		return nil, nil, err
	}
	width := w.Shape().inWidth(len(z))
	mean, variance = cols.New(width, rows), cols.New(width, rows)
	if err := BackwardMomentsTo(mean, variance, w, z, noise); err != nil {
		return nil, nil, err
	}
	return mean, variance, nil
}

// BackwardMomentsTo is [BackwardMoments] into the caller's slices.
func BackwardMomentsTo(mean, variance [][]float64, w Warping, z, noise [][]float64) error {
	shape := w.Shape()
	if len(z) > 0 && len(noise) > 0 && len(noise[0]) != len(z[0]) {
		return fmt.Errorf("noise has %d rows, and z has %d", len(noise[0]), len(z[0]))
	}
	for _, dst := range [][][]float64{mean, variance} {
		if err := checkTables(dst, shape.inWidth(len(z)), z, shape.Out); err != nil {
			return err
		}
		if err := checkTables(dst, len(dst), noise, len(z)); err != nil {
			return err
		}
	}
	if !shape.Elementwise {
		in, err := newIntegral(w, len(z))
		if err != nil {
			return err
		}
		return in.run(slices.Concat(mean, variance), slices.Concat(z, noise))
	}
	for j := range z {
		in := &integral{Warping: Column(w, j), rule: hermiteRule()}
		if err := in.run([][]float64{mean[j], variance[j]}, [][]float64{z[j], noise[j]}); err != nil {
			return inColumn(err, j)
		}
	}
	return nil
}

// An integral's Backward takes latent means, followed by their variances, to the
// data's means and variances. As a warping, it has its gaps handled by a [pass].
type integral struct {
	Warping
	rule *rule
	// affine, unless nil, is the end of the chain, which takes moments back exactly.
	// gains holds the squares of its backward matrix, column after column.
	affine Warping
	gains  [][]float64
}

// newIntegral returns the integral of a mixing warping with the given latent width.
func newIntegral(w Warping, width int) (*integral, error) {
	links := Links(w)
	first := slices.IndexFunc(links, func(link Warping) bool { return !link.Shape().Elementwise })
	affine := Chain(links[first:]...)
	if !affine.Shape().Affine {
		rule, err := sobolRule(width)
		return &integral{Warping: w, rule: rule}, err
	}
	corners := cols.New(width, width+1) // the unit vectors, and then the origin
	for k := range width {
		corners[k][k] = 1
	}
	gains, err := Backward(affine, corners)
	for _, gain := range gains {
		vec.ShiftScale(gain, gain, -gain[width], 1)
		vec.Mul(gain, gain, gain)
	}
	curves := Chain(append([]Warping{Identity()}, links[:first]...)...)
	return &integral{Warping: curves, rule: hermiteRule(), affine: affine, gains: gains}, err
}

func (in *integral) run(dst, src [][]float64) error {
	tiles := tiling{tileRows: 256, taskRows: 256}
	if len(in.rule.nodes) > 1 || in.Shape().Costly {
		tiles = tiling{tileRows: 64, taskRows: 64}
	}
	err := tiles.run(len(src[0]), pass{w: in, dst: dst, src: src, backward: true}.tile)
	if e, ok := errors.AsType[*DataError](err); ok && e.Column >= len(src)/2 {
		return inColumn(err, e.Column-len(src)/2)
	}
	return err
}

func (in *integral) Backward(t Tile, s *Scratch) error {
	z, noise := t.Z[:len(t.Z)/2], t.Z[len(t.Z)/2:]
	for j, column := range noise {
		if i := vec.Outside(column, 0, math.MaxFloat64); i >= 0 {
			return dataError(i, j, "the noise variance is %g, and cannot be negative", column[i])
		}
	}
	if in.affine != nil {
		centre, spread := s.Columns(len(in.gains), t.Rows()), s.Columns(len(in.gains), t.Rows())
		if err := in.affine.Backward(Tile{X: centre, Z: z}, s); err != nil {
			return err
		}
		for j, gain := range in.gains {
			clear(spread[j])
			for k, column := range noise {
				vec.AddAffine(spread[j], column, gain[k], 0)
			}
		}
		z, noise = centre, spread
	}
	return in.sum(t.X[:len(t.X)/2], t.X[len(t.X)/2:], z, noise, s)
}

// sum applies the rule. It takes moments about the image of z, so that a small
// variance keeps its digits, and none gives exactly that image.
func (in *integral) sum(mean, variance, z, noise [][]float64, s *Scratch) error {
	rows := len(z[0])
	centre, std := s.Columns(len(mean), rows), s.Columns(len(z), rows)
	node, weighted := Tile{X: s.Columns(len(mean), rows), Z: s.Columns(len(z), rows)}, s.Floats(rows)
	mark := s.Mark()
	if err := in.Warping.Backward(Tile{X: centre, Z: z}, s); err != nil {
		return err
	}
	for j := range std {
		vec.Sqrt(std[j], noise[j])
	}
	for j := range mean {
		clear(mean[j])
		clear(variance[j])
	}
	for k, weight := range in.rule.weights {
		s.Release(mark)
		for j := range z {
			vec.Affine(node.Z[j], std[j], in.rule.node(j, k), 0)
			vec.Add(node.Z[j], node.Z[j], z[j])
		}
		if err := in.Warping.Backward(node, s); err != nil {
			return err
		}
		for j, offset := range node.X {
			vec.Sub(offset, offset, centre[j])
			vec.Affine(weighted, offset, weight, 0)
			vec.Add(mean[j], mean[j], weighted)
			vec.AddMul(variance[j], weighted, offset)
		}
	}
	for j := range mean { // as in Backward, what overflows becomes the largest number
		vec.Mul(weighted, mean[j], mean[j])
		vec.Clamp(weighted, weighted, 0, math.MaxFloat64)
		vec.Sub(variance[j], variance[j], weighted)
		vec.Clamp(variance[j], variance[j], 0, math.MaxFloat64)
		vec.Add(mean[j], mean[j], centre[j])
		vec.Clamp(mean[j], mean[j], -math.MaxFloat64, math.MaxFloat64)
	}
	return nil
}
