package gp

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/anamorph/anamorph/internal/vec"
)

// A score is the outcome of one pass over the neighbourhoods. With U the sparse
// factor of the inverse covariance and r the residuals, it holds the sums of
// w = Uᵀr and o = Uᵀ1 that the likelihood and the best mean need.
type score struct {
	count, logDet float64 // n and log |U|
	ww, wo, oo    float64
	// The gradient and the Fisher information, row by row, are in the units of
	// [slot.move].
	gradient, information []float64
	// uneven says that some samples have extra noise, which no factor may scale.
	uneven bool
}

func newScore(slots int) score {
	sums := make([]float64, slots*(slots+1))
	return score{gradient: sums[:slots], information: sums[slots:]}
}

func (s *score) add(t *score) {
	s.count, s.logDet = s.count+t.count, s.logDet+t.logDet
	s.ww, s.wo, s.oo = s.ww+t.ww, s.wo+t.wo, s.oo+t.oo
	floats.Add(s.gradient, t.gradient)
	floats.Add(s.information, t.information)
}

func (s score) logLikelihood() float64 {
	return s.logDet - (s.ww+s.count*math.Log(2*math.Pi))/2
}

// A profile is the best shift of the mean and the best common factor of the
// variances, as far as a covariance leaves them free.
type profile struct {
	shift, scale float64
	score        // after both, without derivatives
	// estimate is nil unless the covariates' effects were profiled too.
	estimate *estimate
}

func (s score) profile(c *Covariance) profile {
	shift, scale := 0.0, 1.0
	if c.Mean.IsFitted() {
		shift = s.wo / s.oo
		s.ww, s.wo = s.ww-shift*s.wo, 0
	}
	if c.scalable() && !s.uneven {
		scale = s.ww / s.count
	}
	return profile{shift, scale, score{
		count: s.count, logDet: s.logDet - s.count*math.Log(scale)/2, ww: s.ww / scale, wo: s.wo / scale, oo: s.oo / scale, uneven: s.uneven,
	}, nil}
}

// scalable reports whether fitting may multiply all variances by one factor.
func (c *Covariance) scalable() bool {
	for _, at := range c.slots() {
		if p := c.param(at); (at.term == sillTerm || at.term == noiseTerm) && !p.IsFitted() && p.value != 0 {
			return false
		}
	}
	return true
}

func (p profile) applyTo(c Covariance) Covariance {
	c = c.clone()
	c.Mean.value += p.shift
	c.Noise.value *= p.scale
	for k := range c.Structures {
		c.Structures[k].Sill.value *= p.scale
	}
	return c
}

// A pass evaluates the likelihood, and for the given slots its gradient and
// Fisher information, as in Guinness (2021), Statistics and Computing 31.
//
// Take a neighbourhood's covariance K = LLᵀ and residuals r. Its column of U is
// the last row of L⁻¹, u. With y = L⁻¹r, w its last entry, and g = L⁻¹(∂K)u,
// the gradient is w·yᵀg − ½(w² + 1)·g_last, and the information between two
// parameters is gᵀg′ − ½·g_last·g′_last.
type pass struct {
	*vecchia
	process *process
	slots   []slot
	// columns receives U, batch by batch, unless it is nil.
	columns []vec.Lanes
	lags    [][]lagTerm // by slot
}

func (p pass) run(ctx context.Context) (score, error) {
	for _, at := range p.slots {
		var terms []lagTerm
		if at.term.isRange() || at.term.isAngle() {
			terms = p.process.Structures[at.structure].sensitivity(at.term, p.space())
		}
		p.lags = append(p.lags, terms)
	}
	sums := make([]score, p.tasks())
	err := p.forBatches(ctx, func(task, first, end int) {
		b, sum := borrowBatch(p.size, firstSolved+roundUp(1+len(p.slots))), newScore(len(p.slots))
		defer batches.Put(b)
		for k := first; k < end; k++ {
			p.addBatch(&sum, b, k)
		}
		sums[task] = sum
	})
	if err != nil {
		return score{}, err
	}
	for i := range sums[1:] {
		sums[0].add(&sums[i+1])
	}
	sums[0].uneven = p.process.extra != nil
	return sums[0], nil
}

// A pass uses a batch's vectors for u, for scratch, and then for y and each g.
const (
	columnVector = iota
	scratchVector
	firstSolved
)

func (p *pass) addBatch(sum *score, b *batch, k int) {
	factor := b.factorize(p.process, p.batch(k), len(p.slots) > 0)
	lanes, last := p.lanes(k), p.size-1
	u, ones := b.vector(columnVector), b.vector(scratchVector)
	clear(u)
	vec.Fill(u[last][:lanes], 1)
	vec.BatchSolveTransposed(u, factor)
	if p.columns != nil {
		copy(p.columns[k*p.size:], u)
	}
	vec.Fill(vec.Flat(ones), 1)
	w, o, logs := vec.BatchDot(u, b.residual), vec.BatchDot(u, ones), u[last]
	vec.Log(logs[:], logs[:])
	sum.count += float64(lanes)
	for l := range lanes {
		sum.logDet += logs[l]
		sum.ww, sum.wo, sum.oo = sum.ww+w[l]*w[l], sum.wo+w[l]*o[l], sum.oo+o[l]*o[l]
	}
	if len(p.slots) > 0 {
		p.addDerivatives(sum, b, factor, w)
	}
}

func (p *pass) addDerivatives(sum *score, b *batch, factor []vec.Lanes, w vec.Lanes) {
	solved, last := b.vectors[firstSolved*p.size:], p.size-1
	clear(solved)
	y := b.vector(firstSolved)
	copy(y, b.residual)
	for i := range p.slots {
		p.differentiate(b.vector(firstSolved+1+i), b, i)
	}
	vec.BatchSolve(solved, factor, p.size)

	// Scaling the last entries turns both formulas into plain dot products.
	for i := range last {
		for l := range w {
			y[i][l] *= w[l]
		}
	}
	for l := range w {
		y[last][l] = (w[l]*w[l] - 1) / math.Sqrt2
	}
	for i := range p.slots {
		g := b.vector(firstSolved + 1 + i)
		vec.Affine(g[last][:], g[last][:], 1/math.Sqrt2, 0)
		sum.gradient[i] += vec.Dot(vec.Flat(y), vec.Flat(g))
		for j := range i + 1 {
			product := vec.Dot(vec.Flat(g), vec.Flat(b.vector(firstSolved+1+j)))
			sum.information[i*len(p.slots)+j] += product
			sum.information[j*len(p.slots)+i] = sum.information[i*len(p.slots)+j]
		}
	}
}

// differentiate adds (∂K)u for slot i to dst, which is zero.
func (p *pass) differentiate(dst []vec.Lanes, b *batch, i int) {
	at, u, scratch := p.slots[i], b.vector(columnVector), b.vector(scratchVector)
	switch {
	case at.term == noiseTerm:
		vec.Affine(vec.Flat(dst), vec.Flat(u), p.process.Noise.value, 0)
	case at.term == sillTerm && at.structure > 0:
		vec.BatchAddProduct(dst, b.parts[at.structure], u)
	case at.term == sillTerm:
		// The factor has replaced the first structure, which is K less the
		// rest. Ku is zero but for its last entry, 1/u_last.
		for k := 1; k < len(p.process.Structures); k++ {
			vec.BatchAddProduct(dst, b.parts[k], u)
		}
		vec.AddAffine(vec.Flat(dst), vec.Flat(u), p.process.Noise.value, 0)
		if len(b.extra) > 0 {
			vec.Mul(vec.Flat(scratch), vec.Flat(u), vec.Flat(b.extra))
			vec.Add(vec.Flat(dst), vec.Flat(dst), vec.Flat(scratch))
		}
		vec.Affine(vec.Flat(dst), vec.Flat(dst), -1, 0)
		for l, v := range u[p.size-1] {
			if v != 0 {
				dst[p.size-1][l] += 1 / v
			}
		}
	}
	for _, t := range p.lags[i] {
		vec.Affine(vec.Flat(scratch), vec.Flat(u), t.weight, 0)
		vec.BatchAddLagProduct(dst, b.slopes[at.structure], scratch, b.coords[at.structure][t.u], b.coords[at.structure][t.v])
	}
}
