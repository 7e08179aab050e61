// Package shared gives tests the data sets and reference outputs that may not
// be shipped. They live in a folder named shared, beside the checkout.
package shared

import (
	"encoding/csv"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// Path returns the path of a file in the shared folder. Without the folder it
// skips the test, or fails it if ANAMORPH_REQUIRE_SHARED is set, as in CI.
func Path(t testing.TB, name string) string {
	t.Helper()
	_, source, _, _ := runtime.Caller(0)
	folder := filepath.Join(filepath.Dir(source), "..", "..", "..", "shared")
	if _, err := os.Stat(folder); err != nil {
		if os.Getenv("ANAMORPH_REQUIRE_SHARED") != "" {
			t.Fatal(err)
		}
		t.Skipf("needs %s from the shared folder, which is not beside this checkout", name)
	}
	return filepath.Join(folder, filepath.FromSlash(name))
}

// Columns reads the named columns of a clean CSV file. Empty cells are NaN.
func Columns(t testing.TB, path string, names ...string) [][]float64 {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(string(text), "\ufeff"))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	columns := make([][]float64, len(names))
	for j, name := range names {
		at := slices.Index(rows[0], name)
		if at < 0 {
			t.Fatalf("%s has no column %s", path, name)
		}
		for _, row := range rows[1:] {
			value := math.NaN()
			if row[at] != "" {
				if value, err = strconv.ParseFloat(row[at], 64); err != nil {
					t.Fatal(err)
				}
			}
			columns[j] = append(columns[j], value)
		}
	}
	return columns
}
