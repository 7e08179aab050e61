// Package validate scores spatial models on values that they have not seen, and
// chooses among them.
//
// [Test] scores a model on a test set. [CrossValidate] needs none: it leaves out
// whole groups, such as drill holes, or blocks of a size that makes the
// held-out samples as far from the others as a map's nodes are. Both report
// the same scores with no warping beside the model's own.
//
// [Auto] fits a model whose warping and covariance are chosen on held-out CRPS.
//
// [Report.Verdict] says whether a cross-validated map can be trusted, and [Coverage]
// and [Swath] show where it cannot. A [Footprint] is the ground that the samples
// speak for. [GaussianVerdict] judges a warping alone.
//
// Tables are slices of columns, and NaN is a gap. Nothing depends on a seed or
// on the number of threads.
package validate
