package part

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/anamorph/anamorph/internal/disk"
)

// A reader reads one part.
type reader struct {
	Header
	path   string
	file   *os.File
	left   int64 // bytes
	sum    uint32
	buffer []byte
	// The current frame has the values of so many columns and rows, of which some are used.
	values              []byte
	columns, rows, used int
}

// open reads a part's header, and checks that its end is there.
func open(path string) (*reader, error) {
	file, err := disk.Open(path)
	if err != nil {
		return nil, err
	}
	r := &reader{path: path, file: file}
	if err := r.start(); err != nil {
		r.close()
		return nil, err
	}
	return r, nil
}

func (r *reader) close() { _ = r.file.Close() } // nothing was written

func (r *reader) start() error {
	info, err := r.file.Stat()
	if err != nil {
		return err
	}
	line := make([]byte, min(int64(len(signature)), info.Size()))
	if _, err := io.ReadFull(r.file, line); err != nil {
		return err
	}
	switch whole := strings.HasPrefix(signature, string(line)); {
	case !whole && strings.HasPrefix(string(line), format):
		return fmt.Errorf("%s is a part from another version of anamorph; merge it with that one", r.path)
	case !whole:
		return fmt.Errorf("%s is not a part; name the files that predict or simulate wrote with --shard", r.path)
	case info.Size() < int64(len(signature))+lastFrame:
		return r.fault("cut short")
	}
	r.left, r.sum = info.Size()-int64(len(line)), extend(0, line)
	var last [lastFrame]byte
	if _, err := r.file.ReadAt(last[:], info.Size()-lastFrame); err != nil {
		return err
	}
	if order.Uint64(last[4:]) != uint64(info.Size()) {
		return r.fault("cut short, or damaged at its end")
	}
	header, err := r.frame()
	if err == nil && (json.Unmarshal(header, &r.Header) != nil || r.Shard.Count == 0) {
		return r.fault("damaged")
	}
	return err
}

func (r *reader) fault(state string) error {
	if r.Shard.Count == 0 {
		return fmt.Errorf("%s is %s; run its shard again", r.path, state)
	}
	return fmt.Errorf("%s is %s; run shard %v again", r.path, state, r.Shard)
}

// frame returns the content of the next frame, until the next call.
func (r *reader) frame() ([]byte, error) {
	var length [4]byte
	if r.left < lastFrame {
		return nil, r.fault("damaged")
	}
	if _, err := io.ReadFull(r.file, length[:]); err != nil {
		return nil, r.failure(err)
	}
	size := int64(order.Uint32(length[:]))
	if r.left -= 4 + size + 4; size > maxFrame || r.left < 0 {
		return nil, r.fault("damaged")
	}
	r.buffer = slices.Grow(r.buffer[:0], int(size)+4)[:size+4]
	if _, err := io.ReadFull(r.file, r.buffer); err != nil {
		return nil, r.failure(err)
	}
	if r.sum = extend(extend(r.sum, length[:]), r.buffer[:size]); r.sum != order.Uint32(r.buffer[size:]) {
		return nil, r.fault("damaged")
	}
	return r.buffer[:size], nil
}

// failure keeps a part that shrinks while it is read from passing for one that has ended.
func (r *reader) failure(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return r.fault("cut short")
	}
	return err
}

// advance moves to the next frame of numbers, and reports whether there is one.
func (r *reader) advance() (bool, error) {
	content, err := r.frame()
	if err != nil || r.left == 0 {
		return false, err
	}
	if len(content) < 4 || order.Uint32(content) == 0 {
		return false, r.fault("damaged")
	}
	r.columns, r.values = int(order.Uint32(content)), content[4:]
	r.rows, r.used = len(r.values)/8/r.columns, 0
	return true, nil
}

// take moves rows of the frame into dst, from its row at on, and returns their count.
func (r *reader) take(dst [][]float64, at int) int {
	count := min(r.rows-r.used, len(dst[0])-at)
	for j, column := range dst {
		bytes := r.values[8*(j*r.rows+r.used):]
		for i := range count {
			column[at+i] = math.Float64frombits(order.Uint64(bytes[8*i:]))
		}
	}
	r.used += count
	return count
}

// Verify reads a whole part, and returns its header if it is sound.
func Verify(ctx context.Context, path string) (Header, error) {
	r, err := open(path)
	if err != nil {
		return Header{}, err
	}
	defer r.close()
	for more := true; more && err == nil; {
		if err = ctx.Err(); err == nil {
			more, err = r.advance()
		}
	}
	return r.Header, err
}
