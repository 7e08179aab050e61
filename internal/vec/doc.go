// Package vec holds the vector kernels: loops over float64 slices that run
// on AVX-512, on AVX2 with FMA, or as plain Go, whichever is the widest that
// the processor has. The environment variable ANAMORPH_VECTOR, set to avx2 or
// go, caps that choice, and the build tag purego leaves the assembly out.
//
// The same rules hold for every kernel:
//
//   - Outputs come first. An output may be exactly one of the inputs, but must
//     not overlap one in any other way.
//   - Slices that run in step have one length, or the kernel panics.
//   - Nothing outside the slices is written, nor read but by [Cut].
//   - Nothing is allocated, and no slice escapes to the heap.
//   - A value's result does not depend on its position in the slice. Paths may
//     differ from each other in the last bits.
package vec

//go:generate go run -C gen .

// Tile is the length in which to work through long columns. A few tiles fit the
// first-level cache, and no kernel has a remainder to finish slowly, whether it takes
// 2, 3, 4 or 8 vectors at a time.
const Tile = 576

// sameLength panics unless all the other lengths are n.
func sameLength(n int, others ...int) {
	for _, m := range others {
		if m != n {
			panic("vec: slices differ in length")
		}
	}
}
