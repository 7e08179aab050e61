package disk

import (
	"crypto/rand"
	"os"
	"path/filepath"
)

// A Scratch is a temporary file, which is gone once it is closed.
type Scratch struct{ *os.File }

// NewScratch puts the file beside an output file, whose disk must have room for
// about as much anyway, or for a stream in the system's temporary folder.
func NewScratch(output string) (*Scratch, error) {
	folder := filepath.Dir(output)
	if old, err := Stat(output); output == "-" || err == nil && !old.Mode().IsRegular() {
		folder = os.TempDir()
	}
	file, err := OpenFile(filepath.Join(folder, ".anamorph-"+rand.Text()), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	_ = Remove(file.Name()) // Where an open file can be removed, not even a crash leaves it behind.
	return &Scratch{file}, nil
}

// Close closes and removes the file. Nothing in it is wanted, so nothing can fail.
func (s *Scratch) Close() {
	_ = s.File.Close()
	_ = Remove(s.Name())
}
