// Package normal gives probabilities and moments of the standard normal
// distribution that keep their digits far in the tails and on narrow intervals.
package normal

import (
	"math"

	"gonum.org/v1/gonum/integrate/quad"
	"gonum.org/v1/gonum/mathext"
)

const (
	logRootTwoPi = 0.91893853320467274178
	// farTail is where the continued fraction takes over from erfc.
	farTail = 5
	// everything is where the density underflows.
	everything = 39
	// fractionDepth gives the continued fraction full precision from farTail on.
	fractionDepth = 32
	// An interval is narrow if the log density changes by less than about this much
	// across it, so that the difference of its two tails would cancel.
	narrowChange = 1
)

// LogPDF returns log φ(x).
func LogPDF(x float64) float64 { return -x*x/2 - logRootTwoPi }

// CDF returns Φ(x).
func CDF(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 }

// Quantile returns the x at which Φ(x) = p, for p in [0, 1].
func Quantile(p float64) float64 { return mathext.NormalQuantile(p) }

// LogCDF returns log Φ(x).
func LogCDF(x float64) float64 {
	logMass, _, _ := tail(-x)
	return logMass
}

// LogMass returns log(Φ(hi) − Φ(lo)), as [Truncated] does.
func LogMass(lo, hi float64) float64 {
	logMass, _, _ := Truncated(lo, hi)
	return logMass
}

// Truncated returns the log probability of the interval from lo to hi, and the mean
// and variance of a standard normal variable known to lie in it. Either end may be
// infinite. A single point has log probability −Inf and no variance. All three are
// NaN if an end is, or if lo > hi.
//
// For N(μ, σ²), standardize the ends. The derivatives of the log probability with
// respect to μ are then mean/σ and (variance − 1)/σ².
func Truncated(lo, hi float64) (logMass, mean, variance float64) {
	switch {
	case !(lo <= hi):
		return math.NaN(), math.NaN(), math.NaN()
	case lo == hi:
		return math.Inf(-1), lo, 0
	case -lo > hi:
		logMass, mean, variance = Truncated(-hi, -lo)
		return logMass, -mean, variance
	case lo < -everything && hi > everything:
		return 0, 0, 1
	case (hi-lo)*hi < narrowChange:
		return narrow(lo, hi)
	}
	logMass, excess, variance := tail(lo)
	if math.IsInf(hi, 1) && lo < 0 {
		return logMass, math.Exp(LogPDF(lo) - logMass), variance
	}
	// The interval is the tail above lo, less the share of it that is above hi.
	logBeyond, excessBeyond, varianceBeyond := tail(hi)
	share := math.Exp(logBeyond - logMass)
	if !(share > 0) {
		return logMass, lo + excess, variance
	}
	rest, apart := 1-share, hi-lo+excessBeyond-excess
	return logMass + math.Log1p(-share), lo + excess - share*apart/rest,
		(variance - share*varianceBeyond - share*apart*apart/rest) / rest
}

// tail returns the log probability of exceeding a, the mean excess over a, and the
// variance there.
func tail(a float64) (logMass, excess, variance float64) {
	if a < farTail {
		if a < 0 {
			logMass = math.Log1p(-CDF(a))
		} else {
			logMass = math.Log(CDF(-a))
		}
		mean := math.Exp(LogPDF(a) - logMass)
		return logMass, mean - a, 1 - mean*(mean-a)
	}
	// Laplace's continued fraction: φ(a)/Φ(−a) = a + 1/(a + 2/(a + 3/(a + …))).
	second := 0.0
	for k := fractionDepth; k >= 2; k-- {
		second = float64(k) / (a + second)
	}
	excess = 1 / (a + second)
	return LogPDF(a) - math.Log(a+excess), excess, excess * (second - excess)
}

var legendreNodes, legendreWeights = func() (nodes, weights [10]float64) {
	quad.Legendre{}.FixedLocations(nodes[:], weights[:], -1, 1)
	return nodes, weights
}()

// narrow integrates by Gauss–Legendre about the interval's middle.
func narrow(lo, hi float64) (logMass, mean, variance float64) {
	half := (hi - lo) / 2
	middle := lo + half
	var mass, first, second float64
	for k, node := range legendreNodes {
		d := half * node
		p := legendreWeights[k] * math.Exp(-d*(middle+d/2))
		mass, first, second = mass+p, first+p*d, second+p*d*d
	}
	first /= mass
	return LogPDF(middle) + math.Log(half*mass), middle + first, second/mass - first*first
}

// TruncatedQuantile returns the value that has a share p of the probability from
// lo to hi below it. Beyond 37, where Φ underflows, it is right to a thousandth of
// the distance from the nearer end.
func TruncatedQuantile(lo, hi, p float64) float64 {
	x, _ := TruncatedDraw(lo, hi, p)
	return x
}

// TruncatedDraw returns [TruncatedQuantile] and [LogMass] for about the cost of one.
func TruncatedDraw(lo, hi, p float64) (x, logMass float64) {
	const underflow, cancels = -37, 1e-3
	if lo > -hi {
		x, logMass = TruncatedDraw(-hi, -lo, 1-p)
		return -x, logMass
	}
	if !(lo <= hi) {
		return math.NaN(), math.NaN()
	}
	if hi < underflow { // the density is exponential there
		return max(lo, hi-math.Log(p+(1-p)*math.Exp(hi*(hi-lo)))/hi), LogMass(lo, hi)
	}
	below, upTo := CDF(lo), CDF(hi)
	x = min(max(Quantile(min((1-p)*below+p*upTo, 1)), lo), hi)
	if upTo-below < cancels*upTo {
		return x, LogMass(lo, hi)
	}
	return x, math.Log(upTo - below)
}
