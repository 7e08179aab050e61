package warp

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/normal"
	"github.com/anamorph/anamorph/internal/par"
	"github.com/anamorph/anamorph/internal/vec"
)

// An integrator sums over the unknown values of rows under mixing links, by importance
// sampling on fixed nodes.
//
// It sends probes from the prior backward, and regresses their unknown coordinates on
// their measured values. That Gaussian is the proposal, and is exact for affine links.
// Nodes are mapped into the row's region one coordinate after another (Genz, 1992), and
// weighted by the true density. If the weights are uneven, the proposal is fitted again
// to the weighted points.
type integrator struct {
	*completer
	closure *closure // nil unless the mixing links begin with a composition
	form    form
	// lossy means that the links drop directions of the data, which then have no density.
	// The proposal itself serves, with some noise for what was dropped.
	lossy  bool
	probes *rule
	// standardProbes holds the probes sent backward, if all rows have the same prior.
	standardProbes [][]float64
}

// A form says how far mixing links are from linear.
type form int

const (
	affine form = iota
	// nearlyAffine links are affine but for a composition at their head.
	nearlyAffine
	curved
)

func formOf(rest Warping) form {
	links, f := Links(rest), affine
	if compositionOf(links[0]) != nil {
		links, f = links[1:], nearlyAffine
	}
	if slices.ContainsFunc(links, func(link Warping) bool { return !link.Shape().Affine }) {
		return curved
	}
	return f
}

// compositionOf returns the link as a composition, started or not, or else nil.
func compositionOf(link Warping) *composition {
	if p, ok := link.(*pending); ok {
		link = p.unstarted
	}
	c, _ := link.(*composition)
	return c
}

func newIntegrator(c *completer) (in *integrator, err error) {
	if c.rest.Shape().In == 0 {
		return nil, ErrNotInitialized
	}
	in = &integrator{completer: c, form: formOf(c.rest)}
	dimensions := len(c.y.x)
	if head := compositionOf(Links(c.rest)[0]); head != nil {
		in.closure, dimensions = &head.closure, head.parts()-1
	}
	in.lossy = c.width < dimensions
	count := 4*c.width + 64
	if in.form == affine {
		count = 2*c.width + 8
	} else if in.form == curved && c.prior.Mean == nil {
		count += 512
	}
	if in.probes, err = sobolRuleOf(c.width, count); err == nil && c.prior.Mean == nil {
		in.standardProbes, err = Backward(c.rest, in.probes.nodes)
	}
	return in, err
}

// saysNothing reports whether a row leaves the prior as it is: it is empty, or only its
// ratios matter and no part is measured.
func (in *integrator) saysNothing(i int) bool {
	limits, gaps := in.y.count(i)
	return gaps == len(in.y.x) || limits+gaps == len(in.y.x) && in.closure != nil && in.closure.anySum
}

func (in *integrator) incompleteRows() (rows []int32) {
	for i := range in.y.x[0] {
		if limits, gaps := in.y.count(i); limits+gaps > 0 && !in.saysNothing(i) {
			rows = append(rows, int32(i))
		}
	}
	return rows
}

// A cloud is a row's conditional distribution, as points whose weights sum to 1.
type cloud struct {
	coordinates, y, z [][]float64
	weights           []float64
	logProb           float64
	// efficiency is 1 if the proposal is the conditional distribution itself.
	efficiency float64
}

// each visits the cloud of each row, on all cores. The cloud lasts for the visit.
func (in *integrator) each(ctx context.Context, rows []int32, nodes func(width, i int) (*rule, error), visit func(k, i int, points cloud)) error {
	const taskRows = 64
	return par.Spans(len(rows), taskRows, func(_, lo, hi int) error {
		s := scratchPool.Get().(*Scratch)
		defer scratchPool.Put(s)
		known := make(map[string]*regression)
		for k := lo; k < hi; k++ {
			s.Release(Mark{})
			i := int(rows[k])
			points, err := in.row(i, nodes, known, s)
			if e, ok := errors.AsType[*DataError](err); ok {
				err = in.blame(&DataError{Row: i, Column: e.Column, Err: e.Err})
			}
			if err = errors.Join(ctx.Err(), err); err != nil {
				return err
			}
			visit(k, i, points)
		}
		return nil
	})
}

func (in *integrator) row(i int, nodes func(width, i int) (*rule, error), known map[string]*regression, s *Scratch) (cloud, error) {
	const enough, maxRounds = 0.4, 6
	u, err := newUnknowns(in.y, i, in.closure)
	if err != nil {
		return cloud{}, err
	}
	fit := known[u.pattern()]
	if fit == nil {
		if fit, err = in.regress(u, i, s); err != nil {
			return cloud{}, err
		}
		if in.prior.Mean == nil {
			known[u.pattern()] = fit
		}
	}
	r := &rule{weights: []float64{1}}
	if u.free() > 0 {
		if r, err = nodes(u.free(), i); err != nil {
			return cloud{}, err
		}
	}
	guess := fit.propose(u, s)
	best, err := in.weigh(u, i, guess, r, s)
	if in.form == affine || in.lossy {
		return best, err
	}
	for last, round := best, 0; err == nil && best.efficiency < enough && round < maxRounds; round++ {
		var ok bool
		if guess, ok = guess.adapted(last); !ok {
			break
		}
		var failure error
		if last, failure = in.weigh(u, i, guess, r, s); failure != nil {
			break
		}
		if last.efficiency > best.efficiency || last.logProb > best.logProb+1 {
			best = last
		}
	}
	return best, err
}

// fixedNodes integrate one coordinate by the trapezoidal rule, and more by Sobol points.
func (in *integrator) fixedNodes(width, _ int) (*rule, error) {
	if width == 1 {
		return lineRules()[in.form], nil
	}
	return sobolRuleOf(width, max([]int{256, 256, 1024}[in.form], 8*width))
}

var lineRules = sync.OnceValue(func() (rules []*rule) {
	const reach = 6.5
	for _, count := range []int{32, 48, 256} {
		r := &rule{nodes: [][]float64{floats.Span(make([]float64, count), -reach, reach)}}
		for _, node := range r.nodes[0] {
			r.weights = append(r.weights, math.Exp(normal.LogPDF(node)))
		}
		floats.Scale(1/floats.Sum(r.weights), r.weights)
		rules = append(rules, r)
	}
	return rules
})

// randomNodes differ from row to row, so that draws do not fall on a lattice. The first
// coordinate is stratified.
func (in *integrator) randomNodes(width, i int) (*rule, error) {
	count, random := []int{16, 16, 128}[in.form], seeded(i)
	if width > 1 {
		count *= 2
	}
	r := &rule{nodes: cols.New(width, count), weights: slices.Repeat([]float64{1 / float64(count)}, count)}
	for p := range count {
		r.nodes[0][p] = normal.Quantile((float64(p) + max(random.Float64(), 1e-9)) / float64(count))
		for _, column := range r.nodes[1:] {
			column[p] = random.NormFloat64()
		}
	}
	return r, nil
}

func seeded(stream int) *rand.Rand { return rand.New(rand.NewPCG(uint64(stream), 0x9e3779b97f4a7c15)) }

// place maps the nodes into the region. The weights are logarithms, and lack the density.
func (in *integrator) place(u *unknowns, g proposal, r *rule, s *Scratch) cloud {
	count := len(r.weights)
	c := cloud{coordinates: s.Columns(u.free(), count), y: s.Columns(len(u.order), count), weights: s.Zeros(count)}
	row, white := s.Floats(len(u.order)), s.Floats(u.free())
	logScale := 0.0
	for k := range white {
		logScale += math.Log(g.factor.At(k, k))
	}
	for p := range count {
		logSpacing := logScale // the inverse of the untruncated proposal's density
		logVolume := u.walk(row, func(k int, lo, hi float64) float64 {
			mean, std := g.mean[k], g.factor.At(k, k)
			for l, v := range white[:k] {
				mean += g.factor.At(k, l) * v
			}
			if white[k] = r.nodes[k][p]; !math.IsInf(lo, -1) || !math.IsInf(hi, 1) {
				var logMass float64
				white[k], logMass = normal.TruncatedDraw((lo-mean)/std, (hi-mean)/std, normal.CDF(white[k]))
				c.weights[p] += logMass
			}
			logSpacing -= normal.LogPDF(white[k])
			c.coordinates[k][p] = mean + std*white[k]
			return c.coordinates[k][p]
		})
		if !in.lossy {
			c.weights[p] += logSpacing + logVolume
		}
		for k, j := range u.order {
			c.y[j][p] = row[k] * u.units[j]
		}
	}
	return c
}

// weigh returns the cloud that a proposal gives. It leaves out points that the links refuse.
func (in *integrator) weigh(u *unknowns, i int, g proposal, r *rule, s *Scratch) (cloud, error) {
	c, count := in.place(u, g, r, s), len(r.weights)
	base := s.Floats(count)
	copy(base, r.weights)
	drop := func(p int) {
		count--
		for _, column := range slices.Concat(c.coordinates, c.y, [][]float64{c.weights, base}) {
			column[p] = column[count]
		}
	}
	for p := count - 1; p >= 0; p-- {
		if math.IsNaN(c.weights[p]) || math.IsInf(c.weights[p], 0) {
			drop(p)
		}
	}
	var err error = &DataError{Column: -1, Err: errNoDensity}
	var logDet []float64
	for mark := s.Mark(); err != nil; {
		if s.Release(mark); count == 0 {
			return c, err
		}
		c.z, logDet = s.Columns(in.width, count), s.Zeros(count)
		err = (&pass{w: in.rest, dst: c.z, src: s.View(c.y, 0, count), logDet: logDet}).complete(s)
		if e, ok := errors.AsType[*DataError](err); ok && e.Row >= 0 {
			drop(e.Row)
		} else if err != nil {
			return c, err
		}
	}
	c.coordinates, c.y, c.weights = s.View(c.coordinates, 0, count), s.View(c.y, 0, count), c.weights[:count]
	if !in.lossy {
		in.addLogDensity(c.weights, c.z, logDet, i, s)
	}
	_, largest := vec.MinMax(c.weights)
	vec.ShiftScale(c.weights, c.weights, -largest, 1)
	vec.ExpAffine(c.weights, c.weights, 1, 0)
	total, squares := vec.Dot(c.weights, base[:count]), vec.Dot3(c.weights, c.weights, base[:count])
	if !(total > 0) {
		return c, &DataError{Column: -1, Err: errNoDensity}
	}
	vec.MulScale(c.weights, c.weights, base[:count], 1/total)
	c.logProb, c.efficiency = largest+math.Log(total), total*total/squares
	return c, nil
}

// addLogDensity adds the log density of points under row i's prior.
func (in *integrator) addLogDensity(dst []float64, z [][]float64, logDet []float64, i int, s *Scratch) {
	vec.Add(dst, dst, logDet)
	residual := s.Floats(len(dst))
	for j := range z {
		mean, std := in.prior.at(j, i)
		vec.ShiftScale(residual, z[j], -mean, 1/std)
		vec.Mul(residual, residual, residual)
		vec.AddAffine(dst, residual, -0.5, normal.LogPDF(0)-math.Log(std))
	}
}
