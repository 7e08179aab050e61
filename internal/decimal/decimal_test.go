package decimal_test

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/anamorph/anamorph/internal/decimal"
)

func compare(t *testing.T, v float64) {
	format := byte('g')
	if size := math.Abs(v); size >= 1e-4 && size < 1e15 {
		format = 'f'
	}
	if got, want := string(decimal.Append([]byte("x"), v)), "x"+strconv.FormatFloat(v, format, -1, 64); got != want {
		t.Fatalf("got %s, want %s", got, want)
	}
}

func TestAgreesWithStrconv(t *testing.T) {
	around := func(v float64) {
		for _, near := range []float64{v, -v, math.Nextafter(v, 0), math.Nextafter(v, math.Inf(1))} {
			compare(t, near)
		}
	}
	around(0)
	around(math.Inf(1))
	for e := -20; e < 60; e++ {
		for digit := range 100 {
			around(math.Ldexp(float64(digit), e))
			around(float64(digit) * math.Pow10(e))
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 50_000 {
		around(math.Ldexp(1+random.Float64(), random.IntN(70)-16))
		around(float64(random.Uint64()>>random.IntN(64)) / math.Pow10(random.IntN(20)))
		// Few bits give ties between two nearest decimals.
		around(math.Ldexp(float64(random.Uint64()>>random.IntN(64)), -random.IntN(40)))
	}
}

func FuzzAppend(f *testing.F) {
	f.Add(0.1)
	f.Fuzz(compare)
}

func BenchmarkAppend(b *testing.B) {
	random, values := rand.New(rand.NewPCG(1, 2)), make([]float64, 1<<16)
	for i := range values {
		values[i] = random.NormFloat64()
	}
	var text []byte
	for i := 0; b.Loop(); i++ {
		text = decimal.Append(text[:0], values[i%(1<<16)])
	}
}
