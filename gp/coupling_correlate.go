package gp

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/anamorph/anamorph/internal/optim"
	"github.com/anamorph/anamorph/internal/par"
	"github.com/anamorph/anamorph/internal/vec"
)

// An overlap is some pairs of variables that share the same rows.
type overlap struct {
	pairs  [][2]int
	shared int // the number of rows
}

func (p *pool) findOverlaps() (all []overlap) {
	rows, byRows := make([][]byte, len(p.members)), map[string]int{}
	key := make([]byte, p.Len()/8+1)
	for j, v := range p.members {
		rows[j] = make([]byte, len(key))
		for _, row := range v.byPosition {
			rows[j][row/8] |= 1 << (row % 8)
		}
		for k := range j {
			shared := 0
			for i := range key {
				key[i] = rows[j][i] & rows[k][i]
				shared += bits.OnesCount8(key[i])
			}
			if byRows[string(key)] == 0 {
				all = append(all, overlap{shared: shared})
				byRows[string(key)] = len(all)
			}
			o := &all[byRows[string(key)]-1]
			o.pairs = append(o.pairs, [2]int{j, k})
		}
	}
	return all
}

// fewestShared is the fewest samples that tell anything of a correlation.
const fewestShared = 10

// pairNeighbors is how many a pair takes from a roster. Any that both variables have
// will show their correlation.
const pairNeighbors = 7

// correlate estimates the correlations of an overlap's pairs.
func (p *study) correlate(ctx context.Context, c *Coupling, o overlap) (err error) {
	var sets *vecchia
	var innovatorOf func(j int) innovator
	switch a, b := o.pairs[0][0], o.pairs[0][1]; {
	case o.shared < fewestShared:
		for _, pair := range o.pairs {
			c.Ground[pair[0]][pair[1]] = p.impliedCorrelation(c.Loans, pair[0], pair[1])
		}
		return nil
	case p.roster != nil && 5*o.shared >= p.Len():
		sets, err = p.roster.shared(ctx, a, b, pairNeighbors)
		innovatorOf = func(j int) innovator { return p.roster.innovators[j] }
	default:
		rows := p.rows(func(row int) bool { return p.members[a].has(row) && p.members[b].has(row) })
		sets, err = p.spread(ctx, rows, &p.members[a].Covariance)
		innovatorOf = func(j int) innovator { return p.members[j].innovator(sets, rows) }
	}
	if err != nil {
		return err
	}
	errs := make([]innovations, len(p.members))
	for j := range errs {
		if slices.ContainsFunc(o.pairs, func(pair [2]int) bool { return pair[0] == j || pair[1] == j }) {
			if errs[j], err = innovatorOf(j).innovations(ctx, sets); err != nil {
				return err
			}
			standardize(errs[j].columns[0])
		}
	}
	return par.For(len(o.pairs), func(i int) (err error) {
		j, k := o.pairs[i][0], o.pairs[i][1]
		c.Ground[j][k], c.Noise[j][k], err = fitCorrelations(ctx, errs[j], errs[k])
		return err
	})
}

// standardize gives errors a mean square of 1, after it has held back wild ones.
func standardize(w []float64) {
	const wild = 4
	for _, limit := range []float64{wild, math.Inf(1)} {
		if squares := vec.Dot(w, w); squares > 0 {
			vec.Affine(w, w, math.Sqrt(float64(len(w))/squares), 0)
		}
		vec.Clamp(w, w, -limit, limit)
	}
}

// fitCorrelations returns the likeliest correlations of two variables' ground and
// noise. That of a pair of innovations is ρ = ground·gⱼgₖ + noise·nⱼnₖ.
// Early samples in max-min order are nearly all ground, and late ones have more noise,
// which tells the two apart. Priors draw them toward 0 and toward each other.
func fitCorrelations(ctx context.Context, a, b innovations) (ground, noise float64, err error) {
	const bound, apart = 0.999, 0.3
	x, y := a.columns[0], b.columns[0]
	grounds, noises := floats.MulTo(make([]float64, len(x)), a.ground, b.ground), floats.MulTo(make([]float64, len(x)), a.noise, b.noise)
	n, left, slopes := float64(len(x)), make([]float64, len(x)), make([]float64, len(x))
	loss := func(r, grad []float64) (float64, error) {
		distances := 0.0
		for i, x := range x {
			y, rho := y[i], r[0]*grounds[i]+r[1]*noises[i]
			left[i] = 1 - rho*rho
			precision := 1 / left[i]
			distance := (x*x + y*y - 2*rho*x*y) * precision
			distances, slopes[i] = distances+distance, (rho*(distance-1)-x*y)*precision
		}
		vec.Log(left, left)
		difference := (r[0] - r[1]) / apart
		grad[0] = (vec.Dot(slopes, grounds) + r[0]/(1-r[0]*r[0]) + difference/apart) / n
		grad[1] = (vec.Dot(slopes, noises) + r[1]/(1-r[1]*r[1]) - difference/apart) / n
		return (distances + vec.Sum(left) + difference*difference - math.Log(1-r[0]*r[0]) - math.Log(1-r[1]*r[1])) / (2 * n), nil
	}
	start := vec.Dot(x, y) / n
	result, err := optim.Minimize(ctx, optim.Problem{Eval: loss, Lower: []float64{-bound, -bound}, Upper: []float64{bound, bound}},
		[]float64{start, start}, optim.Settings{MaxIterations: 30, GradientTolerance: 0.01 / n})
	if err != nil {
		return 0, 0, err
	}
	return result.X[0], result.X[1], nil
}

// impliedCorrelation returns that of the ground of two variables that share no
// samples, from the slope of the sparser one on the map of the other.
func (p *pool) impliedCorrelation(loans []Loan, j, k int) float64 {
	const bound = 0.95
	if len(p.members[j].byPosition) > len(p.members[k].byPosition) {
		j, k = k, j
	}
	at, sill := 1+slices.Index(loans[j].From, k), p.members[j].Covariance.PartialSill()
	if at == 0 || sill == 0 {
		return 0
	}
	slope := loans[j].Moments[0][at] / loans[j].Moments[at][at]
	return min(max(slope*math.Sqrt(p.members[k].Covariance.PartialSill()/sill), -bound), bound)
}

// makeDefinite turns the lower triangle of pairwise estimates into a correlation
// matrix, by raising the eigenvalues that are next to zero or below it.
func makeDefinite(r [][]float64) {
	const least = 1e-3
	n := len(r)
	s := mat.NewSymDense(n, nil)
	for j := range r {
		r[j][j] = 1
		for k := range j + 1 {
			s.SetSym(j, k, r[j][k])
		}
	}
	var eigen mat.EigenSym
	eigen.Factorize(s, true)
	for i, value := range eigen.RawValues() {
		if value < least {
			s.SymRankOne(s, least-value, mat.NewVecDense(n, mat.Col(nil, i, eigen.RawQ())))
		}
	}
	for j := range r {
		for k := range j {
			r[j][k] = s.At(j, k) / math.Sqrt(s.At(j, j)*s.At(k, k))
			r[k][j] = r[j][k]
		}
	}
}
