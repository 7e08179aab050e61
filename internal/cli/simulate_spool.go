package cli

import (
	"cmp"
	"context"
	"fmt"
	"unsafe"

	"github.com/anamorph/anamorph/internal/disk"
)

// A spool takes a table column by column and gives it back row by row, through
// a temporary file, so that memory does not grow with the columns.
type spool struct {
	file          *disk.Scratch
	columns, rows int
}

func newSpool(output string, columns, rows int) (*spool, error) {
	file, err := disk.NewScratch(output)
	if err != nil {
		return nil, fmt.Errorf("cannot store the realizations: %w", err)
	}
	return &spool{file, columns, rows}, nil
}

func (s *spool) close() { s.file.Close() }

func (s *spool) offset(column, row int) int64 { return 8 * (int64(column)*int64(s.rows) + int64(row)) }

func bytesOf(x []float64) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(x))), 8*len(x))
}

func (s *spool) put(column int, values []float64) error {
	if _, err := s.file.WriteAt(bytesOf(values), s.offset(column, 0)); err != nil {
		return fmt.Errorf("cannot store the realizations: %w", err)
	}
	return nil
}

// eachPiece visits the rows from first up to end of all columns, piece after piece.
func (s *spool) eachPiece(ctx context.Context, visit func(first, end int, piece [][]float64) error) error {
	const pieceValues = 1 << 20
	size := min(s.rows, max(1, pieceValues/s.columns))
	values, piece := make([]float64, s.columns*size), make([][]float64, s.columns)
	for first := 0; first < s.rows; first += size {
		end := min(s.rows, first+size)
		for j := range piece {
			piece[j] = values[j*size:][:end-first]
			if _, err := s.file.ReadAt(bytesOf(piece[j]), s.offset(j, first)); err != nil {
				return err
			}
		}
		if err := cmp.Or(ctx.Err(), visit(first, end, piece)); err != nil {
			return err
		}
	}
	return nil
}
