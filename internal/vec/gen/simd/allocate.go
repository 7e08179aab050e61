package simd

import (
	"fmt"
	"slices"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A span is the stretch of a function's nodes over which a register is live.
type span struct{ first, last int }

// allocate binds the vector registers by linear scan. avo's own allocator
// would keep the copy before every FMA, and hand AVX2 code registers that only
// AVX-512 has.
func allocate(fn *ir.Function, registers int) error {
	spans := liveSpans(fn)
	overwriteDyingOperands(fn, spans)

	busyUntil := make([]int, registers)
	bound := map[reg.ID]int{}
	for at, node := range fn.Nodes {
		inst, ok := node.(*ir.Instruction)
		if !ok {
			continue
		}
		previous := 0 // Reusing a dying source turns a copy into nothing.
		for _, r := range vectorsOf(inst) {
			if _, ok := bound[r.ID()]; !ok {
				if busyUntil[previous] > at {
					previous = slices.IndexFunc(busyUntil, func(last int) bool { return last <= at })
				}
				if previous < 0 {
					return fmt.Errorf("%s needs more than %d vector registers: ask for fewer ways", fn.Name, registers)
				}
				bound[r.ID()], busyUntil[previous] = previous, spans[r.ID()].last
			}
			previous = bound[r.ID()]
		}
		bind(inst, bound)
	}
	fn.Nodes = slices.DeleteFunc(fn.Nodes, func(node ir.Node) bool {
		inst, ok := node.(*ir.Instruction)
		return ok && inst.Opcode == "VMOVAPD" && len(inst.Operands) == 2 && inst.Operands[0] == inst.Operands[1]
	})
	return nil
}

// liveSpans runs from each register's first mention to its last, and on to the
// end of any loop that it enters alive.
func liveSpans(fn *ir.Function) map[reg.ID]*span {
	spans := map[reg.ID]*span{}
	labels := map[string]int{}
	for at, node := range fn.Nodes {
		switch node := node.(type) {
		case ir.Label:
			labels[string(node)] = at
		case *ir.Instruction:
			for _, r := range vectorsOf(node) {
				if spans[r.ID()] == nil {
					spans[r.ID()] = &span{first: at}
				}
				spans[r.ID()].last = at
			}
			if target := node.TargetLabel(); target != nil {
				if top, backward := labels[string(*target)]; backward {
					extend(spans, top, at)
				}
			}
		}
	}
	return spans
}

func extend(spans map[reg.ID]*span, top, bottom int) {
	for _, s := range spans {
		if s.first < top && s.last > top {
			s.last = bottom
		}
	}
}

// overwriteDyingOperands turns "t = c; t += a·b" into "t = a; t = t·b + c"
// where that is the last use of a, so that the copy can go.
func overwriteDyingOperands(fn *ir.Function, spans map[reg.ID]*span) {
	forms := map[string]string{"VFMADD231PD": "VFMADD213PD", "VFNMADD231PD": "VFNMADD213PD", "VFMSUB231PD": "VFMSUB213PD"}
	for at, node := range fn.Nodes {
		fma, ok := node.(*ir.Instruction)
		if !ok || forms[fma.Opcode] == "" {
			continue
		}
		live := func(op operand.Op) *span { return spans[op.(reg.Register).ID()] }
		a, b, t := fma.Operands[0], fma.Operands[1], fma.Operands[2]
		move, ok := fn.Nodes[at-1].(*ir.Instruction)
		if !ok || move.Opcode != "VMOVAPD" || move.Operands[1] != t || live(move.Operands[0]).last < at {
			continue
		}
		if live(a).last != at {
			a, b = b, a
		}
		if c := move.Operands[0]; live(a).last == at && a != c {
			live(a).last, live(c).last = at-1, max(live(c).last, at)
			if a == b {
				b = t
			}
			move.Operands[0], move.Inputs = a, []operand.Op{a}
			fma.Opcode, fma.Operands, fma.Inputs = forms[fma.Opcode], []operand.Op{c, b, t}, []operand.Op{c, b, t}
		}
	}
}

// virtualVector returns the unbound vector register that op is, or gathers by.
func virtualVector(op operand.Op) (reg.Register, bool) {
	if m, ok := op.(operand.Mem); ok {
		op = m.Index
	}
	r, ok := op.(reg.Register)
	return r, ok && r.Kind() == reg.KindVector && r.ID().IsVirtual()
}

func vectorsOf(inst *ir.Instruction) (vectors []reg.Register) {
	for _, op := range inst.Operands {
		if r, ok := virtualVector(op); ok {
			vectors = append(vectors, r)
		}
	}
	return vectors
}

func bind(inst *ir.Instruction, bound map[reg.ID]int) {
	for _, ops := range [][]operand.Op{inst.Operands, inst.Inputs, inst.Outputs} {
		for i, op := range ops {
			r, ok := virtualVector(op)
			if !ok {
				continue
			}
			physical := reg.LookupPhysical(reg.KindVector, reg.Index(bound[r.ID()]), reg.Spec(r.Mask()))
			ops[i] = physical
			if m, ok := op.(operand.Mem); ok {
				ops[i] = m.Idx(physical, m.Scale)
			}
		}
	}
}
