package validate

import (
	"fmt"

	"github.com/anamorph/anamorph/gp"
)

func checkGiven(given []int, samples gp.Samples) error {
	for _, j := range given {
		if j < 0 || j >= len(samples.Values) {
			return fmt.Errorf("variable %d is given, and the model has %d", j, len(samples.Values))
		}
	}
	return nil
}

// knownAt returns the given variables at the samples from first up to end.
func knownAt(s gp.Samples, given []int, first, end int) (k gp.Known) {
	if len(given) == 0 {
		return k
	}
	k = gp.Known{Values: make([][]float64, len(s.Values)), Censored: make([][]int8, len(s.Values))}
	for _, j := range given {
		if k.Values[j] = s.Values[j][first:end]; s.Censored != nil && s.Censored[j] != nil {
			k.Censored[j] = s.Censored[j][first:end]
		}
	}
	return k
}
