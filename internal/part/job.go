// Package part stores one shard's share of a job's numbers in a file, and reads
// the files of all shards back as one stream of rows.
//
// A part is a line that names the format, and then frames. Each frame is its
// length, its content, and the CRC-32C of the file up to there, so a frame can be
// trusted as soon as it is read, and cannot change places. The first frame holds
// the [Header] as JSON. The next ones hold a count of columns and then those
// columns, as little-endian float64. The last holds the file's length.
package part

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// MaxShards is the most that a job can be cut into.
const MaxShards = 100_000

// A Shard is number Index of Count, from 1.
type Shard struct{ Index, Count int }

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

// MarshalText returns I/N.
func (s Shard) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads I/N.
func (s *Shard) UnmarshalText(text []byte) error {
	index, count, _ := strings.Cut(string(text), "/")
	i, indexErr := strconv.Atoi(index)
	n, countErr := strconv.Atoi(count)
	if indexErr != nil || countErr != nil || i < 1 || i > n || n > MaxShards {
		return fmt.Errorf("%q must be I/N, such as 3/8, with I from 1 to N and N at most %d", text, MaxShards)
	}
	*s = Shard{i, n}
	return nil
}

// Span returns the shard's run of so many items, from first up to end. Runs
// differ by at most one item, and some are empty if shards outnumber items.
func (s Shard) Span(items int) (first, end int) {
	start := func(i int) int { return i*(items/s.Count) + min(i, items%s.Count) }
	return start(s.Index - 1), start(s.Index)
}

// A Job is everything that settles the numbers.
type Job struct {
	Command string `json:"command"`
	// Flags has the value of each flag that names no file.
	Flags map[string]json.RawMessage `json:"flags"`
	// Inputs has the SHA-256 of each file that is read, by its role.
	Inputs map[string]string `json:"inputs"`
	// Version is the program's. Arithmetic names whatever else moves the last bits.
	Version    string `json:"version"`
	Arithmetic string `json:"arithmetic"`
}

// Digest is the same for two jobs only if they are equal.
func (j Job) Digest() string {
	sum := sha256.New()
	_ = json.NewEncoder(sum).Encode(j) // its raw messages came from a decoder
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// Difference says how j departs from another job.
func (j Job) Difference(other Job) string {
	switch {
	case j.Command != other.Command:
		return fmt.Sprintf("it is from %s, not %s", j.Command, other.Command)
	case j.Version != other.Version:
		return fmt.Sprintf("it is from anamorph %s, not %s", j.Version, other.Version)
	case j.Arithmetic != other.Arithmetic:
		return OtherArithmetic(j.Arithmetic, other.Arithmetic)
	}
	for _, role := range slices.Sorted(maps.Keys(other.Inputs)) {
		if j.Inputs[role] != other.Inputs[role] {
			return "it is from another " + role
		}
	}
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(other.Flags)), slices.Sorted(maps.Keys(j.Flags))) {
		if got, want := j.setting(name), other.setting(name); got != want {
			return fmt.Sprintf("its setting %s is %s, not %s", name, got, want)
		}
	}
	return "its inputs or flags differ"
}

func (j Job) setting(name string) string {
	if value := string(j.Flags[name]); value != "" && value != "null" {
		return value
	}
	return "absent"
}

// OtherArithmetic explains why numbers that were computed in one way cannot join those of another.
func OtherArithmetic(got, want string) string {
	return fmt.Sprintf("it computes with %s, not %s, which changes the last bits; "+
		"use one build on all machines, and set ANAMORPH_VECTOR to a path that they all have", got, want)
}

// A Header says what a part holds.
type Header struct {
	Job   Job   `json:"job"`
	Shard Shard `json:"shard"`
	// Args is the shard's command line, and Folder is where it ran.
	Args   []string `json:"args"`
	Folder string   `json:"folder"`
}
