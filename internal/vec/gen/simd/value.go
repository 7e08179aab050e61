package simd

import (
	"math"
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A V is a vector value: one register for each way, or one that all ways
// share. Operations return a new V and leave their operands alone.
type V struct {
	regs []reg.VecVirtual
	load func() V // For a value kept in memory, in place of regs.
}

// Ways sets how many vectors each operation from here on works on.
func Ways(n int) { kernel.ways = n }

func vector() reg.VecVirtual {
	if wide() {
		return Asm.ZMM()
	}
	return Asm.YMM()
}

// fresh returns a V of n new registers, after fill has written each.
func fresh(n int, fill func(way int, dst reg.VecVirtual)) V {
	v := V{regs: make([]reg.VecVirtual, n)}
	for way := range v.regs {
		v.regs[way] = vector()
		fill(way, v.regs[way])
	}
	return v
}

// Held returns v in registers. A constant, scalar or stashed value that is held
// is loaded once, here, and not at each use.
func (v V) Held() V {
	if v.regs != nil {
		return v
	}
	return v.load()
}

// Stashed returns v on the stack, where it takes registers only while it is
// being used.
func (v V) Stashed() V {
	v = v.Held()
	slots := stackSlots(len(v.regs))
	for way, r := range v.regs {
		Asm.VMOVUPD(r, slots.Offset(8*Lanes*way))
	}
	return V{load: func() V {
		return fresh(waysOf(len(v.regs)), func(way int, dst reg.VecVirtual) {
			Asm.VMOVUPD(slots.Offset(8*Lanes*way), dst)
		})
	}}
}

// broadcast is the float64 at src in every lane.
func broadcast(src operand.Mem) V {
	return V{load: func() V {
		return fresh(1, func(_ int, dst reg.VecVirtual) { Asm.VBROADCASTSD(src, dst) })
	}}
}

func (v V) at(way int) reg.VecVirtual { return v.regs[way%len(v.regs)] }

// waysOf returns how many registers a result needs, given its operands' counts.
func waysOf(counts ...int) int {
	n := 1
	for _, count := range counts {
		n = max(n, count)
	}
	return min(n, kernel.ways)
}

// Const is x in every lane.
func Const(x float64) V { return Bits(math.Float64bits(x)) }

// Bits is a bit pattern in every lane.
func Bits(bits uint64) V {
	if !slices.Contains(family.constants, bits) {
		family.constants = append(family.constants, bits)
	}
	return broadcast(pool().Offset(8 * slices.Index(family.constants, bits)))
}

// pool is the address of the family's constants, which start with the lane
// numbers 0 to 7.
func pool() operand.Mem { return operand.NewDataAddr(operand.NewStaticSymbol("constants"), 0) }

// Scalar is the named float64 argument in every lane.
func Scalar(name string) V {
	arg, err := kernel.signature.Params().Lookup(name).Resolve()
	if err != nil {
		panic(err)
	}
	return broadcast(arg.Addr)
}

// Apply emits an instruction that takes operands in Go's order, with the
// result last: v.Apply(Asm.VSUBPD, w) is v − w.
func (v V) Apply(instruction func(...operand.Op), w V) V {
	v, w = v.Held(), w.Held()
	return fresh(waysOf(len(v.regs), len(w.regs)), func(way int, dst reg.VecVirtual) {
		instruction(w.at(way), v.at(way), dst)
	})
}

// unary emits an instruction with one vector operand, after any immediate.
func (v V) unary(instruction func(...operand.Op), immediate ...operand.Op) V {
	v = v.Held()
	return fresh(waysOf(len(v.regs)), func(way int, dst reg.VecVirtual) {
		instruction(append(immediate, v.at(way), dst)...)
	})
}

// Add is v + w.
func (v V) Add(w V) V { return v.Apply(Asm.VADDPD, w) }

// Sub is v − w.
func (v V) Sub(w V) V { return v.Apply(Asm.VSUBPD, w) }

// Mul is v·w.
func (v V) Mul(w V) V { return v.Apply(Asm.VMULPD, w) }

// Div is v/w.
func (v V) Div(w V) V { return v.Apply(Asm.VDIVPD, w) }

// Sqrt is √v.
func (v V) Sqrt() V { return v.unary(Asm.VSQRTPD) }

// AtLeast is lo where v < lo, and v elsewhere, even if either is NaN.
func (v V) AtLeast(lo V) V { return lo.Apply(Asm.VMAXPD, v) }

// AtMost is hi where v > hi, and v elsewhere, even if either is NaN.
func (v V) AtMost(hi V) V { return hi.Apply(Asm.VMINPD, v) }

// Floor rounds v down to a whole number.
func (v V) Floor() V {
	const downQuietly = operand.U8(9)
	if wide() {
		return v.unary(Asm.VRNDSCALEPD, downQuietly)
	}
	return v.unary(func(ops ...operand.Op) { Asm.VROUNDPD(ops[0], ops[1], ops[2]) }, downQuietly)
}

const signBit = 1 << 63

// Abs is |v|.
func (v V) Abs() V { return v.And(Bits(signBit - 1)) }

// Neg is −v.
func (v V) Neg() V { return v.Xor(Bits(signBit)) }

// Sign is the sign bit of v alone, to be put back with Or or Xor.
func (v V) Sign() V { return v.And(Bits(signBit)) }

// And is v & w, on the bits.
func (v V) And(w V) V { return v.Apply(Asm.VANDPD, w) }

// Or is v | w, on the bits.
func (v V) Or(w V) V { return v.Apply(Asm.VORPD, w) }

// Xor is v ^ w, on the bits.
func (v V) Xor(w V) V { return v.Apply(Asm.VXORPD, w) }

// AddBits adds the lanes as 64-bit integers.
func (v V) AddBits(w V) V { return v.Apply(Asm.VPADDQ, w) }

// SubBits subtracts the lanes as 64-bit integers.
func (v V) SubBits(w V) V { return v.Apply(Asm.VPSUBQ, w) }

// ShiftLeft shifts each lane's bits.
func (v V) ShiftLeft(n uint8) V { return v.unary(Asm.VPSLLQ, operand.U8(n)) }

// ShiftRight shifts each lane's bits, bringing in zeros.
func (v V) ShiftRight(n uint8) V { return v.unary(Asm.VPSRLQ, operand.U8(n)) }

// ToFloat converts integer lanes in [0, 2⁵²).
func (v V) ToFloat() V { return v.Or(Const(0x1p52)).Sub(Const(0x1p52)) }

// MulAdd is v·b + c, rounded once.
func (v V) MulAdd(b, c V) V { return fused(Asm.VFMADD231PD, v, b, c) }

// MulSub is v·b − c, rounded once.
func (v V) MulSub(b, c V) V { return fused(Asm.VFMSUB231PD, v, b, c) }

// SubMul is v − a·b, rounded once.
func (v V) SubMul(a, b V) V { return fused(Asm.VFNMADD231PD, a, b, v) }

func fused(instruction func(...operand.Op), a, b, c V) V {
	a, b, c = a.Held(), b.Held(), c.Held()
	return fresh(waysOf(len(a.regs), len(b.regs), len(c.regs)), func(way int, dst reg.VecVirtual) {
		Asm.VMOVAPD(c.at(way), dst)
		instruction(a.at(way), b.at(way), dst)
	})
}

// Polynomial is c[0] + c[1]·v + c[2]·v² + …, by Horner's rule.
func (v V) Polynomial(c ...float64) V {
	if len(c) == 1 {
		return Const(c[0])
	}
	return v.Polynomial(c[1:]...).MulAdd(v, Const(c[0]))
}

// A Var is a vector that can change, such as a sum over a loop. Reading it
// does not copy it: what was read changes with it.
type Var struct{ V }

// NewVar returns a variable with a register for each way.
func NewVar(start V) Var {
	start = start.Held()
	return Var{fresh(kernel.ways, func(way int, dst reg.VecVirtual) { Asm.VMOVAPD(start.at(way), dst) })}
}

// update emits one instruction for each way that changes the variable.
func (v Var) update(emit func(way int, dst reg.VecVirtual)) {
	if len(v.regs) < kernel.ways {
		panic("a variable is changed with more ways than it was made with")
	}
	kernel.pass.commit()
	for way, dst := range v.regs[:kernel.ways] {
		emit(way, dst)
	}
}

// Set is v = w.
func (v Var) Set(w V) {
	w = w.Held()
	v.update(func(way int, dst reg.VecVirtual) { Asm.VMOVAPD(w.at(way), dst) })
}

// Inc is v += w.
func (v Var) Inc(w V) {
	w = w.Held()
	v.update(func(way int, dst reg.VecVirtual) { Asm.VADDPD(w.at(way), dst, dst) })
}

// IncMul is v += a·b.
func (v Var) IncMul(a, b V) { v.fuse(Asm.VFMADD231PD, a, b) }

// DecMul is v −= a·b.
func (v Var) DecMul(a, b V) { v.fuse(Asm.VFNMADD231PD, a, b) }

func (v Var) fuse(instruction func(...operand.Op), a, b V) {
	a, b = a.Held(), b.Held()
	v.update(func(way int, dst reg.VecVirtual) { instruction(a.at(way), b.at(way), dst) })
}

// Reduce combines all lanes of all ways, as in v.Reduce(V.Add), and leaves the
// result in every lane.
func (v V) Reduce(combine func(V, V) V) V {
	v = v.Held()
	total := V{regs: v.regs[:1]}
	for way := 1; way < len(v.regs); way++ {
		total = combine(total, V{regs: v.regs[way : way+1]})
	}
	swap := func(emit func(src, dst operand.Op)) {
		total = combine(total, total.unary(func(ops ...operand.Op) { emit(ops[0], ops[1]) }))
	}
	if wide() {
		swap(func(src, dst operand.Op) { Asm.VSHUFF64X2(operand.U8(0b01_00_11_10), src, src, dst) })
	}
	swap(func(src, dst operand.Op) { Asm.VPERMPD(operand.U8(0b01_00_11_10), src, dst) })
	swap(func(src, dst operand.Op) { Asm.VPERMILPD(operand.U8(0b01010101), src, dst) })
	return total
}

// Return makes the first lane of v the i-th result of the kernel.
func Return(i int, v V) {
	result, err := kernel.signature.Results().At(i).Resolve()
	if err != nil {
		panic(err)
	}
	Asm.VMOVSD(v.Held().at(0).AsX(), result.Addr)
}
