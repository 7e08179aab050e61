package main

import "github.com/anamorph/anamorph/internal/vec/gen/simd"

func init() { families["elementary"] = elementary }

func elementary() {
	unary("exp", 4, simd.Exp)
	unary("expm1", 3, simd.Expm1)
	unary("sinh", 2, simd.Sinh)
	unary("log", 3, simd.Log)
	unary("log1p", 3, simd.Log1p)
	unary("asinh", 2, simd.Asinh)
}
