package simd

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A Pointer is an address in a slice. Distances count float64 values.
type Pointer struct {
	base   reg.GPVirtual
	offset int
}

// Slice points at the start of the named slice.
func Slice(name string) Pointer { return Pointer{base: load(Asm.Param(name).Base())} }

// At points c values further on, and costs no register.
func (p Pointer) At(c int) Pointer { return Pointer{p.base, p.offset + c} }

// Plus points n values further on, in a new register.
func (p Pointer) Plus(n Int) Pointer {
	r := Asm.GP64()
	Asm.LEAQ(operand.Mem{Base: p.base, Index: n.reg, Scale: 8}, r)
	return Pointer{r, p.offset}
}

// Copy points at the same place from a new register, which can move alone.
func (p Pointer) Copy() Pointer {
	r := Asm.GP64()
	Asm.MOVQ(p.base, r)
	return Pointer{r, p.offset}
}

// Advance moves p, and all that came from it by At, n values on.
func (p Pointer) Advance(n Int) {
	kernel.pass.commit()
	Asm.LEAQ(operand.Mem{Base: p.base, Index: n.reg, Scale: 8}, p.base)
}

// Skip is Advance by a constant.
func (p Pointer) Skip(c int) {
	kernel.pass.commit()
	Asm.ADDQ(operand.I32(8*c), p.base)
}

// Broadcast is the one value at p in every lane, wherever [Each] has got to.
func (p Pointer) Broadcast() V {
	return broadcast(operand.Mem{Base: p.base, Disp: 8 * p.offset}).Held()
}

// StoreFirst writes the first lane of v at p, wherever [Each] has got to.
func (p Pointer) StoreFirst(v V) {
	kernel.pass.commit()
	Asm.VMOVSD(v.Held().at(0).AsX(), operand.Mem{Base: p.base, Disp: 8 * p.offset})
}

// address locates one way's vector, for elements of the given size.
func (p Pointer) address(way, size int) operand.Mem {
	m := operand.Mem{Base: p.base, Disp: size * (p.offset + way*Lanes)}
	if kernel.pass.cursor != nil {
		m = m.Idx(kernel.pass.cursor, uint8(size))
	}
	return m
}

// Load reads a vector for each way, one after the other, from p or, within
// [Each], from the current value after p. Lanes past the end read 0.
func (p Pointer) Load() V {
	return fresh(kernel.ways, func(way int, dst reg.VecVirtual) {
		switch src, active := p.address(way, 8), kernel.pass.active; {
		case active == nil:
			Asm.VMOVUPD(src, dst)
		case wide():
			Asm.VMOVUPD_Z(src, active.at(0), dst)
		default:
			Asm.VMASKMOVPD(src, active.at(0), dst)
		}
	})
}

// Lazy is Load at each use of the value, which so takes no register in between.
func (p Pointer) Lazy() V { return V{load: p.Load} }

// Store writes v where Load reads.
func (p Pointer) Store(v V) {
	kernel.pass.commit()
	v = v.Held()
	for way := range kernel.ways {
		switch dst, active := p.address(way, 8), kernel.pass.active; {
		case active == nil:
			Asm.VMOVUPD(v.at(way), dst)
		case wide():
			Asm.VMOVUPD(v.at(way), active.at(0), dst)
		default:
			Asm.VMASKMOVPD(v.at(way), active.at(0), dst)
		}
	}
}

// narrow packs the low halves of an AVX2 register's lanes.
func narrow(src reg.Register) reg.Register {
	packed := Asm.YMM()
	Asm.VPSHUFD(operand.U8(0b10_00), src, packed)
	Asm.VPERMQ(operand.U8(0b10_00), packed, packed)
	return packed.AsX()
}

// LoadIndex is Load for an []int32. It widens without the sign.
func (p Pointer) LoadIndex() V {
	return fresh(kernel.ways, func(way int, dst reg.VecVirtual) {
		switch src, active := p.address(way, 4), kernel.pass.active; {
		case active == nil:
			Asm.VPMOVZXDQ(src, dst)
		case wide():
			// A masked VPMOVZXDQ would do, but an emulator may read its idle lanes too.
			Asm.VMOVDQU32_Z(src, active.at(0), dst.AsY())
			Asm.VPMOVZXDQ(dst.AsY(), dst)
		default:
			Asm.VMASKMOVPS(src, narrow(active.at(0)), dst.AsX())
			Asm.VPMOVZXDQ(dst.AsX(), dst)
		}
	})
}

// StoreIndex is Store for an []int32: it writes the low half of each lane.
func (p Pointer) StoreIndex(v V) {
	kernel.pass.commit()
	v = v.Held()
	for way := range kernel.ways {
		switch dst, active := p.address(way, 4), kernel.pass.active; {
		case wide() && active == nil:
			Asm.VPMOVQD(v.at(way), dst)
		case wide():
			Asm.VPMOVQD(v.at(way), active.at(0), dst)
		case active == nil:
			Asm.VMOVDQU(narrow(v.at(way)), dst)
		default:
			Asm.VMASKMOVPS(narrow(v.at(way)), narrow(active.at(0)), dst)
		}
	}
}

// Gather reads the value at each lane's index after p, and checks no bounds.
func (p Pointer) Gather(index V) V {
	index = index.Held()
	return fresh(waysOf(len(index.regs)), func(way int, dst reg.VecVirtual) {
		src := operand.Mem{Base: p.base, Index: index.at(way), Scale: 8, Disp: 8 * p.offset}
		// The three registers must differ, so dst is claimed before the others die.
		Asm.VXORPD(dst, dst, dst)
		all := freshMask(1, func(_ int, m reg.Register) {
			if wide() {
				Asm.KXNORW(reg.K0, reg.K0, m)
			} else {
				Asm.VPCMPEQD(m, m, m)
			}
		})
		if wide() {
			Asm.VGATHERQPD(src, all.at(0), dst)
		} else {
			Asm.VGATHERQPD(all.at(0), src, dst)
		}
	})
}

// Prefetch asks for the cache lines that Load would read, without waiting for
// them. It is harmless at any address.
func (p Pointer) Prefetch() {
	if kernel.pass.active != nil {
		return
	}
	for at := 0; at < kernel.ways*Lanes; at += 8 {
		Asm.PREFETCHT0(p.At(at).address(0, 8))
	}
}
