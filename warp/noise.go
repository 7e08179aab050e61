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
// other takes scrambled Sobol points, and fewer where a flow is smooth. The nodes
// are fixed, so a row's result depends on nothing but that row.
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
	// stages is nil if all columns share their nodes. Otherwise it holds weights for
	// ever more of the nodes, and the last are the rule's own.
	stages []stage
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
		if err != nil {
			return nil, err
		}
		return &integral{Warping: w, rule: rule, stages: rule.stages(w.Shape().Costly)}, nil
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
	if in.stages != nil || in.Shape().Costly {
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
	if err := in.Warping.Backward(Tile{X: centre, Z: z}, s); err != nil {
		return err
	}
	for j := range std {
		vec.Sqrt(std[j], noise[j])
	}
	offsets := in.offsetsByNode
	if in.stages != nil {
		offsets = in.offsetsByRow
	}
	if err := offsets(mean, variance, Tile{X: centre, Z: z}, std, s); err != nil {
		return err
	}
	squared := s.Floats(rows)
	for j := range mean { // as in Backward, what overflows becomes the largest number
		vec.Mul(squared, mean[j], mean[j])
		vec.Clamp(squared, squared, 0, math.MaxFloat64)
		vec.Sub(variance[j], variance[j], squared)
		vec.Clamp(variance[j], variance[j], 0, math.MaxFloat64)
		vec.Add(mean[j], mean[j], centre[j])
		vec.Clamp(mean[j], mean[j], -math.MaxFloat64, math.MaxFloat64)
	}
	return nil
}

// offsetsByNode writes the mean offset from the centres, and its mean square. It
// takes all rows to one node after another.
func (in *integral) offsetsByNode(mean, square [][]float64, centre Tile, std [][]float64, s *Scratch) error {
	rows := centre.Rows()
	node, weighted := Tile{X: s.Columns(len(mean), rows), Z: s.Columns(len(std), rows)}, s.Floats(rows)
	mark := s.Mark()
	for j := range mean {
		clear(mean[j])
		clear(square[j])
	}
	for k, weight := range in.rule.weights {
		s.Release(mark)
		for j, z := range centre.Z {
			vec.Affine(node.Z[j], std[j], in.rule.nodes[0][k], 0)
			vec.Add(node.Z[j], node.Z[j], z)
		}
		if err := in.Warping.Backward(node, s); err != nil {
			return err
		}
		for j, offset := range node.X {
			vec.Sub(offset, offset, centre.X[j])
			vec.Affine(weighted, offset, weight, 0)
			vec.Add(mean[j], mean[j], weighted)
			vec.AddMul(square[j], weighted, offset)
		}
	}
	return nil
}

// offsetsByRow does the same for one row after another, and leaves a row as soon as
// a stage changes no mean and no spread by more than a small share of that spread.
func (in *integral) offsetsByRow(mean, square [][]float64, centre Tile, std [][]float64, s *Scratch) error {
	const settled = 0.002
	offsets := s.Columns(len(mean), len(in.rule.weights))
	for i := range centre.Rows() {
		done := 0
		for _, stage := range in.stages {
			weights, change := stage(), 0.0
			if err := in.offsetsAt(offsets, done, len(weights), centre, std, i, s); err != nil {
				return inRows(err, func(int) int { return i })
			}
			for j, x := range cols.View(offsets, 0, len(weights)) {
				m, sq := vec.Dot(weights, x), vec.Dot3(weights, x, x)
				change = max(change, math.Abs(m-mean[j][i])/math.Sqrt(sq), math.Abs(sq-square[j][i])/(2*sq))
				mean[j][i], square[j][i] = m, sq
			}
			if done > 0 && change < settled {
				break
			}
			done = len(weights)
		}
	}
	return nil
}

// offsetsAt writes one row's offsets at the nodes from first up to end.
func (in *integral) offsetsAt(offsets [][]float64, first, end int, centre Tile, std [][]float64, row int, s *Scratch) error {
	const most = 256
	mark := s.Mark()
	for ; first < end; first += most {
		x := cols.View(offsets, first, min(end, first+most))
		z := s.Columns(len(std), len(x[0]))
		for j, nodes := range in.rule.nodes {
			vec.Affine(z[j], nodes[first:][:len(x[0])], std[j][row], centre.Z[j][row])
		}
		if err := in.Warping.Backward(Tile{X: x, Z: z}, s); err != nil {
			return err
		}
		for j := range x {
			vec.ShiftScale(x[j], x[j], -centre.X[j][row], 1)
		}
		s.Release(mark)
	}
	return nil
}
