// Package simd describes a float64 kernel once and emits it for AVX2 with FMA
// and for AVX-512, through avo.
//
// A description is ordinary Go that runs once for each instruction set:
//
//	Kernel("gauss", "(dst, x []float64, rate float64)", func() {
//		dst, x := Slice("dst"), Slice("x")
//		Ways(4)
//		Each(Len("x"), func() {
//			v := x.Load()
//			dst.Store(Exp(v.Mul(v).Mul(Scalar("rate"))))
//		})
//	})
//
// That gives package vec a function gauss, which calls gaussAVX512, gaussAVX2
// or gaussGo. The last is written by hand, as is the exported function that
// checks the lengths: the assembly checks nothing.
//
// A [V] stands for several vector registers, as many as [Ways] says. Each
// operation is emitted for all of them in turn, so that their latencies
// overlap. Registers are never spilled: if the generator runs out of them (AVX2
// has 16), ask for fewer ways, or use [V.Stashed]. Constants and scalar
// arguments take a register only while they are being used.
package simd
