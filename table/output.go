package table

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// An Output is the destination of a result, of any format.
type Output struct {
	path string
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
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if folder, err := os.Stat(filepath.Dir(path)); err != nil || !folder.IsDir() {
		return nil, fmt.Errorf("cannot write %s: there is no folder %s", path, filepath.Dir(path))
	}
	old, _ := os.Stat(path)
	if old != nil && old.IsDir() {
		return nil, fmt.Errorf("cannot write %s: it is a folder; name a file", path)
	}
	return &Output{path, old}, checkNotInput(path, old, inputs)
}

// NewTableOutput is [NewOutput] for a table. It also refuses an extension that
// promises another format than CSV.
func NewTableOutput(path string, inputs ...string) (*Output, error) {
	extension := strings.ToLower(filepath.Ext(path))
	if !slices.Contains([]string{"", ".csv", ".txt"}, extension) {
		return nil, fmt.Errorf("cannot write %s: tables are written as CSV, so end the name in .csv", path)
	}
	return NewOutput(path, inputs...)
}

func checkNotInput(name string, output fs.FileInfo, inputs []string) error {
	if output == nil || !output.Mode().IsRegular() {
		return nil
	}
	for _, path := range inputs {
		input, err := os.Stat(path)
		if path == "-" {
			input, err = os.Stdin.Stat()
		}
		if err == nil && os.SameFile(input, output) {
			return fmt.Errorf("cannot write %s: it is also an input; choose another name", name)
		}
	}
	return nil
}

// Write has fill write the content. A file gets its name only after fill has
// succeeded, and if the context is still live. A stream gets the content as it comes.
func (o *Output) Write(ctx context.Context, fill func(io.Writer) error) error {
	if o.path == "-" {
		return fill(os.Stdout)
	}
	if o.old != nil && !o.old.Mode().IsRegular() {
		return fillFile(o.path, os.O_WRONLY, 0, fill)
	}
	mode := fs.FileMode(0o666)
	if o.old != nil {
		mode = o.old.Mode().Perm()
	}
	draft := filepath.Join(filepath.Dir(o.path), ".anamorph-"+rand.Text())
	err := fillFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode, fill)
	if err == nil {
		err = ctx.Err()
	}
	if err == nil {
		err = os.Rename(draft, o.path)
	}
	if err != nil {
		_ = os.Remove(draft) // the first error is the one to report
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok && e.Path == draft {
		return fmt.Errorf("cannot write %s: %w", o.path, e.Err)
	}
	return err
}

func fillFile(path string, flags int, mode fs.FileMode, fill func(io.Writer) error) error {
	file, err := os.OpenFile(path, flags, mode)
	if err != nil {
		return err
	}
	return errors.Join(fill(file), file.Close())
}

// Append streams a table to the output, with the named columns that compute
// gives for each batch.
func (o *Output) Append(ctx context.Context, input *Reader, names []string, compute func(*Batch) ([][]float64, error)) error {
	return o.Write(ctx, func(out io.Writer) error {
		w, err := NewWriter(out, input, names)
		if err != nil {
			return err
		}
		return input.Each(ctx, func(b *Batch) error {
			columns, err := compute(b)
			if err != nil {
				return err
			}
			return w.Write(b, columns)
		})
	})
}
