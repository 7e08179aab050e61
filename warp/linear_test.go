package warp_test

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/anamorph/anamorph/warp"
	"github.com/anamorph/anamorph/warp/warptest"
)

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 1)) }

// rowOf returns a table of one row.
func rowOf(values ...float64) [][]float64 { return slices.Collect(slices.Chunk(values, 1)) }

func row(x [][]float64, i int) (one [][]float64) {
	for _, column := range x {
		one = append(one, column[i:i+1])
	}
	return one
}

// independent returns a table of seeded, independent values.
func independent(seed uint64, rows, width int, draw func(*rand.Rand) float64) [][]float64 {
	rng, x := seeded(seed), make([][]float64, width)
	for j := range x {
		for range rows {
			x[j] = append(x[j], draw(rng))
		}
	}
	return x
}

func gaussian(rng *rand.Rand) float64 { return rng.NormFloat64() }
func laplace(rng *rand.Rand) float64  { return rng.ExpFloat64() - rng.ExpFloat64() }

// mixed returns random combinations of the columns.
func mixed(sources [][]float64) [][]float64 {
	x := scaled(sources, 0)
	for j, mixture := range independent(99, len(x), len(x), gaussian) {
		for k, share := range mixture {
			floats.AddScaled(x[j], share, sources[k])
		}
	}
	return x
}

func wantWhite(t *testing.T, z [][]float64, weights []float64, tolerance float64) {
	t.Helper()
	for j := range z {
		near(t, "mean", column(stat.Mean(z[j], weights)), column(0), tolerance)
		for k := range j + 1 {
			product := stat.Mean(floats.MulTo(make([]float64, len(z[j])), z[j], z[k]), weights)
			near(t, "covariance", column(product), column(float64(1-min(j-k, 1))), tolerance)
		}
	}
}

func TestPCAAgreesWithGeoML(t *testing.T) {
	r := readReference(t, "pca")
	z, logDet := forward(t, initialize(t, r.Chain, r.X, nil), r.X)
	for k := range z {
		floats.Scale(math.Copysign(1, floats.Dot(z[k], r.Z[k])), z[k])
	}
	near(t, "z and log-det", append(z, logDet), append(r.Z, r.LogDet), 1e-9)
}

func TestPCAOfKnownEigenvalues(t *testing.T) {
	x := [][]float64{{2, 2, -2, -2}, {3, -3, 3, -3}}
	z, logDet := forward(t, initialize(t, "pca", x, nil), rowOf(2, 6))
	near(t, "whitening", append(z, logDet), rowOf(2, 1, -1.791759), 1e-6)
	leading := initialize(t, "pca(n_components=1)", x, nil)
	near(t, "projection", backward(t, leading, latent(t, leading, rowOf(2, 6))), rowOf(0, 6), 1e-14)
}

func TestPCAInAnyUnits(t *testing.T) {
	x, weights := warptest.Skewed(300, 4), warptest.Fractions(300, 1)[0]
	floats.Scale(1e-9, x[1])
	floats.Scale(1e6, x[2])
	w := initialize(t, "pca", x, weights)
	wantWhite(t, latent(t, w, x), weights, 1e-10)
	near(t, "round trip", scaled(backward(t, w, latent(t, w, x)), 1e12), scaled(x, 1e12), 1e-9)
}

func TestRobustPCAIsConsistent(t *testing.T) {
	x := independent(1, 20_000, 2, gaussian)
	for _, chain := range []string{"robustpca", "robustpca(support_fraction=0.5)", "robustpca(support_fraction=1)"} {
		wantWhite(t, latent(t, initialize(t, chain, x, nil), x), nil, 0.025)
	}
}

func TestRobustPCAIgnoresOutliers(t *testing.T) {
	for _, size := range [][2]int{{400, 2}, {5000, 7}, {4000, 50}} {
		rows, width := size[0], size[1]
		sources := independent(2, rows, width, gaussian)
		for _, source := range sources {
			floats.AddConst(8, source[:rows/5])
		}
		x := mixed(sources)
		z := latent(t, initialize(t, "robustpca", x, nil), x)
		for j := range z {
			z[j] = z[j][rows/5:]
		}
		wantWhite(t, z, nil, 0.1)
	}
}

// The cluster has most of the rows, and a tenth of the weight.
func TestRobustPCAUsesWeights(t *testing.T) {
	x, weights := independent(3, 4000, 2, gaussian), slices.Repeat([]float64{1}, 4000)
	for i := 800; i < 4000; i++ {
		x[0][i], weights[i] = x[0][i]+20, 0.025
	}
	z := latent(t, initialize(t, "robustpca", x, weights), x)
	wantWhite(t, [][]float64{z[0][:800], z[1][:800]}, nil, 0.1)
}

// wantSources demands that each source is one of the latent columns.
func wantSources(t *testing.T, z, sources [][]float64, weights []float64) {
	t.Helper()
	for j, source := range sources {
		best := 0.0
		for _, component := range z {
			best = max(best, math.Abs(stat.Correlation(source, component, weights)))
		}
		if best < 0.99 {
			t.Errorf("source %d of %d is recovered with correlation %v", j, len(sources), best)
		}
	}
}

func TestRotationUnmixes(t *testing.T) {
	for _, sources := range [][][]float64{
		independent(4, 5000, 3, laplace),
		independent(5, 5000, 4, (*rand.Rand).Float64),
		independent(6, 5000, 7, (*rand.Rand).ExpFloat64),
		independent(7, 12_000, 50, laplace),
	} {
		x := mixed(sources)
		wantSources(t, latent(t, initialize(t, "pca | rotation", x, nil), x), sources, nil)
	}
}

func TestRotationUsesWeights(t *testing.T) {
	sources, weights := independent(8, 6000, 2, laplace), slices.Repeat([]float64{1}, 6000)
	for i := 2000; i < 6000; i++ {
		a, b := sources[0][i], sources[1][i]
		sources[0][i], sources[1][i], weights[i] = (a+b)/math.Sqrt2, (a-b)/math.Sqrt2, 0.001
	}
	x := mixed(sources)
	wantSources(t, latent(t, initialize(t, "pca | rotation", x, weights), x), sources, weights)
}

func TestRotationOfNoiseIsOrthogonal(t *testing.T) {
	w := initialize(t, "rotation", independent(9, 2000, 3, gaussian), nil)
	axes := [][]float64{{1, -1, 0, 0, 0, 0}, {0, 0, 1, -1, 0, 0}, {0, 0, 0, 0, 1, -1}}
	wantWhite(t, latent(t, w, scaled(axes, math.Sqrt(3))), nil, 1e-12)
}

func TestRotationTrainsUnlessFixed(t *testing.T) {
	x := warptest.Curved(500)
	trained, held := fit(t, "pca | rotation | spline", x), fit(t, "pca | rotation(fixed=true) | spline", x)
	matrix := func(w warp.Warping) [][]float64 { return column(warp.Links(w)[1].Params()[0].Value...) }
	near(t, "the fixed matrix", matrix(held), matrix(initialize(t, "pca | rotation", x, nil)), 0)
	if with, without := meanLogDensity(t, trained, x), meanLogDensity(t, held, x); with < without+1e-4 {
		t.Errorf("the density is %v with the rotation trained, and %v without", with, without)
	}
}

func TestMixingStartsDoNotDependOnThreads(t *testing.T) {
	x := mixed(independent(10, 20_000, 3, laplace))
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	want := latent(t, initialize(t, "robustpca | rotation", x, nil), x)
	runtime.GOMAXPROCS(3)
	near(t, "on three threads", latent(t, initialize(t, "robustpca | rotation", x, nil), x), want, 0)
}

func TestMixingLeavesARowWithAGapEmpty(t *testing.T) {
	x := warptest.Skewed(40, 2)
	gappy := [][]float64{append([]float64{nan}, x[0]...), append([]float64{1}, x[1]...)}
	for _, chain := range []string{"pca", "robustpca", "rotation", "ilr", "ppmt"} {
		want := latent(t, fit(t, chain, x), x)
		for j := range want {
			want[j] = slices.Insert(want[j], 0, nan)
		}
		near(t, chain, latent(t, fit(t, chain, gappy), gappy), want, 0)
	}
}

func TestMixingErrorsNameTheCause(t *testing.T) {
	x := warptest.Signed(30, 3)
	collinear := [][]float64{x[0], x[1], floats.SubTo(make([]float64, 30), x[0], x[1]), x[2]}
	onALine := [][]float64{x[0], append(scaled(x, 2)[0][:26], x[1][26:]...)}
	tied := [][]float64{{1, 2, 3, 4, 5, 6, 7, 8, 9, 10}, append(slices.Repeat([]float64{0.005}, 8), 0.3, 1.2)}
	refuses := func(chain string, x [][]float64, fragments ...string) {
		t.Helper()
		_, err := warp.Fit(t.Context(), parse(t, chain), x, nil)
		wantError(t, err, fragments...)
	}
	for _, chain := range []string{"pca", "robustpca", "rotation", "ppmt"} {
		refuses(chain, warptest.Signed(3, 3), "too few rows")
		refuses(chain, collinear, "column 2", "collinear", "pca(n_components=3)")
		refuses(chain, [][]float64{x[0], make([]float64, 30)}, "column 1", "constant")
		refuses(chain, scaled(x, 1e200), "too large")
		_, _, err := warp.Forward(fit(t, chain, x), x[:2])
		wantError(t, err, "mismatched widths")
	}
	refuses("rotation", [][]float64{x[0], scaled(x, 1e12)[1]}, "differ too much in scale", "zscore")
	refuses("pca(4)", x, "4 components from 3 columns")
	refuses("robustpca", tied, "column 1", "80%", "support_fraction")
	refuses("robustpca", onALine, "line or a plane")
	refuses("clr | rotation", warptest.Parts(30, 3, 1), "collinear", "pca(n_components=2)")
	wantWhite(t, latent(t, fit(t, "pca(3)", collinear), collinear), nil, 1e-10)
}

func TestDamagedMixingSpecsAreRefused(t *testing.T) {
	for _, chain := range []string{"pca", "rotation", "ilr", "scaledsimplex"} {
		w := fit(t, chain, warptest.Skewed(30, 3))
		for name := range w.Spec().Learned[0] {
			spec := w.Spec()
			spec.Learned[0][name] = append(spec.Learned[0][name], -1)
			if _, err := warp.Load(spec); err == nil {
				t.Errorf("%s loads with one value too many in %s", chain, name)
			}
		}
	}
}
