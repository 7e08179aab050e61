package weighted

import (
	"math"
	"math/bits"
)

// Sorted returns copies of x and its weights, stably sorted by x.
func Sorted(x, weights []float64) (values, sortedWeights []float64) {
	entries, spare := make([]entry, len(x)), make([]entry, len(x))
	for i, v := range x {
		entries[i] = entry{orderedBits(v), weights[i]}
	}
	radixSort(entries, spare)
	values, sortedWeights = make([]float64, len(x)), make([]float64, len(x))
	for i, e := range entries {
		values[i], sortedWeights[i] = fromOrderedBits(e.key), e.weight
	}
	return values, sortedWeights
}

type entry struct {
	key    uint64
	weight float64
}

// orderedBits returns an integer that sorts as v does.
func orderedBits(v float64) uint64 {
	b := math.Float64bits(v)
	return b ^ (uint64(int64(b)>>63) | 1<<63)
}

func fromOrderedBits(key uint64) float64 {
	return math.Float64frombits(key ^ (uint64(int64(^key)>>63) | 1<<63))
}

// radixSort deals the entries into even buckets over the range of their keys, and
// then sorts each bucket. It is several times faster than sorting by comparison.
func radixSort(entries, spare []entry) {
	if len(entries) <= 24 {
		insertionSort(entries)
		return
	}
	lo, hi := entries[0].key, entries[0].key
	for _, e := range entries {
		lo, hi = min(lo, e.key), max(hi, e.key)
	}
	if lo == hi {
		return
	}
	const mostBits = 10
	shift := max(bits.Len64(hi-lo)-min(bits.Len(uint(len(entries))), mostBits), 0)
	var counts [1 << mostBits]int32
	ends := counts[:(hi-lo)>>shift+1]
	for _, e := range entries {
		ends[(e.key-lo)>>shift]++
	}
	var start int32
	for b, count := range ends {
		ends[b], start = start, start+count
	}
	for _, e := range entries {
		b := (e.key - lo) >> shift
		spare[ends[b]] = e
		ends[b]++
	}
	copy(entries, spare)
	start = 0
	for _, end := range ends {
		if end-start > 24 {
			radixSort(entries[start:end], spare[start:end])
		}
		start = end
	}
	insertionSort(entries) // only the small buckets are still out of order
}

func insertionSort(entries []entry) {
	for i := 1; i < len(entries); i++ {
		e, at := entries[i], i
		for ; at > 0 && entries[at-1].key > e.key; at-- {
			entries[at] = entries[at-1]
		}
		entries[at] = e
	}
}
