package table

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/anamorph/anamorph/internal/disk"
)

// An Output is the destination of a result, of any format.
type Output struct {
	// name is as it was given, and path is where its symbolic links lead.
	name, path string
	// old describes what is at the path already, or is nil.
	old fs.FileInfo
}

// NewOutput checks a destination, so that a mistake shows before any work is
// done. It refuses one that is among the inputs, under whatever name.
func NewOutput(path string, inputs ...string) (*Output, error) {
	if path == "-" {
		old, _ := os.Stdout.Stat()
		return &Output{path: path}, checkNotInput("standard output", old, inputs)
	}
	name := path
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if folder, err := disk.Stat(filepath.Dir(path)); err != nil || !folder.IsDir() {
		return nil, fmt.Errorf("cannot write %s: there is no folder %s", path, filepath.Dir(path))
	}
	old, _ := disk.Stat(path)
	if old != nil && old.IsDir() {
		return nil, fmt.Errorf("cannot write %s: it is a folder; name a file", path)
	}
	return &Output{name, path, old}, checkNotInput(path, old, inputs)
}

func checkNotInput(name string, output fs.FileInfo, inputs []string) error {
	if output == nil || !output.Mode().IsRegular() {
		return nil
	}
	for _, path := range inputs {
		input, err := disk.Stat(path)
		if path == "-" {
			input, err = os.Stdin.Stat()
		}
		if err == nil && os.SameFile(input, output) {
			return fmt.Errorf("cannot write %s: it is also an input; choose another name", name)
		}
	}
	return nil
}

// isStream reports whether the content goes straight to a pipe or a device.
func (o *Output) isStream() bool { return o.path == "-" || o.old != nil && !o.old.Mode().IsRegular() }

// Write has fill write the content. A file gets its name only after fill has
// succeeded, and if the context is still live. A stream gets the content as it comes.
func (o *Output) Write(ctx context.Context, fill func(io.Writer) error) error {
	var d Drafts
	defer d.Discard()
	if err := d.Add(o, fill); err != nil {
		return err
	}
	return d.Commit(ctx)
}
