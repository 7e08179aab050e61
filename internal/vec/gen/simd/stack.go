package simd

import (
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// stackSlots reserves room for n vectors, none of which straddles a cache line.
func stackSlots(n int) operand.Mem {
	if kernel.stack.Base == nil {
		kernel.stack.Base = Asm.GP64()
	}
	slots := kernel.stack
	kernel.stack = slots.Offset(8 * Lanes * n)
	return slots
}

// alignStack starts the finished function with the code that finds its slots.
// Go aligns a frame to only eight bytes.
func alignStack() {
	if kernel.stack.Base == nil {
		return
	}
	const line = 64
	Asm.LEAQ(Asm.AllocLocal(kernel.stack.Disp+line).Offset(line-1), kernel.stack.Base)
	Asm.ANDQ(operand.I32(-line), kernel.stack.Base)
	file, _ := Asm.Result() // Generate reports any error.
	fn := file.Functions()[len(file.Functions())-1]
	body := len(fn.Nodes) - 2
	fn.Nodes = slices.Concat(fn.Nodes[body:], fn.Nodes[:body])
}

// Local points at room for n values on the stack, where n is a multiple of 8.
func Local(n int) Pointer {
	slots := stackSlots(n / Lanes)
	return Pointer{slots.Base.(reg.GPVirtual), slots.Disp / 8}
}
