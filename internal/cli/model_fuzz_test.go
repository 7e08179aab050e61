package cli

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/anamorph/anamorph/gp"
	"github.com/anamorph/anamorph/warp"
)

// savedModels returns the fixtures without their checksums, which would hide most damage.
func savedModels(t testing.TB) (models [][]byte) {
	paths, _ := filepath.Glob("testdata/version*.json")
	for _, path := range paths {
		var fields map[string]any
		text, err := os.ReadFile(path)
		if err == nil {
			err = json.Unmarshal(text, &fields)
		}
		if err != nil {
			t.Fatal(err)
		}
		delete(fields, "checksum")
		text, _ = json.Marshal(fields)
		models = append(models, text)
	}
	return models
}

// useModel does with a file what the commands would. Any step may fail, but none may
// panic, and a model that loads must load again once it is saved.
func useModel(t *testing.T, text []byte) {
	m := new(model)
	if m.decode(text) != nil {
		return
	}
	m.Summary.Notices = nil
	_ = m.print(io.Discard)
	row := slices.Repeat([][]float64{{1, 2}}, len(m.Vars))
	censored := m.withZeros(row, slices.Repeat([][]int8{{0, -1}}, len(m.Vars)))
	if done, err := warp.Complete(t.Context(), m.warping, row, censored, warp.Prior{}); err == nil {
		_, _ = warp.Backward(m.warping, done.Mean)
	}
	if m.Spatial != nil {
		var target [][]float64
		for _, axis := range m.Spatial.process.Samples().Coords {
			target = append(target, axis[:1])
		}
		_, _ = m.Spatial.process.Predict(t.Context(), target, gp.Query{})
	}
	var saved bytes.Buffer
	if err := m.write(&saved); err != nil {
		t.Fatal(err)
	}
	if err := new(model).decode(saved.Bytes()); err != nil {
		t.Fatalf("the model does not load once it is saved again: %v", err)
	}
}

// FuzzModel puts another JSON value in one place of a saved model. Changing bytes
// instead would seldom get past the JSON decoder.
func FuzzModel(f *testing.F) {
	models := savedModels(f)
	for k := range models {
		for place, value := range []string{"null", "[]", "{}", "-1", "0", "1e308", `""`, "[0]", "[[]]", "[{}]", "[null]", "7"} {
			f.Add(uint8(k), uint16(place*7), value)
		}
	}
	f.Fuzz(func(t *testing.T, fixture uint8, place uint16, value string) {
		var root any
		if err := json.Unmarshal(models[int(fixture)%len(models)], &root); err != nil {
			t.Fatal(err)
		}
		all := places(root)
		all[int(place)%len(all)](json.RawMessage(value))
		if text, err := json.Marshal(root); err == nil {
			useModel(t, text)
		}
	})
}

// places returns a setter for each value within decoded JSON, but for the later items of long lists.
func places(node any) (all []func(any)) {
	switch node := node.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(node)) {
			all = append(append(all, func(v any) { node[key] = v }), places(node[key])...)
		}
	case []any:
		for i, item := range node {
			if _, number := item.(float64); !number || i < 2 {
				all = append(append(all, func(v any) { node[i] = v }), places(item)...)
			}
		}
	}
	return all
}
