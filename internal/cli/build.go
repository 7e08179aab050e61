package cli

import (
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"strings"
	"sync"
)

// build is the version that a part records. A release or a clean checkout has a
// version that names its source. Any other build is known by its program's checksum.
var build = sync.OnceValues(func() (string, error) {
	if v := version(); v != "(devel)" && !strings.HasSuffix(v, "+dirty") {
		return v, nil
	}
	sum := crc32.NewIEEE()
	if err := copyProgram(sum); err != nil {
		return "", fmt.Errorf("cannot tell which build this is: %w", err)
	}
	return fmt.Sprintf("%s build %08x", version(), sum.Sum32()), nil
})

func copyProgram(to io.Writer) error {
	path, err := os.Executable()
	if err != nil {
		return err
	}
	program, err := os.Open(path) //nolint:forbidigo // No job chooses this file, which lies outside a worker's folder.
	if err != nil {
		return err
	}
	defer program.Close()
	_, err = io.Copy(to, program)
	return err
}
