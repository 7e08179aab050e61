package decimal_test

import (
	"flag"
	"fmt"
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
		table, text := decimal.NewTable([][]float64{values}, "NaN", ';'), append(make([]byte, 0, 64), 'x')
		for i, v := range values {
			format := byte('g')
			if size := math.Abs(v); size >= 1e-4 && size < 1e15 {
				format = 'f'
			}
			if got, want := string(table.Append(text, i, 0, 1)), "x"+strconv.FormatFloat(v, format, -1, 64)+";"; got != want {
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
	for _, width := range []int{3, 5, 300} {
		const rows = 100
		columns := make([][]float64, width)
		for i := range rows * width {
			if j := i % width; j != 1 {
				columns[j] = append(columns[j], float64(i))
			}
		}
		table := decimal.NewTable(columns, "", ';')
		for row := 0; row < rows; row += 1 + row%3 {
			got, want := table.Append(make([]byte, 0, 3*row), row, 0, 1), fmt.Sprint(row*width, ";")
			for j := 2; j < width; j++ {
				want += fmt.Sprint(row*width+j, ";")
			}
			if got = table.Append(got, row, 2, width); string(got) != want {
				t.Fatalf("of %d columns, row %d is %s", width, row, got)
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
	table, text := decimal.NewTable([][]float64{values}, "", ';'), make([]byte, 64)
	for i := 0; b.Loop(); i++ {
		table.Append(text[:0], i%(1<<16), 0, 1)
	}
}
