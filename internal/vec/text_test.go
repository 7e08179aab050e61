package vec

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func randomText(rng *rand.Rand, n int, alphabet string) string {
	text := make([]byte, n)
	for i := range text {
		text[i] = alphabet[rng.IntN(len(alphabet))]
	}
	return string(text)
}

func TestCutAgreesWithSplit(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		// The records end at every place in a page.
		rng := rand.New(rand.NewPCG(6, 6))
		text, records := randomText(rng, 5000, strings.Repeat("abc\xac,,;", 20)+`"`), []string{""}
		for end := 100; end < len(text); end++ {
			records = append(records, text[end-rng.IntN(100):end])
		}
		const width = 20
		for _, runs := range []bool{false, true} {
			ends, counts := make([]int32, width*len(records)), make([]int32, len(records))
			Cut(ends, counts, records, ',', ';', runs)
			for i, record := range records {
				want, count, end := make([]int32, 100), 0, -1
				for cell := range strings.SplitSeq(strings.ReplaceAll(record, ";", ","), ",") {
					if end += 1 + len(cell); cell != "" || !runs {
						want[count], count = int32(end), count+1
					}
				}
				if strings.Contains(record, `"`) {
					count = -count
				}
				if got := ends[i*width:][:width]; int(counts[i]) != count || !slices.Equal(got, want[:width]) {
					t.Fatalf("%q with runs %v has %d cells that end at %v, want %d at %v", record, runs, counts[i], got, count, want[:width])
				}
			}
		}
	})
}

func TestReadDigitsAgreesWithStrconv(t *testing.T) {
	onEachPath(t, func(t *testing.T) {
		const n = 20_001
		rng, texts := rand.New(rand.NewPCG(7, 7)), make([]string, n)
		x, scale, high, low := slices.Repeat([]float64{-1}, n), make([]float64, n), make([]uint64, n), make([]uint64, n)
		for i := range texts {
			alphabet := []string{"0123456789.", "999999999.", "0123456789012345678901234567890123456789./: \x00\xb0\xff"}[i%3]
			texts[i] = "0" + randomText(rng, 1+rng.IntN(15), alphabet)
			padded := []byte(strings.Repeat("0", 16-len(texts[i])) + texts[i])
			high[i], low[i] = binary.LittleEndian.Uint64(padded)^eachByte*'0', binary.LittleEndian.Uint64(padded[8:])^eachByte*'0'
		}
		ReadDigits(x, scale, high, low, '.')
		for i, text := range texts {
			want, err := strconv.ParseFloat(text, 64)
			if err != nil {
				if !math.IsNaN(x[i]) {
					t.Fatalf("%q gave %v", text, x[i])
				}
				continue
			}
			_, decimals, marked := strings.Cut(text, ".")
			if !identical(x[i], -want) || scale[i] != pick(marked, math.Pow10(len(decimals)), 0) {
				t.Fatalf("%q gave %v with the scale %v", text, x[i], scale[i])
			}
		}
	})
}
