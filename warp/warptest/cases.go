package warptest

import "github.com/anamorph/anamorph/warp"

// Cases returns the cases that cover every kind in package warp.
func Cases() []Case {
	signed, skewed, fractions := Signed(200, 2), Skewed(200, 2), Fractions(200, 2)
	zeros := withZeros(Skewed(200, 2))
	return append(mixingCases(), []Case{
		{Warping: warp.Identity(), Data: signed},
		{Warping: warp.Identity(warp.Lower(0)), Data: zeros},
		{Warping: warp.ZScore(), Data: skewed},
		{Warping: warp.ZScore(warp.Robust()), Data: skewed},
		{Warping: warp.ZScore(warp.Mean(1, 2), warp.Std(3)), Data: skewed},
		{Warping: warp.Center(), Data: skewed},
		{Warping: warp.Scale(), Data: skewed},
		{Warping: warp.Log(), Data: skewed},
		{Warping: warp.Log(), Data: zeros},
		{Warping: warp.Softplus(), Data: skewed},
		{Warping: warp.Softplus(warp.Shift(0.5)), Data: zeros},
		{Warping: warp.Sigmoid(), Data: withZeros(Fractions(200, 2))},
		{Warping: warp.Sigmoid(warp.Lower(-1), warp.Upper(2), warp.Shift(0.1)), Data: fractions},
		{Warping: warp.BoxCox(), Data: skewed},
		{Warping: warp.BoxCox(), Data: zeros},
		{Warping: warp.YeoJohnson(), Data: signed},
		{Warping: warp.Arcsinh(), Data: signed},
		{Warping: warp.SinhArcsinh(), Data: signed},
		{Warping: warp.Spline(), Data: signed},
		{Warping: warp.Spline(warp.KnotsPerArm(3), warp.Backbone("rq")), Data: signed},
		{Warping: warp.Chain(warp.Scale(warp.ScaleBy(0.2)), warp.Spline(warp.KnotsPerArm(2))), Data: signed},
		{Warping: warp.NormalScore(), Data: signed, Kinked: true},
		{Warping: warp.NormalScore(warp.Upper(1)), Data: fractions, Kinked: true},
		{Warping: warp.Chain(warp.Log(), warp.ZScore(), warp.Spline()), Data: skewed},
		{Warping: warp.Chain(warp.BoxCox(), warp.ZScore(), warp.SinhArcsinh(), warp.ZScore()), Data: skewed},
		{Warping: warp.PerColumn(warp.Log(), warp.Chain(warp.BoxCox(), warp.ZScore())), Data: skewed},
		{Warping: warp.ContinuousNormalizingFlow(warp.InducingPoints(8), warp.TimeKnots(3), warp.Tolerance(1e-9)), Data: signed, Tolerance: 1e-8},
		{Warping: warp.TensorProductFlow(warp.Grid(6), warp.Rank(2), warp.TimeKnots(3), warp.Tolerance(1e-9)), Data: Signed(200, 3), Tolerance: 1e-8},
		{Warping: warp.Auto(), Data: skewed},
	}...)
}
