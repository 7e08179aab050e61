package warp_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/anamorph/anamorph/internal/normal"
	"github.com/anamorph/anamorph/warp"
)

// censor replaces the values outside each cell's bounds by limits.
func censor(x [][]float64, bounds func(j, i int) (lo, hi float64)) (limited [][]float64, censored [][]int8) {
	for j := range x {
		values, sides := slices.Clone(x[j]), make([]int8, len(x[j]))
		for i, v := range values {
			if lo, hi := bounds(j, i); v < lo {
				values[i], sides[i] = lo, -1
			} else if v > hi {
				values[i], sides[i] = hi, 1
			}
		}
		limited, censored = append(limited, values), append(censored, sides)
	}
	return limited, censored
}

// censoredCadmium has two detection limits, in turn, and an upper limit.
func censoredCadmium(t *testing.T, upper float64) ([][]float64, [][]int8) {
	return censor(jura(t, "Cd"), func(_, i int) (lo, hi float64) { return []float64{0.5, 0.8}[i%2], upper })
}

func trainCensored(t testing.TB, chain string, x [][]float64, censored [][]int8, weights []float64) (warp.Warping, warp.Report) {
	t.Helper()
	w, report, err := warp.TrainCensored(t.Context(), parse(t, chain), x, censored, weights)
	noError(t, err)
	return w, report
}

func complete(t testing.TB, w warp.Warping, x [][]float64, censored [][]int8, prior warp.Prior) warp.Completion {
	t.Helper()
	done, err := warp.Complete(t.Context(), w, x, censored, prior)
	noError(t, err)
	return done
}

func lastLearned(w warp.Warping) [][]float64 {
	links := warp.Links(w)
	values := links[len(links)-1].Spec().Learned[0]
	return column(values["mean"][0], values["std"][0])
}

// The expected values are from scipy: norm.fit on CensoredData, and Nelder-Mead on the
// censored Box-Cox likelihood.
func TestCensoredFitsMatchScipy(t *testing.T) {
	x, censored := censoredCadmium(t, 3)
	for chain, want := range map[string][][]float64{
		"zscore":       column(1.19399696, 0.93333880),
		"log | zscore": column(0.06351160, 0.67707094),
		"boxcox":       column(0.07941205, 0.69792095),
	} {
		w, report := trainCensored(t, chain, x, censored, nil)
		near(t, chain, lastLearned(w), want, 1e-5)
		if !report.Converged() {
			t.Errorf("%s did not converge: %v", chain, report.Runs)
		}
	}
	w, _ := trainCensored(t, "boxcox", x, censored, nil)
	started, err := warp.InitializeCensored(t.Context(), warp.BoxCox(), x, censored, nil)
	noError(t, err)
	near(t, "exponents", column(learned(w, "exponent"), learned(started, "exponent")), column(0.1362771, 0.1362771), 1e-4)
	logProb := stat.Mean(complete(t, w, x, censored, warp.Prior{}).LogProb, nil) * float64(len(x[0]))
	near(t, "log likelihood", column(logProb), column(-306.91270385), 1e-8)
}

func TestCensoredWeightsCountAsRepeats(t *testing.T) {
	x, censored := censoredCadmium(t, 3)
	weights := slices.Repeat([]float64{1}, len(x[0]))
	repeated, sides := slices.Concat(x[0], x[0][:80]), slices.Concat(censored[0], censored[0][:80])
	for i := range 80 {
		weights[i] = 2
	}
	for _, chain := range []string{"boxcox", "normalscore", "log | zscore"} {
		weighted, _ := trainCensored(t, chain, x, censored, weights)
		plain, _ := trainCensored(t, chain, column(repeated...), [][]int8{sides}, nil)
		near(t, chain, latent(t, weighted, x), latent(t, plain, x), 1e-4)
	}
}

// The shares just below and above each value are from scipy's Kaplan-Meier estimate.
func TestNormalScoresFollowKaplanMeier(t *testing.T) {
	x, censored := censoredCadmium(t, math.Inf(1))
	w, _ := trainCensored(t, "normalscore", x, censored, nil)
	want := column(0.15013019664+0.15803178594, 0.25285085750+0.27655562539, 0.58301158301+0.58687258687)
	for i, twice := range want[0] {
		want[0][i] = normal.Quantile(twice / 2)
	}
	near(t, "scores", latent(t, w, column(0.55, 0.705, 1.335)), want, 1e-9)
}

func TestEveryChainRecoversAPlantedDistribution(t *testing.T) {
	truth := func(g float64) float64 { return math.Exp(0.8 * g) }
	x, censored := censor(draws(1, 4000, truth), func(_, i int) (lo, hi float64) { return truth([]float64{-0.5, 0.3}[i%2]), truth(1.6) })
	scores := []float64{-0.5, 0, 0.3, 1, 1.6}
	probes := column(truth(-0.5), truth(0), truth(0.3), truth(1), truth(1.6))
	for _, chain := range []string{"auto", "boxcox", "arcsinh", "normalscore", "log | zscore | spline", "log | zscore | sinharcsinh", "log | auto", "boxcox | normalscore"} {
		w, _ := trainCensored(t, chain, x, censored, nil)
		near(t, chain, latent(t, w, probes), column(scores...), 0.06)
	}
	started, err := warp.InitializeCensored(t.Context(), parse(t, "log | zscore | spline"), x, censored, nil)
	noError(t, err)
	near(t, "a spline's start", latent(t, started, column(truth(-1), truth(1))), column(-1.2, 1.2), 0.25)
}

func TestAutoTakesASpikeOfZerosForLimitsOnlyIfItIsOne(t *testing.T) {
	clipped := draws(2, 1000, func(g float64) float64 { return max(0, 10+20*g) })
	w, report := trainCensored(t, "auto", clipped, nil, nil)
	if !slices.Equal(report.ZeroSpikes(), []bool{true}) {
		t.Fatalf("a clipped Gaussian has no spike: %v", report.Rankings)
	}
	near(t, "scores", latent(t, w, column(0, 30)), column(-0.5, 1), 0.1)
	z := complete(t, w, clipped, warp.MarkZeros(clipped, nil, report.ZeroSpikes()), warp.Prior{}).Mean
	near(t, "round trip", backward(t, w, z), clipped, 1e-9)
	near(t, "latent mean", column(stat.Mean(z[0], nil)), column(0), 1e-3)

	if _, report = trainCensored(t, "auto", draws(2, 1000, func(g float64) float64 { return math.Round(2 * g) }), nil, nil); report.ZeroSpikes() != nil {
		t.Error("zeros amid other values were taken for limits")
	}
}

func TestElementwiseCompletionIsATruncatedGaussian(t *testing.T) {
	w := initialize(t, "log(shift=0)", column(1, 2), nil)
	x, censored := column(1, 1, math.E, nan), [][]int8{{-1, 1, 0, 1}}
	done := complete(t, w, x, censored, warp.Prior{Mean: column(0, 0, 0, 3), Variance: column(4, 1, 1, 2)})
	half := math.Sqrt(2 / math.Pi)
	near(t, "mean", done.Mean, column(-2*half, half, 1, 3), 1e-12)
	near(t, "variance", done.Variance, column(4*(1-half*half), 1-half*half, 0, 2), 1e-12)
	near(t, "value", done.Value, column(math.Exp(-2*half), math.Exp(half), math.E, math.Exp(3)), 1e-12)
	near(t, "log probability", column(done.LogProb...), column(-math.Ln2, -math.Ln2, normal.LogPDF(1)-1, 0), 1e-12)
}

func TestImputedValuesRestoreTheSpread(t *testing.T) {
	x, censored := censor(draws(3, 3000, math.Exp), func(_, _ int) (lo, hi float64) { return 1, 5 })
	w, _ := trainCensored(t, "log | zscore", x, censored, nil)
	values, z, err := warp.Impute(t.Context(), w, x, censored)
	noError(t, err)
	near(t, "latent values", latent(t, w, values), z, 1e-9)
	near(t, "moments", column(stat.Mean(z[0], nil), stat.PopStdDev(z[0], nil), stat.Skew(z[0], nil)), column(0, 1, 0), 0.05)
}

func TestCensoredErrorsNameTheCause(t *testing.T) {
	for _, c := range []struct {
		chain    string
		x        [][]float64
		censored [][]int8
		want     string
	}{
		{"auto", column(1, 2, 3), [][]int8{{-1, -1, 0}}, "column 0: too few measured values"},
		{"pca", [][]float64{{1, 2, 3}, {1, 1, 1}}, [][]int8{nil, {-1, -1, -1}}, "column 1: too few measured values"},
		{"log", column(nan, 2, -3, 4), [][]int8{{0, 0, -1, 0}}, "row 2, column 0: log cannot take -3"},
		{"log", column(1, 2), [][]int8{{0}}, "has 1 rows, not 2"},
		{"log", column(1, 2), [][]int8{{0, 2}}, "must be -1, 0 or 1"},
		{"ilr(total=100)", [][]float64{{10, 20, 30, 60}, {10, 25, 20, 50}}, [][]int8{nil, {0, 0, 0, 1}}, "row 3: no values within the row's limits"},
	} {
		_, _, err := warp.TrainCensored(t.Context(), parse(t, c.chain), c.x, c.censored, nil)
		wantError(t, err, c.want)
	}
}
