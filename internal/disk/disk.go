// Package disk is package os's access to files, which a process can confine to
// one folder. Whatever a job of predict or simulate opens must go through it,
// which the linter enforces.
package disk

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
)

// The functions of package os, until [Confine] is called.
var (
	OpenFile = os.OpenFile
	Stat     = os.Stat
	Rename   = os.Rename
	Remove   = os.Remove
	MkdirAll = os.MkdirAll
)

// Open opens a file for reading.
func Open(path string) (*os.File, error) { return OpenFile(path, os.O_RDONLY, 0) }

// Confine refuses from now on every path that is absolute or that leaves the
// working folder, through .. or a symbolic link. Call it before any other work.
func Confine() error {
	root, err := os.OpenRoot(".")
	if err != nil {
		return err
	}
	OpenFile = func(path string, flags int, mode fs.FileMode) (*os.File, error) {
		file, err := root.OpenFile(path, flags, mode)
		if e, ok := errors.AsType[*fs.PathError](err); ok {
			e.Op = "open" // as os.OpenFile has it, so that messages are the same
		}
		return file, err
	}
	Stat, Rename, Remove, MkdirAll = root.Stat, root.Rename, root.Remove, root.MkdirAll
	return nil
}

// Outside reports whether [Confine] refuses a path.
func Outside(path string) bool {
	_, err := Stat(path)
	return err != nil && !errors.As(err, new(syscall.Errno)) // Package os does not export this error.
}
