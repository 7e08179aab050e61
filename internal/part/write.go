package part

import (
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"io"
	"math"
)

const (
	format    = "anamorph part "
	signature = format + "1\n"
	// frameValues bounds a frame of numbers, and maxFrame any frame, in bytes.
	frameValues = 1 << 16
	maxFrame    = 1 << 24
	// lastFrame is the size of the closing frame, with its length and checksum.
	lastFrame = 4 + 8 + 4
)

var order = binary.LittleEndian

// extend adds to a checksum. The table is made at first use, which keeps it out of start-up.
func extend(sum uint32, data []byte) uint32 {
	return crc32.Update(sum, crc32.MakeTable(crc32.Castagnoli), data)
}

// Write writes a part whose rows are those that fill hands to add, as columns.
func Write(out io.Writer, h Header, fill func(add func(columns [][]float64) error) error) error {
	header, err := json.Marshal(h)
	if err != nil {
		return err
	}
	w := &writer{out: out, buffer: []byte(signature)}
	copy(w.begin(len(header)), header)
	if err := w.end(); err != nil {
		return err
	}
	if err := fill(w.add); err != nil {
		return err
	}
	order.PutUint64(w.begin(8), w.written+lastFrame)
	return w.end()
}

type writer struct {
	out     io.Writer
	buffer  []byte
	written uint64
	sum     uint32
}

// begin starts a frame, and returns the room for its content.
func (w *writer) begin(size int) []byte {
	w.buffer = append(order.AppendUint32(w.buffer, uint32(size)), make([]byte, size)...)
	return w.buffer[len(w.buffer)-size:]
}

func (w *writer) end() error {
	w.sum = extend(w.sum, w.buffer)
	w.buffer = order.AppendUint32(w.buffer, w.sum)
	n, err := w.out.Write(w.buffer)
	w.buffer, w.written = w.buffer[:0], w.written+uint64(n)
	return err
}

func (w *writer) add(columns [][]float64) error {
	rows, step := len(columns[0]), max(1, frameValues/len(columns))
	for first := 0; first < rows; first += step {
		count := min(step, rows-first)
		content := w.begin(4 + 8*count*len(columns))
		order.PutUint32(content, uint32(len(columns)))
		for j, column := range columns {
			bytes := content[4+8*count*j:]
			for i, v := range column[first : first+count] {
				order.PutUint64(bytes[8*i:], math.Float64bits(v))
			}
		}
		if err := w.end(); err != nil {
			return err
		}
	}
	return nil
}
