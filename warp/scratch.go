package warp

import (
	"sync"

	"github.com/anamorph/anamorph/internal/field"
)

// Scratch hands out temporary slices to one goroutine. The zero value is ready,
// and once it has grown to fit a job it allocates no more. The contents of a
// new slice are arbitrary.
type Scratch struct {
	floats  arena[float64]
	indices arena[int32]
	columns arena[[]float64]
	solves  field.Memory
}

// A Mark is a level of use of a [Scratch].
type Mark struct{ floats, indices, columns int }

var scratchPool = sync.Pool{New: func() any { return new(Scratch) }}

// Floats returns a slice of n values.
func (s *Scratch) Floats(n int) []float64 {
	// Whole cache lines, and one more so that tiles of 4 KiB do not share cache sets.
	return s.floats.take(n&^7 + 16)[:n:n]
}

// Zeros returns a slice of n zeros.
func (s *Scratch) Zeros(n int) []float64 {
	zeros := s.Floats(n)
	clear(zeros)
	return zeros
}

// Indices returns a slice of n indices.
func (s *Scratch) Indices(n int) []int32 { return s.indices.take(n) }

// Columns returns a table of the given size.
func (s *Scratch) Columns(width, rows int) [][]float64 {
	columns := s.columns.take(width)
	for j := range columns {
		columns[j] = s.Floats(rows)
	}
	return columns
}

// View returns rows lo to hi of a table, without copying them.
func (s *Scratch) View(table [][]float64, lo, hi int) [][]float64 {
	columns := s.columns.take(len(table))
	for j := range columns {
		columns[j] = table[j][lo:hi]
	}
	return columns
}

// Mark returns the present level of use.
func (s *Scratch) Mark() Mark { return Mark{s.floats.used, s.indices.used, s.columns.used} }

// Release takes back every slice that was handed out since the mark.
func (s *Scratch) Release(m Mark) {
	s.floats.used, s.indices.used, s.columns.used = m.floats, m.indices, m.columns
}

type arena[T any] struct {
	slab []T
	used int
}

func (a *arena[T]) take(n int) []T {
	end := a.used + n
	if end > len(a.slab) {
		a.slab = make([]T, 2*end) // slices already handed out keep the old slab alive
	}
	taken := a.slab[a.used:end:end]
	a.used = end
	return taken
}
