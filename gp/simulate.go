package gp

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"runtime"
	"sync"

	"github.com/anamorph/anamorph/internal/par"
	"github.com/anamorph/anamorph/internal/vec"
	"github.com/anamorph/anamorph/warp"
)

// SimulationOptions say what to simulate. The zero value asks for measurements at points.
type SimulationOptions struct {
	Seed uint64
	// Ground, Block and Extrapolate are as in a [Query].
	Ground      bool
	Block       Block
	Extrapolate bool
}

// MaxSimulated is the most points times latent columns that a [Simulation] takes.
const MaxSimulated = 30_000_000

// A Simulation draws conditional realizations at fixed targets. It holds the
// weights of every neighbourhood, 500 to 800 bytes for each point and latent
// column. Any number of goroutines may draw from one.
type Simulation struct {
	seed     uint64
	ground   bool
	targets  int
	placed   []int // the targets without a gap
	run      int   // the points of a target
	parts    []simulatedPart
	width    int // the variables
	laneSize int // the bytes that a realization takes while it is drawn
}

type simulatedPart struct {
	*readout
	columns []*conditional
	// These count the variables and latent columns of earlier parts.
	firstVariable, firstColumn int
}

// CheckSimulation returns an error if so many targets are more than [MaxSimulated] allows.
func (m *Model) CheckSimulation(targets int, block Block) error {
	block, err := m.Discretize(block)
	if err != nil {
		return err
	}
	if points := targets * block.count(); points*len(m.latents) > MaxSimulated {
		return fmt.Errorf("there are %d points to simulate, and the limit for this model is %d; take fewer targets, or fewer points in a block",
			points, MaxSimulated/len(m.latents))
	}
	return nil
}

// Simulate prepares realizations at targets given as columns of coordinates. At
// each target they have the distribution that [Model.Predict] gives, and
// between targets the model's covariance.
func (m *Model) Simulate(ctx context.Context, targets [][]float64, o SimulationOptions) (*Simulation, error) {
	if err := m.checkQuery(targets, Query{Extrapolate: o.Extrapolate}); err != nil {
		return nil, err
	}
	block, err := m.Discretize(o.Block)
	if err := cmp.Or(err, m.CheckSimulation(len(targets[0]), o.Block)); err != nil {
		return nil, err
	}
	s := &Simulation{
		seed: o.Seed, ground: o.Ground || !block.isPoint(), run: block.count(),
		targets: len(targets[0]), placed: placedRows(targets), width: len(m.samples.Values),
	}
	points, variables, columns := block.points(targets, s.placed), 0, 0
	s.laneSize = 8 * (s.width*s.targets + len(m.parts[0].krigers)*(len(points[0])+2*m.samples.Len()))
	for i := 0; i < len(m.parts) && len(s.placed) > 0; i++ {
		p := simulatedPart{firstVariable: variables, firstColumn: columns}
		if p.readout, err = newReadout(&m.parts[i], s.ground); err != nil {
			return nil, err
		}
		for _, k := range p.krigers {
			c, err := newConditional(ctx, k, points)
			if err != nil {
				return nil, err
			}
			p.columns = append(p.columns, c)
		}
		s.parts, variables, columns = append(s.parts, p), variables+len(p.nonNegative), columns+len(p.columns)
	}
	return s, nil
}

// placedRows lists the rows that have all their coordinates.
func placedRows(coords [][]float64) []int {
	rows := make([]int, 0, len(coords[0]))
	for i := range coords[0] {
		if !hasGap(coords, i) {
			rows = append(rows, i)
		}
	}
	return rows
}

// Each calls visit with realizations first to first + count − 1, in order. One
// has a column for each variable, with NaN at a target that has a gap, and lasts
// until visit returns. Realization k of a simulation depends on the seed and k
// alone, and memory does not grow with the count.
func (s *Simulation) Each(ctx context.Context, first, count int, visit func(k int, values [][]float64) error) error {
	if first < 0 || count < 0 {
		return fmt.Errorf("cannot draw %d realizations from number %d on", count, first)
	}
	const budget = 1 << 30 // bytes, for the bundles that are drawn side by side
	bundles := make([]bundle, max(1, min(runtime.GOMAXPROCS(0), budget/(vec.Batch*s.laneSize+1))))
	for count > 0 {
		round := min(count, len(bundles)*vec.Batch)
		err := par.Spans(round, vec.Batch, func(i, lo, hi int) error { return s.fill(ctx, &bundles[i], first+lo, hi-lo) })
		for i := 0; i < round && err == nil; i++ {
			err = visit(first+i, bundles[i/vec.Batch].values[i%vec.Batch])
		}
		if err != nil {
			return err
		}
		first, count = first+round, count-round
	}
	return nil
}

// A bundle is the realizations that are drawn together, one in each vector lane.
type bundle struct {
	first  int
	values [][][]float64 // by lane, variable and target
	draws  []draw        // by latent column of a part
}

func (s *Simulation) fill(ctx context.Context, b *bundle, first, count int) error {
	for len(b.values) < count {
		b.values = append(b.values, newTable(s.width, s.targets))
	}
	b.first, b.values = first, b.values[:count]
	for _, values := range b.values {
		for _, column := range values {
			vec.Fill(column, math.NaN())
		}
	}
	for _, p := range s.parts {
		if b.draws == nil {
			b.draws = make([]draw, len(p.columns))
		}
		for k, c := range p.columns {
			if err := c.draw(ctx, &b.draws[k], newStreams(s.seed, first, p.firstColumn+k, 0)); err != nil {
				return err
			}
		}
		err := par.Spans(len(s.placed), max(1, 2048/s.run), func(tile, lo, hi int) error {
			return cmp.Or(ctx.Err(), s.fillTile(b, &p, tile, lo, hi))
		})
		if err != nil {
			return err
		}
	}
	return nil
}

var scratches = sync.Pool{New: func() any { return new(warp.Scratch) }}

// fillTile writes one part's variables at the placed targets from lo up to hi.
func (s *Simulation) fillTile(b *bundle, p *simulatedPart, tile, lo, hi int) error {
	scratch := scratches.Get().(*warp.Scratch)
	defer scratches.Put(scratch)
	defer scratch.Release(scratch.Mark())
	points, lanes := (hi-lo)*s.run, make([][][]float64, len(p.columns))
	for k, c := range p.columns {
		lanes[k] = scratch.Columns(len(b.values), points)
		c.condition(lanes[k], &b.draws[k], lo*s.run)
		if !s.ground {
			newStreams(s.seed, b.first, p.firstColumn+k, 1+tile).addNoise(lanes[k], c.Covariance.Noise.value)
		}
	}
	x, spare := scratch.Columns(len(p.nonNegative), points), scratch.Columns(len(p.nonNegative), points)
	z := make([][]float64, len(lanes))
	for lane, values := range b.values {
		for k := range z {
			z[k] = lanes[k][lane]
		}
		if err := p.values(x, spare, z); err != nil {
			return err
		}
		for j := range x {
			means, column := spare[j][:hi-lo], values[p.firstVariable+j]
			averageRuns(means, x[j])
			if s.run > 1 {
				if err := checkBlocks(means...); err != nil {
					return err
				}
			}
			p.stopAtZero(means, j)
			for i, row := range s.placed[lo:hi] {
				column[row] = means[i]
			}
		}
	}
	return nil
}
