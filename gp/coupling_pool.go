package gp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/vec"
)

// A pool lays the variables of an elementwise model side by side, on the rows
// that have any of them. It has no values of its own.
type pool struct {
	Samples
	members []member
}

// A member is one variable of a pool. Its slices go by the pool's rows.
type member struct {
	*kriger
	// byPosition holds the row of each sample in the kriger's index.
	byPosition []int
	// readings are less the mean and the trend. A gap has NaN.
	readings
	// least and greatest bound the latent values that it knows.
	least, greatest float64
}

func (m *Model) newPool() *pool {
	targets := m.samples.Targets()
	rows := slices.DeleteFunc(cols.Sequence(m.samples.Len()), func(i int) bool { return cols.HasGap(targets, i) || !cols.HasValue(m.samples.Values, i) })
	p := &pool{Samples: m.samples.Select().Subset(rows)}
	for j, part := range m.parts {
		own := slices.DeleteFunc(cols.Sequence(len(rows)), func(u int) bool { return math.IsNaN(m.samples.Values[j][rows[u]]) })
		v := member{kriger: part.krigers[0], readings: readings{gaps(len(rows)), make([]float64, len(rows))}}
		ix, process := v.prepare()
		for position, i := range ix.tree.Order() {
			v.byPosition, v.z[own[i]] = append(v.byPosition, own[i]), process.tables[0][position][3]
			if process.extra != nil {
				v.extra[own[i]] = process.extra[position]
			}
		}
		known := p.rows(v.knows)
		v.least, v.greatest = vec.MinMax(floats.AddTo(make([]float64, len(known)), cols.Pick(v.z, known), cols.Pick(p.means(&v), known)))
		p.members = append(p.members, v)
	}
	return p
}

func gaps(n int) []float64 { return slices.Repeat([]float64{math.NaN()}, n) }

func (v *member) has(row int) bool { return !math.IsNaN(v.z[row]) }

// knows reports whether a reading is close to the value itself. That of a limit
// or of a gross error is not.
func (v *member) knows(row int) bool {
	return v.has(row) && v.extra[row] < 0.1*v.Covariance.TotalSill()
}

// rows lists those that pass a test.
func (p *pool) rows(wanted func(row int) bool) []int {
	return slices.DeleteFunc(cols.Sequence(p.Len()), func(row int) bool { return !wanted(row) })
}

// means returns a member's mean and trend at each row.
func (p *pool) means(v *member) []float64 {
	means := slices.Repeat([]float64{v.Covariance.Mean.value}, p.Len())
	if terms, table := make([]float64, len(v.drift.Effects)), p.Targets(); len(terms) > 0 {
		for i := range means {
			means[i] += v.drift.at(terms, table, i)
		}
	}
	return means
}
