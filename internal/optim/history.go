package optim

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

// history holds the latest steps, oldest first. They stand for the Hessian.
type history struct {
	limit int
	pairs []pair
}

// pair is a step s and the change y that it made in the gradient.
type pair struct {
	s, y       []float64
	rho, alpha float64 // the two-loop recursion's scratch
}

func (h *history) forget() { h.pairs = h.pairs[:0] }

func (h *history) remember(from, to point) {
	var p pair
	if len(h.pairs) == h.limit {
		p = h.pairs[0]
		h.pairs = slices.Delete(h.pairs, 0, 1)
	} else {
		p = pair{s: make([]float64, len(to.x)), y: make([]float64, len(to.x))}
	}
	floats.SubTo(p.s, to.x, from.x)
	floats.SubTo(p.y, to.grad, from.grad)
	h.pairs = append(h.pairs, p)
}

// solve multiplies d by the inverse Hessian of the free variables (Nocedal and
// Wright, algorithm 7.4). It passes over steps that show no positive curvature
// among those variables, and reports whether any step was left.
func (h *history) solve(d, free []float64) bool {
	scale := 0.0
	for k := range slices.Backward(h.pairs) {
		p := &h.pairs[k]
		var ss, sy, yy float64
		for i, f := range free {
			ss += f * p.s[i] * p.s[i]
			sy += f * p.s[i] * p.y[i]
			yy += f * p.y[i] * p.y[i]
		}
		p.rho, p.alpha = 0, 0
		if sy <= 0 || sy*sy <= 1e-20*ss*yy {
			continue
		}
		if scale == 0 {
			scale = sy / yy
		}
		p.rho = 1 / sy
		p.alpha = p.rho * floats.Dot(p.s, d)
		floats.AddScaled(d, -p.alpha, p.y)
		floats.Mul(d, free)
	}
	if scale == 0 {
		return false
	}
	floats.Scale(scale, d)
	for _, p := range h.pairs {
		floats.AddScaled(d, p.alpha-p.rho*floats.Dot(p.y, d), p.s)
		floats.Mul(d, free)
	}
	return true
}
