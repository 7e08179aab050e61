package main

import "github.com/anamorph/anamorph/internal/vec/gen/simd"

func init() { families["batch"] = batch }

// batchWidth is vec.Batch: the number of values in one entry of a batch.
const batchWidth = 8

func batch() {
	for _, k := range []struct {
		name, signature string
		body            func()
	}{
		{"batchDistances", "(dst, x, y, z [][8]float64)", batchDistances},
		{"batchDistancesTo", "(dst, x, y, z, to [][8]float64)", batchDistancesTo},
		{"batchDot", "(dst, x, y [][8]float64)", batchDot},
		{"batchCholesky", "(a [][8]float64, blocks int)", batchCholesky},
		{"batchSolve", "(x, factor [][8]float64, n int)", batchSolve},
		{"batchSolveTransposed", "(x, factor [][8]float64)", batchSolveTransposed},
		{"batchAddProduct", "(dst, a, x [][8]float64)", batchAddProduct},
		{"batchAddLagProduct", "(dst, a, x, u, v [][8]float64)", batchAddLagProduct},
		{"batchWeightedSum", "(dst, table [][8]float64, index []int32, weights []float32, blocks int)", batchWeightedSum},
	} {
		simd.Kernel(k.name, k.signature, func() {
			simd.Ways(batchWidth / simd.Lanes)
			k.body()
		})
	}
}

// walk runs body n times, and moves each pointer one entry on after each.
func walk(n simd.Int, body func(), pointers ...simd.Pointer) {
	simd.Repeat(n, func(simd.Int) {
		body()
		for _, p := range pointers {
			p.Skip(batchWidth)
		}
	})
}

// entryOf loads entry i of the named batch.
func entryOf(name string, i simd.Int) simd.V {
	return simd.Slice(name).Plus(i.Times(batchWidth)).Load()
}

// distanceRow writes the squared distances from a point to the first n points.
func distanceRow(dst simd.Pointer, n simd.Int, to [3]simd.V) {
	x, y, z := simd.Slice("x"), simd.Slice("y"), simd.Slice("z")
	walk(n, func() {
		dx := x.Load().Sub(to[0])
		sum := dx.Mul(dx)
		for a, p := range []simd.Pointer{y, z} {
			d := p.Load().Sub(to[a+1])
			sum = d.MulAdd(d, sum)
		}
		dst.Store(sum)
	}, dst, x, y, z)
}

func batchDistances() {
	dst := simd.Slice("dst")
	simd.Repeat(simd.Len("x"), func(i simd.Int) {
		distanceRow(dst, i.Plus(1), [3]simd.V{entryOf("x", i), entryOf("y", i), entryOf("z", i)})
	})
}

func batchDistancesTo() {
	to := simd.Slice("to")
	distanceRow(simd.Slice("dst"), simd.Len("dst"), [3]simd.V{to.Load(), to.At(batchWidth).Load(), to.At(2 * batchWidth).Load()})
}

func batchDot() {
	x, y, sum := simd.Slice("x"), simd.Slice("y"), simd.NewVar(simd.Const(0))
	walk(simd.Len("x"), func() { sum.IncMul(x.Load(), y.Load()) }, x, y)
	simd.Slice("dst").Store(sum.V)
}

// eliminate solves for entry j of several rows, which share each load from row
// j of the factor. It moves pivot from that row to the next. With onDiagonal,
// the first of the rows is that row itself.
func eliminate(rows []simd.Pointer, pivot simd.Pointer, j simd.Int, onDiagonal bool) {
	known := zeros(len(rows))
	walk(j, func() {
		l := pivot.Load()
		for r, row := range rows {
			known[r].IncMul(row.Load(), l)
		}
	}, append([]simd.Pointer{pivot}, rows...)...)
	if onDiagonal {
		pivot.Store(simd.Const(1).Div(pivot.Load().Sub(known[0].V).Sqrt()))
		rows, known = rows[1:], known[1:]
	}
	if len(rows) > 0 {
		reciprocal, back := pivot.Load(), j.Times(-batchWidth)
		for r, row := range rows {
			row.Store(row.Load().Sub(known[r].V).Mul(reciprocal))
			row.Advance(back)
		}
	}
	pivot.Skip(batchWidth)
}

// fourRows points at first and the next three rows, each growth longer than the
// one before.
func fourRows(first simd.Pointer, length simd.Int, growth int) []simd.Pointer {
	rows := []simd.Pointer{first.Copy()}
	for r := range 3 {
		rows = append(rows, rows[r].Plus(length.Plus(r*growth).Times(batchWidth)))
	}
	return rows
}

func batchCholesky() {
	block := simd.Slice("a")
	simd.Repeat(simd.IntArg("blocks"), func(b simd.Int) {
		i := b.Times(4)
		rows, pivot := fourRows(block, i.Plus(1), 1), simd.Slice("a")
		simd.Repeat(i, func(j simd.Int) { eliminate(rows, pivot, j, false) })
		for r := range rows {
			eliminate(rows[r:], pivot, i.Plus(r), true)
		}
		block.Advance(i.Times(4).Plus(1 + 2 + 3 + 4).Times(batchWidth))
	})
}

func batchSolve() {
	n := simd.IntArg("n")
	rows, pivot := fourRows(simd.Slice("x"), n, 0), simd.Slice("factor")
	simd.Repeat(n, func(j simd.Int) { eliminate(rows, pivot, j, false) })
}

func batchSolveTransposed() {
	n, end := simd.Len("x"), simd.Slice("factor").Plus(simd.Len("factor").Times(batchWidth))
	simd.Repeat(n, func(done simd.Int) {
		i := n.Sub(done).Plus(-1)
		unknown := simd.Slice("x").Plus(i.Times(batchWidth))
		solved := unknown.Load().Mul(end.At(-batchWidth).Load())
		unknown.Store(solved)
		end.Advance(i.Plus(1).Times(-batchWidth))
		x, row := simd.Slice("x"), end.Copy()
		walk(i, func() { x.Store(x.Load().SubMul(row.Load(), solved)) }, x, row)
	})
}

// symmetricRow adds the part of a symmetric product that row i of the triangle
// gives. entry loads the current one, from a and the other pointers.
func symmetricRow(a simd.Pointer, i simd.Int, entry func() simd.V, others ...simd.Pointer) {
	dst, x := simd.Slice("dst"), simd.Slice("x")
	own, sum := entryOf("x", i), simd.NewVar(simd.Const(0))
	walk(i, func() {
		e := entry()
		sum.IncMul(e, x.Load())
		dst.Store(e.MulAdd(own, dst.Load()))
	}, append(others, a, dst, x)...)
	sum.IncMul(entry(), own)
	dst.Store(dst.Load().Add(sum.V))
	a.Skip(batchWidth)
}

func batchAddProduct() {
	a := simd.Slice("a")
	simd.Repeat(simd.Len("x"), func(i simd.Int) { symmetricRow(a, i, a.Load) })
}

func batchAddLagProduct() {
	a := simd.Slice("a")
	simd.Repeat(simd.Len("x"), func(i simd.Int) {
		u, v, ui, vi := simd.Slice("u"), simd.Slice("v"), entryOf("u", i), entryOf("v", i)
		symmetricRow(a, i, func() simd.V { return u.Load().Sub(ui).Mul(v.Load().Sub(vi)).Mul(a.Load()) }, u, v)
	})
}

// batchWeightedSum keeps four sums, so that none waits for another.
func batchWeightedSum() {
	table, index, weights := simd.NewRows("table"), simd.Slice("index"), simd.Slice("weights")
	var sums [4]simd.Var
	for c := range sums {
		sums[c] = simd.NewVar(simd.Const(0))
	}
	simd.Repeat(simd.IntArg("blocks"), func(block simd.Int) {
		j := block.Times(len(sums))
		for c, sum := range sums {
			sum.IncMul(table.Entry(index, j, c).Load(), weights.BroadcastSingle(j, c))
		}
	})
	simd.Slice("dst").Store(sums[0].Add(sums[1].V).Add(sums[2].Add(sums[3].V)))
}
