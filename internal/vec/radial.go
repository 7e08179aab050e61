package vec

import "math"

// The radial kernels set value to a function of distance h, given h², and slope
// to its derivative in h². slope may be nil. It is finite even at h = 0, where
// the true one need not be.
const (
	// farDecay is the t past which e⁻ᵗ counts as exactly 0.
	farDecay = 100
	// nearDistance stands in for a distance of 0 under a division.
	nearDistance = 1e-100
)

// Matern is (c₀ + c₁t + c₂t²)e⁻ᵗ, with t = rate·h.
func Matern(value, slope, squared []float64, rate, c0, c1, c2 float64) {
	sameLength(len(value), len(squared))
	if slope == nil {
		matern(value, squared, rate, c0, c1, c2)
		return
	}
	sameLength(len(value), len(slope))
	chain := rate * rate / 2
	maternSlope(value, slope, squared, rate, c0, c1, c2, chain*(c1-c0), chain*(2*c2-c1), -chain*c2)
}

// decayed returns e = e⁻ᵗ, or 0 if t is far.
func decayed(e, t float64) float64 {
	if t >= farDecay {
		return 0
	}
	return e
}

func maternGo(value, squared []float64, rate, c0, c1, c2 float64) {
	maternSlopeGo(value, nil, squared, rate, c0, c1, c2, 0, 0, 0)
}

func maternSlopeGo(value, slope, squared []float64, rate, c0, c1, c2, d0, d1, d2 float64) {
	var p piece
	for lo := 0; lo < len(squared); lo += len(p) {
		scaled, squared := p.beside(squared, lo)
		for i, h2 := range squared {
			scaled[i] = -atMost(rate*math.Sqrt(h2), farDecay)
		}
		value := value[lo:][:len(scaled)]
		expGo(value, scaled)
		for i, minusT := range scaled {
			t := -minusT
			e := decayed(value[i], t)
			value[i] = (c0 + t*(c1+t*c2)) * e
			if slope != nil {
				slope[lo+i] = (d0/atLeast(t, nearDistance) + d1 + t*d2) * e
			}
		}
	}
}

// atMost and atLeast are quicker than min and max where the bound is seldom reached.
func atMost(v, hi float64) float64 {
	if v > hi {
		return hi
	}
	return v
}

func atLeast(v, lo float64) float64 {
	if v < lo {
		return lo
	}
	return v
}

// Bell is height·exp(−rate·h²).
func Bell(value, slope, squared []float64, rate, height float64) {
	sameLength(len(value), len(squared))
	bell(value, squared, rate, height)
	if slope != nil {
		Affine(slope, value, -rate, 0)
	}
}

func bellGo(value, squared []float64, rate, height float64) {
	var p piece
	for lo := 0; lo < len(squared); lo += len(p) {
		scaled, squared := p.beside(squared, lo)
		for i, h2 := range squared {
			scaled[i] = -atMost(rate*h2, farDecay)
		}
		value := value[lo:][:len(scaled)]
		expGo(value, scaled)
		for i, minusT := range scaled {
			value[i] = height * decayed(value[i], -minusT)
		}
	}
}

// Spherical is height·(1 − 1.5h + 0.5h³) up to h = 1, and 0 beyond.
func Spherical(value, slope, squared []float64, height float64) {
	sameLength(len(value), len(squared))
	if slope == nil {
		spherical(value, squared, height)
		return
	}
	sameLength(len(value), len(slope))
	sphericalSlope(value, slope, squared, height)
}

func sphericalGo(value, squared []float64, height float64) {
	sphericalSlopeGo(value, nil, squared, height)
}

func sphericalSlopeGo(value, slope, squared []float64, height float64) {
	for i, h2 := range squared {
		h2 = min(h2, 1)
		h := math.Sqrt(h2)
		value[i] = height * (1 + h*(0.5*h2-1.5))
		if slope != nil {
			slope[i] = height * (0.75*h2 - 0.75) / max(h, nearDistance)
		}
	}
}
