package warp_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/anamorph/anamorph/warp"
)

var hostileCases = flag.Int("hostile", 150, "number of random chains to try on hostile columns")

var hostileLinks = withOtherKinds([]string{
	"identity", "zscore", "zscore(robust=true)", "center", "scale", "log", "softplus", "sigmoid", "boxcox", "yeojohnson",
	"arcsinh", "sinharcsinh", "spline", "spline(knots_per_arm=2, backbone=rq)", "normalscore", "auto",
	"pca", "robustpca", "rotation", "ilr", "clr | pca", "scaledsimplex | pca", "ppmt(max_sweeps=1)",
})

// withOtherKinds adds each registered kind that the links lack, but for those that
// only hold other links, and the flows, which are too slow.
func withOtherKinds(links []string) []string {
	known := strings.FieldsFunc(strings.Join(links, " "), func(c rune) bool { return !unicode.IsLetter(c) })
	known = append(known, "centeredlogratio", "isometriclogratio", "chainedwarping", "percolumn", "continuousnormalizingflow", "tensorproductflow")
	return append(links, slices.DeleteFunc(warp.Kinds(), func(kind string) bool { return slices.Contains(known, kind) })...)
}

// hostileColumns make a value from a standard normal one and the row's number.
var hostileColumns = []struct {
	name  string
	value func(g float64, i int) float64
}{
	{"normal", func(g float64, _ int) float64 { return g }},
	{"lognormal", func(g float64, _ int) float64 { return math.Exp(g) }},
	{"fractions", func(g float64, _ int) float64 { return 0.3 / (1 + math.Exp(g)) }},
	{"constant", func(float64, int) float64 { return 3 }},
	{"binary", func(g float64, _ int) float64 { return max(0, math.Copysign(1, g)) }},
	{"rounded", func(g float64, _ int) float64 { return math.Round(math.Exp(g)) }},
	{"mostly zero", func(g float64, _ int) float64 { return max(0, g-1) }},
	{"tiny", func(g float64, _ int) float64 { return 1e-200 * math.Exp(g) }},
	{"huge", func(g float64, _ int) float64 { return 1e200 * math.Exp(g) }},
	{"wide", func(g float64, _ int) float64 { return math.Exp(12 * g) }},
	{"offset", func(g float64, _ int) float64 { return 1e9 + g }},
	{"negative", func(g float64, _ int) float64 { return -math.Exp(2 * g) }},
	{"outlier", func(g float64, i int) float64 { return math.Exp(g) + float64(max(0, 1-i))*1e9 }},
}

type hostileCase struct {
	chain    string
	kinds    []string
	x        [][]float64
	censored [][]int8
	weights  []float64
}

func (c hostileCase) String() string {
	return fmt.Sprintf("%s on %d rows of %s (limits %t, weights %t)", c.chain, len(c.x[0]), strings.Join(c.kinds, ", "), c.censored != nil, c.weights != nil)
}

func newHostileCase(seed int) (c hostileCase) {
	rng := rand.New(rand.NewPCG(uint64(seed), 7))
	links := make([]string, 1+rng.IntN(3))
	for k := range links {
		links[k] = hostileLinks[rng.IntN(len(hostileLinks))]
	}
	c.chain = strings.Join(links, " | ")
	rows, gaps := []int{2, 5, 12, 40, 40, 150}[rng.IntN(6)], []float64{0, 0, 0.2}[rng.IntN(3)]
	for range 1 + rng.IntN(3) {
		kind, values := hostileColumns[rng.IntN(len(hostileColumns))], make([]float64, rows)
		for i := range values {
			if values[i] = kind.value(rng.NormFloat64(), i); i > 0 && rng.Float64() < gaps {
				values[i] = nan
			}
		}
		c.kinds, c.x = append(c.kinds, kind.name), append(c.x, values)
	}
	if rng.IntN(3) == 0 {
		c.weights = draws(rng.Uint64(), rows, func(g float64) float64 { return math.Exp(2 * g) })[0]
	}
	if rng.IntN(2) == 0 {
		share, intact := 0.8*rng.Float64(), c.x
		c.x, c.censored = censor(intact, func(j, _ int) (lo, hi float64) {
			sorted := slices.DeleteFunc(slices.Sorted(slices.Values(intact[j])), math.IsNaN)
			return sorted[int(share*float64(len(sorted)))], sorted[len(sorted)*19/20]
		})
	}
	return c
}

// Whatever the chain and the data, a fit gives finite latent values that come back, and a
// model that can be saved, or else an error that places a fault in the data.
func TestRandomChainsOnHostileColumns(t *testing.T) {
	fitted := 0
	for seed := range *hostileCases {
		c := newHostileCase(seed)
		w, _, err := warp.TrainCensored(t.Context(), parse(t, c.chain), c.x, c.censored, c.weights)
		if err == nil {
			fitted++
			err = c.check(t, w)
		} else if _, ok := errors.AsType[*warp.DataError](err); ok && c.canCause(err) {
			t.Logf("seed %d, %s: %v", seed, c, err)
			continue
		}
		if err != nil {
			t.Errorf("seed %d, %s: %v", seed, c, err)
		}
	}
	if fitted < *hostileCases/4 {
		t.Errorf("only %d of %d cases could be fitted", fitted, *hostileCases)
	}
}

func (c hostileCase) check(t *testing.T, w warp.Warping) error {
	text, err := json.Marshal(w.Spec())
	if err != nil {
		return err
	}
	var spec warp.Spec
	noError(t, json.Unmarshal(text, &spec))
	if w, err = warp.Load(spec); err != nil {
		return fmt.Errorf("loading: %w", err)
	}
	done, err := warp.Complete(t.Context(), w, c.x, c.censored, warp.Prior{})
	if err != nil {
		return fmt.Errorf("completing: %w", err)
	}
	back, err := warp.Backward(w, done.Mean)
	if err != nil {
		return fmt.Errorf("backward: %w", err)
	}
	if slices.ContainsFunc(done.LogProb, math.IsNaN) { // it is −Inf for a latent value of 1e200
		return errors.New("a log probability is NaN")
	}
	for _, v := range slices.Concat(slices.Concat(done.Mean, done.Variance, done.Value, back)...) {
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return fmt.Errorf("a result is %v", v)
		}
	}
	if w.Shape().Out < len(c.x) || slices.ContainsFunc(warp.Links(w), rescalesRows) {
		return nil
	}
	for j, values := range c.x {
		measured := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
		size := max(slices.Max(measured), -slices.Min(measured))
		for i, v := range values {
			if c.isMeasured(i) && !(math.Abs(back[j][i]-v) <= 1e-5*size) {
				return fmt.Errorf("row %d, column %d: %v comes back as %v", i, j, v, back[j][i])
			}
		}
	}
	return nil
}

// canCause reports whether an error says nothing false, as far as that is easily told.
func (c hostileCase) canCause(err error) bool {
	if !errors.Is(err, warp.ErrConstant) {
		return !strings.Contains(err.Error(), "NaN")
	}
	return slices.ContainsFunc(c.x, func(values []float64) bool {
		return len(slices.Compact(slices.DeleteFunc(slices.Clone(values), math.IsNaN))) == 1
	})
}

func (c hostileCase) isMeasured(i int) bool {
	for j := range c.x {
		if math.IsNaN(c.x[j][i]) || c.censored != nil && c.censored[j][i] != 0 {
			return false
		}
	}
	return true
}

// rescalesRows reports whether a link is a composition without a remainder.
func rescalesRows(link warp.Warping) bool {
	learned := link.Spec().Learned
	return len(learned) > 0 && slices.Equal(learned[0]["remainder"], []float64{0})
}

// A chain that parses can be started on a small table, or says why not, and can then be saved.
func FuzzStart(f *testing.F) {
	for _, chain := range []string{
		"log(shift=[0, 1e300]) | zscore(mean=1, std=1e-300)", "sigmoid(-1, 1e3, 0.4) | boxcox(exponent=2, fixed=true)",
		"arcsinh(scale=3) | sinharcsinh(skewness=5, tailweight=0.1, fixed=skewness) | spline(knots_per_arm=1)",
		"ilr(total=[100, 1e6], remainder=false) | normalscore(lower=-inf, upper=9)", "percolumn(log, center | scale(scale=2)) | pca(n_components=1)",
		"robustpca(support_fraction=0.5, seed=2) | rotation(fixed=true)", "yeojohnson(exponent=1) | identity(lower=0)",
	} {
		f.Add(chain)
	}
	x, censored := censor(lognormals(1, 2, 12), func(_, _ int) (lo, hi float64) { return 0.4, 4 })
	f.Fuzz(func(t *testing.T, chain string) {
		w, err := warp.Parse(chain)
		if err != nil {
			return
		}
		if w, err = warp.InitializeCensored(t.Context(), w, x, censored, nil); err != nil {
			return
		}
		if _, err := json.Marshal(w.Spec()); err != nil {
			t.Fatalf("%q cannot be saved: %v", chain, err)
		}
		if _, err := warp.Load(w.Spec()); err != nil {
			t.Fatalf("%q cannot be loaded: %v", chain, err)
		}
	})
}
