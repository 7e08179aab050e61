package gp

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sort"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/near"
	"github.com/anamorph/anamorph/internal/par"
)

// A Lag is one point of an experimental variogram: half the mean squared
// difference of so many pairs, and their mean distance.
type Lag struct {
	Distance, Semivariance float64
	Pairs                  int
}

// A Variogram compares samples with a covariance along one direction.
type Variogram struct {
	// Direction is "all", "horizontal", "major", "minor" or "vertical".
	Direction string
	// Azimuth is that of the major or minor axis, from 0 to 180.
	Azimuth float64
	// Reach is the greatest distance.
	Reach float64
	Lags  []Lag
	// Model is the covariance's semivariance at even steps from just above 0 to Reach.
	Model []float64
}

const (
	variogramLags  = 15
	variogramSteps = 60
	// variogramPairs bounds the work. Beyond it an even share of the pairs is taken.
	variogramPairs = 1 << 21
)

// Variograms returns the experimental variograms of each latent column, less any
// trend, along the axes of its largest structure.
//
// Distances and the tolerance of 22.5° are measured after the axes have been
// scaled to equal ranges, so that structure gives a lag's pairs equal values. The
// reach is two ranges, but from a twentieth to a half of the samples' extent. Pure
// noise has no range, and gets the half.
//
// A censored or suspect value counts by its mean and variance given all samples.
// Where two are close, that overstates their difference a little.
func (m *Model) Variograms(ctx context.Context) (all [][]Variogram, err error) {
	for k, g := range m.samples.groups(m.warping.Shape().Elementwise) {
		columns, _, err := g.read(ctx, m.parts[k].warping, m.latents[len(all):], nil, false)
		if err != nil {
			return nil, err
		}
		for c, r := range columns {
			kriger := m.parts[k].krigers[c]
			_, r.z = newDrift(kriger.Trend, g.Samples, r.z)
			values, err := kriger.believed(ctx, r)
			if err != nil {
				return nil, err
			}
			some, err := kriger.Covariance.variograms(ctx, g.Flat(), values)
			if err != nil {
				return nil, err
			}
			all = append(all, some)
		}
	}
	return all, nil
}

// believed returns each sample's true reading: the product of the one given, with
// its extra variance, and what the others predict.
func (k *kriger) believed(ctx context.Context, r readings) (Normal, error) {
	const neighbors = 31
	b := Normal{slices.Clone(r.z), make([]float64, len(r.z))}
	rows := slices.DeleteFunc(cols.Sequence(len(r.extra)), func(i int) bool { return r.extra[i] == 0 })
	if len(rows) == 0 {
		return b, nil
	}
	ix, _ := k.prepare()
	others, err := ix.cavities(ctx, rows, neighbors)
	if err != nil {
		return b, err
	}
	prior, err := others.predict(ctx, k.Covariance, r)
	for at, i := range rows {
		gain := prior.Variance[at] / (prior.Variance[at] + r.extra[i])
		b.Mean[i], b.Variance[i] = prior.Mean[at]+gain*(r.z[i]-prior.Mean[at]), gain*r.extra[i]
	}
	return b, err
}

func (c Covariance) variograms(ctx context.Context, coords [][]float64, values Normal) ([]Variogram, error) {
	s := slices.MaxFunc(c.Structures, func(a, b Structure) int { return cmp.Compare(a.Sill.value, b.Sill.value) })
	dim, ranges := len(coords), s.Ranges()
	cloud := newCloud(s.metric(dim), coords, values)
	var all []Variogram
	var fans []fan
	for _, f := range s.fans(dim) {
		if extent := cloud.extent(f.along); extent > 0 {
			if f.reach = extent / 2; s.Sill.value > 0 {
				f.reach = min(max(2, extent/20), f.reach)
			}
			v := Variogram{Direction: f.name, Azimuth: math.Mod(s.Azimuth.value+90*float64(f.axis), 180), Reach: f.reach * ranges[f.axis]}
			if v.Model = c.semivariances(s.axes()[f.axis], v.Reach); v.Azimuth < 0 {
				v.Azimuth += 180
			}
			all, fans = append(all, v), append(fans, f)
		}
	}
	sums, err := cloud.pairSums(ctx, fans)
	if err != nil {
		return nil, err
	}
	for k := range all {
		v := &all[k]
		for _, sum := range sums[k] {
			if n := float64(sum.Pairs); n > 0 {
				v.Lags = append(v.Lags, Lag{sum.Distance / n * ranges[fans[k].axis], sum.Semivariance / n, sum.Pairs})
			}
		}
	}
	return all, nil
}

func (c Covariance) semivariances(axis near.Point, reach float64) []float64 {
	curve := make([]float64, variogramSteps+1)
	for k := range curve {
		lag := axis
		for a := range lag {
			lag[a] *= reach * float64(k) / variogramSteps
		}
		curve[k] = c.TotalSill() - c.At(lag[:]...)
	}
	return curve
}

// A fan is the lags that lie close to some axes, up to a reach in ranges.
type fan struct {
	name  string
	axis  int
	along near.Point // 1 for each of its axes
	reach float64
}

func (s Structure) fans(dim int) (fans []fan) {
	switch r := s.Ranges(); {
	case dim == 1 || r[0] == r[1] && (dim == 2 || r[0] == r[2]):
		return []fan{{name: "all", along: near.Point{1, 1, 1}}}
	case r[0] == r[1]:
		fans = []fan{{name: "horizontal", along: near.Point{1, 1, 0}}}
	default:
		fans = []fan{{name: "major", along: near.Point{1, 0, 0}}, {name: "minor", axis: 1, along: near.Point{0, 1, 0}}}
	}
	if dim == 3 {
		fans = append(fans, fan{name: "vertical", axis: 2, along: near.Point{0, 0, 1}})
	}
	return fans
}

// A cloud is samples whose places are in ranges, sorted along the first axis.
type cloud []placed

type placed struct {
	at              near.Point
	value, variance float64
}

func newCloud(m matrix, coords [][]float64, values Normal) (c cloud) {
	var origin near.Point
	for i, v := range values.Mean {
		var p near.Point
		for a := range coords {
			p[a] = coords[a][i]
		}
		if i == 0 {
			origin = p
		}
		c = append(c, placed{m.apply(near.Point{p[0] - origin[0], p[1] - origin[1], p[2] - origin[2]}), v, values.Variance[i]})
	}
	slices.SortFunc(c, func(a, b placed) int { return cmp.Compare(a.at[0], b.at[0]) })
	return c
}

// extent returns the bounding box's diagonal over some axes.
func (c cloud) extent(along near.Point) (diagonal float64) {
	for a, weight := range along {
		lo, hi := 0.0, 0.0
		for _, p := range c {
			lo, hi = min(lo, p.at[a]), max(hi, p.at[a])
		}
		diagonal = math.Hypot(diagonal, weight*(hi-lo))
	}
	return diagonal
}

// pairSums returns each fan's lags, with sums in place of means.
func (c cloud) pairSums(ctx context.Context, fans []fan) ([][variogramLags]Lag, error) {
	const span = 256
	reach, pairs, ends := 0.0, 0.0, make([]int, len(c))
	for _, f := range fans {
		reach = max(reach, f.reach)
	}
	for i, p := range c {
		ends[i] = sort.Search(len(c), func(j int) bool { return c[j].at[0] > p.at[0]+reach })
		pairs += float64(ends[i] - i - 1)
	}
	stride := 1 + int(pairs/variogramPairs)
	parts := make([][3][variogramLags]Lag, par.Count(len(c), span))
	err := par.Spans(len(c), span, func(part, lo, hi int) error {
		for i := lo; i < hi; i++ {
			// Multiples of the golden ratio spread the first partner evenly over a stride.
			_, offset := math.Modf(float64(i) * math.Phi)
			for j := i + 1 + int(offset*float64(stride)); j < ends[i]; j += stride {
				addPair(&parts[part], fans, &c[i], &c[j])
			}
		}
		return ctx.Err()
	})
	sums := make([][variogramLags]Lag, len(fans))
	for _, part := range parts {
		for k := range sums {
			for b, lag := range part[k] {
				sum := sums[k][b]
				sums[k][b] = Lag{sum.Distance + lag.Distance, sum.Semivariance + lag.Semivariance, sum.Pairs + lag.Pairs}
			}
		}
	}
	return sums, err
}

func addPair(sums *[3][variogramLags]Lag, fans []fan, p, q *placed) {
	const squaredCosine = (1 + math.Sqrt2/2) / 2 // of 22.5°
	x, y, z := p.at[0]-q.at[0], p.at[1]-q.at[1], p.at[2]-q.at[2]
	x, y, z = x*x, y*y, z*z
	for k := range fans {
		f := &fans[k]
		if squared := x + y + z; squared < f.reach*f.reach && x*f.along[0]+y*f.along[1]+z*f.along[2] >= squaredCosine*squared {
			h, difference := math.Sqrt(squared), p.value-q.value
			lag := &sums[k][min(int(h/f.reach*variogramLags), variogramLags-1)]
			*lag = Lag{lag.Distance + h, lag.Semivariance + (difference*difference+p.variance+q.variance)/2, lag.Pairs + 1}
		}
	}
}
