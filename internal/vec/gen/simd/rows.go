package simd

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Rows is a table of [4]float64 that each lane can look into.
type Rows struct {
	start Pointer
	last  Int
}

// NewRows takes the named [][4]float64, which must not be empty.
func NewRows(name string) Rows { return Rows{Slice(name), Len(name).Plus(-1)} }

// Lookup returns the four columns of the rows that an []int32 names, at the
// current value of [Each]. An index out of range reads the last row. Plain
// loads and a transpose are used because they beat the gather instructions.
func (t Rows) Lookup(index Pointer) (columns [4]V) {
	for way := range kernel.ways {
		indices, size := index.indices(way)
		even, odd := t.everyOther(indices, size), t.everyOther(indices.Offset(size), size)
		for c := range columns {
			dst := vector()
			if c%2 == 0 {
				Asm.VUNPCKLPD(odd[c/2], even[c/2], dst)
			} else {
				Asm.VUNPCKHPD(odd[c/2], even[c/2], dst)
			}
			columns[c].regs = append(columns[c].regs, dst)
		}
	}
	return columns
}

// everyOther loads the rows at every other one of the indices: their front
// halves side by side in one register, and their back halves in another.
func (t Rows) everyOther(indices operand.Mem, size int) [2]reg.VecVirtual {
	halves := [2]reg.VecVirtual{vector(), vector()}
	for slot := range Lanes / 2 {
		row := Asm.GP64()
		Asm.MOVL(indices.Offset(2*size*slot), row.As32())
		Asm.CMPQ(row, t.last.reg)
		Asm.CMOVQHI(t.last.reg, row)
		Asm.SHLQ(operand.U8(5), row)
		for h, dst := range halves {
			insertPair(dst, slot, operand.Mem{Base: t.start.base, Index: row, Scale: 1, Disp: 16 * h})
		}
	}
	return halves
}

// indices locates one way's values of an []int32, and gives their spacing in bytes.
func (p Pointer) indices(way int) (first operand.Mem, size int) {
	if kernel.pass.active == nil {
		return p.address(way, 4), 4
	}
	first = stackSlots(1) // A copy has zeros past the end.
	Asm.VMOVUPD(p.LoadIndex().at(0), first)
	return first, 8
}

// insertPair writes two lanes of dst. Slot 0 clears the others, so it comes first.
func insertPair(dst reg.VecVirtual, slot int, src operand.Op) {
	switch {
	case slot == 0:
		Asm.VMOVUPD(src, dst.AsX())
	case wide():
		Asm.VINSERTF64X2(operand.U8(slot), src, dst, dst)
	default:
		Asm.VINSERTF128(operand.U8(slot), src, dst, dst)
	}
}

// Lookup is [Pointer.Gather] for indices that are in an []int32, at the current
// value of [Each]. From there plain loads are quicker.
func (p Pointer) Lookup(index Pointer) V {
	return fresh(kernel.ways, func(way int, dst reg.VecVirtual) {
		indices, size := index.indices(way)
		value := func(lane int) operand.Mem {
			at := Asm.GP64()
			Asm.MOVL(indices.Offset(size*lane), at.As32())
			return operand.Mem{Base: p.base, Index: at, Scale: 8, Disp: 8 * p.offset}
		}
		for slot := range Lanes / 2 {
			pair := vector().AsX()
			Asm.VMOVSD(value(2*slot), pair)
			Asm.VMOVHPD(value(2*slot+1), pair, pair)
			insertPair(dst, slot, pair)
		}
	})
}

// Entry points at the entry of 8 values that element j + c of an []int32 names,
// in a table of such entries. An index out of range names the last.
func (t Rows) Entry(index Pointer, j Int, c int) Pointer {
	entry := Asm.GP64()
	Asm.MOVL(operand.Mem{Base: index.base, Index: j.reg, Scale: 4, Disp: 4 * c}, entry.As32())
	Asm.CMPQ(entry, t.last.reg)
	Asm.CMOVQHI(t.last.reg, entry)
	Asm.SHLQ(operand.U8(6), entry)
	Asm.ADDQ(t.start.base, entry)
	return Pointer{base: entry}
}

// Indexed points as many values after p as element j of an []int32 says. It checks no bounds.
func (p Pointer) Indexed(index Pointer, j Int) Pointer {
	n := Asm.GP64()
	Asm.MOVL(operand.Mem{Base: index.base, Index: j.reg, Scale: 4}, n.As32())
	return p.Plus(Int{n})
}

// BroadcastSingle is element j + c of a []float32 in every lane.
func (p Pointer) BroadcastSingle(j Int, c int) V {
	return fresh(1, func(_ int, dst reg.VecVirtual) {
		half := dst.AsX()
		if wide() {
			half = dst.AsY()
		}
		Asm.VBROADCASTSS(operand.Mem{Base: p.base, Index: j.reg, Scale: 4, Disp: 4 * c}, half)
		Asm.VCVTPS2PD(half, dst)
	})
}
