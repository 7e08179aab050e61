package part

import (
	"errors"
	"fmt"
	"strings"
)

// A Set is all the parts of one job. It gives their rows in the shards' order,
// with one file open and one frame in memory.
type Set struct {
	// Header is that of the part at Path, which stands for all.
	Header
	Path string

	digest  string
	paths   []string // by shard
	opened  int
	current *reader
}

// A kind is what the parts of one set share.
type kind struct {
	digest string
	shards int
}

// OpenSet takes parts in any order. It refuses one that is missing, repeated,
// cut short or from another job. Other damage shows when its rows are read.
func OpenSet(paths []string) (*Set, error) {
	if len(paths) == 0 {
		return nil, errors.New("there are no parts to merge")
	}
	// The commonest kind is taken for the job, so that the odd part is the one named.
	kinds, indices, counts := make([]kind, len(paths)), make([]int, len(paths)), map[kind]int{}
	s, most := new(Set), 0
	for i, path := range paths {
		h, err := readHeader(path)
		if err != nil {
			return nil, err
		}
		kinds[i], indices[i] = kind{h.Job.Digest(), h.Shard.Count}, h.Shard.Index
		if counts[kinds[i]]++; counts[kinds[i]] > most {
			s.Header, s.Path, s.digest, most = h, path, kinds[i].digest, counts[kinds[i]]
		}
	}
	s.paths = make([]string, s.Shard.Count)
	for i, path := range paths {
		if kinds[i] != (kind{s.digest, s.Shard.Count}) {
			return nil, s.foreign(path)
		}
		place := &s.paths[indices[i]-1]
		if *place != "" {
			return nil, fmt.Errorf("%s and %s are both shard %v; name each once", *place, path, Shard{indices[i], s.Shard.Count})
		}
		*place = path
	}
	return s, s.checkComplete()
}

func readHeader(path string) (Header, error) {
	r, err := open(path)
	if err != nil {
		return Header{}, err
	}
	r.close()
	return r.Header, nil
}

func (s *Set) foreign(path string) error {
	h, err := readHeader(path)
	if err != nil {
		return err
	}
	reason := fmt.Sprintf("it is one of %d shards, not %d", h.Shard.Count, s.Shard.Count)
	if h.Job.Digest() != s.digest {
		reason = h.Job.Difference(s.Job)
	}
	return fmt.Errorf("%s does not belong with %s: %s", path, s.Path, reason)
}

// checkComplete lists the missing shards as Slurm's --array takes them, as in 3,7-9.
func (s *Set) checkComplete() error {
	var runs []string
	for i := 0; i < len(s.paths); i++ {
		if s.paths[i] != "" {
			continue
		}
		first := i
		for i+1 < len(s.paths) && s.paths[i+1] == "" {
			i++
		}
		if runs = append(runs, fmt.Sprint(first+1)); i > first {
			runs[len(runs)-1] += fmt.Sprint("-", i+1)
		}
	}
	if runs == nil {
		return nil
	}
	return fmt.Errorf("of the %d shards of the job in %s, these are missing: %s", len(s.paths), s.Path, strings.Join(runs, ","))
}

// Read fills the columns with the next rows.
func (s *Set) Read(columns [][]float64) error {
	for at := 0; at < len(columns[0]); {
		more, err := s.seek()
		if err != nil {
			return err
		}
		if !more || s.current.columns != len(columns) {
			return s.misfit()
		}
		at += s.current.take(columns, at)
	}
	return nil
}

// Finish checks that every row has been read, and the rest of the parts.
func (s *Set) Finish() error {
	more, err := s.seek()
	if more {
		return s.misfit()
	}
	return err
}

func (s *Set) misfit() error {
	return fmt.Errorf("the numbers in %s and the other parts do not fit their job; run the shards again", s.Path)
}

// seek moves to a frame with unread rows, and reports whether there is one.
func (s *Set) seek() (bool, error) {
	for s.current == nil || s.current.used == s.current.rows {
		if s.current == nil {
			if s.opened == len(s.paths) {
				return false, nil
			}
			if err := s.openNext(); err != nil {
				return false, err
			}
		}
		more, err := s.current.advance()
		if err != nil {
			return false, err
		}
		if !more {
			s.Close()
		}
	}
	return true, nil
}

func (s *Set) openNext() (err error) {
	if s.current, err = open(s.paths[s.opened]); err != nil {
		return err
	}
	if s.opened++; s.current.Shard != (Shard{s.opened, len(s.paths)}) || s.current.Job.Digest() != s.digest {
		return fmt.Errorf("%s was replaced during the merge", s.current.path)
	}
	return nil
}

// Close closes the part that is open.
func (s *Set) Close() {
	if s.current != nil {
		s.current.close()
		s.current = nil
	}
}
