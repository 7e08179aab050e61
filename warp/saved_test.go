package warp_test

import (
	"encoding/json"
	"os"
	"testing"

	"github.com/anamorph/anamorph/warp"
)

// A savedWarping is a spec as version 1 of the model file holds it, with what it
// gave on a few rows.
type savedWarping struct {
	Spec   warp.Spec   `json:"spec"`
	X      [][]float64 `json:"x"`
	Z      [][]float64 `json:"z"`
	LogDet []float64   `json:"log_det"`
}

// Every release must open what an earlier one saved, so the files only ever grow.
func TestSavedWarpingsKeepTheirMeaning(t *testing.T) {
	var saved []savedWarping
	for _, name := range []string{"version1.json", "version1_first_step.json"} {
		text, err := os.ReadFile("testdata/" + name)
		noError(t, err)
		var more []savedWarping
		noError(t, json.Unmarshal(text, &more))
		saved = append(saved, more...)
	}
	for _, s := range saved {
		w, err := warp.Load(s.Spec)
		noError(t, err)
		z, logDet := forward(t, w, s.X)
		near(t, s.Spec.String(), append(z, logDet), append(s.Z, s.LogDet), 1e-7)
	}
}
