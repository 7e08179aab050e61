package warp

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/par"
	"github.com/anamorph/anamorph/internal/vec"
)

// PPMT returns a link that becomes a projection pursuit multivariate transform
// (Barnett, Manchuk and Deutsch, 2014), which takes a table to independent Gaussian
// factors. Initialize gives the finished chain, with its parameters fixed:
//
//	auto | normalscore | pca | rotation | spline | zscore | rotation | …
//
// Each sweep, from a rotation to a z-score, turns to the least Gaussian directions
// and makes them Gaussian. There are as many as raise the density of held-out rows,
// which may be none. The table of scores acts only beyond the data, where it reins
// in the sweeps' tails. It takes the options [MaxSweeps] and [Seed].
func PPMT(options ...Option) Warping { return construct("ppmt", options) }

// MaxSweeps limits the sweeps of [PPMT]. The default is 30.
func MaxSweeps(count int) Option { return Option{"max_sweeps", strconv.Itoa(count)} }

func init() {
	Register(Kind{Name: "ppmt", Options: []string{"max_sweeps", "seed"}, Build: func(spec Spec) (Warping, error) {
		s := newSettings(spec)
		p := pursuit{maxSweeps: s.integer("max_sweeps", 30, 0, 1000), seed: seedOf(s)}
		return &pending{spec: spec, shape: Shape{Rigid: true}, start: p.start}, s.err
	}})
}

const (
	// pursuitRows is the most rows that the sweeps learn from.
	pursuitRows = 20_000
	// A fold holds out a fifth of the rows. Folds are added until they hold out
	// enough rows, or all.
	pursuitFolds, enoughHeldOut = 5, 2000
	// The search ends after pursuitPatience sweeps in a row that gain less than
	// leastSweepGain in mean log density.
	pursuitPatience, leastSweepGain = 3, 0.002
)

type pursuit struct {
	maxSweeps int
	seed      uint64
}

func (p pursuit) start(ctx context.Context, x [][]float64, weights []float64) (Warping, error) {
	// Curves would hide collinearity, and leave a thin sliver to be whitened.
	if _, err := whiten("ppmt", x, weights, len(x)); err != nil {
		return nil, err
	}
	marginals, err := Auto().Initialize(ctx, x, weights)
	if err != nil {
		return nil, err
	}
	y, _, err := Forward(marginals, x)
	if err != nil {
		return nil, err
	}
	joint, err := p.pursue(ctx, sample{x: y, weights: weights})
	if err == nil && len(joint) > 1 {
		var fence Warping
		fence, err = p.fence(Chain(joint...), y)
		joint = slices.Insert(joint, 0, fence)
	}
	if err != nil {
		return nil, err
	}
	return Load(frozen(Chain(marginals, Chain(joint...)).Spec()))
}

// pursue returns the whitening of a sample, and then its sweeps.
func (p pursuit) pursue(ctx context.Context, s sample) ([]Warping, error) {
	pca, err := PCA(Components(len(s.x))).Initialize(ctx, s.x, s.weights)
	if err != nil {
		return nil, err
	}
	s = s.subset(p.shuffle(len(s.weights))[:min(len(s.weights), pursuitRows)])
	if s.x, _, err = Forward(pca, s.x); err != nil {
		return nil, err
	}
	count, err := p.countSweeps(ctx, s)
	links := []Warping{pca}
	for k := 0; k < count && err == nil; k++ {
		var sweep Warping
		sweep, err = p.sweep(ctx, &s, k)
		links = append(links, sweep)
	}
	return links, err
}

// fence returns the link that goes between the marginal curves and the joint links,
// for the sample y that lies there. Sweeps stretch one tail after another, and would
// send a few draws to many times the largest datum. The fence changes nothing within
// the data's range. Beyond it, it is as steep as it takes to hold the joint links'
// draws to about the reach of normal ones.
func (p pursuit) fence(joint Warping, y [][]float64) (Warping, error) {
	// The fence leaves unseen values alone up to leastEdge, and a margin past the
	// data. It holds all but a few of the draws to one more margin.
	const draws, beyond, leastEdge, margin = 50_000, 5, 4, 0.5
	random, z := rand.New(rand.NewPCG(p.seed, 1)), cols.New(len(y), draws)
	for _, column := range z {
		for i := range column {
			column[i] = random.NormFloat64()
		}
	}
	drawn, err := Backward(joint, z)
	if err != nil {
		return nil, err
	}
	tables := make([]Values, len(y))
	_ = par.For(len(y), func(j int) error {
		lo, hi := vec.MinMax(y[j])
		lo, hi = min(lo-margin, -leastEdge), max(hi+margin, leastEdge)
		outer := slices.DeleteFunc(drawn[j], func(v float64) bool { return lo <= v && v <= hi })
		slices.Sort(outer)
		below, above := 1.0, 1.0
		if len(outer) > beyond {
			below, above = max(1, (lo-outer[beyond])/margin), max(1, (outer[len(outer)-1-beyond]-hi)/margin)
		}
		tables[j] = Values{"values": {lo - 2, lo, hi, hi + 2}, "scores": {lo - 2*below, lo, hi, hi + 2*above}}
		return nil
	})
	return Load(NormalScore().Spec().with(tables...))
}

func (p pursuit) shuffle(rows int) []int32 {
	order := make([]int32, rows)
	for i, row := range rand.New(rand.NewPCG(p.seed, 0)).Perm(rows) {
		order[i] = int32(row)
	}
	return order
}

// sweep learns the k-th sweep from a sample, and moves the sample through it.
func (p pursuit) sweep(ctx context.Context, s *sample, k int) (Warping, error) {
	turn, err := Rotation(Seed(int(p.seed+uint64(k))%math.MaxInt32)).Initialize(ctx, s.x, s.weights)
	if err != nil {
		return nil, err
	}
	turned, _, err := Forward(turn, s.x)
	if err != nil {
		return nil, err
	}
	curves, err := gaussianize(ctx, turned, s.weights)
	if err != nil {
		return nil, err
	}
	s.x, _, err = Forward(curves, turned)
	return Chain(turn, curves), err
}

// A fold is a sample cut in two, as the sweeps so far have left it.
type fold struct {
	kept, heldOut sample
	logDet        float64 // the weighted sum over the held-out rows
}

// countSweeps returns the number of sweeps that gives held-out rows the highest
// density. The rows are in random order.
func (p pursuit) countSweeps(ctx context.Context, s sample) (int, error) {
	rows := len(s.weights)
	if rows < max(4*pursuitFolds, 2*len(s.x)) {
		return 0, nil
	}
	folds := make([]fold, min(pursuitFolds, par.Count(enoughHeldOut, rows/pursuitFolds)))
	for f := range folds {
		var parts [2][]int32
		for i := range int32(rows) {
			side := min(1, (int(i)+f)%pursuitFolds)
			parts[side] = append(parts[side], i)
		}
		folds[f] = fold{heldOut: s.subset(parts[0]), kept: s.subset(parts[1])}
	}
	count, best := 0, heldOutDensity(folds)
	for k := 0; k < min(p.maxSweeps, count+pursuitPatience); k++ {
		if par.For(len(folds), func(f int) error { return p.advance(ctx, &folds[f], k) }) != nil {
			break // a fold that is left without spread has nothing more to teach
		}
		if density := heldOutDensity(folds); density > best+leastSweepGain {
			count, best = k+1, density
		}
	}
	return count, ctx.Err()
}

func (p pursuit) advance(ctx context.Context, f *fold, k int) error {
	sweep, err := p.sweep(ctx, &f.kept, k)
	if err != nil {
		return err
	}
	z, logDet, err := Forward(sweep, f.heldOut.x)
	if err == nil {
		f.heldOut.x, f.logDet = z, f.logDet+vec.Dot(logDet, f.heldOut.weights)
	}
	return err
}

// heldOutDensity returns the mean log density, less a constant.
func heldOutDensity(folds []fold) float64 {
	total, rows := 0.0, 0
	for _, f := range folds {
		total, rows = total+f.logDet, rows+len(f.heldOut.weights)
		for _, z := range f.heldOut.x {
			total -= vec.Dot3(z, z, f.heldOut.weights) / 2
		}
	}
	return total / float64(rows)
}

// frozen sets the option "fixed" on every link that has it.
func frozen(spec Spec) Spec {
	for k, link := range spec.Links {
		spec.Links[k] = frozen(link)
	}
	if slices.Contains(kinds[spec.Kind].Options, "fixed") {
		if spec.Options == nil {
			spec.Options = map[string]string{}
		}
		spec.Options["fixed"] = "true"
	}
	return spec
}
