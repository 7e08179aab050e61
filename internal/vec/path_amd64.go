//go:build !purego

package vec

import "golang.org/x/sys/cpu"

func supported() Path {
	switch {
	case !cpu.X86.HasAVX2 || !cpu.X86.HasFMA:
		return Go
	case cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512VL:
		return AVX512
	}
	return AVX2
}
