// Package anamorph holds no code. It is the root of a library that learns
// invertible maps, called warpings, from skewed, bounded or correlated data to a
// Gaussian scale, and trains them together with a spatial Gaussian process.
//
//   - [github.com/anamorph/anamorph/warp] has the warpings, and trains them alone.
//   - [github.com/anamorph/anamorph/gp] fits spatial models, predicts and simulates.
//   - [github.com/anamorph/anamorph/validate] scores them, and chooses one for you.
//   - [github.com/anamorph/anamorph/report] shows a model on an HTML page.
//   - [github.com/anamorph/anamorph/decluster] weights clustered samples.
//   - [github.com/anamorph/anamorph/table] reads and writes tables and grids.
//
// The command is in cmd/anamorph, and the manual in docs.
package anamorph
