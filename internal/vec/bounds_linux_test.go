package vec

import (
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"unsafe"
)

// fencedPage returns a page of memory between two that cannot be touched.
func fencedPage(t *testing.T) []byte {
	size := os.Getpagesize()
	pages, err := syscall.Mmap(-1, 0, 3*size, syscall.PROT_NONE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err == nil {
		t.Cleanup(func() { _ = syscall.Munmap(pages) })
		err = syscall.Mprotect(pages[size:2*size], syscall.PROT_READ|syscall.PROT_WRITE)
	}
	if err != nil {
		t.Fatal(err)
	}
	return pages[size : 2*size]
}

// fenced copies values to the very start or the very end of a fenced page of their own.
func fenced[T any](t *testing.T, atEnd bool, values []T) []T {
	page := fencedPage(t)
	room := unsafe.Slice((*T)(unsafe.Pointer(&page[0])), len(page)/int(unsafe.Sizeof(values[0])))
	if atEnd {
		room = room[len(room)-len(values):]
	}
	return room[:copy(room, values)]
}

// A kernel that left its slices here would crash the test.
func TestKernelsStayWithinTheirPages(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(8, 8))
		for size := 2; size < 72; size++ {
			n, atEnd := size/2, size%2 == 0
			floats := func(n int) []float64 { return fenced(t, atEnd, uniform(rng, n, 0, 100)) }
			words := func() []uint64 { return fenced(t, atEnd, make([]uint64, n)) }
			indices := func(values ...int32) []int32 { return fenced(t, atEnd, values) }

			text, count := fenced(t, atEnd, []byte(strings.Repeat(",", n))), indices(0)
			if Cut(indices(0, 0), count, []string{unsafe.String(&text[0], n)}, ',', ',', false); int(count[0]) != n+1 {
				t.Errorf("%d commas cut %d cells", n, count[0])
			}
			ReadDigits(floats(n), floats(n), words(), words(), '.')
			Decimal([3][]uint64{words(), words(), words()}, floats(n))

			breaks := floats(longestScan + n)
			slices.Sort(breaks)
			Search(indices(make([]int32, n)...), floats(n), breaks)
			WeightedRuns(fenced(t, atEnd, make([]Run, 2)), floats(len(Run{})+n), indices(0, int32(n-1)), indices(0, 1), floats(4))
		}
	})
}
