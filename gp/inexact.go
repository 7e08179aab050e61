package gp

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anamorph/anamorph/warp"
)

// read returns the readings of each of a group's latent columns, under a fitted
// warping and fitted latents. The suspicion is nil without mixture noise.
// Starts, unless nil, are readings close to the result, and are overwritten.
func (g group) read(ctx context.Context, w warp.Warping, latents []Latent, starts []readings, fitShare bool) (all []readings, s *suspicion, err error) {
	c := latents[0].Covariance
	g = g.withSpike(c)
	var z [][]float64
	if c.Outliers.value > 0 {
		z, s, err = g.suspect(w, c.Outliers.value, g)
	} else {
		z, _, err = g.forwardExact(w)
	}
	if err != nil {
		return nil, nil, err
	}
	p := &propagation{rows: g.censoredRows()}
	if p.rows == nil && s == nil {
		for _, column := range z {
			all = append(all, readings{z: column})
		}
		return all, nil, nil
	}
	p.tilt = g.Subset(p.rows).intervalTilt(&w)
	if s != nil {
		s.fitShare = fitShare
		p.include(s)
	}
	where := g.sites()
	for k, column := range z {
		c, err := p.add(ctx, where.index(&latents[k].Covariance), column)
		if err != nil {
			return nil, nil, err
		}
		if c.cov = latents[k].Covariance; latents[k].Trend != nil {
			_, residuals := newDrift(latents[k].Trend, g.Samples, column)
			c.trend = floats.SubTo(residuals, column, residuals)
		}
		if starts != nil {
			c.readings = starts[k]
		}
		all = append(all, c.readings)
	}
	if starts != nil { // Few are far from their end, so a loose tolerance leaves little undone.
		return all, s, p.run(ctx, 0.05)
	}
	if err := p.start(ctx); err != nil {
		return nil, nil, err
	}
	return all, s, p.run(ctx, 0.005)
}

// include adds the rows of a suspicion to a propagation of one column.
func (p *propagation) include(s *suspicion) {
	n, earlier := len(p.rows), p.tilt
	p.rows, p.undamped = slices.Concat(p.rows, s.rows), len(s.rows)
	p.tilt = func(ctx context.Context, prior []Normal) ([]Normal, []float64, error) {
		tilted, logMass, err := earlier(ctx, prior)
		if err != nil {
			return nil, nil, err
		}
		rest := s.tilt(Normal{prior[0].Mean[n:], prior[0].Variance[n:]})
		tilted[0] = Normal{append(tilted[0].Mean, rest.Mean...), append(tilted[0].Variance, rest.Variance...)}
		return tilted, append(logMass, make([]float64, len(s.rows))...), nil
	}
}
