package table

import (
	"encoding/binary"
	"fmt"
	"io"
	"strings"
)

// vtkFormat is VTK's XML image data, with a cell for each node and an array of
// raw bytes for each column. The arrays' places are known from the start, so
// each piece of a column goes straight to its own.
var vtkFormat = format{extensions: []string{".vti"}, raster: true, seeks: true, start: startVTK}

type vtkEncoder struct {
	file *draft
	// first is the offset of the first array, and stride the bytes of each, with its length.
	first, stride int64
	columns, rows int
}

func startVTK(f *draft, c *Contents) (encoder, error) {
	e := &vtkEncoder{file: f, stride: 8 + 8*int64(c.Rows), columns: len(c.Names)}
	header := e.header(c)
	e.first = int64(len(header))
	_, err := f.WriteAt([]byte(header), 0)
	for j := 0; j < e.columns && err == nil; j++ {
		_, err = f.WriteAt(binary.LittleEndian.AppendUint64(nil, 8*uint64(c.Rows)), e.arrayAt(j))
	}
	return e, err
}

func (e *vtkEncoder) header(c *Contents) string {
	// VTK places the cells' corners. An axis that the grid lacks has no thickness.
	extent, origin, spacing := []string{"0 0", "0 0", "0 0"}, []string{"0", "0", "0"}, []string{"1", "1", "1"}
	for k, a := range c.Grid {
		extent[k], origin[k], spacing[k] = fmt.Sprint("0 ", a.Count), fmt.Sprint(a.First-a.Step/2), fmt.Sprint(a.Step)
	}
	var arrays strings.Builder
	for j, name := range c.Names {
		fmt.Fprintf(&arrays, `        <DataArray type="Float64" Name="%s" format="appended" offset="%d"/>`+"\n", escapeXML(name), int64(j)*e.stride)
	}
	return fmt.Sprintf(`<?xml version="1.0"?>
<VTKFile type="ImageData" version="1.0" byte_order="LittleEndian" header_type="UInt64">
  <ImageData WholeExtent="%[1]s" Origin="%[2]s" Spacing="%[3]s">
    <Piece Extent="%[1]s">
      <CellData Scalars="%[4]s">
%[5]s      </CellData>
    </Piece>
  </ImageData>
  <AppendedData encoding="raw">
   _`, strings.Join(extent, " "), strings.Join(origin, " "), strings.Join(spacing, " "), escapeXML(c.Names[0]), &arrays)
}

func (e *vtkEncoder) arrayAt(column int) int64 { return e.first + int64(column)*e.stride }

func (e *vtkEncoder) write(_ *Batch, columns [][]float64) error {
	for j := range columns {
		out := io.NewOffsetWriter(e.file, e.arrayAt(j)+8+8*int64(e.rows))
		if err := writePixels(out, columns[j:j+1]); err != nil {
			return err
		}
	}
	e.rows += len(columns[0])
	return nil
}

func (e *vtkEncoder) finish() error {
	_, err := e.file.WriteAt([]byte("\n  </AppendedData>\n</VTKFile>\n"), e.arrayAt(e.columns))
	return err
}
