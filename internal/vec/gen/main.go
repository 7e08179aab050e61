// Command gen writes the assembly of package vec, and the Go that picks a path.
//
// Each other file here describes one family of kernels and registers it. Given
// names, gen writes only those families.
package main

import (
	"log"
	"os"
	"slices"

	"github.com/anamorph/anamorph/internal/vec/gen/simd"
)

var families = map[string]func(){}

func main() {
	log.SetFlags(0)
	for name, describe := range families {
		if len(os.Args) > 1 && !slices.Contains(os.Args[1:], name) {
			continue
		}
		if err := simd.Generate("..", name, describe); err != nil {
			log.Fatalf("%s: %v", name, err)
		}
	}
}
