package main

import "github.com/anamorph/anamorph/internal/vec/gen/simd"

func init() { families["lookup"] = lookup }

func lookup() {
	simd.Kernel("bin", "(index []int32, offset, x []float64, last float64)", func() {
		index, offset, x := simd.Slice("index"), simd.Slice("offset"), simd.Slice("x")
		simd.Ways(4)
		simd.Each(simd.Len("x"), func() {
			v := x.Load()
			k := simd.Const(0).AtLeast(v).AtMost(simd.Scalar("last")).Floor()
			offset.Store(v.Sub(k))
			index.StoreIndex(k.Add(simd.Const(0x1p52))) // The sum's low bits are k.
		})
	})
	simd.Kernel("scan", "(index []int32, x, breaks []float64)", func() {
		index, x, breaks, n := simd.Slice("index"), simd.Slice("x"), simd.Slice("breaks"), simd.Len("breaks")
		simd.Ways(4)
		simd.Each(simd.Len("x"), func() {
			v, count := x.Load(), simd.NewVar(simd.Bits(0))
			simd.Repeat(n, func(j simd.Int) { count.Count(breaks.Plus(j).Broadcast().LessEq(v)) })
			index.StoreIndex(count.V)
		})
	})
	simd.Kernel("advance", "(index []int32, x, probes []float64, step int)", func() {
		index, x, probes := simd.Slice("index"), simd.Slice("x"), simd.Slice("probes")
		step := simd.IntArg("step").Broadcast()
		simd.Ways(4)
		simd.Each(simd.Len("x"), func() {
			gain := probes.Lookup(index).LessEq(x.Load()).Keep(step)
			index.StoreIndex(index.LoadIndex().AddBits(gain))
		})
	})
	simd.Kernel("unbin", "(x []float64, index []int32, offset []float64, shift, scale float64)", func() {
		x, index, offset := simd.Slice("x"), simd.Slice("index"), simd.Slice("offset")
		simd.Ways(4)
		simd.Each(simd.Len("x"), func() {
			x.Store(index.LoadIndex().ToFloat().Add(simd.Scalar("shift")).Add(offset.Load()).Mul(simd.Scalar("scale")))
		})
	})
	simd.Kernel("gather4", "(a, b, c, d []float64, rows [][4]float64, index []int32)", func() {
		dst := []simd.Pointer{simd.Slice("a"), simd.Slice("b"), simd.Slice("c"), simd.Slice("d")}
		rows, index := simd.NewRows("rows"), simd.Slice("index")
		simd.Ways(2)
		simd.Each(simd.Len("index"), func() {
			for j, column := range rows.Lookup(index) {
				dst[j].Store(column)
			}
		})
	})
	simd.Kernel("weightedRuns", "(dst [][16]float64, table []float64, first, offsets []int32, weights []float64)", weightedRuns)
}

// runLength is that of a vec.Run.
const runLength = 16

func weightedRuns() {
	dst, first, offsets, n := simd.Slice("dst"), simd.Slice("first"), simd.Slice("offsets"), simd.Len("dst")
	simd.Ways(runLength / simd.Lanes)
	simd.Repeat(n, func(i simd.Int) {
		start, weight, sum := simd.Slice("table").Indexed(first, i), simd.Slice("weights").Plus(i), simd.NewVar(simd.Const(0))
		simd.Repeat(simd.Len("offsets"), func(j simd.Int) {
			sum.IncMul(start.Indexed(offsets, j).Load(), weight.Broadcast())
			weight.Advance(n)
		})
		dst.Store(sum.V)
		dst.Skip(runLength)
	})
}
