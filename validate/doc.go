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
// Tables are slices of columns, and NaN is a gap. Nothing depends on a seed or
// on the number of threads.
package validate
