package gp

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"runtime"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/anamorph/anamorph/internal/cols"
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
	parts    []*readout
	columns  []*conditional
	team     *team // nil if the columns are independent
	whole    *Whole
	width    int // the variables
	laneSize int // the bytes that a realization takes while it is drawn
}

// CheckSimulation returns an error if so many targets are more than [MaxSimulated] allows.
func (m *Model) CheckSimulation(targets int, block Block) error {
	block, err := m.Discretize(block)
	if err != nil {
		return err
	}
	if points := targets * block.count(); points*m.columns() > MaxSimulated {
		return fmt.Errorf("there are %d points to simulate, and the limit for this model is %d; take fewer targets, or fewer points in a block",
			points, MaxSimulated/m.columns())
	}
	return nil
}

// SimulationBytes returns about the least memory that a [Simulation] of so many targets holds.
func (m *Model) SimulationBytes(targets int, block Block) (uint64, error) {
	const path, node = 8 * leastPathWidth, 28
	block, err := m.Discretize(block)
	if err != nil {
		return 0, err
	}
	each := path + node + 4*min(defaultNeighbors, m.samples.Len())
	return uint64(targets) * uint64(block.count()*m.columns()*each), nil
}

// columns counts those that are drawn.
func (m *Model) columns() int { return len(m.latents) + len(m.parts[0].slacks) }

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
	points := block.points(targets, s.placed)
	s.laneSize = 8 * (s.width*s.targets + m.columns()*(len(points[0])+2*m.samples.Len()))
	if len(s.placed) == 0 {
		return s, nil
	}
	for i := range m.parts {
		r, err := newReadout(&m.parts[i], s.ground)
		if err != nil {
			return nil, err
		}
		s.parts = append(s.parts, r)
	}
	if m.coupling != nil {
		s.whole, s.laneSize = m.whole(), 2*s.laneSize
		s.team, s.columns, err = m.newTeam(ctx, points)
	} else {
		s.columns, err = m.independentColumns(ctx, points)
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

func (m *Model) independentColumns(ctx context.Context, points [][]float64) (columns []*conditional, err error) {
	for _, p := range m.parts {
		for i, k := range p.krigers {
			c, err := newConditional(ctx, k, points, nil)
			if err == nil && p.slackAt(i) != nil {
				err = c.restate(ctx, &p, i, points)
			}
			if err != nil {
				return nil, err
			}
			columns = append(columns, c)
		}
	}
	return columns, nil
}

// placedRows lists the rows that have all their coordinates.
func placedRows(coords [][]float64) []int {
	rows := make([]int, 0, len(coords[0]))
	for i := range coords[0] {
		if !cols.HasGap(coords, i) {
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
	draws  []draw        // by latent column
}

func (s *Simulation) fill(ctx context.Context, b *bundle, first, count int) error {
	for len(b.values) < count {
		b.values = append(b.values, cols.New(s.width, s.targets))
	}
	b.first, b.values = first, b.values[:count]
	for _, values := range b.values {
		for _, column := range values {
			vec.Fill(column, math.NaN())
		}
	}
	if b.draws == nil {
		b.draws = make([]draw, len(s.columns))
	}
	if err := s.draw(ctx, b); err != nil {
		return err
	}
	return par.Spans(len(s.placed), max(1, 2048/s.run), func(tile, lo, hi int) error {
		return cmp.Or(ctx.Err(), s.fillTile(b, tile, lo, hi))
	})
}

func (s *Simulation) draw(ctx context.Context, b *bundle) error {
	random := func(column int) *streams { return newStreams(s.seed, b.first, column, 0) }
	if s.team != nil {
		return s.team.draw(ctx, s.columns, b.draws, random)
	}
	return par.For(len(s.columns), func(k int) error { return s.columns[k].draw(ctx, &b.draws[k], random(k)) })
}

var scratches = sync.Pool{New: func() any { return new(warp.Scratch) }}

// fillTile writes the placed targets from lo up to hi.
func (s *Simulation) fillTile(b *bundle, tile, lo, hi int) error {
	scratch := scratches.Get().(*warp.Scratch)
	defer scratches.Put(scratch)
	defer scratch.Release(scratch.Mark())
	points, lanes := (hi-lo)*s.run, make([][][]float64, len(s.columns))
	for k, c := range s.columns {
		lanes[k] = scratch.Columns(len(b.values), points)
		c.condition(lanes[k], &b.draws[k], lo*s.run)
	}
	if !s.ground {
		s.addNoise(lanes, b.first, tile, scratch)
	}
	x, spare := scratch.Columns(s.width, points), scratch.Columns(s.width, points)
	for lane, values := range b.values {
		if err := s.readOut(x, spare, ofLane(lanes, lane)); err != nil {
			return err
		}
		means := cols.View(spare, 0, hi-lo)
		if err := s.average(means, x); err != nil {
			return err
		}
		for j, column := range values {
			for i, row := range s.placed[lo:hi] {
				column[row] = means[j][i]
			}
		}
	}
	return nil
}

// ofLane returns one lane of each latent column.
func ofLane(lanes [][][]float64, lane int) [][]float64 {
	z := make([][]float64, len(lanes))
	for k := range z {
		z[k] = lanes[k][lane]
	}
	return z
}

func (s *Simulation) addNoise(lanes [][][]float64, first, tile int, scratch *warp.Scratch) {
	noise := make([][][]float64, len(lanes))
	for k := range noise {
		noise[k] = scratch.Columns(len(lanes[k]), len(lanes[k][0]))
		newStreams(s.seed, first, k, 1+tile).fill(noise[k])
	}
	for lane := range lanes[0] {
		normals := ofLane(noise, lane)
		if s.team != nil {
			mix(normals, s.team.noise)
		}
		for k, c := range s.columns {
			floats.AddScaled(lanes[k][lane], math.Sqrt(c.Covariance.Noise.value), normals[k])
		}
	}
}

// readOut sets x to all variables at latent values z. Spare is as large as x.
func (s *Simulation) readOut(x, spare, z [][]float64) error {
	rest := x
	for _, p := range s.parts {
		variables, columns := len(p.nonNegative), len(p.krigers)
		if err := p.values(rest[:variables], spare[:variables], z[:columns]); err != nil {
			return err
		}
		rest, z = rest[variables:], z[columns:]
	}
	s.whole.close(x, nil)
	return nil
}

// average writes each variable's mean over the points of each target.
func (s *Simulation) average(means, x [][]float64) error {
	for _, p := range s.parts {
		for j := range p.nonNegative {
			if averageRuns(means[j], x[j]); s.run > 1 {
				if err := checkBlocks(means[j]...); err != nil {
					return err
				}
			}
			p.stopAtZero(means[j], j)
		}
		means, x = means[len(p.nonNegative):], x[len(p.nonNegative):]
	}
	return nil
}
