package vec

import (
	"os"
	"slices"
)

// A Path is one implementation of all the kernels.
type Path int

// The paths, narrowest first.
const (
	Go Path = iota
	AVX2
	AVX512
)

var pathNames = []string{"go", "avx2", "avx512"}

// String returns go, avx2 or avx512.
func (p Path) String() string { return pathNames[p] }

var (
	widest  = capped(supported(), os.Getenv("ANAMORPH_VECTOR"))
	current = widest
)

// capped returns the narrower of p and the named path, if there is one.
func capped(p Path, name string) Path {
	if limit := slices.Index(pathNames, name); limit >= 0 {
		return min(p, Path(limit))
	}
	return p
}

// Paths lists the paths that can run here. The first is the default.
func Paths() []Path { return []Path{AVX512, AVX2, Go}[AVX512-widest:] }

// Use switches all kernels to one of [Paths], and returns a function that
// switches back. It is for tests and benchmarks: no kernel may be running.
func Use(p Path) (restore func()) {
	if p < Go || p > widest {
		panic("vec: this path cannot run here")
	}
	previous := current
	current = p
	return func() { current = previous }
}
