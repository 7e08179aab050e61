package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/anamorph/anamorph/internal/disk"
	"github.com/anamorph/anamorph/internal/par"
	"github.com/anamorph/anamorph/table"
	"github.com/anamorph/anamorph/warp"
)

const (
	modelFormat = "anamorph model"
	// modelVersion rises when a file can hold what a released version would misread.
	modelVersion = 1
)

// A modelHeader is the part of a model file that no version may change.
type modelHeader struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

// A model is the content of a model file.
type model struct {
	modelHeader
	Vars []string `json:"vars"`
	// Codes says which of the variables' cells are gaps.
	Codes table.Codes `json:"codes,omitzero"`
	// Limits has an entry for each variable if the fit took any value for an interval.
	Limits []limits `json:"limits,omitempty"`
	// Chain is the text of --warp, and Warping is what came of it.
	Chain   string    `json:"chain"`
	Warping warp.Spec `json:"warping"`
	// Checksum, if there is one, is that of Warping. A chain that has lost a link
	// or a number is often still a valid one.
	Checksum string  `json:"checksum,omitempty"`
	Summary  summary `json:"summary"`
	// Spatial is nil for a warping alone.
	Spatial *spatial `json:"spatial,omitempty"`

	warping warp.Warping
	given   []int // the variables that --given names
}

func newModel(vars []string, codes table.Codes, chain string, w warp.Warping) *model {
	return &model{
		modelHeader: modelHeader{modelFormat, modelVersion},
		Vars:        vars, Codes: codes, Chain: chain, Warping: w.Spec(), warping: w,
	}
}

func (m *model) save(ctx context.Context, out *table.Output) error { return out.Write(ctx, m.write) }

func (m *model) write(w io.Writer) error {
	m.Checksum = checksum(m.Warping)
	if m.Spatial != nil { // Indenting would put each of its samples' numbers on a line.
		return json.NewEncoder(w).Encode(m)
	}
	return writeJSON(w, m)
}

// checksum returns the CRC-32 of a spec's compact JSON, so a file's layout does not matter.
func checksum(spec warp.Spec) string {
	sum := crc32.NewIEEE()
	_ = json.NewEncoder(sum).Encode(spec) // what cannot be encoded is never saved
	return fmt.Sprintf("%08x", sum.Sum32())
}

func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

func loadModel(path string) (*model, error) {
	text, err := readModelText(path)
	if err != nil {
		return nil, err
	}
	var header modelHeader
	var damage error
	m := new(model)
	err = par.Do(func() error { return json.Unmarshal(text, &header) }, func() error {
		damage = m.decode(text)
		return nil
	})
	switch {
	case err == nil && header.Format != modelFormat:
		return nil, notAModel(path)
	case err == nil && header.Version > modelVersion:
		return nil, fmt.Errorf("%s is a version %d model, and this anamorph reads up to version %d; install a newer anamorph",
			path, header.Version, modelVersion)
	}
	if err := cmp.Or(err, damage); err != nil {
		return nil, fmt.Errorf("%s is damaged (%w); restore it, or fit the model again", path, err)
	}
	return m, nil
}

// readModelText stops at a file's start if it is no JSON object, since a table
// given by mistake may be huge.
func readModelText(path string) ([]byte, error) {
	file, err := disk.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, 512))
	if err != nil {
		return nil, err
	}
	if start = bytes.TrimLeft(start, "\ufeff \t\r\n"); !bytes.HasPrefix(start, []byte("{")) {
		return nil, notAModel(path)
	}
	return io.ReadAll(io.MultiReader(bytes.NewReader(start), file))
}

func notAModel(path string) error {
	return fmt.Errorf("%s is not a model file; name one that \"anamorph fit\" wrote", path)
}

func (m *model) decode(text []byte) (err error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(m); err != nil {
		return err
	}
	if m.Version < 1 {
		return errors.New("it has no version")
	}
	if m.Checksum != "" && m.Checksum != checksum(m.Warping) {
		return errors.New(`its warping does not match its checksum; if you edited it on purpose, remove "checksum"`)
	}
	if m.warping, err = warp.Load(m.Warping); err != nil {
		return err
	}
	shape := m.warping.Shape()
	if shape.In == 0 || shape.In != len(m.Vars) {
		return fmt.Errorf("it names %s, and its warping was fitted to %d", plural(len(m.Vars), "variable"), shape.In)
	}
	if m.Spatial != nil {
		if err := m.Spatial.load(len(m.Vars)); err != nil {
			return err
		}
	}
	return errors.Join(m.checkLimits(), m.Summary.check(shape))
}

// latentNames returns the names of the columns that forward writes.
func (m *model) latentNames() []string {
	shape := m.warping.Shape()
	if shape.Elementwise {
		return suffixed(m.Vars, "_z")
	}
	names := make([]string, shape.Out)
	for j := range names {
		names[j] = fmt.Sprint("z", j+1)
	}
	return names
}

func suffixed(names []string, suffix string) []string {
	out := make([]string, len(names))
	for j, name := range names {
		out[j] = name + suffix
	}
	return out
}
