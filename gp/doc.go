// Package gp trains a warping together with a spatial Gaussian process, and
// predicts and simulates in the data's units.
//
//	model, err := gp.Fit(ctx, gp.Samples{Coords: coords, Values: grades}, gp.Options{Warping: warp.Log()})
//	maps, err := model.Predict(ctx, targets, gp.Query{Quantiles: []float64{0.1, 0.9}})
//
// Package validate chooses the warping and the covariance for you.
//
// # The model
//
// A warping takes the variables to latent columns. Each latent column is a
// Gaussian process in one, two or three dimensions, with a mean, one or two nested
// anisotropic structures, and measurement noise: a [Covariance]. [Fit] maximizes
// one likelihood over the warping and the covariances, in Vecchia's approximation,
// so that its cost is linear in the samples.
//
// A [Model] is immutable and holds its samples. Any number of goroutines may
// predict from one. [Model.Given] and [Model.Options] serve cross-validation,
// and [Model.Spec] and [Load] save and restore it exactly.
//
// # Samples
//
// Tables are slices of columns, and NaN is a gap. [Samples] may lie on a sphere,
// have detection limits among their values, and carry a [Covariate] for each term
// of the mean. [Covariance.Spike] and [Covariance.Outliers] allow for a heap of
// zeros and for gross errors.
//
// Variables with their own warpings are tied by a [Coupling]. A sparse one borrows
// from denser ones, and those that are [Known] at the targets inform the rest.
//
// # Results
//
// [Model.Predict] gives means, quantiles and chances of exceeding cut-offs, and
// [Model.Simulate] draws conditional realizations. A [Block] turns both into means
// over blocks, and a [GradeTonnage] tabulates realizations.
//
// A fault in a value is a [*warp.DataError], one in a coordinate a [*PlaceError],
// and one in a covariate a [*CovariateError]. Results are the same, bit for bit,
// with any number of threads.
package gp
