package table_test

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/anamorph/anamorph/table"
)

func TestOutputIsWholeOrAbsent(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for name, c := range map[string]struct {
		ctx     context.Context
		failure error
		want    string
	}{
		"success":   {t.Context(), nil, "new"},
		"failure":   {t.Context(), io.ErrShortWrite, "old"},
		"cancelled": {cancelled, nil, "old"},
	} {
		folder := t.TempDir()
		path := filepath.Join(folder, "out.csv")
		if err := os.WriteFile(path, []byte("old"), 0o600); err != nil {
			t.Fatal(err)
		}
		out, err := table.NewOutput(path)
		if err != nil {
			t.Fatal(err)
		}
		err = out.Write(c.ctx, func(w io.Writer) error {
			_, err := io.WriteString(w, "new")
			return errors.Join(err, c.failure)
		})
		got, _ := os.ReadFile(path)
		files, _ := os.ReadDir(folder)
		if string(got) != c.want || len(files) != 1 || (err == nil) != (c.want == "new") {
			t.Errorf("%s: content %q, files %v, error %v", name, got, files, err)
		}
	}
}

func TestOutputIsNeverAnInput(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(os.WriteFile("in.csv", nil, 0o600), os.Link("in.csv", "link.csv")); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{"in.csv", "./in.csv", "link.csv", ".", "absent/out.csv", "out.shp"} {
		if _, err := table.NewDestination(path, table.Contents{}, "in.csv"); err == nil {
			t.Errorf("%s was accepted", path)
		}
	}
}
