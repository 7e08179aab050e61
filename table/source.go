package table

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/anamorph/anamorph/internal/disk"
)

// A source gives the rows of a file in one format.
type source interface {
	// next returns a decoded batch, which has no rows after the last. It runs
	// beside the Reader's user, so it changes nothing in the Reader.
	next() (*Batch, error)
}

// An opener reads a header, and gives the Reader its layout, decoders and decimal mark.
type opener func(r *Reader, file *io.SectionReader, options Options) (source, error)

// binaryFormats holds the formats other than text, by the bytes that they start with.
var binaryFormats = map[string]opener{
	"PK\x03\x04":       openWorkbook,
	"PAR1":             openParquet,
	"\xd0\xcf\x11\xe0": refuse("this is an .xls workbook, or one with a password; save it as .xlsx without a password, or as CSV"),
	"\x1f\x8b\x08":     refuse("this is a gzip file; unpack it, or pipe it through zcat and give - as the file"),
}

func refuse(message string) opener {
	return func(*Reader, *io.SectionReader, Options) (source, error) { return nil, errors.New(message) }
}

func openSource(r *Reader, content io.Reader, options Options) (source, error) {
	buffered := bufio.NewReaderSize(content, 1<<16)
	start, err := buffered.Peek(4)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	for magic, open := range binaryFormats {
		// A header may start with a name such as PAR1.
		if strings.HasPrefix(string(start), magic) && !startsAsText(buffered) {
			file, err := randomAccess(content, buffered)
			if err != nil {
				return nil, err
			}
			return open(r, file, options)
		}
	}
	return openText(r, buffered, options)
}

// startsAsText reports whether the first bytes are free of control characters.
func startsAsText(content *bufio.Reader) bool {
	start, _ := content.Peek(16) // whoever reads on meets any error again
	return !bytes.ContainsFunc(start, isControl)
}

func isControl(c rune) bool { return c < ' ' && c != '\t' && c != '\n' && c != '\r' }

// maxPiped is the greatest size of a binary file that comes through a pipe.
const maxPiped = 1 << 30

// randomAccess returns a regular file as it is, and holds anything else in memory.
func randomAccess(content io.Reader, buffered *bufio.Reader) (*io.SectionReader, error) {
	if file, ok := content.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return io.NewSectionReader(file, 0, info.Size()), nil
		}
	}
	data, err := io.ReadAll(io.LimitReader(buffered, maxPiped+1))
	if len(data) > maxPiped {
		err = fmt.Errorf("this format cannot be streamed, and the limit for a pipe is %d MiB; name the file", maxPiped>>20)
	}
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), err
}

func openFile(ctx context.Context, path string) (file io.ReadCloser, name string, err error) {
	if path != "-" {
		file, err = disk.Open(path)
		return file, path, err
	}
	out, in := io.Pipe()
	stop := context.AfterFunc(ctx, func() { in.CloseWithError(ctx.Err()) })
	go func() {
		defer stop()
		_, err := io.Copy(in, os.Stdin)
		in.CloseWithError(err)
	}()
	return out, "standard input", nil
}
