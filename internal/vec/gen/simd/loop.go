package simd

import (
	"fmt"

	"github.com/mmcloughlin/avo/gotypes"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// An Int is an integer in a general register. There are about 14 of those, for
// the Ints and the [Pointer] values that are alive at one time.
type Int struct{ reg reg.GPVirtual }

func load(c gotypes.Component) reg.GPVirtual {
	r := Asm.GP64()
	Asm.Load(c, r)
	return r
}

// IntArg is the named int argument.
func IntArg(name string) Int { return Int{load(Asm.Param(name))} }

// Len is the length of the named slice.
func Len(name string) Int { return Int{load(Asm.Param(name).Len())} }

// IntConst is n.
func IntConst(n int) Int {
	r := Asm.GP64()
	Asm.MOVQ(operand.I32(n), r)
	return Int{r}
}

// with applies a two-operand instruction to a copy of n.
func (n Int) with(instruction func(src, dst operand.Op), src operand.Op) Int {
	r := Asm.GP64()
	Asm.MOVQ(n.reg, r)
	instruction(src, r)
	return Int{r}
}

// Plus is n + c.
func (n Int) Plus(c int) Int { return n.with(Asm.ADDQ, operand.I32(c)) }

// Times is n·c.
func (n Int) Times(c int) Int { return n.Mul(IntConst(c)) }

// Add is n + m.
func (n Int) Add(m Int) Int { return n.with(Asm.ADDQ, m.reg) }

// Sub is n − m.
func (n Int) Sub(m Int) Int { return n.with(Asm.SUBQ, m.reg) }

// Mul is n·m.
func (n Int) Mul(m Int) Int {
	return n.with(func(src, dst operand.Op) { Asm.IMULQ(src, dst) }, m.reg)
}

// Broadcast is n, as a 64-bit integer, in every lane.
func (n Int) Broadcast() V {
	return fresh(1, func(_ int, dst reg.VecVirtual) {
		Asm.VMOVQ(n.reg, dst.AsX())
		Asm.VPBROADCASTQ(dst.AsX(), dst)
	})
}

func newLabel(role string) string {
	kernel.labels++
	return fmt.Sprint(role, kernel.labels)
}

// Repeat runs body for j = 0, 1, … n − 1.
func Repeat(n Int, body func(j Int)) { Range(IntConst(0), n, body) }

// Range runs body for j = lo, lo + 1, … hi − 1.
func Range(lo, hi Int, body func(j Int)) {
	kernel.pass.commit()
	j, top, done := Asm.GP64(), newLabel("repeat"), newLabel("done")
	Asm.MOVQ(lo.reg, j)
	Asm.CMPQ(j, hi.reg)
	Asm.JGE(operand.LabelRef(done))
	Asm.Label(top)
	body(Int{j})
	Asm.INCQ(j)
	Asm.CMPQ(j, hi.reg)
	Asm.JLT(operand.LabelRef(top))
	Asm.Label(done)
}

// InBlocks covers a count, which it uses up, with blocks of the largest size and
// then one smaller block. It emits body once for each size.
func InBlocks(count Int, largest int, body func(size int)) {
	for size := largest; size > 0; size-- {
		top, done := newLabel("block"), newLabel("smaller")
		Asm.Label(top)
		Asm.CMPQ(count.reg, operand.I8(size))
		Asm.JLT(operand.LabelRef(done))
		body(size)
		Asm.SUBQ(operand.I8(size), count.reg)
		Asm.JMP(operand.LabelRef(top))
		Asm.Label(done)
	}
}

// eachPass describes the pass of [Each] that is being emitted.
type eachPass struct {
	cursor reg.Register // Nil outside Each.
	active *Mask        // In the careful pass: the lanes inside the slice.
	retry  string       // Where the careful pass starts, while this pass can still be dropped.
}

// commit notes that the pass has had an effect, and so cannot be dropped.
func (p *eachPass) commit() { p.retry = "" }

// Each runs body over n values, with every Load and Store at the current one.
// It emits body twice: a quick pass over full vectors, all ways at once, and a
// careful pass over one masked vector, for the end of the slice and for what
// [Usually] turns away. Each does not nest.
func Each(n Int, body func()) {
	top, quick, careful, done := newLabel("each"), newLabel("quick"), newLabel("careful"), newLabel("done")
	ways := kernel.ways
	i, lastFull := IntConst(0), n.Plus(-ways*Lanes)
	Asm.Label(top)
	Asm.CMPQ(i.reg, lastFull.reg)
	Asm.JGT(operand.LabelRef(careful))

	Asm.Label(quick)
	kernel.pass = eachPass{cursor: i.reg, retry: careful}
	body()
	Asm.ADDQ(operand.I32(ways*Lanes), i.reg)
	Asm.CMPQ(i.reg, lastFull.reg)
	Asm.JLE(operand.LabelRef(quick))

	Asm.Label(careful)
	Asm.CMPQ(i.reg, n.reg)
	Asm.JGE(operand.LabelRef(done))
	Ways(1)
	lane := fresh(1, func(_ int, dst reg.VecVirtual) { Asm.VMOVUPD(pool(), dst) })
	active := lane.LessBits(n.Sub(i).Broadcast())
	kernel.pass = eachPass{cursor: i.reg, active: &active}
	body()
	Asm.ADDQ(operand.I32(Lanes), i.reg)
	Asm.JMP(operand.LabelRef(top))

	Asm.Label(done)
	kernel.pass, kernel.ways = eachPass{}, ways
}

// Usually reports whether the code that follows may assume that rare is false
// in every lane. That holds in the quick pass of [Each], before any store,
// change of a variable or inner loop: vectors with a rare lane go to the
// careful pass. Both passes must give the usual lanes the same bits.
func Usually(rare func() Mask) bool {
	if kernel.pass.retry == "" {
		return false
	}
	rare().jumpIfAny(kernel.pass.retry)
	return true
}

// Inside is v in the lanes that lie within the n values of [Each], and beyond
// in the rest. Sums need it unless the zeros that Load gives there add nothing.
func Inside(v, beyond V) V {
	if kernel.pass.active == nil {
		return v
	}
	return kernel.pass.active.Select(v, beyond)
}
