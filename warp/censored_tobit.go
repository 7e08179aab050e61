package warp

import (
	"context"
	"math"
	"slices"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/normal"
	"github.com/anamorph/anamorph/internal/optim"
	"github.com/anamorph/anamorph/internal/vec"
	"github.com/anamorph/anamorph/internal/weighted"
)

// This file has the Gaussian likelihood of one column with limits (Tobin, 1958). The
// plain moments of such a column are biased, so its mean and scale are searched for.

// checkSpread returns an error for a sample that leaves the scale unknown.
func (s sample) checkSpread() error {
	if s.sides == nil {
		return checkSpread(s.x)
	}
	first := slices.Index(s.sides, 0)
	for i, side := range s.sides {
		if side == 0 && s.x[0][i] != s.x[0][first] {
			return nil
		}
	}
	return dataError(-1, 0, "too few measured values: at least two must be different numbers, and not limits")
}

// measuredWeights returns the weights, with zero for a limit, which has no density.
func (s sample) measuredWeights() []float64 {
	if s.sides == nil {
		return s.weights
	}
	weights := slices.Clone(s.weights)
	for i, side := range s.sides {
		if side != 0 {
			weights[i] = 0
		}
	}
	return weights
}

// tobit returns the log likelihood of z, less a constant, for a Gaussian with mean
// u[0] and standard deviation exp(u[1]). It writes the gradients in u and in z.
func (s sample) tobit(u, du, z, dz []float64) (logLikelihood float64) {
	precision := math.Exp(-u[1])
	var last struct { // limits repeat
		side             int8
		r, logMass, mean float64
	}
	du[0], du[1] = 0, 0
	for i, w := range s.weights {
		r := (z[i] - u[0]) * precision
		mean := r
		if side := s.sides[i]; side == 0 {
			logLikelihood -= w * (r*r/2 + u[1])
			du[1] -= w
		} else {
			if side != last.side || r != last.r {
				last.side, last.r = side, r
				last.logMass, last.mean, _ = normal.Truncated(float64(side)*r, math.Inf(1))
			}
			logLikelihood += w * last.logMass
			mean = float64(side) * last.mean
		}
		dz[i] = -w * mean * precision
		du[0] -= dz[i]
		du[1] += w * mean * r
	}
	return logLikelihood
}

// moments returns the mean and standard deviation of the Gaussian that fits x best,
// where x takes the place of the column's values.
func (c column) moments(ctx context.Context, x []float64) (mean, std float64, err error) {
	mean, std = weighted.MeanStd(x, c.weights)
	if c.sides == nil || !(std > 0 && std < math.Inf(1)) {
		return mean, std, nil
	}
	s, z, dz := c.sample(), make([]float64, len(x)), make([]float64, len(x))
	vec.ShiftScale(z, x, -mean, 1/std)
	n := float64(len(x))
	result, err := optim.Minimize(ctx, optim.Problem{Eval: func(u, grad []float64) (float64, error) {
		logLikelihood := s.tobit(u, grad, z, dz)
		vec.Affine(grad, grad, -1/n, 0)
		return -logLikelihood / n, nil
	}}, []float64{0, 0}, optim.Settings{GradientTolerance: 1e-9, ValueTolerance: 1e-14})
	if err != nil {
		return 0, 0, err
	}
	return mean + std*result.X[0], std * math.Exp(result.X[1]), nil
}

// censoredLoss is [Tape.gaussianLoss] for a sample with limits. Two more coordinates
// follow the tape's: the mean and the log standard deviation of its latent values.
func (t *Tape) censoredLoss(ctx context.Context, s sample) func(u, grad []float64) (float64, error) {
	s.sides = sidesAfter(t.Warping(), s.x[0], s.sides)
	n, own, dz := float64(len(s.weights)), len(t.Start), cols.New(1, len(s.weights))
	return func(u, grad []float64) (float64, error) {
		z, logTerms, err := t.Forward(ctx, u[:own])
		if err != nil || math.IsInf(logTerms, -1) {
			return math.Inf(1), err
		}
		logTerms += s.tobit(u[own:], grad[own:], z[0], dz[0])
		err = t.Pullback(ctx, grad[:own], dz)
		vec.Affine(grad, grad, -1/n, 0)
		return -logTerms / n, err
	}
}

// maximizeCensored trains a tape that ends in a z-score, which takes up the mean and
// the standard deviation that are found, unless it states them.
func (t *Tape) maximizeCensored(ctx context.Context, s sample, settings optim.Settings) (Warping, optim.Result, error) {
	links, own := Links(t.Warping()), len(t.Start)
	last := len(links) - 1
	problem := optim.Problem{Eval: t.censoredLoss(ctx, s), Lower: slices.Clone(t.Lower), Upper: slices.Clone(t.Upper)}
	for _, p := range links[last].Params() {
		room := math.Inf(1)
		if p.Frozen {
			room = 0
		}
		problem.Lower, problem.Upper = append(problem.Lower, -room), append(problem.Upper, room)
	}
	result, err := minimizeChange(ctx, problem, slices.Concat(t.Start, []float64{0, 0}), settings)
	if err == nil {
		_, _, err = t.Forward(ctx, result.X[:own])
	}
	if err != nil {
		return nil, result, err
	}
	links = Links(t.Warping())
	closing := paramValues(links[last].Params())
	mean, std := closing[0], closing[1]
	links[last] = links[last].WithParams([]float64{mean + std*result.X[own], std * math.Exp(result.X[own+1])})
	return Chain(links...), result, nil
}

// sharesAtOrBelow returns the column's distribution function at increasing points.
// What lies beyond all measured values is spread as the tail of a standard normal.
func (c column) sharesAtOrBelow(points []float64) []float64 {
	if c.sides == nil {
		return weighted.SharesAtOrBelow(points, c.x, c.weights)
	}
	d := weighted.Turnbull(c.x, c.sides, c.weights)
	x, masses := d.Atoms()
	shares := weighted.SharesAtOrBelow(points, x, masses)
	for k, point := range points {
		if point < d.Least {
			shares[k] = d.Masses[0] * math.Exp(normal.LogCDF(point)-normal.LogCDF(d.Least))
		} else if point >= d.Greatest {
			shares[k] = 1 - d.Masses[len(d.Masses)-1]*math.Exp(normal.LogCDF(-point)-normal.LogCDF(-d.Greatest))
		}
	}
	return shares
}

// censoredScores returns the table of a normal-score transform for a column with
// limits. A limit beyond all measured values scores the share that lies past it.
func (c column) censoredScores() (values, scores []float64) {
	d := weighted.Turnbull(c.x, c.sides, c.weights)
	// Outer masses of zero would get scores that push their neighbours' aside.
	_, masses := d.Atoms()
	values, scores = d.Values, normalScores(masses)
	if below := d.Masses[0]; below > 0 {
		if scores = scores[1:]; d.Least < values[0] {
			values, scores = slices.Insert(values, 0, d.Least), slices.Insert(scores, 0, min(normal.Quantile(below), scores[0]-leastScoreStep))
		}
	}
	if above := d.Masses[len(d.Masses)-1]; above > 0 {
		if scores = scores[:len(values)]; d.Greatest > values[len(values)-1] {
			values, scores = append(values, d.Greatest), append(scores, max(-normal.Quantile(above), scores[len(scores)-1]+leastScoreStep))
		}
	}
	return values, scores
}
