package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/anamorph/anamorph/internal/vec/gen/simd"
)

func init() { families["text"] = text }

func text() {
	simd.Kernel("cutRecords", "(ends, counts []int32, records []string, width int, one, other byte, runs uint64)", cutRecords)
	simd.Kernel("readDigits", "(x, scale []float64, high, low []uint64, marks uint64)", func() {
		x, scale, high, low := simd.Slice("x"), simd.Slice("scale"), simd.Slice("high"), simd.Slice("low")
		marks := simd.IntArg("marks").Broadcast().Stashed()
		simd.Ways(2)
		simd.Each(simd.Len("x"), func() {
			read := func(word simd.V) (digits, power, others, wrong simd.V) {
				others = word.AddBits(simd.Bits(0x7676767676767676)).Or(word).ShiftRight(7).And(simd.Bits(0x0101010101010101))
				bytes := others.ShiftLeft(8).SubBits(others)
				wrong = word.Xor(marks).And(bytes).Stashed()
				return eightDigits(word.Xor(word.And(bytes))).Stashed(), eightDigits(others).Stashed(), others, wrong
			}
			highDigits, highPower, highOthers, highWrong := read(high.Load())
			lowDigits, lowPower, lowOthers, lowWrong := read(low.Load())
			others := lowOthers.Or(highOthers.ShiftLeft(1))
			wrong := others.SubBits(simd.Bits(1)).And(others).Or(highWrong).Or(lowWrong)

			digits, power := highDigits.MulAdd(simd.Const(1e8), lowDigits), highPower.MulAdd(simd.Const(1e8), lowPower)
			scale.Store(power)
			whole := digits.Div(power.Mul(simd.Const(10)).AtLeast(simd.Const(1))).Floor()
			size := digits.SubMul(whole.Mul(simd.Const(9)), power).Div(power.AtLeast(simd.Const(1)))
			isWrong := simd.Bits(0).LessBits(wrong.ShiftRight(1).Or(wrong.And(simd.Bits(1))))
			x.Store(size.Mul(x.Load()).Or(isWrong.Keep(simd.Bits(1<<64 - 1))))
		})
	})
}

// eightDigits joins the groups of digits in turn.
func eightDigits(word simd.V) simd.V {
	word = timesHalves(word, 10<<8+1).ShiftRight(8).And(simd.Bits(0x00ff00ff00ff00ff))
	word = timesHalves(word, 100<<16+1).ShiftRight(16).And(simd.Bits(0x0000ffff0000ffff))
	return word.Apply(simd.Asm.VPMULUDQ, simd.Bits(10000)).AddBits(word.ShiftRight(32)).ToFloat()
}

// cutRecords takes 32 bytes at a time on both paths, as records are short.
func cutRecords() {
	a := simd.Asm
	ends, counts, record := a.Load(a.Param("ends").Base(), a.GP64()), a.Load(a.Param("counts").Base(), a.GP64()), a.Load(a.Param("records").Base(), a.GP64())
	rows, width := a.Load(a.Param("records").Len(), a.GP64()), a.Load(a.Param("width"), a.GP64())
	runs, _ := a.Param("runs").Resolve()
	everywhere := func(c reg.Register) reg.Register {
		v := a.YMM()
		a.VMOVQ(c, v.AsX())
		a.VPBROADCASTB(v.AsX(), v)
		return v
	}
	quote := a.GP64()
	a.MOVQ(operand.I32('"'), quote)
	quotes, ones, others := everywhere(quote), everywhere(a.Load(a.Param("one"), a.GP64())), everywhere(a.Load(a.Param("other"), a.GP64()))

	at, count, carry, quoted := a.GP64(), a.GP64(), a.GP64(), a.GP64()
	length := operand.Mem{Base: record, Disp: 8}
	// Past the width, ends are only counted.
	emit := func(end reg.GPVirtual, label string) {
		a.CMPQ(count, width)
		a.JGE(operand.LabelRef(label))
		a.MOVL(end.As32(), operand.Mem{Base: ends, Index: count, Scale: 4})
		a.Label(label)
		a.INCQ(count)
	}
	a.JMP(operand.LabelRef("more"))
	a.Label("record")
	a.XORL(at.As32(), at.As32())
	a.XORL(count.As32(), count.As32())
	a.XORL(quoted.As32(), quoted.As32())
	a.MOVQ(operand.I32(1), carry)

	a.Label("piece")
	size, from, marks, found := a.GP64(), a.GP64(), a.GP64(), a.GP64()
	a.MOVQ(length, size)
	a.SUBQ(at, size)
	a.JLE(operand.LabelRef("last"))
	a.MOVQ(operand.I32(32), reg.RCX)
	a.CMPQ(size, reg.RCX)
	a.CMOVQGT(reg.RCX, size)
	a.MOVQ(operand.Mem{Base: record}, from)
	a.ADDQ(at, from)
	// A load may pass the record's end, but not its page's: there it starts early, by CX bytes.
	a.SUBQ(size, reg.RCX)
	a.XORL(found.As32(), found.As32())
	a.LEAQ(operand.Mem{Base: from, Disp: 32}, marks)
	a.TESTQ(operand.I32(4096-32), marks)
	a.CMOVQNE(found, reg.RCX)
	a.SUBQ(reg.RCX, from)
	bytes, equal, same := a.YMM(), a.YMM(), a.YMM()
	a.VMOVDQU(operand.Mem{Base: from}, bytes)
	a.VPCMPEQB(bytes, ones, equal)
	a.VPCMPEQB(bytes, others, same)
	a.VPOR(same, equal, equal)
	a.VPMOVMSKB(equal, marks.As32())
	a.VPCMPEQB(bytes, quotes, same)
	a.VPMOVMSKB(same, found.As32())
	a.SHRQ(reg.CL, marks)
	a.SHRQ(reg.CL, found)
	inside := from
	a.XORL(inside.As32(), inside.As32())
	a.BTSQ(size, inside)
	a.DECQ(inside)
	a.ANDQ(inside, found)
	a.ORQ(found, quoted)
	a.ANDQ(inside, marks)
	// With runs, a separator that follows another ends no cell.
	follows := found
	a.LEAQ(operand.Mem{Base: carry, Index: marks, Scale: 2}, follows)
	a.XORL(carry.As32(), carry.As32())
	a.BTQ(size, follows)
	a.SETCS(carry.As8())
	a.ANDQ(runs.Addr, follows)
	a.NOTQ(follows)
	a.ANDQ(follows, marks)
	a.JEQ(operand.LabelRef("next"))

	a.Label("mark")
	a.TZCNTQ(marks, found) // Without BMI this runs as BSF, which agrees, as marks is not 0.
	a.ADDQ(at, found)
	emit(found, "counted")
	a.LEAQ(operand.Mem{Base: marks, Disp: -1}, found)
	a.ANDQ(found, marks)
	a.JNE(operand.LabelRef("mark"))
	a.Label("next")
	a.ADDQ(operand.I32(32), at)
	a.JMP(operand.LabelRef("piece"))

	a.Label("last")
	a.TESTQ(carry, runs.Addr)
	a.JNE(operand.LabelRef("ended"))
	a.MOVQ(length, at)
	emit(at, "closed")
	a.Label("ended")
	a.MOVQ(count, at)
	a.NEGQ(at)
	a.TESTQ(quoted, quoted)
	a.CMOVQNE(at, count)
	a.MOVL(count.As32(), operand.Mem{Base: counts})
	a.ADDQ(operand.I32(4), counts)
	a.ADDQ(operand.I32(16), record)
	a.LEAQ(operand.Mem{Base: ends, Index: width, Scale: 4}, ends)
	a.Label("more")
	a.DECQ(rows)
	a.JGE(operand.LabelRef("record"))
}
