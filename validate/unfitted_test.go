package validate

import (
	"slices"
	"testing"
)

// In a survey of many elements, some are detected in only a few samples.
func TestAFoldThatCannotBeFittedKeepsTheParameters(t *testing.T) {
	for covariance, detected := range map[string]int{"exponential + spike": 5, "exponential": 1} {
		s := lognormal(1, 60)
		limit := slices.Sorted(slices.Values(s.Values[0]))[s.Len()-1-detected]
		for i, v := range s.Values[0] {
			s.Values[0][i] = max(v, limit)
		}
		r, err := CrossValidate(t.Context(), fit(t, s, "identity", covariance), CrossOptions{})
		if err != nil || r.Unfitted < 1 || r.Unfitted > detected || r.Variables[0].Count != s.Len() {
			t.Errorf("%s: %d folds were not fitted, with the scores %+v and the error %v", covariance, r.Unfitted, r.Variables, err)
		}
	}
}
