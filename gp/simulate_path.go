package gp

import (
	"context"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/anamorph/anamorph/internal/vec"
)

const leastPathWidth = 28

// pathWidth counts a node and the earlier ones that it is drawn from. Near nodes
// screen off far ones less well in a smooth field and in three dimensions, so
// those get more, as far as about 2 GB of weights allow.
func pathWidth(c *Covariance, places *sites) int {
	const least, most, entries = leastPathWidth, 64, 1 << 28
	smooth := slices.ContainsFunc(c.Structures, func(s Structure) bool { return kinds[s.Kind].smooth })
	if !smooth && places.dim < 3 {
		return least
	}
	return min(max(roundUp(entries/len(places.points)), least), most)
}

// A path draws a field of mean 0 without noise, node after node, each given its
// nearest earlier ones in max-min order. That is sequential Gaussian simulation
// on one path, so the weights serve every realization.
type path struct {
	// nodes holds the position of each place. Other slices go by position.
	nodes []int32
	// steps lists the positions so that each comes after its neighbours.
	steps []int32
	// Both hold width entries for each node. The last is the node itself, with
	// its standard deviation given the others, as a share of the field's, sd.
	// That keeps it within a float32, whatever the data's unit.
	members []int32
	weights []float32
	width   int
	sd      float64
}

func newPath(ctx context.Context, c Covariance, places *sites, r *route) (*path, error) {
	n := len(places.points)
	p := &path{nodes: make([]int32, n), sd: math.Sqrt(c.PartialSill())}
	if c.PartialSill() == 0 {
		return p, nil // Every place reads position 0, which is 0.
	}
	c.Noise = Fixed(0)
	v, err := r.ordering(places, &c).neighbourhoods(ctx, pathWidth(&c, places)-1, n)
	if err != nil {
		return nil, err
	}
	for position, i := range v.tree.Order() {
		p.nodes[i] = int32(position)
	}
	p.members, p.weights, p.width = v.members, make([]float32, len(v.members)), v.size
	ground := newProcess(nil, v.index, c, readings{z: make([]float64, n)}, v.size)
	err = v.forBatches(ctx, func(_, first, end int) {
		b := borrowBatch(v.size, 1)
		defer batches.Put(b)
		for k := first; k < end; k++ {
			weighBatch(p.weights[k*v.size*vec.Batch:], v.batch(k), b, ground)
		}
	})
	if err != nil {
		return nil, err
	}
	p.orderSteps()
	return p, nil
}

// weighBatch writes the weights of a batch of neighbourhoods, and rearranges
// its members to match, node by node. With u the last row of L⁻¹, a node is
// (ε − Σ uⱼzⱼ)/u_last.
func weighBatch(weights []float32, members []int32, b *batch, ground *process) {
	u, last := b.lastRow(ground, members), b.size-1
	b.members = append(b.members[:0], members...)
	for lane := range vec.Batch {
		sd := 1 / u[last][lane]
		for j := range u {
			members[lane*b.size+j], weights[lane*b.size+j] = b.members[j*vec.Batch+lane], float32(-u[j][lane]*sd)
		}
		weights[lane*b.size+last] = float32(sd / math.Sqrt(ground.PartialSill()))
	}
}

// orderSteps goes depth first. Max-min order itself would give the same
// distribution, but it leaps across the field, and would miss the cache at every step.
func (p *path) orderSteps() {
	n := len(p.nodes)
	p.steps = make([]int32, 0, n)
	seen := make([]bool, n)
	var visit func(position int32)
	visit = func(position int32) {
		seen[position] = true
		for _, j := range p.members[int(position)*p.width:][:p.width] {
			if int(j) < n && !seen[j] {
				visit(j)
			}
		}
		p.steps = append(p.steps, position)
	}
	for position := range seen {
		if !seen[position] {
			visit(int32(position))
		}
	}
}

// draw puts a realization in each lane, by position. The blanks follow. The
// random numbers are those given for each place, or else come from the streams.
func (p *path) draw(ctx context.Context, into *[]vec.Lanes, random *streams, given []vec.Lanes) error {
	field := resize(into, len(p.nodes)+p.width)
	if field[0] = (vec.Lanes{}); given != nil && p.steps != nil {
		for i, position := range p.nodes {
			field[position] = given[i]
		}
	}
	clear(field[len(p.nodes):])
	for step, position := range p.steps {
		if step%(1<<16) == 0 && ctx.Err() != nil {
			return ctx.Err()
		}
		at := int(position) * p.width
		if given == nil {
			random.normals(&field[position])
		}
		vec.BatchWeightedSum(&field[position], field, p.members[at:][:p.width], p.weights[at:][:p.width])
	}
	vec.Affine(vec.Flat(field), vec.Flat(field), p.sd, 0)
	return nil
}

// streams holds the random numbers of the realization in each lane.
type streams [vec.Batch]*rand.Rand

// newStreams starts those of the realizations from first on. No two of a seed,
// a realization, a latent column and a use share their numbers.
func newStreams(seed uint64, first, column, use int) *streams {
	var s streams
	for lane := range s {
		var key [32]byte
		for i, word := range []uint64{seed, uint64(first + lane), uint64(column), uint64(use)} {
			binary.LittleEndian.PutUint64(key[8*i:], word)
		}
		s[lane] = rand.New(rand.NewChaCha8(key))
	}
	return &s
}

func (s *streams) normals(dst *vec.Lanes) {
	for lane, random := range s {
		dst[lane] = random.NormFloat64()
	}
}

// fill writes standard normal values to each lane's column.
func (s *streams) fill(lanes [][]float64) {
	for lane, column := range lanes {
		for i := range column {
			column[i] = s[lane].NormFloat64()
		}
	}
}
