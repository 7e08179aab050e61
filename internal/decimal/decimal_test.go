package decimal_test

import (
	"flag"
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/anamorph/anamorph/internal/decimal"
	"github.com/anamorph/anamorph/internal/vec"
)

var samples = flag.Int("samples", 30_000, "random numbers of each kind")

func compare(t *testing.T, values ...float64) {
	for _, path := range vec.Paths() {
		defer vec.Use(path)()
		table, text := decimal.NewTable([][]float64{values}, "NaN"), append(make([]byte, 0, 64), 'x')
		for i, v := range values {
			format := byte('g')
			if size := math.Abs(v); size >= 1e-4 && size < 1e15 {
				format = 'f'
			}
			if got, want := string(table.Append(text, i, 0)), "x"+strconv.FormatFloat(v, format, -1, 64); got != want {
				t.Fatalf("on the path %v got %s, want %s", path, got, want)
			}
		}
	}
}

func TestAgreesWithStrconv(t *testing.T) {
	var values []float64
	around := func(v float64) {
		values = append(values, v, -v, math.Nextafter(v, 0), math.Nextafter(v, math.Inf(1)))
	}
	around(math.NaN())
	around(math.Inf(1))
	for e := -20; e < 60; e++ {
		for digit := range 100 {
			around(math.Ldexp(float64(digit), e))
			around(float64(digit) * math.Pow10(e))
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range *samples {
		around(math.Ldexp(1+random.Float64(), random.IntN(70)-16))
		around(float64(random.Uint64()>>random.IntN(64)) / math.Pow10(random.IntN(20)))
		// Few bits give ties between two nearest decimals.
		around(math.Ldexp(float64(random.Uint64()>>random.IntN(64)), -random.IntN(40)))
	}
	compare(t, values...)
}

func TestTablesOfAnyWidth(t *testing.T) {
	for _, width := range []int{2, 5, 300} {
		const rows = 100
		columns := make([][]float64, width)
		for i := range rows * width {
			if j := i % width; j != 1 {
				columns[j] = append(columns[j], float64(i))
			}
		}
		table := decimal.NewTable(columns, "")
		for i := 0; i < rows*width; i += 1 + i%3 {
			if i%width == 1 {
				continue
			}
			if got := string(table.Append(make([]byte, 0, i%40), i/width, i%width)); got != strconv.Itoa(i) {
				t.Fatalf("of %d columns, number %d is %s", width, i, got)
			}
		}
	}
}

func FuzzAppend(f *testing.F) {
	f.Add(0.1)
	f.Fuzz(func(t *testing.T, v float64) { compare(t, v) })
}

func BenchmarkAppend(b *testing.B) {
	random, values := rand.New(rand.NewPCG(1, 2)), make([]float64, 1<<16)
	for i := range values {
		values[i] = random.NormFloat64()
	}
	table, text := decimal.NewTable([][]float64{values}, ""), make([]byte, 64)
	for i := 0; b.Loop(); i++ {
		table.Append(text[:0], i%(1<<16), 0)
	}
}
