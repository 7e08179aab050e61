// Package warp learns invertible maps, called warpings, from the units of
// skewed, bounded or correlated data to a standard normal scale.
//
//	w, err := warp.Fit(ctx, warp.Chain(warp.Log(), warp.ZScore(), warp.Spline()), x, weights)
//	z, logDet, err := warp.Forward(w, x)
//	back, err := warp.Backward(w, z)
//
// # Data
//
// A table is a slice of columns: x[j][i] is variable j in row i. NaN is a gap.
// Under an elementwise warping a gap stays a gap and costs no other column its
// value. Under a mixing one the whole row comes out as gaps. Infinities are
// errors. Weights, one per row, may be nil for equal weights, and only their
// ratios matter. Where a function writes into slices that the caller owns, they
// come first and must not overlap the input.
//
// # Limits
//
// A value such as <0.01 is held as its limit, with a mark in a second table,
// censored[j][i]: −1 if the true value is below it, and +1 if above.
// [TrainCensored] learns from such tables, [Complete] gives their conditional
// moments, and [Impute] fills them in.
//
// # Warpings
//
// A [Warping] is an immutable value that any number of goroutines may share.
// Constructors such as [Log] and [BoxCox], or [Parse], give one with default
// parameters and no width yet. [Initialize] starts it from data, [Fit] trains
// it, and each returns a new one. A constructor that is given a bad option
// returns a warping whose first use reports it.
//
// [Warping.Spec] and [Load] save and rebuild a warping exactly. Results are the
// same, bit for bit, for any number of threads.
//
// [Auto] chooses a chain for each column. [PCA], [PPMT], the log-ratios and the
// flows mix columns. [Diagnose] and [LogDensity] judge the result, and
// [BackwardMoments] takes a latent mean and variance to the data's units.
//
// # Extending
//
// To add a kind of your own, implement [Warping], [Register] it, and check it
// with package warptest. [Tile], [Scratch], [Param] and [Domain] serve that.
// To train a warping under a likelihood of your own, as package gp does, use a [Tape].
package warp
