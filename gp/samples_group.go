package gp

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/anamorph/anamorph/internal/cols"
	"github.com/anamorph/anamorph/internal/near"
	"github.com/anamorph/anamorph/warp"
)

// A group is some variables that one warping takes together, on the rows that
// have any of them.
type group struct {
	variables []int
	rows      []int
	Samples
}

// groups returns one for each variable if the warping is elementwise, and
// otherwise one for all.
func (s Samples) groups(elementwise bool) []group {
	if !elementwise {
		return []group{s.group(cols.Sequence(len(s.Values)))}
	}
	groups := make([]group, len(s.Values))
	for j := range groups {
		groups[j] = s.group([]int{j})
	}
	return groups
}

func (s Samples) group(variables []int) group {
	s = s.Select(variables...)
	targets := s.Targets()
	rows := slices.DeleteFunc(cols.Sequence(s.Len()), func(i int) bool { return cols.HasGap(targets, i) || !cols.HasValue(s.Values, i) })
	if len(rows) < s.Len() {
		s = s.Subset(rows)
	}
	return group{variables, rows, s}
}

// withoutRepeats drops rows that are copies of an earlier one in place and values.
// They would be taken as proof that there is no noise. If it is stated that there
// is none, twins that differ would be impossible, and placeOnly drops them too.
//
// If most twins differ they are replicates, and the rest agree by chance. To drop those
// would thin out the commonest values. Limits and a spike often agree, so they have no vote.
func (g group) withoutRepeats(placeOnly bool) group {
	type reading struct {
		place  near.Point
		values string
	}
	least, spike := g.Spike(0)
	firstAt, seen := make(map[near.Point]int, g.Len()), map[reading]bool{}
	var agree, differ int
	distinct := slices.DeleteFunc(cols.Sequence(g.Len()), func(i int) bool {
		var place near.Point
		for a, column := range g.Coords {
			place[a] = column[i]
		}
		first, isTwin := firstAt[place]
		if !isTwin {
			firstAt[place] = i
			return false
		}
		seen[reading{place, g.bitsOf(first)}] = true
		r := reading{place, g.bitsOf(i)}
		repeats := seen[r]
		seen[r] = true
		switch {
		case g.Side(0, i) != 0 || spike > 0 && g.Values[0][i] == least:
		case repeats:
			agree++
		default:
			differ++
		}
		return repeats || placeOnly
	})
	if len(distinct) == g.Len() || differ > agree && !placeOnly {
		return g
	}
	return group{g.variables, cols.Pick(g.rows, distinct), g.Subset(distinct)}
}

// bitsOf returns a row's values as a key, in which a gap equals a gap.
func (g group) bitsOf(row int) string {
	var key []byte
	for _, column := range g.Values {
		key = binary.LittleEndian.AppendUint64(key, math.Float64bits(column[row]))
	}
	return string(key)
}

// variable returns the group's only variable, or -1 if it has several.
func (g group) variable() int {
	if len(g.variables) > 1 {
		return -1
	}
	return g.variables[0]
}

// blame returns a [*warp.DataError] about the group as a whole.
func (g group) blame(err error) error {
	return &warp.DataError{Row: -1, Column: g.variable(), Err: err}
}

// locate renumbers a [*warp.DataError] from the group's rows and columns to
// those of all samples. Other errors pass through.
func (g group) locate(err error) error {
	e, ok := errors.AsType[*warp.DataError](err)
	if !ok {
		return err
	}
	located := &warp.DataError{Row: -1, Column: g.variable(), Err: e.Err}
	if e.Row >= 0 {
		located.Row = g.rows[e.Row]
	}
	if located.Column < 0 {
		located.Column = e.Column
	}
	return located
}
