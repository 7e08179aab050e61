package part

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func testJob() Job {
	return Job{
		Command: "simulate", Version: "v1.0.0", Arithmetic: "avx2",
		Flags: map[string]json.RawMessage{"Seed": []byte("1")}, Inputs: map[string]string{"model": "aa"},
	}
}

// numbers returns rows of a table in which every cell differs, and some are NaN.
func numbers(width, first, end int) [][]float64 {
	columns := make([][]float64, width)
	for j := range columns {
		for i := first; i < end; i++ {
			columns[j] = append(columns[j], math.Float64frombits(uint64(i*width+j)*0x9e3779b97f4a7c15))
		}
	}
	return columns
}

func encode(t *testing.T, job Job, shard Shard, width, rows int) []byte {
	t.Helper()
	var file bytes.Buffer
	first, end := shard.Span(rows)
	err := Write(&file, Header{Job: job, Shard: shard}, func(add func([][]float64) error) error { return add(numbers(width, first, end)) })
	if err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func save(t *testing.T, path string, content []byte) string {
	t.Helper()
	if err := os.WriteFile(path, content, 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func saveAll(t *testing.T, shards, width, rows int) (paths []string) {
	t.Helper()
	for i := 1; i <= shards; i++ {
		paths = append(paths, save(t, fmt.Sprint("p", i), encode(t, testJob(), Shard{i, shards}, width, rows)))
	}
	return paths
}

// merge reads the rows in pieces, and compares their bits with those written.
func merge(paths []string, width, rows, piece int) error {
	s, err := OpenSet(paths)
	if err != nil {
		return err
	}
	defer s.Close()
	for first := 0; first < rows; first += piece {
		want := numbers(width, first, min(rows, first+piece))
		got := numbers(width, rows, rows+len(want[0]))
		if err := s.Read(got); err != nil {
			return err
		}
		if !slices.EqualFunc(slices.Concat(got...), slices.Concat(want...), func(a, b float64) bool { return math.Float64bits(a) == math.Float64bits(b) }) {
			return fmt.Errorf("wrong numbers from row %d on", first)
		}
	}
	return s.Finish()
}

func TestSpansTileTheItems(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		items, count, next := rapid.IntRange(0, math.MaxInt).Draw(t, "items"), rapid.IntRange(1, 300).Draw(t, "count"), 0
		for i := 1; i <= count; i++ {
			first, end := Shard{i, count}.Span(items)
			if extra := end - first - items/count; first != next || extra < 0 || extra > 1 {
				t.Fatalf("shard %d has %d to %d, after %d", i, first, end, next)
			}
			next = end
		}
		if next != items {
			t.Fatalf("the spans end at %d", next)
		}
	})
}

func TestRowsComeBackHoweverTheyAreCut(t *testing.T) {
	for _, c := range []struct{ shards, width, rows, piece int }{
		{1, 1, 1, 1}, {3, 5, 50_000, 777}, {7, 2, 3, 2}, {2, 3, 0, 1}, {2, frameValues + 1, 3, 2}, {2000, 2, 5000, 5000},
	} {
		t.Chdir(t.TempDir())
		paths := saveAll(t, c.shards, c.width, c.rows)
		slices.Reverse(paths)
		if err := merge(paths, c.width, c.rows, c.piece); err != nil {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func TestEveryCutAndEveryChangedByteIsRefusedByName(t *testing.T) {
	t.Chdir(t.TempDir())
	paths, sound := saveAll(t, 3, 2, 9), encode(t, testJob(), Shard{2, 3}, 2, 9)
	for i := range sound {
		save(t, "p2", sound[:i])
		if _, err := OpenSet(paths); err == nil || !strings.HasPrefix(err.Error(), "p2 is cut short") {
			t.Fatalf("cut to %d bytes: %v", i, err)
		}
		changed := slices.Clone(sound)
		changed[i] ^= 1 << (i % 8)
		save(t, "p2", changed)
		if err := merge(paths, 2, 9, 4); err == nil || !strings.HasPrefix(err.Error(), "p2 is ") {
			t.Fatalf("byte %d changed: %v", i, err)
		}
		if _, err := Verify(t.Context(), "p2"); err == nil {
			t.Fatalf("Verify passes a change of byte %d", i)
		}
	}
	if h, err := Verify(t.Context(), "p3"); err != nil || h.Shard != (Shard{3, 3}) {
		t.Errorf("a sound part gives %v, %v", h.Shard, err)
	}
}

func TestFramesCannotChangePlaces(t *testing.T) {
	t.Chdir(t.TempDir())
	file := encode(t, testJob(), Shard{1, 1}, 1, 2*frameValues)
	const size = 4 + 4 + 8*frameValues + 4
	second := len(file) - lastFrame - size
	save(t, "p", slices.Concat(file[:second-size], file[second:second+size], file[second-size:second], file[second+size:]))
	if _, err := Verify(t.Context(), "p"); err == nil {
		t.Error("the part passes")
	}
}

func TestWrongSets(t *testing.T) {
	t.Chdir(t.TempDir())
	saveAll(t, 6, 1, 12)
	other := func(name string, change func(*Job)) string {
		job := testJob()
		change(&job)
		return save(t, name, encode(t, job, Shard{1, 6}, 1, 12))
	}
	for want, odd := range map[string]string{
		"these are missing: 1,4-6":                                      "",
		"p2 and p2 are both shard 2/6":                                  "p2",
		"table is not a part":                                           save(t, "table", []byte("X,Y\n1,2\n")),
		"n does not belong with p3: it is one of 7 shards, not 6":       save(t, "n", encode(t, testJob(), Shard{7, 7}, 1, 12)),
		"seed does not belong with p3: its setting Seed is 2, not 1":    other("seed", func(j *Job) { j.Flags["Seed"] = []byte("2") }),
		"more does not belong with p3: its setting Given is 3, not abs": other("more", func(j *Job) { j.Flags["Given"] = []byte("3") }),
		"model does not belong with p3: it is from another model":       other("model", func(j *Job) { j.Inputs["model"] = "bb" }),
		"old does not belong with p3: it is from anamorph v0.9.0":       other("old", func(j *Job) { j.Version = "v0.9.0" }),
		"wide does not belong with p3: it computes with avx512, not av": other("wide", func(j *Job) { j.Arithmetic = "avx512" }),
	} {
		if _, err := OpenSet(strings.Fields(odd + " p2 p3")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestRowsMustFitTheJob(t *testing.T) {
	t.Chdir(t.TempDir())
	paths := saveAll(t, 2, 2, 10)
	for _, shape := range [][2]int{{2, 9}, {2, 11}, {3, 10}} {
		if err := merge(paths, shape[0], shape[1], 4); err == nil || !strings.Contains(err.Error(), "do not fit") {
			t.Errorf("%v: %v", shape, err)
		}
	}
}
