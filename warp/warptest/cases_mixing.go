package warptest

import "github.com/anamorph/anamorph/warp"

// mixingCases covers the linear and compositional links.
func mixingCases() []Case {
	signed, skewed, percent := Signed(200, 3), Skewed(200, 3), Parts(200, 4, 100)
	mixedUnits := warp.Total(100, 1e3, 500)
	return []Case{
		{Warping: warp.PCA(), Data: skewed},
		{Warping: warp.PCA(warp.Components(2)), Data: skewed, Lossy: true},
		{Warping: warp.RobustPCA(), Data: skewed},
		{Warping: warp.Rotation(), Data: signed},
		{Warping: warp.Chain(warp.Log(), warp.PCA(), warp.Rotation(), warp.Spline()), Data: skewed},
		{Warping: warp.CenteredLogRatio(), Data: percent, Closed: true},
		{Warping: warp.CenteredLogRatio(mixedUnits), Data: skewed},
		{Warping: warp.Chain(warp.CenteredLogRatio(), warp.PCA()), Data: percent, Closed: true},
		{Warping: warp.Chain(warp.CenteredLogRatio(), warp.RobustPCA()), Data: percent[:3]},
		{Warping: warp.IsometricLogRatio(), Data: percent, Closed: true},
		{Warping: warp.IsometricLogRatio(warp.Total(1e6)), Data: skewed},
		{Warping: warp.ScaledSimplex(), Data: withZeros(Skewed(200, 3))},
		{Warping: warp.Chain(warp.ScaledSimplex(mixedUnits), warp.PCA()), Data: skewed},
		{Warping: warp.PPMT(), Data: Curved(200)},
	}
}
