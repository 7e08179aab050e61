package gp

import "github.com/anamorph/anamorph/internal/vec"

// maxRoughness keeps one wild sample from blowing up the means around it, which
// under a logarithm grow exponentially with the variance.
const maxRoughness = 4

// localFactors returns, for one target in each lane, what [Covariance.Local]
// multiplies the kriging variance by. It takes v = L⁻¹k, which it overwrites, the
// covariances k, the estimate m = vᵀL⁻¹r, and the variance vᵀv that it explains.
//
// With λ = L⁻ᵀv the kriging weights, the neighbours' spread is Σ|λᵢ|(rᵢ − m)²,
// like Yamamoto's interpolation variance. The roughness is that over its
// expectation, Σ|λᵢ|(total sill − 2kᵢ + vᵀv). It fades out with the weights, so
// that far from the samples the factor is 1.
func (b *batch) localFactors(c *Covariance, v, k []vec.Lanes, estimate, explained vec.Lanes) (factors vec.Lanes) {
	vec.BatchSolveTransposed(v, b.parts[0])
	weights, squares := v, b.vector(spareVector)
	vec.Abs(vec.Flat(weights), vec.Flat(weights))
	sill, unsure := c.PartialSill()+c.diagonal(), vec.Lanes{}
	if len(b.extra) > 0 { // A vague reading says little about roughness.
		for i, extra := range vec.Flat(b.extra) {
			vec.Flat(weights)[i] *= sill / (sill + extra)
		}
		unsure = vec.BatchDot(weights, b.extra)
	}
	vec.Fill(vec.Flat(squares), 1)
	total, shared := vec.BatchDot(weights, squares), vec.BatchDot(weights, k)
	for i := range squares {
		squares[i] = estimate
	}
	vec.Sub(vec.Flat(squares), vec.Flat(squares), vec.Flat(b.residual))
	vec.Mul(vec.Flat(squares), vec.Flat(squares), vec.Flat(squares))
	for lane, spread := range vec.BatchDot(weights, squares) {
		factors[lane] = 1
		if expected := total[lane]*(sill+explained[lane]) - 2*shared[lane] + unsure[lane]; expected > 0 {
			factors[lane] += c.Local.value * min(1, total[lane]) * (min(spread/expected, maxRoughness) - 1)
		}
	}
	return factors
}
