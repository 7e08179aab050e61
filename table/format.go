package table

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
)

// formats registers every kind of file. The command's help and the tests go by it.
var formats = []*format{&csvFormat, &geoEASFormat, &xlsxFormat, &parquetFormat, &geoTIFFFormat, &vtkFormat}

// refusedFormats are known only to say what to do with them.
var refusedFormats = []*format{
	{magic: "\xd0\xcf\x11\xe0", open: refuse("this is an .xls workbook, or one with a password; save it as .xlsx without a password, or as CSV")},
	{magic: "\x1f\x8b\x08", open: refuse("this is a gzip file; unpack it, or pipe it through zcat and give - as the file")},
}

// magicBytes is how many of a file's first bytes tell its format.
const magicBytes = 16

// A format is a kind of file. An input's is told by its first bytes, and an
// output's by its extension.
type format struct {
	// open reads a binary file that starts with magic. It is nil for text, which
	// is whatever no format claims, and for a format that is only written.
	magic string
	open  opener

	// The first of the extensions is the one that messages give.
	extensions []string
	// raster marks a format that holds only grids, and needs no columns of coordinates.
	raster bool
	// seeks marks one that is not written from start to end.
	seeks      bool
	recordsCRS bool
	// check refuses what the format cannot hold. It may be nil.
	check func(*Contents) error
	start func(*draft, *Contents) (encoder, error)
}

// An opener reads a header, and gives the Reader its layout, decoders and decimal mark.
type opener func(r *Reader, file *io.SectionReader, options Options) (source, error)

// A source gives the rows of a file in one format.
type source interface {
	// next returns a decoded batch, which has no rows after the last. It runs
	// beside the Reader's user, so it changes nothing in the Reader.
	next() (*Batch, error)
}

// An encoder writes one file, whose bytes do not depend on how the rows are cut
// into calls of write. It keeps none of their memory.
type encoder interface {
	write(b *Batch, columns [][]float64) error
	finish() error
}

// Extensions returns one for each format of a [Destination]. Rasters hold only grids.
func Extensions() (tables, rasters []string) {
	for _, f := range formats {
		if f.raster {
			rasters = append(rasters, f.extensions[0])
		} else {
			tables = append(tables, f.extensions[0])
		}
	}
	return tables, rasters
}

func formatOf(path string) (*format, error) {
	for _, f := range formats {
		if slices.Contains(f.extensions, strings.ToLower(filepath.Ext(path))) {
			return f, nil
		}
	}
	return nil, fmt.Errorf("the extension picks the format, so end the name in one of %s", strings.Join(slices.Concat(Extensions()), ", "))
}

func refuse(message string) opener {
	return func(*Reader, *io.SectionReader, Options) (source, error) { return nil, errors.New(message) }
}
