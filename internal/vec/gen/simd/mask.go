package simd

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A Mask is true or false in each lane. AVX2 keeps it in vector registers, and
// AVX-512 in mask registers, of which there are seven.
type Mask struct{ regs []reg.Register }

func (m Mask) at(way int) reg.Register { return m.regs[way%len(m.regs)] }

func freshMask(n int, fill func(way int, dst reg.Register)) Mask {
	m := Mask{make([]reg.Register, n)}
	for way := range m.regs {
		if wide() {
			m.regs[way] = Asm.K()
		} else {
			m.regs[way] = Asm.YMM()
		}
		fill(way, m.regs[way])
	}
	return m
}

func (v V) compare(predicate operand.U8, w V) Mask {
	v, w = v.Held(), w.Held()
	return freshMask(waysOf(len(v.regs), len(w.regs)), func(way int, dst reg.Register) {
		Asm.VCMPPD(predicate, w.at(way), v.at(way), dst)
	})
}

// Equal is v == w. Like Less and LessEq, it is false for NaN.
func (v V) Equal(w V) Mask { return v.compare(0x00, w) }

// Less is v < w.
func (v V) Less(w V) Mask { return v.compare(0x11, w) }

// LessEq is v ≤ w.
func (v V) LessEq(w V) Mask { return v.compare(0x12, w) }

// NotLessEq is !(v ≤ w), which is true for NaN.
func (v V) NotLessEq(w V) Mask { return v.compare(0x16, w) }

// LessBits is v < w, on the lanes as signed 64-bit integers.
func (v V) LessBits(w V) Mask {
	v, w = v.Held(), w.Held()
	return freshMask(waysOf(len(v.regs), len(w.regs)), func(way int, dst reg.Register) {
		Asm.VPCMPGTQ(v.at(way), w.at(way), dst)
	})
}

// Or is true where either mask is.
func (m Mask) Or(other Mask) Mask { return m.combine(other, Asm.KORW, Asm.VORPD) }

// And is true where both masks are.
func (m Mask) And(other Mask) Mask { return m.combine(other, Asm.KANDW, Asm.VANDPD) }

func (m Mask) combine(other Mask, avx512 func(a, b, dst operand.Op), avx2 func(...operand.Op)) Mask {
	return freshMask(waysOf(len(m.regs), len(other.regs)), func(way int, dst reg.Register) {
		if wide() {
			avx512(m.at(way), other.at(way), dst)
		} else {
			avx2(m.at(way), other.at(way), dst)
		}
	})
}

// Select is yes where m is true, and no elsewhere.
func (m Mask) Select(yes, no V) V {
	yes, no = yes.Held(), no.Held()
	return fresh(waysOf(len(m.regs), len(yes.regs), len(no.regs)), func(way int, dst reg.VecVirtual) {
		if wide() {
			Asm.VBLENDMPD(yes.at(way), no.at(way), m.at(way), dst)
		} else {
			Asm.VBLENDVPD(m.at(way), yes.at(way), no.at(way), dst)
		}
	})
}

// Keep is v where m is true, and 0 elsewhere.
func (m Mask) Keep(v V) V {
	v = v.Held()
	return fresh(waysOf(len(m.regs), len(v.regs)), func(way int, dst reg.VecVirtual) {
		if wide() {
			Asm.VMOVAPD_Z(v.at(way), m.at(way), dst)
		} else {
			Asm.VANDPD(v.at(way), m.at(way), dst)
		}
	})
}

// Count adds 1 to the lanes of v, as 64-bit integers, where m is true.
func (v Var) Count(m Mask) {
	if wide() {
		one := Bits(1).Held()
		v.update(func(way int, dst reg.VecVirtual) { Asm.VPADDQ(one.at(way), dst, m.at(way), dst) })
	} else {
		v.update(func(way int, dst reg.VecVirtual) { Asm.VPSUBQ(m.at(way), dst, dst) })
	}
}

// jumpIfAny jumps if m is true in any lane of any way.
func (m Mask) jumpIfAny(label string) {
	some := Mask{m.regs[:1]}
	for way := 1; way < len(m.regs); way++ {
		some = some.Or(Mask{m.regs[way : way+1]})
	}
	if wide() {
		Asm.KORTESTW(some.at(0), some.at(0))
	} else {
		Asm.VTESTPD(some.at(0), some.at(0))
	}
	Asm.JNE(operand.LabelRef(label))
}
