package main

import (
	"math"
	"slices"
	"sort"

	"github.com/anamorph/anamorph/warp"
)

// scalarLoops are a warping as one would write it with package math.
type scalarLoops struct {
	forward  func(z, logDet, x []float64)
	backward func(x, z []float64)
}

// loopsOf costs a call for each value, which is little beside a logarithm's.
func loopsOf(forward func(x float64) (z, logDet float64), backward func(z float64) float64) scalarLoops {
	return scalarLoops{
		func(z, logDet, x []float64) {
			for i, v := range x {
				z[i], logDet[i] = forward(v)
			}
		},
		func(x, z []float64) {
			for i, v := range z {
				x[i] = backward(v)
			}
		},
	}
}

// scalarFormulas are keyed as [warpingCases] are.
var scalarFormulas = map[string]func(learned warp.Values) scalarLoops{
	"zscore": func(p warp.Values) scalarLoops {
		mean, std := p["mean"][0], p["std"][0]
		return scalarLoops{
			func(z, logDet, x []float64) {
				constant := -math.Log(std)
				for i, v := range x {
					z[i], logDet[i] = (v-mean)/std, constant
				}
			},
			func(x, z []float64) {
				for i, v := range z {
					x[i] = v*std + mean
				}
			},
		}
	},
	"log": func(p warp.Values) scalarLoops {
		shift := p["shift"][0]
		return loopsOf(func(x float64) (_, _ float64) {
			z := math.Log(x + shift)
			return z, -z
		}, func(z float64) float64 { return math.Exp(z) - shift })
	},
	"softplus": func(p warp.Values) scalarLoops {
		shift := p["shift"][0]
		return loopsOf(func(x float64) (_, _ float64) {
			logSlope := math.Log(-math.Expm1(-x - shift))
			return x + shift + logSlope, -logSlope
		}, func(z float64) float64 { return math.Log1p(math.Exp(z)) - shift })
	},
	"sigmoid": func(p warp.Values) scalarLoops {
		shift := p["shift"][0]
		gain, logGain := 1-2*shift, math.Log(1-2*shift)
		return loopsOf(func(x float64) (_, _ float64) {
			a, b := math.Log(x*gain+shift), math.Log(1-x*gain-shift)
			return a - b, logGain - a - b
		}, func(z float64) float64 { return (1/(1+math.Exp(-z)) - shift) / gain })
	},
	"boxcox": func(p warp.Values) scalarLoops {
		shift, power := p["shift"][0], p["exponent"][0]
		return loopsOf(func(x float64) (_, _ float64) {
			logX := math.Log(x + shift)
			return math.Expm1(power*logX) / power, (power - 1) * logX
		}, func(z float64) float64 { return math.Exp(math.Log1p(power*z)/power) - shift })
	},
	"yeojohnson": func(p warp.Values) scalarLoops {
		exponent := p["exponent"][0]
		powerAt := func(x float64) float64 { return 1 + math.Copysign(1, x)*(exponent-1) }
		return loopsOf(func(x float64) (_, _ float64) {
			power, logX := powerAt(x), math.Log1p(math.Abs(x))
			return math.Copysign(math.Expm1(power*logX)/power, x), (power - 1) * logX
		}, func(z float64) float64 {
			power := powerAt(z)
			return math.Copysign(math.Expm1(math.Log1p(power*math.Abs(z))/power), z)
		})
	},
	"arcsinh": func(p warp.Values) scalarLoops {
		scale := p["scale"][0]
		return loopsOf(func(x float64) (_, _ float64) { return math.Asinh(x / scale), -math.Log(x*x+scale*scale) / 2 },
			func(z float64) float64 { return scale * math.Sinh(z) })
	},
	"sinharcsinh": func(p warp.Values) scalarLoops {
		skew, tail := p["skewness"][0], p["tailweight"][0]
		return loopsOf(func(x float64) (_, _ float64) {
			z := math.Sinh(tail*math.Asinh(x) - skew)
			return z, math.Log(tail*tail*(1+z*z)/(1+x*x)) / 2
		}, func(z float64) float64 { return math.Sinh((math.Asinh(z) + skew) / tail) })
	},
	"spline": scalarSpline,
	"normalscore": func(p warp.Values) scalarLoops {
		values, scores := p["values"], p["scores"]
		interpolate := func(from, to []float64, v float64) (y, slope float64) {
			i := min(sort.Search(len(from), func(i int) bool { return from[i] > v }), len(from)-1)
			slope = (to[i] - to[i-1]) / (from[i] - from[i-1])
			return to[i-1] + slope*(v-from[i-1]), slope
		}
		return loopsOf(func(x float64) (_, _ float64) {
			z, slope := interpolate(values, scores, x)
			return z, math.Log(slope)
		}, func(z float64) float64 { x, _ := interpolate(scores, values, z); return x })
	},
}

// scalarSpline has a cubic for each unit of x from −5 to 5, and a straight piece beyond each end.
func scalarSpline(p warp.Values) scalarLoops {
	shares := p["shares"]
	rise := func(piece int) float64 { return 5 * shares[min(max(piece-1, 0), len(shares)-1)] }
	slope := func(piece int) float64 { return min((rise(piece-1)+rise(piece))/2, 2*rise(piece-1), 2*rise(piece)) }
	var bases []float64
	var pieces [][3]float64
	for i, base := 0, -5-rise(0); i < len(shares)+2; i, base = i+1, base+rise(i) {
		left, right := slope(i), slope(i+1)
		bases, pieces = append(bases, base), append(pieces, [3]float64{left, 3*rise(i) - 2*left - right, left + right - 2*rise(i)})
	}
	return loopsOf(func(x float64) (_, _ float64) {
		i := min(max(int(x+6), 0), len(pieces)-1)
		c, t := &pieces[i], x+6-float64(i)
		return bases[i] + t*(c[0]+t*(c[1]+t*c[2])), math.Log(c[0] + t*(2*c[1]+3*t*c[2]))
	}, func(z float64) float64 {
		i, _ := slices.BinarySearch(bases[1:], z)
		c, y := &pieces[i], z-bases[i]
		t := y / (c[0] + c[1] + c[2])
		for step := 1.0; math.Abs(step) > 1e-8; t -= step { // Newton's next step would be below rounding.
			step = (t*(c[0]+t*(c[1]+t*c[2])) - y) / (c[0] + t*(2*c[1]+3*t*c[2]))
		}
		return t + float64(i-6)
	})
}

// scalarCholesky turns the lower triangle of a into its factor.
func scalarCholesky(a []float64, n int) {
	for i := range n {
		row := a[i*n:][:i+1]
		for j, sum := range row {
			above := a[j*n:][:j+1]
			for k, v := range row[:j] {
				sum -= v * above[k]
			}
			if j == i {
				row[j] = math.Sqrt(sum)
			} else {
				row[j] = sum / above[j]
			}
		}
	}
}
