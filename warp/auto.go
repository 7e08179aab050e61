package warp

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/anamorph/anamorph/internal/par"
	"github.com/anamorph/anamorph/internal/vec"
	"github.com/anamorph/anamorph/internal/weighted"
)

// Auto returns a link that becomes, for each column, the chain with the best
// cross-validated density among [Candidates]. A simpler chain wins if it is
// within a standard error of the best. [Train] reports the ranking.
func Auto() Warping { return construct(autoKind, nil) }

const autoKind = "auto"

func init() {
	Register(Kind{Name: autoKind, Build: func(spec Spec) (Warping, error) {
		return &pending{spec: spec, shape: Shape{Elementwise: true}, start: startAuto}, nil
	}})
}

func isAuto(w Warping) bool {
	p, ok := w.(*pending)
	return ok && p.spec.Kind == autoKind && p.err == nil
}

func startAuto(ctx context.Context, x [][]float64, weights []float64) (Warping, error) {
	return byColumn(len(x), func(j int) (Warping, error) {
		return fitSample(ctx, Auto(), sample{x: x[j : j+1], weights: weights})
	})
}

// A Candidate is a chain that [Auto] tried.
type Candidate struct {
	// Name is the chain's text, or "no warping".
	Name string `json:"name"`
	// LogDensity is the mean log density of held-out values, in the data's units.
	LogDensity float64 `json:"log_density"`
	// StdError is the standard error of its difference from the best candidate's.
	StdError float64 `json:"std_error"`
	Chosen   bool    `json:"chosen,omitempty"`
	// ZeroSpike means that the chain took zeros for limits.
	ZeroSpike bool `json:"zero_spike,omitempty"`
}

// Candidates returns the chains that suit a column's support, from the simplest
// to the most flexible. The first is no warping: it only standardizes. For a
// column without negative values, none of them gives a negative value back.
func Candidates(x []float64) []Warping {
	x = slices.DeleteFunc(slices.Clone(x), math.IsNaN)
	if len(x) == 0 || slices.Min(x) < 0 {
		return []Warping{
			ZScore(),
			Chain(ZScore(), YeoJohnson(), ZScore()),
			Chain(Arcsinh(), ZScore()),
			Chain(ZScore(), SinhArcsinh(), ZScore()),
			Chain(ZScore(), YeoJohnson(), ZScore(), Spline(), ZScore()),
		}
	}
	simple := []Warping{Chain(Identity(Lower(0)), ZScore()), Chain(Log(), ZScore()), Chain(BoxCox(), ZScore())}
	flexible := []Warping{
		Chain(BoxCox(), ZScore(), SinhArcsinh(), ZScore()),
		Chain(BoxCox(), ZScore(), Spline(), ZScore()),
	}
	if upper, ok := crowdedBound(x); ok {
		logit := Sigmoid(Lower(0), Upper(upper))
		simple = slices.Insert(simple, 2, Chain(logit, ZScore()))
		flexible = append(flexible, Chain(logit, ZScore(), Spline(), ZScore()))
	}
	return append(simple, flexible...)
}

// crowdedBound returns 1 or 100 if the values look like fractions or percentages:
// a tenth of them crowd that bound and none passes it. Merely lying below it is
// no evidence, and a later value above it could not be warped.
func crowdedBound(x []float64) (float64, bool) {
	for _, bound := range []float64{1, 100} {
		near := 0
		for _, v := range x {
			if v >= 0.9*bound {
				near++
			}
		}
		if slices.Max(x) <= bound && near >= max(5, len(x)/10) {
			return bound, true
		}
	}
	return 0, false
}

// A contender is a candidate as it is fitted.
type contender struct {
	chain     Warping
	name      string
	zeroSpike bool
}

// view returns the sample as the contender takes it.
func (c contender) view(s sample) sample {
	if c.zeroSpike {
		s.sides = pickSides(markZeros(s.x[0], s.sides), nil)
	}
	return s
}

// contenders lists the candidates for one column. If it has a spike of zeros that may
// be tried as limits, each is followed by its twin that does so.
func contenders(s sample, triesZeroSpike bool) (all []contender) {
	const leastZeros, leastShare = 3, 0.02
	x, zeros := s.x[0], 0
	for i, v := range x {
		if v == 0 && s.side(i) == 0 {
			zeros++
		}
	}
	twins := triesZeroSpike && slices.Min(x) == 0 && float64(zeros) >= max(leastZeros, leastShare*float64(len(x)))
	for k, chain := range Candidates(x) {
		name := candidateName(chain, k)
		if all = append(all, contender{chain, name, false}); twins {
			all = append(all, contender{chain, name + ", zeros as limits", true})
		}
	}
	return all
}

// choose ranks the candidates for one column, and returns the chosen one unfitted.
func choose(ctx context.Context, s sample, triesZeroSpike bool) (contender, []Candidate, error) {
	chains, trial := contenders(s, triesZeroSpike), newTrial(s)
	scores := make([][]float64, len(chains))
	_ = par.For(len(chains), func(k int) error {
		scores[k] = trial.heldOut(ctx, chains[k])
		return nil
	})
	if err := ctx.Err(); err != nil {
		return contender{}, nil, err
	}
	var ranking []Candidate
	var scored []int
	for k, chain := range chains {
		if scores[k] != nil {
			mean, _ := weighted.MeanStd(scores[k], trial.weights)
			ranking, scored = append(ranking, Candidate{Name: chain.name, LogDensity: mean, ZeroSpike: chain.zeroSpike}), append(scored, k)
		}
	}
	if len(ranking) == 0 { // too few distinct values to hold any out
		return chains[0], nil, nil
	}
	byDensity := func(a, b Candidate) int { return cmp.Compare(b.LogDensity, a.LogDensity) }
	best := slices.Index(ranking, slices.MinFunc(ranking, byDensity))
	difference, chosen := make([]float64, len(trial.weights)), best
	for i, k := range slices.Backward(scored) {
		vec.Sub(difference, scores[scored[best]], scores[k])
		behind, spread := weighted.MeanStd(difference, trial.weights)
		ranking[i].StdError = spread / math.Sqrt(weighted.EffectiveSize(trial.weights))
		// One wild score makes a large standard error, which must not excuse a large loss.
		if behind <= min(ranking[i].StdError, largestExcusedLoss) {
			chosen = i
		}
	}
	ranking[chosen].Chosen = true
	slices.SortStableFunc(ranking, byDensity)
	return chains[scored[chosen]], ranking, nil
}

// largestExcusedLoss is the most log density per row that simplicity may cost.
const largestExcusedLoss = 0.05

func candidateName(chain Warping, position int) string {
	if position == 0 {
		return "no warping"
	}
	return fmt.Sprint(chain.Spec())
}
