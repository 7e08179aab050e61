package vec

import "math"

// Cut finds where the cells of each record end: at the byte one or other, or at the
// record's end. With runs, an empty cell is none. The ends of the ith record's first
// cells go to ends[i·width:], as many as fit. Its count of cells goes to counts[i],
// negated if the record has a ". It may load up to 31 bytes beside a record, which it
// ignores, but never from a page of memory that the record does not reach.
func Cut(ends, counts []int32, records []string, one, other byte, runs bool) {
	sameLength(len(counts), len(records))
	var all uint64
	if runs {
		all = math.MaxUint64
	}
	cutRecords(ends, counts, records, len(ends)/max(1, len(records)), one, other, all)
}

func cutRecordsGo(ends, counts []int32, records []string, width int, one, other byte, runs uint64) {
	var special [256]bool
	special[one], special[other], special['"'] = true, true, true
	for row, record := range records {
		count, sign := 0, int32(1)
		for start, i := 0, 0; i <= len(record); i++ {
			for i < len(record) && !special[record[i]] {
				i++
			}
			if i < len(record) && record[i] == '"' {
				sign = -1
				continue
			}
			if runs == 0 || i > start {
				if count < width {
					ends[row*width+count] = int32(i)
				}
				count++
			}
			start = i + 1
		}
		counts[row] = sign * int32(count)
	}
}

// ReadDigits multiplies each x by a decimal number, correctly rounded. Its text is the
// 16 little-endian bytes of high and low, each XOR '0', of which the first must be 0.
// Text that is not digits with at most one mark gives NaN. The scale is 0 without a
// mark, and else 10 to the number of decimals.
func ReadDigits(x, scale []float64, high, low []uint64, mark byte) {
	sameLength(len(x), len(scale), len(high), len(low))
	readDigits(x, scale, high, low, eachByte*uint64(mark^'0'))
}

const eachByte = 0x0101010101010101

// readDigitsGo reads the mark as a digit 0, and a 1 in its place as the scale. The
// last division is of two exact numbers (Clinger 1990).
func readDigitsGo(x, scale []float64, high, low []uint64, marks uint64) {
	for i := range x {
		var digits, power float64
		var others, wrong uint64
		for _, word := range [...]uint64{high[i], low[i]} {
			if word == 0 && digits+power == 0 {
				continue
			}
			found := (word + eachByte*0x76 | word) >> 7 & eachByte
			others, wrong = others<<1|found, wrong|(word^marks)&(found*0xff)
			digits, power = 1e8*digits+eightDigits(word&^(found*0xff)), 1e8*power+eightDigits(found)
		}
		if scale[i] = power; wrong != 0 || others&(others-1) != 0 {
			digits = math.NaN()
		} else if power > 0 {
			digits = (digits - 9*power*float64(int64(digits/(10*power)))) / power
		}
		x[i] *= digits
	}
}

// eightDigits works on all at once (Lemire 2021).
func eightDigits(word uint64) float64 {
	word = word * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	word = word * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return float64(uint32(word * (10000<<32 + 1) >> 32))
}
