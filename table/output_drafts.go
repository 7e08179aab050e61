package table

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/anamorph/anamorph/internal/disk"
)

// Drafts are files that get their names together, once all are whole and on
// the disk. Until then each has a hidden name beside its destination. The zero
// value is ready, and [Drafts.Discard] should be deferred.
type Drafts struct {
	files   []*draft
	scratch []*disk.Scratch
	// stale lists the paths of the files that go when the others come.
	stale []string
}

// A draft is an output that is being written.
type draft struct {
	*Output
	set  *Drafts
	file *os.File
	// unsynced counts the bytes since the latest sync began, and synced gets that sync's outcome.
	unsynced int
	synced   chan error
	// ctx and to are those of a table or a grid.
	ctx context.Context
	to  *Destination
}

// Add has fill write the content of one output.
func (d *Drafts) Add(o *Output, fill func(io.Writer) error) error {
	f, err := d.create(o)
	if err != nil {
		return err
	}
	return fill(f)
}

// Drop has [Drafts.Commit] remove an earlier output that no draft replaces.
func (d *Drafts) Drop(o *Output) {
	if o.old != nil && !o.isStream() {
		d.stale = append(d.stale, o.name)
	}
}

func (d *Drafts) create(o *Output) (_ *draft, err error) {
	f := &draft{Output: o, set: d}
	switch {
	case o.path == "-":
		f.file = os.Stdout
		return f, nil
	case o.isStream():
		f.file, err = disk.OpenFile(o.path, os.O_WRONLY, 0)
	default:
		mode := fs.FileMode(0o666)
		if o.old != nil {
			mode = o.old.Mode().Perm()
		}
		f.file, err = disk.OpenFile(filepath.Join(filepath.Dir(o.path), ".anamorph-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	}
	if err != nil {
		return nil, f.fault(err)
	}
	d.files = append(d.files, f)
	return f, nil
}

// Commit gives the files their names, if the context is still live.
func (d *Drafts) Commit(ctx context.Context) error {
	for _, f := range d.files {
		var err error
		if !f.isStream() {
			err = cmp.Or(f.awaitSync(), f.file.Sync())
		}
		if err := cmp.Or(err, f.file.Close()); err != nil {
			return f.fault(err)
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	for _, f := range d.files {
		if f.isStream() {
			continue
		}
		if err := disk.Rename(f.file.Name(), f.path); err != nil {
			return f.fault(errors.Unwrap(err))
		}
	}
	d.files = nil
	for _, path := range d.stale {
		if err := disk.Remove(path); err != nil {
			return err
		}
	}
	return nil
}

// Discard removes whatever has not been committed.
func (d *Drafts) Discard() {
	for _, f := range d.files {
		f.remove()
	}
	for _, s := range d.scratch {
		s.Close()
	}
	*d = Drafts{}
}

func (f *draft) remove() {
	_ = f.file.Close() // nothing in it is wanted
	if !f.isStream() {
		_ = disk.Remove(f.file.Name())
	}
}

// withdraw takes a draft from its set, which then drops the earlier output.
func (f *draft) withdraw() {
	f.remove()
	f.set.files = slices.DeleteFunc(f.set.files, func(other *draft) bool { return other == f })
	f.set.Drop(f.Output)
}

// rewind empties a file. A stream must have had nothing yet.
func (f *draft) rewind() error {
	if f.isStream() {
		return nil
	}
	_, err := f.file.Seek(0, io.SeekStart)
	return f.fault(cmp.Or(err, f.file.Truncate(0)))
}

// scratch returns a temporary file that lasts as long as the draft's set.
func (f *draft) scratch() (*disk.Scratch, error) {
	file, err := disk.NewScratch(f.path)
	if err == nil {
		f.set.scratch = append(f.set.scratch, file)
	}
	return file, f.fault(err)
}

func (f *draft) Write(p []byte) (int, error) {
	n, err := f.file.Write(p)
	return n, f.fault(cmp.Or(err, f.syncAhead(n)))
}

func (f *draft) WriteAt(p []byte, offset int64) (int, error) {
	n, err := f.file.WriteAt(p, offset)
	return n, f.fault(cmp.Or(err, f.syncAhead(n)))
}

// syncAhead has the disk work while more is computed, which leaves little for the last sync.
func (f *draft) syncAhead(written int) error {
	const every = 32 << 20
	if f.unsynced += written; f.unsynced < every || f.isStream() || f.synced != nil && len(f.synced) == 0 {
		return nil
	}
	err, synced := f.awaitSync(), make(chan error, 1)
	f.unsynced, f.synced = 0, synced
	go func() { synced <- f.file.Sync() }()
	return err
}

func (f *draft) awaitSync() error {
	if f.synced == nil {
		return nil
	}
	return <-f.synced
}

// fault names the destination in an error, in place of the hidden file.
func (f *draft) fault(err error) error {
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	if f.path == "-" {
		return fmt.Errorf("cannot write to standard output: %w", err)
	}
	return fmt.Errorf("cannot write %s: %w", f.path, err)
}
