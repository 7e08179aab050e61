package table

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/anamorph/anamorph/internal/disk"
)

func openSource(r *Reader, content io.Reader, options Options) (source, error) {
	buffered := bufio.NewReaderSize(content, 1<<16)
	start, err := buffered.Peek(magicBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	for _, f := range slices.Concat(formats, refusedFormats) {
		// A header may start with a name such as PAR1.
		if f.open != nil && strings.HasPrefix(string(start), f.magic) && !startsAsText(buffered) {
			file, err := randomAccess(content, buffered)
			if err != nil {
				return nil, err
			}
			return f.open(r, file, options)
		}
	}
	return openText(r, buffered, options)
}

// startsAsText reports whether the first bytes are free of control characters.
func startsAsText(content *bufio.Reader) bool {
	start, _ := content.Peek(magicBytes) // whoever reads on meets any error again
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
