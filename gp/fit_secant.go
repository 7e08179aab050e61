package gp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Real data are never quite Gaussian, and the likelihood's curvature can then be
// twice the Fisher information, which makes scoring overshoot again and again.
// A secant records by how much the two differed along one step.
type secant struct {
	step []float64
	// excess is the gradient's fall, less what the information accounts for.
	excess []float64
}

// secants are those of the last few steps.
type secants []secant

// with adds a step. After a long one the curvature is another, and all are dropped.
func (recent secants) with(step []float64, from, to *score) secants {
	const long, kept = 0.7, 3
	if floats.Norm(step, math.Inf(1)) > long {
		return nil
	}
	excess := floats.SubTo(make([]float64, len(step)), from.gradient, to.gradient)
	floats.AddScaled(excess, -0.5, times(from.information, step))
	floats.AddScaled(excess, -0.5, times(to.information, step))
	return append(recent[max(0, len(recent)+1-kept):], secant{step, excess})
}

// times multiplies a square matrix, stored row by row, with x.
func times(matrix, x []float64) []float64 {
	y := make([]float64, len(x))
	for i := range y {
		y[i] = floats.Dot(matrix[i*len(x):][:len(x)], x)
	}
	return y
}

// curvature returns the information, corrected by a BFGS update for each secant.
// Powell's damping keeps it positive definite.
func (recent secants) curvature(information []float64) []float64 {
	h := slices.Clone(information)
	for _, s := range recent {
		was, is := times(h, s.step), times(information, s.step)
		floats.Add(is, s.excess)
		before, after := floats.Dot(s.step, was), floats.Dot(s.step, is)
		if !(before > 0 && isFinite(after)) {
			continue
		}
		if least := 0.4 * before; after < least {
			share := (before - least) / (before - after)
			floats.Scale(share, is)
			floats.AddScaled(is, 1-share, was)
			after = least
		}
		for i := range was {
			row := h[i*len(was):][:len(was)]
			floats.AddScaled(row, is[i]/after, is)
			floats.AddScaled(row, -was[i]/before, was)
		}
	}
	return h
}
