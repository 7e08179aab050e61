package gp

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/vec"
	"github.com/anamorph/anamorph/warp"
)

// A slack is what a mixing chain does not know for lack of one variable in some rows.
//
// Such a row fixes the latent columns in all directions but one. Independent readings
// cannot say that: they would share the doubt out among all variables. So the columns
// are kriged as if the rows were complete, at their expected values, and the doubt
// becomes one more column of mean 0, which moves them in that direction alone. Its
// variance is that of kriging from the rows that have the variable, less that from all.
type slack struct {
	direction []float64
	full      *kriger // on all rows, with the same covariance
}

// slacken gives a mixing part a slack for each variable that some of its rows lack.
// Their krigers follow those of the latent columns.
func (p *part) slacken(ctx context.Context, g group, columns []readings) error {
	complete := placedRows(g.Values)
	if len(complete) == g.Len() {
		return nil
	}
	for c, k := range p.krigers {
		r, err := k.completed(ctx, g, columns[c])
		if err != nil {
			return err
		}
		l := k.Latent
		l.Covariance.Local.value *= float64(len(complete)) / float64(g.Len()) // Expected values look smooth.
		p.krigers[c] = newKriger(k.sites, g.Samples, l, r)
	}
	slopes, err := p.slopes()
	if err != nil {
		return err
	}
	var more []*kriger
	for j, column := range g.Values {
		rows, direction := placedRows([][]float64{column}), freeDirection(slopes, j, g.fixing(j))
		if len(rows) == g.Len() || len(rows) == 0 || direction == nil {
			continue
		}
		full := p.krigers[floats.MaxIdx(floats.MulTo(make([]float64, len(direction)), direction, direction))]
		for c, k := range p.krigers {
			direction[c] *= math.Sqrt(k.Covariance.PartialSill() / full.Covariance.PartialSill())
		}
		p.slacks, more = append(p.slacks, slack{direction, full}), append(more, full.blindOn(rows))
	}
	p.krigers = append(p.krigers, more...)
	return nil
}

// completed returns readings in which the rows with a gap are exact, at their means.
func (k *kriger) completed(ctx context.Context, g group, r readings) (readings, error) {
	_, residuals := newDrift(k.Trend, g.Samples, r.z)
	believed, err := k.believed(ctx, readings{residuals, r.extra})
	r = readings{slices.Clone(r.z), slices.Clone(r.extra)}
	for i := 0; i < g.Len() && err == nil; i++ {
		if cols.HasGap(g.Values, i) {
			r.z[i], r.extra[i] = r.z[i]+believed.Mean[i]-residuals[i], 0
		}
	}
	return r, err
}

// blindOn returns a kriger of zeros at some of the samples. Its targets have no noise.
func (k *kriger) blindOn(rows []int) *kriger {
	l := Latent{Covariance: k.Covariance, MeanVariance: k.MeanVariance * float64(len(k.sites.points)) / float64(len(rows))}
	l.Covariance.Mean, l.Covariance.Noise, l.Covariance.Local = Fixed(0), Fixed(0), Param{}
	r := readings{make([]float64, len(rows)), slices.Repeat([]float64{k.Covariance.Noise.value}, len(rows))}
	return newKriger(&sites{k.sites.box, cols.Pick(k.sites.points, rows)}, Samples{}, l, r)
}

// slopes returns how each variable follows each latent column's ground, in its
// standard deviations, near the means.
func (p *part) slopes() ([][]float64, error) {
	const step = 0.01
	n, prior := len(p.krigers), p.prior()
	z := cols.New(n, 2*n)
	for c, column := range z {
		vec.Fill(column, prior.mean[c][0])
		move := step * math.Sqrt(prior.variance[c][0])
		column[c], column[n+c] = column[c]+move, column[n+c]-move
	}
	_, mixer := p.split()
	x, err := warp.Backward(mixer, z)
	for j, column := range x {
		x[j] = floats.SubTo(column[:n], column[:n], column[n:])
	}
	return x, err
}

// fixing lists the variables that are held still while j moves: all but sparser ones
// that are mostly missing with it, which have their own slack for the rest.
func (g group) fixing(j int) []int {
	gapsIn := func(variables ...int) (count int) {
		for i := range g.Len() {
			if !cols.HasValue(cols.Pick(g.Values, variables), i) {
				count++
			}
		}
		return count
	}
	own := gapsIn(j)
	return slices.DeleteFunc(cols.Sequence(len(g.Values)), func(k int) bool {
		return own == 0 || cmp.Or(gapsIn(k)-own, k-j) >= 0 && 2*gapsIn(j, k) > own
	})
}

// freeDirection returns the unit vector that moves variable j the most, and none of
// the fixed ones. It is nil if they settle j, as the other parts of a whole do.
func freeDirection(slopes [][]float64, j int, fixed []int) (direction []float64) {
	var taken [][]float64
	for _, k := range append(fixed, j) {
		direction = slices.Clone(slopes[k])
		for _, earlier := range taken {
			floats.AddScaled(direction, -floats.Dot(direction, earlier), earlier)
		}
		if norm := floats.Norm(direction, 2); norm > 1e-6*floats.Norm(slopes[k], 2) {
			floats.Scale(1/norm, direction)
			taken = append(taken, direction)
		} else {
			direction = nil
		}
	}
	return direction
}

// slackAt returns that of a part's column, or nil for a latent column.
func (p *part) slackAt(c int) *slack {
	if c -= len(p.krigers) - len(p.slacks); c >= 0 {
		return &p.slacks[c]
	}
	return nil
}

// narrow takes the variance of kriging from all rows off that from some.
func (k kriged) narrow(full kriged) {
	vec.Sub(k.Variance, k.Variance, full.plain)
	vec.Clamp(k.Variance, k.Variance, 0, math.Inf(1))
}

// withoutSlack returns the belief about the latent columns alone, each by itself.
func (p *part) withoutSlack(b belief) belief {
	n := len(p.krigers) - len(p.slacks)
	for k, s := range p.slacks {
		for c, share := range s.direction {
			vec.AddAffine(b.variance[c], b.variance[n+k], share*share, 0)
		}
	}
	return belief{b.mean[:n], b.variance[:n], b.noise[:n]}
}

// A slackLink ends a chain. Its way back adds the slack columns to the latent ones,
// and it has no other.
type slackLink struct {
	warp.Warping
	slacks []slack
}

func (l slackLink) Shape() warp.Shape {
	n := len(l.slacks[0].direction)
	return warp.Shape{In: n, Out: n + len(l.slacks), Affine: true}
}

func (l slackLink) Backward(t warp.Tile, _ *warp.Scratch) error {
	for c, column := range t.X {
		copy(column, t.Z[c])
		for k, s := range l.slacks {
			vec.AddAffine(column, t.Z[len(t.X)+k], s.direction[c], 0)
		}
	}
	return nil
}
