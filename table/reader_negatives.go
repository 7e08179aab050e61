package table

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// CheckNegatives returns an error if the negative values of an otherwise
// positive column look like codes for gaps or for detection limits: even one such as
// −9, −99 or −32768, or a few numbers that repeat.
func CheckNegatives(column []float64) error {
	const fewCodes = 4
	var (
		distinct                   []float64
		negative, zeros, positives int
	)
	for _, v := range column {
		switch {
		case v > 0:
			positives++
		case v == 0:
			zeros++
		case v < 0:
			if negative++; len(distinct) <= fewCodes && !slices.Contains(distinct, v) {
				distinct = append(distinct, v)
			}
		}
	}
	single := len(distinct) == 1
	codes := negative > 0 && len(distinct) <= fewCodes && !slices.ContainsFunc(distinct, func(v float64) bool { return !looksLikeCode(v) })
	// Rounded values that really cross zero also land on it.
	repeated := negative > len(distinct) && len(distinct) <= fewCodes && (single || zeros == 0 && negative < positives)
	if positives == 0 || !codes && !repeated {
		return nil
	}
	return errors.New("the column is positive but for " + strings.Trim(fmt.Sprint(distinct), "[]") +
		", which may stand for gaps or detection limits; pass --negatives limits, --negatives missing or --negatives real")
}

// looksLikeCode knows runs of nines, longer runs of sevens or eights, and the no-data of integer rasters.
func looksLikeCode(v float64) bool {
	digits := strconv.FormatFloat(-v, 'f', -1, 64)
	only := func(digit string) bool { return strings.Trim(digits, digit+".") == "" }
	return only("9") || v < -100 && (only("8") || only("7")) || v == -32767 || v == math.MinInt16 || v == math.MinInt32
}
