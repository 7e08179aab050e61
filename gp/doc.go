// Package gp trains a warping together with a spatial Gaussian process, and
// predicts in the data's units.
//
// A warping takes the variables to latent columns. Each latent column is a
// Gaussian process in one, two or three dimensions, with a constant mean, one or
// two nested anisotropic structures, and measurement noise: a [Covariance].
// [Fit] maximizes one likelihood over the warping and the covariances, in
// Vecchia's approximation, so that its cost is linear in the samples.
//
// A [Model] is immutable and holds its samples. Any number of goroutines may
// predict from one. [Model.Given] and [Model.Options] serve cross-validation,
// and [Model.Spec] and [Load] save and restore it exactly.
//
// Variables with their own warpings are tied by a [Coupling]. A sparse one borrows
// from denser ones, and those that are [Known] at the targets inform the rest.
//
// [Model.Simulate] draws conditional realizations. A [Block] turns predictions
// and realizations into means over blocks, and a [GradeTonnage] tabulates them.
//
// Tables are slices of columns, and NaN is a gap. A fault in a value is a
// [*warp.DataError], and one in a coordinate a [*PlaceError]. Results are the
// same, bit for bit, with any number of threads.
package gp
