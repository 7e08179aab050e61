package gp

import (
	"context"

	"github.com/anamorph/anamorph/internal/vec"
)

// spreadOut returns up to 16 of some items, evenly spaced.
func spreadOut[T any](all []T) (some []T) {
	for i := 0; i < len(all); i += 1 + len(all)/16 {
		some = append(some, all[i])
	}
	return some
}

// neighborsToScreen returns a quarter or a half of the neighbours, if the rest would
// barely lower the variance at the probes.
func (k *kriger) neighborsToScreen(ctx context.Context, probes [][]float64, neighbors int) (int, error) {
	const barely = 1.004
	all, err := k.krige(ctx, probes, neighbors, false)
	for fewer := (neighbors + 3) / 4; fewer < neighbors && err == nil; fewer *= 2 {
		var some kriged
		some, err = k.krige(ctx, probes, fewer, false)
		if vec.Sum(some.plain) <= barely*vec.Sum(all.plain) {
			return fewer, err
		}
	}
	return neighbors, err
}
